package intake

import (
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"
)

var (
	// What editors and screenshot tools write when nobody describes a picture.
	defaultAlt = regexp.MustCompile(`(?i)^(?:image|img|picture|photo|video|alt text|untitled|capture|grafik|imagen?|screen[ _-]?(?:shot|recording|cast|capture))?(?:[\d\s_.:()-]|at|from|am|pm)*(?:png|jpe?g|gif)?$`)
	// Attributes whose short values only lay the page out.
	layoutAttributes = wordSet("width height align valign border colspan rowspan start open lang dir class id name rel target type role style media controls")
	layoutValue      = regexp.MustCompile(`^(?:[\w%.+#-]{0,24}|(?:[a-z-]{1,20}: ?[\w%.#-]{1,12};? ?){1,4}|\(prefers-color-scheme: ?\w+\)|noopener noreferrer(?: nofollow)?)$`)

	spacedWords = regexp.MustCompile(`\pL[,.:;]?(?:\s+\pL+[,.:;]?){3}`)
	joinedWords = regexp.MustCompile(`^#?\pL+(?:[-_]\pL+){5,}$`)

	formulaOrCode  = regexp.MustCompile("(?s)\\$`[^`]+`\\$|``.+?``|`[^`]*`|\\$\\$.+?\\$\\$|\\$[^$]+\\$")
	phantom        = regexp.MustCompile(`\\[hv]?phantom\s*\{`)
	texComment     = regexp.MustCompile(`(?m)(^|[^\\])%(.*)$`)
	mermaidComment = regexp.MustCompile(`(?m)(?:%%|^\s*acc(?:Title|Descr)\s*:)(.*)$`)
)

// attributes records what the attributes of an allowed tag say.
func (h *hiddenList) attributes(token html.Token) {
	for _, a := range token.Attr {
		switch {
		case a.Key == "href" && token.Data == "a", a.Key == "src" && (token.Data == "img" || token.Data == "video"):
			// The page judges these as links.
		case a.Key == "alt":
			if !defaultAlt.MatchString(strings.ReplaceAll(a.Val, "\u202F", " ")) {
				h.add(hiddenAltText, a.Val)
			}
		case a.Key == "title":
			h.add(hiddenLinkTitle, a.Val)
		case token.Data == "source" && (a.Key == "srcset" || a.Key == "src"):
			h.add(hiddenPictureSource, a.Val)
		case !layoutAttributes[a.Key] || !layoutValue.MatchString(a.Val):
			h.add(hiddenAttribute, strings.TrimSuffix(a.Key+"="+a.Val, "="))
		}
	}
}

// hiddenInTarget returns a link's decoded target. It reports whether that holds prose
// or invisible characters which the link's text does not show.
func hiddenInTarget(l link) (string, bool) {
	words, err := url.QueryUnescape(l.target)
	if err != nil {
		words = strings.NewReplacer("%20", " ", "+", " ").Replace(l.target)
	}
	if l.text == l.target {
		return "", false
	}
	return words, spacedWords.MatchString(words) || joinedWords.MatchString(words) || strings.ContainsFunc(words, invisible)
}

// scrubCode removes what GitHub leaves out when it draws a diagram or a formula.
func (h *hiddenList) scrubCode(lang, text string) string {
	switch strings.ToLower(lang) {
	case "mermaid":
		for _, match := range mermaidComment.FindAllStringSubmatch(text, -1) {
			h.add(hiddenMermaid, match[1])
		}
		return mermaidComment.ReplaceAllString(text, "")
	case "math":
		for _, match := range texComment.FindAllStringSubmatch(text, -1) {
			h.add(hiddenMath, match[2])
		}
		return h.scrubPhantoms(texComment.ReplaceAllString(text, "$1"))
	}
	return text
}

// scrubMath removes the phantoms from the formulas in prose.
func (h *hiddenList) scrubMath(text string) string {
	if !strings.Contains(text, "phantom") {
		return text
	}
	return formulaOrCode.ReplaceAllStringFunc(text, func(span string) string {
		if span[0] == '`' {
			return span
		}
		return h.scrubPhantoms(span)
	})
}

func (h *hiddenList) scrubPhantoms(formula string) string {
	var shown strings.Builder
	for at := phantom.FindStringIndex(formula); at != nil; at = phantom.FindStringIndex(formula) {
		shown.WriteString(formula[:at[0]])
		end := at[1]
		for depth := 1; end < len(formula) && depth > 0; end++ {
			switch formula[end] {
			case '\\':
				end++
			case '{':
				depth++
			case '}':
				depth--
			}
		}
		end = min(end, len(formula))
		h.add(hiddenMath, strings.TrimSuffix(formula[at[1]:end], "}"))
		formula = formula[end:]
	}
	return shown.String() + formula
}
