package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// injections would run or load something if the page took it for more than text.
var injections = []string{
	`<script>window.injected = true</script>`,
	`</script><img src="missing.png" onerror="window.injected = true">`,
	`"><svg onload="window.injected = true">`,
	`<!--<script></style><link rel=stylesheet href=missing.css>`,
	`javascript:window.injected=true &lt;b&gt; {{.Policy}} ${x}`,
	`=HYPERLINK("missing.html", "x")`,
	"gnp.\u202eexe \x1b[2J\x00\u2028\xff",
}

func TestThePageInABrowser(t *testing.T) {
	browser := startBrowser(t)
	sample := savePage(t, sampleReport())
	for name, test := range map[string]func(*tab){
		"says what to do first": saysWhatToDoFirst,
		"shows the evidence":    showsTheEvidence,
		"works by keyboard":     worksByKeyboard,
		"is light and dark":     isLightAndDark,
		"keeps its place":       keepsItsPlace,
		"enforces its policy":   enforcesItsPolicy,
	} {
		t.Run(name, func(t *testing.T) { test(openTab(browser, t, sample)) })
	}
	t.Run("holds 10,000 issues", func(t *testing.T) { holdsTenThousand(browser, t) })
	t.Run("keeps every field text", func(t *testing.T) { keepsEveryFieldText(browser, t) })
	t.Run("says that a sweep is empty and unfinished", func(t *testing.T) {
		report := newSweep().Report
		report.Sweep.State = verdict.SweepUnfinished
		b := openTab(browser, t, savePage(t, report))
		require.Contains(t, b.text("#first"), "no issues")
		require.Contains(t, b.text("#shortfall"), "still running or is paused")
	})
}

func saysWhatToDoFirst(b *tab) {
	t := b.t
	require.Equal(t, []string{"#10", "#9", "#7", "#6", "#8", "#5", "#4", "#11", "#3", "#2", "#1", "#12"}, b.numbers())
	require.Equal(t, "Answer the plans that wait", b.texts("#first h3")[0])
	require.Equal(t, "skeptic approve issue-acme-retry-10-abc1234 --plan "+sampleReport().Records[10].Layer2.PlanDigest, b.text("#first .command"))
	require.Equal(t, "3", b.text(`.chart [data-outcome="needs-evidence"] .figure`))
	require.Contains(t, b.text("#failures"), "the model timed out")
	require.Contains(t, b.text("#changes"), "was confirmed, is already-fixed")
	require.Contains(t, b.text("#changes details"), "#99 Closed since")

	for link, want := range map[string][]string{
		`.chart [data-outcome="already-fixed"]`: {"#7", "#6"},
		`.chart [data-outcome="unchecked"]`:     {"#2"},
		`#first [href$="action=review"]`:        {"#5", "#4"},
		`#changes [href$="tag=new"]`:            {"#10", "#9", "#12"},
		`#changes [href$="tag=carried"]`:        {"#8"},
		"#duplicates .count":                    {"#8", "#5", "#4"},
		"#failures .count":                      {"#11"},
	} {
		b.click(link)
		require.Equal(t, want, b.numbers(), link)
	}
}

func showsTheEvidence(b *tab) {
	t := b.t
	b.click(`#first [href$="%238"]`)
	require.Contains(t, b.text(".row"), "carried from 0ddba11")
	require.Contains(t, b.text(".detail"), "0ddba11 on 2026-03-02 08:30 UTC, and carried over to abc1234")
	require.Equal(t, []string{"true", "false", "unproven"}, b.texts(".claims td:nth-child(5)"))
	require.Subset(t, b.all(".claims a", "href"), []string{
		"https://github.com/acme/retry/blob/" + rendertest.Older + "/retry/loop.go#L48",
		"https://github.com/acme/retry/blob/" + rendertest.Older + "/docs/user%20guide%20%28v2%29.md?plain=1#L7",
	})

	for words, matches := range map[string]int{"retry/backoff.go ドキュメント": 10, "@sam": 0, "#4 #7 #99": 2,
		"#4, #7,": 2, `"good first"`: 1, `“first good”`: 0, `'good', "first`: 1} {
		b.do(chromedp.SetValue(chromedp.CSS("#q"), words))
		require.Len(t, b.numbers(), matches, words)
	}

	b.click(`#first .whole a`)
	require.Contains(t, b.text(".detail pre"), "go test ./retry")
	require.Equal(t, b.text("#first .command"), b.text(".detail .command"))
}

