package render

import (
	"bytes"
	"io"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/stretchr/testify/require"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/skeptic/skeptic/internal/verdict"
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

// seeded runs check on the same n hostile texts each time.
func seeded(n int, check func(text string)) {
	for _, fragment := range fragments {
		check(fragment)
	}
	for seed := range n {
		check(hostile.Example(seed))
	}
}

// parsed is Markdown as GitHub shows it.
type parsed struct {
	tags  map[string]int
	links []string
	// all is every text node, and live those outside code, which GitHub scans for
	// mentions and references.
	all, live string
}

var gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))

func parse(t *testing.T, markdown string) parsed {
	t.Helper()
	var page bytes.Buffer
	require.NoError(t, gfm.Convert([]byte(markdown), &page))
	p, inCode := parsed{tags: map[string]int{}}, false
	for z := html.NewTokenizer(&page); z.Next() != html.ErrorToken; {
		switch token := z.Token(); token.Type {
		case html.TextToken:
			if p.all += token.Data; !inCode {
				p.live += token.Data + "\n"
			}
		case html.EndTagToken:
			inCode = false
		default:
			p.tags[token.Data]++
			inCode = token.Data == "code"
			for _, attribute := range token.Attr {
				p.links = append(p.links, attribute.Val)
			}
		}
	}
	return p
}

var actedOn = regexp.MustCompile(`(?i)@\w|#666|gh-666|://|www\.\w|\$|(^|\s):smile:`)

func requireInert(t *testing.T, markdown string, allowed ...string) parsed {
	t.Helper()
	p := parse(t, markdown)
	for tag := range p.tags {
		require.Contains(t, append(allowed, "p", "code"), tag, markdown)
	}
	require.NotRegexp(t, actedOn, p.live, markdown)
	requirePrintable(t, markdown)
	return p
}

func requirePrintable(t *testing.T, out string) {
	t.Helper()
	require.True(t, utf8.ValidString(out), out)
	require.False(t, strings.ContainsFunc(out, func(r rune) bool {
		return r != '\n' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u200b' || r >= 0xe0000
	}), "%q", out)
}

func TestHostileTextIsLiveUnlessEscaped(t *testing.T) {
	p := parse(t, "[a](b) <img src=x> &#64;me")
	require.Equal(t, map[string]int{"p": 1, "a": 1, "img": 1}, p.tags)
	require.Regexp(t, actedOn, p.live)
}

func TestMarkdownIsInertAndLosesNothing(t *testing.T) {
	withoutTicks := strings.NewReplacer("`", "")
	seeded(3000, func(text string) {
		line := Markdown(text)
		shown := requireInert(t, line).all
		require.Equal(t, withoutTicks.Replace(Plain(verdict.Fold(text))), withoutTicks.Replace(strings.TrimSuffix(shown, "\n")), line)

		table := requireInert(t, "| a | b |\n|---|---|\n| "+line+" | last |\n", "table", "thead", "tbody", "tr", "th", "td")
		require.True(t, strings.HasSuffix(strings.TrimSpace(table.all), "\nlast"), line)

		exact := Plain(verdict.Fold(text))
		require.Equal(t, "x "+exact+" x\n", requireInert(t, "x "+codeSpan(exact)+" x").all)
	})
}

func TestMarkdownEscapesOnlyWhatNeedsIt(t *testing.T) {
	for _, text := range []string{"max_tries is 3 * 4 (not 2).", "a < b && c > d", "1.2.3 fails", "--force hangs!", "`Do(ctx)` in C#", `C:\Users\me`, "std::io::Error", "<-ch"} {
		require.Equal(t, text, Markdown(text))
	}
	require.Equal(t, "ask `@sam`, fixes (`o/r#1`).", Markdown("ask @sam,\nfixes (o/r#1)."))
}

func TestPlain(t *testing.T) {
	require.Equal(t, `a\x1b[2J\r\n\u202eb\xff\u009b\U000e0041\u200d`, Plain("a\x1b[2J\r\n\u202eb\xff\u009b\U000e0041\u200d"))
	require.Equal(t, "é\u200c\u200d"+`\u200c`, Plain("é\u200c\u200d\u200c"))
	for _, text := range []string{"⚠️ 👩‍💻", "می\u200cخواهم", "日本語", `a\b 'c'`} {
		require.Equal(t, text, Plain(text))
	}
}

// fill sets every string under v to text, but for the fields named in keep. It
// gives every empty list and pointer an element, so a new field is covered too.
func fill(v reflect.Value, text string, keep map[string]bool) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		fill(v.Elem(), text, keep)
	case reflect.Slice:
		if v.Len() == 0 {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			fill(v.Index(i), text, keep)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && !keep[field.Name] {
				fill(value, text, keep)
			}
		}
	}
}

func checkHostile[T any](t *testing.T, write func(io.Writer, T, Style) error, sample func() T, rows int) {
	t.Helper()
	// With these kept, citations take their real forms and are linked.
	structural := map[string]bool{"Host": true, "Repo": true, "Commit": true, "Type": true, "State": true, "Verdict": true, "Basis": true}
	n := 0
	seeded(60, func(hostileText string) {
		for _, keep := range []map[string]bool{nil, structural} {
			record := sample()
			fill(reflect.ValueOf(&record).Elem(), hostileText, keep)
			markdown := rendered(t, write, record, Style{})
			p := requireInert(t, markdown, "table", "thead", "tbody", "tr", "th", "td", "ul", "li", "a")
			require.Equal(t, rows*columns, p.tags["td"], markdown)
			require.NotContains(t, markdown, "\nVerdict: forged")
			for _, link := range p.links {
				require.Regexp(t, `^https://github\.com/acme/retry/(blob|commit)/[0-9a-f]{40}\b`, link)
				require.NotContains(t, link, "/../")
			}

			n++
			width := []int{24, 60, 140}[n%3]
			shown := rendered(t, write, record, Style{Terminal: true, Width: width})
			requirePrintable(t, shown)
			require.NotContains(t, shown, "\nVerdict: forged")
			for line := range strings.Lines(shown) {
				require.LessOrEqual(t, text.DisplayWidth(line), width, line)
			}
		}
	})
}

func TestHostileTextInEveryField(t *testing.T) {
	t.Run("issue", func(t *testing.T) { checkHostile(t, Issue, sampleRecord, 3) })
	t.Run("ratification", func(t *testing.T) { checkHostile(t, Ratification, sampleRatification, 0) })
	t.Run("recheck", func(t *testing.T) { checkHostile(t, Recheck, sampleRecheck, 0) })
}

func TestClaimTableFitsAndStaysInert(t *testing.T) {
	for _, c := range []struct {
		rows   int
		text   string
		allFit bool
	}{{3, "short", true}, {40, strings.Repeat("[a](b) @me | 語 ", 500), true}, {400, strings.Repeat("😀", 900), false}} {
		claims := make([]verdict.Claim, c.rows)
		for i := range claims {
			claims[i] = verdict.Claim{N: i + 1, Text: c.text, How: c.text, Evidence: []verdict.Evidence{quoted(c.text, 1, c.text)}}
		}
		table := ClaimTable(claims)
		require.Less(t, len(table), 16_000)
		requireInert(t, table, "table", "thead", "tbody", "tr", "th", "td")
		require.Equal(t, c.allFit, strings.Count(table, "| checking |") == c.rows)
		require.Equal(t, !c.allFit, strings.HasSuffix(table, " more not shown.\n"))
	}
}
