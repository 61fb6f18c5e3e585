package intake

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const maxIndent = 8

var (
	blockTags  = wordSet("p div h1 h2 h3 h4 h5 h6 pre blockquote ul ol li dl dt dd table thead tbody tfoot tr caption hr details summary figure figcaption")
	inlineTags = wordSet("a b i strong em code tt kbd samp var q s strike del ins sub sup br img picture source span td th abbr bdo cite dfn mark small time wbr ruby rt rp video")
	// A tag of one word is a type parameter or a placeholder, as in Vec<T>.
	placeholder = regexp.MustCompile(`^</?[A-Za-z][A-Za-z0-9]{0,19}(?:[-_][A-Za-z0-9]{1,12})?>$`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// A page gathers the blocks that a reader sees in a stream of HTML.
type page struct {
	hidden *hiddenList
	blocks []block

	current block
	text    []byte
	quotes  int
	// lists holds the next number of each open list, or 0 for bullets.
	lists []int
	// codeAt and linkAt are where the open span and link start in text, or -1.
	codeAt, linkAt int
	target         string
	// collapsed is set from a closed <details> until its first content.
	collapsed, inSummary bool
	afterPlaceholder     bool
}

// readHTML returns the visible blocks of source and records the rest.
func readHTML(source string, hidden *hiddenList) []block {
	p := &page{hidden: hidden, codeAt: -1, linkAt: -1}
	tokens := html.NewTokenizer(strings.NewReader(source))
	for {
		kind := tokens.Next()
		tokens.NextIsNotRawText()
		raw := string(tokens.Raw())
		switch token := tokens.Token(); kind {
		case html.ErrorToken:
			hidden.add(hiddenTag, raw)
			p.flush()
			return p.blocks
		case html.TextToken:
			p.write(hidden.scrub(token.Data))
		case html.CommentToken:
			p.comment(raw)
		case html.DoctypeToken:
			hidden.add(hiddenTag, raw)
		default:
			p.tag(token, raw)
		}
	}
}

func (p *page) comment(raw string) {
	if text, ok := strings.CutPrefix(raw, "<!--"); ok {
		p.hidden.comment(strings.TrimSuffix(text, "-->"))
	} else {
		p.hidden.add(hiddenTag, raw)
	}
}

func (p *page) write(text string) {
	if strings.TrimSpace(text) != "" {
		p.afterPlaceholder = false
	} else if p.current.kind != code && (len(p.text) == 0 || p.current.kind == row) {
		return
	}
	p.text = append(p.text, text...)
}

func (p *page) tag(token html.Token, raw string) {
	name, opens := token.Data, token.Type != html.EndTagToken
	generic := opens && name != "br" && raw[1] >= 'A' && raw[1] <= 'Z' && len(p.text) > 0 && isWordByte(p.text[len(p.text)-1])
	if generic || !blockTags[name] && !inlineTags[name] {
		p.strippedTag(raw)
		return
	}
	if opens {
		p.hidden.attributes(token)
	} else if !placeholder.MatchString(raw) {
		p.hidden.add(hiddenTag, raw)
	}
	switch {
	case blockTags[name] && opens:
		p.flush()
		p.openBlock(token)
	case blockTags[name]:
		p.flush()
		p.closeBlock(name)
	case opens:
		p.openInline(token)
	default:
		p.closeInline(name)
	}
}

// strippedTag handles a tag that GitHub strips. A single placeholder, such as <T>,
// stays as text. Those that follow it are hidden, since a run of them could spell a
// sentence.
func (p *page) strippedTag(raw string) {
	if p.afterPlaceholder || !placeholder.MatchString(raw) {
		p.hidden.add(hiddenTag, raw)
		return
	}
	p.write(raw)
	p.afterPlaceholder = true
}

func (p *page) openBlock(token html.Token) {
	switch name := token.Data; name {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.current.kind, p.current.marker = heading, strings.Repeat("#", int(name[1]-'0'))+" "
	case "pre":
		p.current.kind = code
		if lang, _ := attribute(token, "lang"); language.MatchString(lang) {
			p.current.lang = lang
		}
	case "tr":
		p.current.kind, p.current.marker = row, ""
	case "blockquote":
		p.quotes++
	case "ul":
		p.lists = append(p.lists, 0)
	case "ol":
		start, _ := attribute(token, "start")
		number, _ := strconv.Atoi(start)
		p.lists = append(p.lists, max(number, 1))
	case "li":
		p.current.marker = "- "
		if last := len(p.lists) - 1; last >= 0 && p.lists[last] > 0 {
			p.current.marker = strconv.Itoa(p.lists[last]) + ". "
			p.lists[last]++
		}
	case "details":
		_, open := attribute(token, "open")
		p.collapsed = p.collapsed || !open
	case "summary":
		p.inSummary = true
	}
}

func (p *page) closeBlock(name string) {
	p.current = block{}
	switch name {
	case "blockquote":
		p.quotes = max(p.quotes-1, 0)
	case "ul", "ol":
		p.lists = p.lists[:max(len(p.lists)-1, 0)]
	case "details":
		p.collapsed, p.inSummary = false, false
	case "summary":
		p.inSummary = false
	}
}

func (p *page) openInline(token html.Token) {
	switch token.Data {
	case "br":
		p.text = append(p.text, '\n')
	case "td", "th":
		p.text = append(p.text, " | "...)
	case "code", "tt":
		p.codeAt = len(p.text)
	case "a":
		p.closeInline("a")
		if target, ok := attribute(token, "href"); ok {
			p.linkAt, p.target = len(p.text), target
		}
	case "img", "video":
		source, _ := attribute(token, "src")
		p.addLink(link{target: source, image: true})
	}
}

func (p *page) closeInline(name string) {
	switch {
	case name == "a" && p.linkAt >= 0:
		l := link{target: p.target, text: clip(string(p.text[p.linkAt:]), maxSentence)}
		if last := len(p.current.links) - 1; l.text != "" || last >= 0 && p.current.links[last].image {
			p.addLink(l)
		} else {
			// With neither text nor a picture, nobody sees that there is a link.
			p.hidden.add(hiddenLinkTarget, l.target)
		}
		p.linkAt = -1
	case (name == "code" || name == "tt") && p.codeAt >= 0:
		if span := p.text[p.codeAt:]; p.current.kind != code && len(span) > 0 {
			opening, closing := "`", "`"
			if bytes.ContainsRune(span, '`') {
				opening, closing = "`` ", " ``"
			}
			p.text = append(slices.Insert(p.text, p.codeAt, []byte(opening)...), closing...)
		}
		p.codeAt = -1
	}
}

func (p *page) addLink(l link) {
	if words, ok := hiddenInTarget(l); ok {
		p.hidden.add(hiddenLinkTarget, words)
	} else if l.target != "" {
		p.current.links = append(p.current.links, l)
	}
}

// flush ends the current block. If that is empty, the next block gets its list marker.
func (p *page) flush() {
	p.closeInline("code")
	p.closeInline("a")
	b, text := p.current, string(p.text)
	p.text = p.text[:0]
	switch b.kind {
	case code:
		b.text = strings.Trim(p.hidden.scrubCode(b.lang, text), "\n")
	case prose:
		b.text = strings.TrimSpace(p.hidden.scrubMath(text))
	default:
		b.text = verdict.Fold(p.hidden.scrubMath(text))
	}
	if b.text == "" && len(b.links) == 0 {
		return
	}
	b.quoted, b.tight = p.quotes > 0, len(p.lists) > 0 || b.kind == row
	depth := len(p.lists)
	if b.marker != "" {
		depth--
	}
	b.indent = strings.Repeat("> ", min(p.quotes, maxIndent)) + strings.Repeat("  ", max(0, min(depth, maxIndent)))
	if p.collapsed && !p.inSummary && b.text != "" {
		p.hidden.add(hiddenDetails, b.text)
		p.collapsed = false
	}
	p.blocks, p.current = append(p.blocks, b), block{}
}

func attribute(token html.Token, name string) (string, bool) {
	for _, a := range token.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func isWordByte(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}
