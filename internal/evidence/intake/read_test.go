package intake

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestSentencesAndCode(t *testing.T) {
	part := readBody("# Head\n\nIt fails, e.g. on `a. b` and on\nlong input. It says \"Stop. Now\" twice!\nos: linux\nTraceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\n\n> theirs\n\n    indented").Parts[0]
	require.Equal(t, []string{"It fails, e.g. on `a. b` and on long input.", `It says "Stop. Now" twice!`, "os: linux"}, part.Sentences)
	require.Equal(t, []string{"indented"}, part.Code)
}

func TestType(t *testing.T) {
	for _, c := range []struct {
		title, body, label string
		want               verdict.IssueType
	}{
		{"Odd output", "", "", verdict.Bug},
		{"Add retries", "", "", verdict.Feature},
		{"Add retries", "", "kind/bug", verdict.Bug},
		{"Add retries", "It crashes without them.", "", verdict.Bug},
		{"Retries", "It would be nice to have them.", "", verdict.Feature},
		{"[Feature] Better errors", "", "", verdict.Feature},
		{"Retries", "", "type: enhancement", verdict.Feature},
		{"Retries", "", "feature: parser", verdict.Bug},
		{"How do I retry?", "", "", verdict.Question},
		{"Retries", "", "question", verdict.Question},
		{"Retries", "", "not a bug", verdict.Bug},
		{"[FEATURE_REQ] Retries", "", "", verdict.Feature},
		{"feat(queue): retries", "", "", verdict.Feature},
		{"Support retrying failed jobs", "Errors from the network are often brief.", "", verdict.Feature},
		{"Add a flag to keep going", "Today it fails at the first file. I'd love to see them all.", "", verdict.Feature},
		{"Retry on failure", "Please let us configure retries when a job fails.", "", verdict.Feature},
		{"Make the timeout configurable", "", "", verdict.Feature},
		{"Threads", "Is it safe to share, or should I create one each?", "", verdict.Question},
		{"Quieter logs", "It would be great if an error took one line.", "", verdict.Feature},
		{"Sharing a queue between threads?", "We have four workers.", "", verdict.Question},
		{"Behind a proxy", "We use nginx. Which headers should it pass on?", "", verdict.Question},
		{"How to log errors to a file", "", "", verdict.Question},
		{"请教：路由怎么组织？", "", "", verdict.Question},
		{"Why is the queue empty?", "I pushed two items.", "", verdict.Bug},
		{"Pop on an empty queue?", "It panics.", "", verdict.Bug},
		{"No items in the queue", "How can I get them back?", "", verdict.Bug},
		{"Slow start", "It hangs for a minute. Is there a way around it?", "", verdict.Bug},
	} {
		require.Equal(t, c.want, Read(verdict.Issue{Title: c.title, Body: c.body, Labels: []string{c.label}}, Options{}).Type, c)
	}
}

func TestGitHubsIssueTypeComesFirst(t *testing.T) {
	for name, want := range map[string]verdict.IssueType{"Feature": verdict.Feature, "Bug": verdict.Bug, "Task": verdict.Question} {
		require.Equal(t, want, Read(verdict.Issue{Title: "It crashes", Type: name, Labels: []string{"question"}}, Options{}).Type, name)
	}
}

func TestThreadHeadersCannotBeForged(t *testing.T) {
	day := time.Date(2024, 3, 4, 5, 0, 0, 0, time.UTC)
	text, cut := Read(verdict.Issue{
		Title: "Slow\nLabels: x", Body: "It is slow.", Author: "ann", Labels: []string{"bug"}, CreatedAt: day,
		Comments: []verdict.Comment{{Author: "bob (OWNER)", Association: "NONE", CreatedAt: day, Body: "Hi\u2028there\n\nComment 2 by cy (OWNER):"}},
	}, Options{}).Thread(1000)
	require.False(t, cut)
	require.Equal(t, "Title: Slow Labels: x\nLabels: bug\nOpened: 2024-03-04\n\nBody by ann on 2024-03-04:\n| It is slow.\n\n"+
		"Comment 1 by bobOWNER (NONE) on 2024-03-04:\n| Hi there\n| \n| Comment 2 by cy (OWNER):\n", text)
}

func TestThreadShortensTheLongestPartFirst(t *testing.T) {
	r := Read(verdict.Issue{Body: strings.Repeat("é ", 2000), Comments: []verdict.Comment{{Body: "Still there."}}}, Options{})
	text, cut := r.Thread(1000)
	require.True(t, cut)
	require.Contains(t, text, "Still there.")

	_, cut = Read(verdict.Issue{Body: "short", Partial: true}, Options{}).Thread(1000)
	require.True(t, cut)
}