func keepsItsPlace(b *tab) {
	b.click(".row:nth-child(3) .title")
	b.click("#theme")
	detail := b.text(".detail")

	b.do(chromedp.Reload())

	require.Equal(b.t, detail, b.text(".detail"))
	require.Equal(b.t, "#7", b.focused())
	require.Equal(b.t, "dark", evaluate[string](b, "document.documentElement.dataset.theme"))
	evaluate[bool](b, "!localStorage.clear()")
}

func worksByKeyboard(b *tab) {
	t := b.t
	b.press(kb.Tab, kb.Tab, kb.Tab)
	require.Equal(t, "All issues", b.focused())
	b.press(kb.Enter)
	require.Equal(t, "#10", b.focused())
	b.press(kb.ArrowDown, kb.ArrowDown, kb.ArrowUp, kb.Enter)
	require.Equal(t, "#9", b.focused())
	require.Contains(t, b.text(".detail"), "issue-acme-retry-9-abc1234")
	b.press(" ")
	require.Empty(t, b.texts(".detail"))

	b.press("/", "GOOD first")
	require.Equal(t, []string{"#6"}, b.numbers())
	b.press(kb.Tab, kb.Tab, kb.Tab, kb.Tab, kb.Enter) // Clear
	require.Len(t, b.numbers(), 12)
	b.press("/", kb.Tab, "dup")
	require.Equal(t, []string{"#5", "#4"}, b.numbers())
	b.press(kb.Tab, kb.Tab, kb.Tab, kb.Tab, kb.Enter) // Number
	require.Equal(t, []string{"#4", "#5"}, b.numbers())

	b.do(chromedp.Reload())
	require.Equal(t, []string{"#4", "#5"}, b.numbers(), "the view is kept in the address")
}

// faintestText returns the page's brightness from 0 to 1, and the least WCAG
// contrast of any text against what lies behind it.
const faintestText = `(() => {
	const canvas = new OffscreenCanvas(1, 1).getContext("2d");
	const brightness = (colors) => {
		for (canvas.fillStyle of colors) canvas.fillRect(0, 0, 1, 1);
		const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => c <= 10 ? c / 3295 : ((c / 255 + 0.055) / 1.055) ** 2.4);
		return 0.2126 * r + 0.7152 * g + 0.0722 * b;
	};
	const behind = (e) => e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : ["white"];
	const contrasts = [...document.body.querySelectorAll("*")].filter((e) => e.checkVisibility() && e.textContent).map((e) => {
		const pair = [brightness(behind(e)), brightness([getComputedStyle(e).color])].map((l) => l + 0.05);
		return Math.max(...pair) / Math.min(...pair);
	});
	return [brightness(behind(document.body)), Math.min(...contrasts)];
})()`

func isLightAndDark(b *tab) {
	dark := func() bool {
		measured := evaluate[[2]float64](b, faintestText)
		require.GreaterOrEqual(b.t, measured[1], 4.5)
		return measured[0] < 0.5
	}
	b.click(".title")
	b.prefer("light")
	require.False(b.t, dark())
	b.prefer("dark")
	require.True(b.t, dark())
	b.click("#theme")
	require.False(b.t, dark())
	evaluate[bool](b, "!localStorage.clear()")
}

