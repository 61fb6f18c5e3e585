package render

import (
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/cli/go-gh/v2/pkg/text"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestHostileTextIsLiveUnlessEscaped(t *testing.T) {
	p := rendertest.Parse(t, "[a](b) <img src=x> &#64;me")
	require.Equal(t, map[string]int{"p": 1, "a": 1, "img": 1}, p.Tags)
	require.Regexp(t, rendertest.ActedOn, p.Live)
}

func TestMarkdownIsInertAndLosesNothing(t *testing.T) {
	withoutTicks := strings.NewReplacer("`", "")
	rendertest.Seeded(3000, func(text string) {
		line := markup.Markdown(text)
		shown := rendertest.RequireInert(t, line).All
		require.Equal(t, withoutTicks.Replace(markup.Plain(verdict.Fold(text))), withoutTicks.Replace(strings.TrimSuffix(shown, "\n")), line)

		table := rendertest.RequireInert(t, "| a | b |\n|---|---|\n| "+line+" | last |\n", "table", "thead", "tbody", "tr", "th", "td")
		require.True(t, strings.HasSuffix(strings.TrimSpace(table.All), "\nlast"), line)

		exact := markup.Plain(verdict.Fold(text))
		require.Equal(t, "x "+exact+" x\n", rendertest.RequireInert(t, "x "+markup.CodeSpan(exact)+" x").All)
	})
}

func TestMarkdownEscapesOnlyWhatNeedsIt(t *testing.T) {
	for _, text := range []string{"max_tries is 3 * 4 (not 2).", "a < b && c > d", "1.2.3 fails", "--force hangs!", "`Do(ctx)` in C#", `C:\Users\me`, "std::io::Error", "<-ch"} {
		require.Equal(t, text, markup.Markdown(text))
	}
	require.Equal(t, "ask `@sam`, fixes (`o/r#1`).", markup.Markdown("ask @sam,\nfixes (o/r#1)."))
}

func TestPlain(t *testing.T) {
	require.Equal(t, `a\x1b[2J\r\n\u202eb\xff\u009b\U000e0041\u200d`, markup.Plain("a\x1b[2J\r\n\u202eb\xff\u009b\U000e0041\u200d"))
	require.Equal(t, "é\u200c\u200d"+`\u200c`, markup.Plain("é\u200c\u200d\u200c"))
	for _, text := range []string{"⚠️ 👩‍💻", "می\u200cخواهم", "日本語", `a\b 'c'`} {
		require.Equal(t, text, markup.Plain(text))
	}
}

func checkHostile[T any](t *testing.T, write func(io.Writer, T, markup.Style) error, sample func() T, rows int) {
	t.Helper()
	// With these kept, citations take their real forms and are linked.
	structural := map[string]bool{"Host": true, "Repo": true, "Commit": true, "Type": true, "State": true, "Verdict": true, "Basis": true}
	n := 0
	rendertest.Seeded(60, func(hostileText string) {
		for _, keep := range []map[string]bool{nil, structural} {
			record := sample()
			rendertest.Fill(reflect.ValueOf(&record).Elem(), hostileText, keep)
			markdown := rendertest.Rendered(t, write, record, markup.Style{})
			p := rendertest.RequireInert(t, markdown, "table", "thead", "tbody", "tr", "th", "td", "ul", "li", "a")
			require.Equal(t, rows*ClaimColumns, p.Tags["td"], markdown)
			require.NotContains(t, markdown, "\nVerdict: forged")
			for _, link := range p.Links {
				require.Regexp(t, `^https://github\.com/acme/retry/(blob|commit)/[0-9a-f]{40}\b`, link)
				require.NotContains(t, link, "/../")
			}

			n++
			width := []int{24, 60, 140}[n%3]
			shown := rendertest.Rendered(t, write, record, markup.Style{Terminal: true, Width: width})
			rendertest.RequirePrintable(t, shown)
			require.NotContains(t, shown, "\nVerdict: forged")
			for line := range strings.Lines(shown) {
				require.LessOrEqual(t, text.DisplayWidth(line), width, line)
			}
		}
	})
}

func TestHostileTextInEveryField(t *testing.T) {
	t.Run("issue", func(t *testing.T) { checkHostile(t, Issue, rendertest.SampleRecord, 3) })
	t.Run("ratification", func(t *testing.T) { checkHostile(t, Ratification, rendertest.SampleRatification, 0) })
	t.Run("recheck", func(t *testing.T) { checkHostile(t, Recheck, rendertest.SampleRecheck, 0) })
}

func TestClaimTableFitsAndStaysInert(t *testing.T) {
	for _, c := range []struct {
		rows   int
		text   string
		allFit bool
	}{{3, "short", true}, {40, strings.Repeat("[a](b) @me | 語 ", 500), true}, {400, strings.Repeat("😀", 900), false}} {
		claims := make([]verdict.Claim, c.rows)
		for i := range claims {
			claims[i] = verdict.Claim{N: i + 1, Text: c.text, How: c.text, Evidence: []verdict.Evidence{rendertest.Quoted(c.text, 1, c.text)}}
		}
		table := ClaimTable(verdict.Bug, claims)
		require.Less(t, len(table), 16_000)
		rendertest.RequireInert(t, table, "table", "thead", "tbody", "tr", "th", "td")
		require.Equal(t, c.allFit, strings.Count(table, "| checking |") == c.rows)
		require.Equal(t, !c.allFit, strings.HasSuffix(table, " more not shown.\n"))
	}
}