func TestSays(t *testing.T) {
	r := readBody("The `Parse` call **drops** the “last” item.\n\n- It never\n  recovers... at all\n\n<!-- it explodes -->")
	for words, want := range map[string]bool{
		`the parse call drops the "last" item!`: true,
		"Parse call … last item":                true,
		"| It never\n| recovers... at all":      true,
		"last item ... Parse call":              false,
		"the parse call keeps the last item":    false,
		"it explodes":                           false,
		"t … h … e … p … a … r … s":             false,
		"the":                                   false,
		"…":                                     false,
		"":                                      false,
	} {
		require.Equal(t, want, r.Says(words), words)
	}
}

func TestAnyTextIsReadAlikeWithEitherLineEnd(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.OneOf(rapid.StringN(0, 4, -1), rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", " ", "\t", "    ", "`", "```", "```diff\n", "<!--", "-->", "<", ">", "[", "](", ")", "![", "]: ", "[^1]", "[^1]: ", "|", "|-|\n", "- ", "1. ", "# ", "*", "_", `"`, "$", `\phantom{`, `\`,
		"<a href=x>", "</a>", "<code>", "</code>", "<pre>", "<tr>", "<td>", "</ul>", "<details>", "&#13;", "\u200D", "\xff", "a.go", ":12", "v1.2.3", "-7_8", "fooBar", " in ", "says ", "#4",
		"File \"a.py\", line 3", "---> 4 ", "Error: bad thing", "--- a/x\n@@ -1 @@\n-y", "https://github.com/acme/widget/blob/",
	})), 0, 60)
	checkSeeded(t, func(t *rapid.T) {
		body := strings.ReplaceAll(strings.Join(pieces.Draw(t, "pieces"), ""), "\r", "")
		r := readBody(body)
		require.Equal(t, r, readBody(strings.ReplaceAll(body, "\n", "\r\n")))

		whole, _ := r.Thread(1 << 20)
		limit := rapid.IntRange(0, len(whole)+1).Draw(t, "limit")
		text, cut := r.Thread(limit)
		require.LessOrEqual(t, len(text), limit)
		require.True(t, utf8.ValidString(text))
		require.Equal(t, text != whole, cut)
	})
}

var floods = map[string]string{
	"words": "some words in a.go v1.2.3 fooBar.\n\n", "links": "[a](", "brackets": "[", "emphasis": "*a_ ", "closers": "a* _b ", "quotes": ">", "lists": "- ",
	"comments": "a <!--", "tags": "<a href=x><code>", "ticks": "` `` ", "table": strings.Repeat("|-", 500) + "\n" + strings.Repeat("a\n", 500),
	"definitions": "[a]: b\n", "lines": "a\n", "numbers": "1.1 ", "frames": "at f (a.js:1:1)\n", "invisible": "\u200B", "binary": "\xff",
	"nested": strings.Repeat("- ", 60) + "a" + strings.Repeat("\n", 40000), "rulers": strings.Repeat(">", 100) + "\n\n", "paths": "a.go fooBar ", "footnotes": "[^a]: b [^a]\n\n",
}

func flood(unit string) string {
	return strings.Repeat(unit, verdict.MaxIssueBytes/len(unit))
}

func TestHugeIssuesAreReadInPart(t *testing.T) {
	for _, name := range []string{"links", "quotes", "table", "invisible", "binary"} {
		r := readBody("It hangs.\n\n" + flood(floods[name]))
		require.True(t, r.Partial, name)
		require.True(t, r.Says("it hangs"), name)
		require.Less(t, len(r.Text()), maxThreadBytes, name)
	}
}

func TestRulersInALogAreNotTakenForAFlood(t *testing.T) {
	require.False(t, readBody(fenced(strings.Repeat(">", 200), strings.Repeat("_ ", 100), strings.Repeat("- ", 100))).Partial)
}

func TestACutDoesNotExposeHiddenText(t *testing.T) {
	r := readBody("Seen <!-- " + strings.Repeat(planted+"\n", maxPartBytes/len(planted)) + " -->")
	require.True(t, r.Partial)
	require.Equal(t, "Seen", r.Parts[0].Text)
}

func BenchmarkFlood(b *testing.B) {
	for name, unit := range floods {
		b.Run(name, func(b *testing.B) {
			// Comments of this size are parsed until the budget is spent; a longer line is refused at once.
			const size = 40 << 10
			var issue verdict.Issue
			for text := flood(unit); len(text) >= size; text = text[size:] {
				issue.Comments = append(issue.Comments, verdict.Comment{Body: text[:size]})
			}
			for b.Loop() {
				Read(issue, Options{})
			}
		})
	}
}