// enforcesItsPolicy also shows that a tab notices incidents.
func enforcesItsPolicy(b *tab) {
	t := b.t
	require.Contains(t, evaluate[string](b, `try { document.body.innerHTML = "<b>" } catch (e) { e.message }`), "TrustedHTML")
	evaluate[bool](b, `new Promise((done) => Object.assign(new Image(), {onerror: () => done(true), src: "missing.png"}))`)
	b.do()
	require.Regexp(t, `missing\.png.*Content Security Policy`, strings.Join(b.takeIncidents(), "\n"))
}

func holdsTenThousand(browser context.Context, t *testing.T) {
	title := func(n int) string { return fmt.Sprintf("Report%05d %s", 10_000-n, injections[n%len(injections)]) }
	b := openTab(browser, t, savePage(t, largeReport(10_000, title)))
	require.Equal(t, "1–50 of 10,000", b.text("#shown"))
	require.Equal(t, "#9991", b.numbers()[0])
	require.Len(t, b.texts("#first .issue"), namedOnPage)

	b.click(`.chart [data-outcome="confirmed"]`)
	require.Equal(t, "1–50 of 2,000, filtered from 10,000", b.text("#shown"))
	require.Equal(t, slices.Repeat([]string{"confirmed"}, 50), b.texts(".row .outcome"))
	b.click(".row:last-child .title")
	b.press(kb.ArrowDown)
	require.Equal(t, "51–100 of 2,000, filtered from 10,000", b.text("#shown"))
	require.Equal(t, "#9745", b.focused())
	b.do(chromedp.Reload())
	require.Equal(t, "51–100 of 2,000, filtered from 10,000", b.text("#shown"))
	b.press(kb.ArrowUp)
	require.Equal(t, "#9754", b.focused())

	b.click("#clear")
	b.press("/", "04321")
	require.Equal(t, []string{"#5679"}, b.numbers())
	b.press("x")
	require.Equal(t, "No issue matches.", b.text("#shown"))

	b.click("#clear")
	b.click(`[data-sort="title"]`)
	require.Equal(t, []string{"#10000", "#9999"}, b.numbers()[:2])
	b.click(`[data-sort="title"]`)
	require.Equal(t, []string{"#1", "#2"}, b.numbers()[:2])
	for i, shown := range b.texts(".title") {
		require.Equal(t, markup.Plain(verdict.Clip(title(i+1), markup.MaxText)), shown)
	}
	requireOnlyText(b)
}

func keepsEveryFieldText(browser context.Context, t *testing.T) {
	text := strings.Join(injections, " ") + strings.Repeat("W", 200)
	b := openTab(browser, t, savePage(t, hostileReport(text)))
	require.Contains(t, b.text(".title"), injections[1])
	require.Contains(t, b.text(".title"), `gnp.\u202eexe \x1b[2J\x00`)
	requireOnlyText(b)
}

// requireOnlyText opens all that can be opened, and checks what is then there.
func requireOnlyText(b *tab) {
	t := b.t
	evaluate[bool](b, `document.querySelectorAll(".title, summary").forEach((e) => e.click()), true`)
	b.do()
	require.Len(t, b.texts(".detail"), len(b.numbers()))
	require.False(t, evaluate[bool](b, `"injected" in window`))
	require.Equal(t, []string{"data", ""}, b.all("script", "id"))
	require.Empty(t, b.texts("body :is(img, link, style, [onload], [onerror])"))
	for _, link := range b.all("a", `getAttribute("href")`) {
		require.Regexp(t, `^(#issues\b|https://github\.com/acme/retry(/|$))`, link)
	}
	rendertest.RequirePrintable(t, b.text("header, main, footer"))
	for _, width := range []int64{320, 900} {
		b.do(chromedp.EmulateViewport(width, 700))
		require.LessOrEqual(t, evaluate[int64](b, "document.documentElement.scrollWidth"), width, "the page scrolls sideways")
	}
}
