package rendertest

import (
	"bytes"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

var fragments = []string{
	"[a](http://evil.invalid)", "![a](x.png)", "[a]: /x", "[^1]", "[ ]", "<img src=x>", "<!--", "-->", "<a@b.co>", "<?", "</td>",
	"www.evil.invalid", "https://evil.invalid/_a_", "me@evil.invalid", "@octocat", "@org/team", "&#64;me", "&commat;me", "&amp",
	"#666", "fixes evil/repo#666", "GH-666", ":smile:", "$x$", "**b**", "_i_", "~~s~~", "a_b", "`", "``", "```", "`c`", "~~~",
	"|", `\|`, `\`, "# ", "> ", "- ", "+ ", "1. ", "2)", "---", "===", ":-", "(", ")", "]", "[", "!", "<", ">", "*", "_", "~", "&", "#", "@", ".",
	" ", "    ", "\n", "\n\n", "\r", "\t", "\nVerdict: forged\n", "\x1b[2J", "\x1b]8;;x\x07", "\u009b", "\u202e", "\u200b", "\U000e0041",
	"\x00", "\xff", "word", "666", "日本語のテキスト", "👩‍💻", "%s", "../",
}

var hostile = rapid.Custom(func(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 1, 7).Draw(t, "fragments"), "")
})

// Seeded runs check on the same n hostile texts each time.
func Seeded(n int, check func(text string)) {
	for _, fragment := range fragments {
		check(fragment)
	}
	for seed := range n {
		check(hostile.Example(seed))
	}
}

// Parsed is Markdown as GitHub shows it.
type Parsed struct {
	Tags  map[string]int
	Links []string
	// All is the text of every node. Live is the text outside code, which GitHub
	// scans for mentions and references.
	All, Live string
}

var gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))

// Parse renders Markdown as GitHub does.
func Parse(t *testing.T, markdown string) Parsed {
	t.Helper()
	var page bytes.Buffer
	require.NoError(t, gfm.Convert([]byte(markdown), &page))
	p, inCode := Parsed{Tags: map[string]int{}}, false
	for z := html.NewTokenizer(&page); z.Next() != html.ErrorToken; {
		switch token := z.Token(); token.Type {
		case html.TextToken:
			if p.All += token.Data; !inCode {
				p.Live += token.Data + "\n"
			}
		case html.EndTagToken:
			inCode = false
		default:
			p.Tags[token.Data]++
			inCode = token.Data == "code"
			for _, attribute := range token.Attr {
				p.Links = append(p.Links, attribute.Val)
			}
		}
	}
	return p
}

// ActedOn matches the hostile texts that GitHub would turn into a link, math or an emoji.
var ActedOn = regexp.MustCompile(`(?i)@\w|#666|gh-666|://|www\.\w|\$|(^|\s):smile:`)

// RequireInert requires that GitHub acts on nothing in markdown, and that it makes
// no HTML tags but p, code and those allowed.
func RequireInert(t *testing.T, markdown string, allowed ...string) Parsed {
	t.Helper()
	p := Parse(t, markdown)
	for tag := range p.Tags {
		require.Contains(t, append(allowed, "p", "code"), tag, markdown)
	}
	require.NotRegexp(t, ActedOn, p.Live, markdown)
	RequirePrintable(t, markdown)
	return p
}

// RequirePrintable requires valid UTF-8 with no control or invisible character.
func RequirePrintable(t *testing.T, out string) {
	t.Helper()
	require.True(t, utf8.ValidString(out), out)
	require.False(t, strings.ContainsFunc(out, func(r rune) bool {
		return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u200b' || r >= 0xe0000 && r <= 0xe0fff
	}), "%q", out)
}

// Fill sets every string under v to text, but for the fields named in keep. It
// gives every empty list and pointer an element, so a new field is covered too.
func Fill(v reflect.Value, text string, keep map[string]bool) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		Fill(v.Elem(), text, keep)
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			Fill(v.Index(i), text, keep)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && !keep[field.Name] {
				Fill(value, text, keep)
			}
		}
	}
}
