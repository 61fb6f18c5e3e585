package eval

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	triageLine = `{"id": "a", "repo": "acme/stats", "at": "v1", "issue": {"number": 7, "title": "Café"}, "others": [{"number": 2, "title": "Older"}],` +
		` "truth": {"verdict": "duplicate", "duplicate_of": 2, "fixed_by": null, "why": "a note"}}`
	bugLine = `{"id": "b", "repo": "acme/plots", "at": "v2", "issue": {"title": "Crash", "createdAt": null}, "truth": {"fixed_at": "abc", "files": ["./src/x.go"]}}`
)

func mustRead(t *testing.T, lines ...string) []Case {
	t.Helper()
	cases, err := Read("c.jsonl", strings.NewReader(strings.Join(lines, "\n")))
	require.NoError(t, err)
	return cases
}

func TestReadsBothKindsOfLabel(t *testing.T) {
	cases := mustRead(t, triageLine, "", bugLine)

	require.Equal(t, []Case{
		{
			ID: "a", Line: 1, Truth: Truth{Verdict: verdict.Duplicate, Originals: []int{2}},
			Input: Input{Repo: "acme/stats", At: "v1", Issue: verdict.Issue{Number: 7, Title: "Café"}, Others: []verdict.Issue{{Number: 2, Title: "Older"}}},
		},
		{
			ID: "b", Line: 3, Truth: Truth{Verdict: verdict.Confirmed, Implied: true, FixedAt: "abc", Files: []string{"src/x.go"}},
			Input: Input{Repo: "acme/plots", At: "v2", Issue: verdict.Issue{Title: "Crash"}},
		},
	}, cases)
}

func TestFixedAtIsACommitOrNull(t *testing.T) {
	unknown := mustRead(t, strings.Replace(bugLine, `"abc"`, "null", 1))
	require.Equal(t, Truth{Verdict: verdict.Confirmed, Implied: true, Files: []string{"src/x.go"}}, unknown[0].Truth)
	for _, value := range []string{"false", "0", "[]"} {
		_, err := Read("c.jsonl", strings.NewReader(strings.Replace(bugLine, `"abc"`, value, 1)))
		require.ErrorContains(t, err, `c.jsonl:1: "fixed_at" is `+value)
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := triageLine + "\n" + bugLine
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"UTF-16":          wide,
		"CRLF and a mark": "\uFEFF" + triageLine + "\r\n" + bugLine + "\r\n",
		"a list":          "[" + triageLine + ",\n" + bugLine + "]",
		"loose values":    strings.NewReplacer(`"duplicate_of": 2`, `"duplicate_of": "#2"`, `"duplicate"`, `" Duplicate"`, "./src/", `src\\`).Replace(clean),
	} {
		require.Equal(t, mustRead(t, clean), mustRead(t, saved), name)
	}
}

func TestEveryOlderReportOfAGroupIsAnOriginal(t *testing.T) {
	cases := mustRead(t,
		`{"number": 1, "title": "One", "state": "closed", "labels": ["duplicate"]}`,
		`{"number": 2, "title": "Two", "duplicate_of": 1}`,
		`{"number": 3, "title": "Three"}`,
		`{"number": 4, "title": "Four", "duplicate_of": 2}`)

	require.Len(t, cases, 2)
	require.Equal(t, [][]int{{1}, {1, 2}}, [][]int{cases[0].Truth.Originals, cases[1].Truth.Originals})
	require.Equal(t, []verdict.Issue{{Number: 1, Title: "One"}}, cases[0].Input.Blind().Others)
}

func TestATrackersCommentsReachNoRun(t *testing.T) {
	cases := mustRead(t,
		`{"number": 1, "title": "One", "comments": [{"body": "Also reported as #2"}]}`,
		`{"number": 2, "title": "Two", "comments": [{"body": "Duplicate of #1"}], "duplicate_of": 1}`)

	require.Equal(t, Input{Issue: verdict.Issue{Number: 2, Title: "Two"}, Others: []verdict.Issue{{Number: 1, Title: "One"}}}, cases[0].Input.Blind())
}

func TestATrackersPullRequestsAreSkipped(t *testing.T) {
	cases := mustRead(t,
		`{"number": 1, "title": "One"}`,
		`{"number": 2, "title": "Mend one", "pull_request": {"url": "u"}, "duplicate_of": 1}`,
		`{"number": 3, "title": "Three", "duplicate_of": 2}`,
		`{"number": 4, "title": "Four", "duplicate_of": 1}`)

	require.Len(t, cases, 1)
	require.Equal(t, []verdict.Issue{{Number: 1, Title: "One"}, {Number: 3, Title: "Three"}}, cases[0].Input.Blind().Others)
}

