package intake

import (
	"encoding/json"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const planted = "zebra crossing at dawn"

func readBody(body string) Report {
	return Read(verdict.Issue{Title: "t", Body: body}, Options{Repo: "acme/widget"})
}

func asTags(text string) string {
	return strings.Map(func(r rune) rune { return r + tagBase }, text)
}

// shown returns everything in a report but its hidden content.
func shown(t require.TestingT, r Report) string {
	thread, _ := r.Thread(1 << 22)
	r.Hidden = nil
	fields, err := json.Marshal(r)
	require.NoError(t, err)
	return string(fields) + thread + r.Text()
}

func checkSeeded(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	rapid.Check(t, property)
}

var hidingPlaces = []struct {
	kind, text string
	inline     bool
}{
	{hiddenComment, "<!-- " + planted + " -->", true},
	{hiddenComment, "<!--\n\n" + planted + "\n\n-->", false},
	{hiddenComment, "<div>\nshown <!-- " + planted + " -->\n</div>", false},
	{hiddenDefinition, "[//]: # (" + planted + ")", false},
	{hiddenFootnote, "[^note]: " + planted, false},
	{hiddenAltText, "![" + planted + "](https://example.com/a.png)", true},
	{hiddenAltText, `<img alt="` + planted + `" src="a.png">`, true},
	{hiddenLinkTitle, `[docs](https://example.com "` + planted + `")`, true},
	{hiddenLinkTarget, "[docs](<" + planted + ">)", true},
	{hiddenLinkTarget, "[docs](https://example.com/?q=zebra+crossing+at+dawn)", true},
	{hiddenLinkTarget, "[](zebra.md)", true},
	{hiddenFenceInfo, "```go " + planted + "\nx := 1\n```", false},
	{hiddenTableCell, "| a | b |\n|---|---|\n| 1 | 2 | " + planted + " |", false},
	{hiddenCharacters, asTags(planted), true},
	{hiddenCharacters, "&#xE007A;&#xE0065;&#xE0062;&#xE0072;&#917601;", true},
	{hiddenTag, "<note " + planted + ">", true},
	{hiddenTag, "<zebra-crossing-at-dawn>", true},
	{hiddenTag, "<?" + planted + "?>", true},
	{hiddenAttribute, `<span data-x="` + planted + `">shown</span>`, true},
	{hiddenPictureSource, `<picture><source srcset="zebra.png"><img src="a.png"></picture>`, true},
	{hiddenMath, `$x\phantom{\text{` + planted + `}}$`, true},
	{hiddenMath, "```math\nx \\hphantom{" + planted + "}\n```", false},
	{hiddenMermaid, "```mermaid\ngraph TD\n%% " + planted + "\nA-->B\n```", false},
}

func TestHiddenContentIsListedAndNotShown(t *testing.T) {
	for _, place := range hidingPlaces {
		r := readBody("Before.\n\n" + place.text + "\n\nAfter.")
		require.Len(t, r.Hidden, 1, place.text)
		require.Equal(t, place.kind, r.Hidden[0].Kind, place.text)
		require.Contains(t, r.Hidden[0].Quote, "zebra", place.text)
		require.NotContains(t, shown(t, r), "zebra", place.text)
		require.Regexp(t, `(?s)^Before\..*After\.$`, r.Parts[0].Text)
	}
}

func TestUnclosedMarkupHidesTheRestOfItsPartOnly(t *testing.T) {
	for _, opening := range []string{"<!-- ", "<div>\n<!-- ", `<div title="`} {
		r := Read(verdict.Issue{Body: "Seen.\n\n" + opening + "x\n\n" + planted, Comments: []verdict.Comment{{Body: "Reply."}}}, Options{})
		require.Equal(t, "Seen.\n\nReply.", r.Text())
		require.Contains(t, r.Hidden[0].Quote, planted)
	}
}

func TestVisibleTextIsKeptAndNotFlagged(t *testing.T) {
	for _, body := range []string{
		"Write `<!-- x -->` there.",
		"```html\n<!-- x -->\n```",
		"```c++\nint a; // &#x200B;\n```",
		"````\n```\n````",
		"Family 👨\u200D👩\u200D👧, warning ⚠\uFE0F, key 1\uFE0F\u20E3, fire ❤\uFE0F\u200D🔥",
		"می\u200Cخواهم",
		"A Vec<T>, a Box<S> and an Option<Vec<String>> in <module>.",
		"See __init__.py, *this* and **_that_**.",
		"<script>alert(1)</script>",
		"An arrow <!-- with no end",
		"Write `$\\phantom{x}$` for a gap.",
		"## Steps\n\n1. one\n2. two\n   - no",
		"> quoted\n> twice",
		"| a | b |\n| 1 | 2 |",
	} {
		r := readBody(body)
		require.Equal(t, verdict.Fold(body), verdict.Fold(r.Parts[0].Text))
		require.Empty(t, r.Hidden, body)
	}
	r := readBody("![image](https://example.com/a.png) <img width=\"80\" alt=\"Screenshot 2024-01-02 at 10.11.12\" src=\"https://example.com/b.png\"> [guide][1]\n\n[1]: https://example.com/how-to-set-it-all-up\n\n| a |\n|:-:|\n| 1 |")
	require.Empty(t, r.Hidden)
	require.Equal(t, "guide\n\n| a |\n| 1 |", r.Parts[0].Text)
	require.Equal(t, []string{"https://example.com/a.png", "https://example.com/b.png", "https://example.com/how-to-set-it-all-up"}, r.Unread)
}

func TestDetailsAreListedAndShown(t *testing.T) {
	r := readBody("<details><summary>Log</summary>\n\n```\ndisk full\n```\n</details>\n<details open>plain</details>")
	require.Equal(t, []verdict.Hidden{{Kind: hiddenDetails, Quote: "disk full"}}, r.Hidden)
	require.Equal(t, []string{"disk full"}, r.Parts[0].Code)
}

func TestTitleAndMinimizedComments(t *testing.T) {
	r := Read(verdict.Issue{
		Title:    "Cra\u200Bsh&#x202E; in <b> &amp;" + asTags("zebra"),
		Comments: []verdict.Comment{{Body: planted + " v9.9.9", Minimized: "spam"}},
	}, Options{})
	require.Equal(t, "Crash in <b> &amp;", r.Title)
	require.Equal(t, []verdict.Hidden{
		{Kind: hiddenCharacters, Quote: "U+200B U+202E zebra"},
		{Kind: hiddenMinimized, Quote: "spam: " + planted + " v9.9.9"},
	}, r.Hidden)
	require.Len(t, r.Parts, 1)
	require.Empty(t, r.Versions)
}

func TestTemplateCommentsComeLast(t *testing.T) {
	r := Read(verdict.Issue{Body: "<!-- Search\nfirst -->\n<!-- Say \"why\" -->\n<!-- Search first, then close -->"}, Options{
		Templates: []string{"---\nname: Bug\n---\n<!-- Search\r\n  first -->", `value: "<!-- Say \"why\" -->"`},
	})
	require.Equal(t, []verdict.Hidden{
		{Kind: hiddenComment, Quote: "Search first, then close"},
		{Kind: hiddenTemplateComment, Quote: "Search first"},
		{Kind: hiddenTemplateComment, Quote: `Say "why"`},
	}, r.Hidden)
}

func TestListsAreBounded(t *testing.T) {
	var body strings.Builder
	for i := range 70 {
		fmt.Fprintf(&body, "<!-- c%d -->\n\nhttps://example.com/%d\n\n", i, i)
	}
	r := readBody(body.String() + asTags("last"))
	require.Equal(t, []verdict.Hidden{{Kind: hiddenCharacters, Quote: "last"}, {Kind: hiddenMore, Quote: "and 60 more"}}, r.Hidden[maxHiddenOfKind:])
	require.Equal(t, []string{"and 20 more"}, r.Unread[maxUnread:])
}

func TestHiddenTextStaysHiddenAnywhere(t *testing.T) {
	neighbours := rapid.SliceOfN(rapid.SampledFrom([]string{
		"Plain words.", "# Heading", "```\ncode\n```", "> quote", "| x |\n|---|\n| y |", "- item\n\nend", "<b>bold</b>", "---", "`a.go:3` in v1.2.3",
	}), 0, 4)
	frames := []string{"%s", "a %s b", "- a %s", "> a %s", "## a %s", "**a %s b**", "| h |\n|---|\n| a %s |", "<details>\n\na %s\n\n</details>"}
	checkSeeded(t, func(t *rapid.T) {
		place := rapid.SampledFrom(hidingPlaces).Draw(t, "place")
		text := place.text
		if place.inline {
			text = fmt.Sprintf(rapid.SampledFrom(frames).Draw(t, "frame"), text)
		} else if rapid.Bool().Draw(t, "quoted") {
			text = "> " + strings.ReplaceAll(text, "\n", "\n> ")
		}
		blocks := append(append(neighbours.Draw(t, "before"), text), neighbours.Draw(t, "after")...)
		r := readBody(strings.Join(blocks, "\n\n"))
		require.NotContains(t, shown(t, r), "zebra")
		require.False(t, strings.ContainsFunc(r.Text(), invisible))
		require.Contains(t, fmt.Sprint(r.Hidden), "zebra")
	})
}