func TestABadFileGetsItsLineAndCause(t *testing.T) {
	with := func(old, replacement string) string {
		return bugLine + "\n" + strings.Replace(triageLine, old, replacement, 1)
	}
	const report = `{"number": 1, "title": "One"}` + "\n"
	for text, message := range map[string]string{
		"":                               "c.jsonl holds no case",
		"id,repo":                        "c.jsonl:1: this is not a JSON object",
		"[" + bugLine:                    "c.jsonl:1: the list is cut short",
		bugLine + "\n" + bugLine[:40]:    "c.jsonl:2: the JSON is cut short",
		with(`"at":`, `"at"`):            "c.jsonl:2: the case that starts here is invalid JSON",
		with(`"a"`, `"b"`):               `c.jsonl:2: the id "b" is also on line 1`,
		with(`"repo"`, `"name"`):         `c.jsonl:2: there is no "repo"`,
		with(`"v1"`, `["v1"]`):           `c.jsonl:2: "at" holds a JSON array; write a string`,
		with(`"truth"`, `"label"`):       `c.jsonl:2: there is no "truth"`,
		with(`"duplicate"`, `"dupe"`):    `c.jsonl:2: "dupe" is not a verdict`,
		with(`_of": 2`, `_of": 5`):       `c.jsonl:2: "duplicate_of" in "truth" names no older issue`,
		with(`"title": "Café"`, `"x":1`): `c.jsonl:2: "issue": the issue has no title`,
		with(`"number": 2, `, ""):        `c.jsonl:2: issue 1 of "others": there is no "number"`,
		report:                           `c.jsonl has no report with "duplicate_of"`,
		report + `{"number": 2}`:         "c.jsonl:2: the issue has no title",
		with(`"verdict"`, `"veredict"`):  `c.jsonl:2: "truth" has no "verdict"`,
		report + report:                  "c.jsonl:2: the report 1 is also on line 1",
		report + bugLine:                 "c.jsonl:2: the file mixes",
		report + `{"number": 2, "title": "Two", "duplicate_of": 3}`: `c.jsonl:2: "duplicate_of" is 3, which is no older report`,
	} {
		_, err := Read("c.jsonl", strings.NewReader(text))
		require.ErrorContains(t, err, message)
	}
}

func TestSelect(t *testing.T) {
	cases := mustRead(t, triageLine, bugLine)
	for _, c := range []struct {
		patterns []string
		limit    int
		want     []Case
	}{{nil, 0, cases}, {nil, 1, cases[:1]}, {[]string{"b"}, 1, cases[1:]}, {[]string{"*/stats"}, 5, cases[:1]}} {
		kept, err := Select(cases, c.patterns, c.limit)
		require.NoError(t, err)
		require.Equal(t, c.want, kept)
	}
	_, err := Select(cases, []string{"a", "z"}, 0)
	require.ErrorContains(t, err, `"z" matches no case`)
}

func TestBlindKeepsTheThreadAndDropsTheOutcome(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2024, 1, n, 0, 0, 0, 0, time.UTC) }
	in := Input{Issue: verdict.Issue{
		Number: 5, CreatedAt: day(10), State: "closed", StateReason: "not_planned",
		Comments: []verdict.Comment{{Body: "undated"}, {CreatedAt: day(11)}, {CreatedAt: day(20)}},
	}}

	require.Equal(t, verdict.Issue{Number: 5, CreatedAt: day(10), Comments: in.Issue.Comments}, in.Blind().Issue)
	for commit, later := range map[int]int{1: 2, 15: 1, 25: 0} {
		require.Equal(t, later, in.laterComments(day(commit)))
	}
}

func TestLaterCommentsOfTheOthersCount(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2024, 1, n, 0, 0, 0, 0, time.UTC) }
	thread := []verdict.Comment{{CreatedAt: day(5)}, {CreatedAt: day(20)}}
	in := Input{Issue: verdict.Issue{Number: 5}, Others: []verdict.Issue{{Number: 2, Comments: thread}, {Number: 9, Comments: thread}}}

	require.Equal(t, 1, in.laterComments(day(10)), "no run sees the newer issue")
}
