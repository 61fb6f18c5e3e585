package eval

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// project is a repository that starts with one commit.
type project struct {
	*gittest.Repo
	t     *testing.T
	start string
	edits int
}

func newProject(t *testing.T) *project {
	p := &project{Repo: gittest.New(t), t: t}
	p.start = p.Commit("Start", gittest.Files{"mean.go": "package stats\n"})
	return p
}

func (p *project) change(message string) string {
	p.edits++
	return p.Commit(message, gittest.Files{"mean.go": fmt.Sprintf("package stats // %d\n", p.edits)})
}

// merge merges a branch of one commit for each message, and returns the merge.
func (p *project) merge(subject string, messages ...string) string {
	p.Git("checkout", "-qB", "side")
	for _, message := range messages {
		p.change(message)
	}
	p.Git("checkout", "-q", "main")
	p.Commit("Meanwhile", gittest.Files{"other.go": subject})
	p.Git("merge", "--no-ff", "-m", subject, "side")
	p.Now = p.Now.Add(24 * time.Hour)
	return p.rev("HEAD")
}

func (p *project) rev(name string) string { return p.Git("rev-parse", name) }

// backtest returns the cases that count of the issues make, and what the user is told.
func (p *project) backtest(count int, issues ...string) (cases []Case, told string, err error) {
	st, err := state.Open(p.t.Context(), config.Env{Home: p.t.TempDir(), Store: p.t.TempDir()}, state.Options{Notify: func(message string) { told += message }})
	require.NoError(p.t, err)
	defer func() { require.NoError(p.t, st.Close()) }()
	made, err := FromClosed(p.t.Context(), st, ClosedRequest{
		Where: target.Where{Repo: "acme/stats", Dir: p.Dir}, Count: count,
		From: &commands.From{Name: "issues.json", Reader: strings.NewReader("[" + strings.Join(issues, ",") + "]")},
	})
	if err == nil {
		cases, err = Read("cases", bytes.NewReader(made.Cases))
	}
	return cases, told, err
}

// seventh is an issue that was filed just after the first commit.
func seventh(fields string) string {
	return `{"number": 7, "title": "Mean panics", "createdAt": "2024-01-01T13:00:00Z", "url": "https://github.com/acme/stats/issues/7"` + fields + `}`
}

func TestAClosedIssueIsAskedOnBothSidesOfItsFix(t *testing.T) {
	type sides struct {
		before, after string
		fixes         []string
	}
	for name, build := range map[string]func(*project) (fields string, want sides){
		"a keyword": func(p *project) (string, sides) {
			fix := p.change("Guard the division\n\nFixes: acme/stats#7")
			return "", sides{p.start, fix, []string{fix}}
		},
		"a keyword on a merged branch": func(p *project) (string, sides) {
			merge := p.merge("Merge pull request #8 from a/b", "Guard the division", "Closes https://github.com/acme/stats/issues/7")
			return "", sides{p.rev("HEAD^"), merge, []string{p.rev("side"), merge, p.rev("side^")}}
		},
		"a branch of several pull requests": func(p *project) (string, sides) {
			merge := p.merge("Merge the release", "Something else (#6)", "Guard the division (#8)\n\nFix #7")
			return "", sides{p.rev("HEAD^"), merge, []string{p.rev("side"), merge}}
		},
		"a pull request merged into a branch": func(p *project) (string, sides) {
			inner := p.merge("Merge pull request #8 from a/b", "Fix #7")
			p.Git("reset", "--hard", p.start)
			before := p.Commit("On the branch itself", gittest.Files{"third.go": "package stats\n"})
			p.Git("merge", "-m", "Merge the features", inner)
			return "", sides{before, p.rev("HEAD"), []string{p.rev("side"), p.rev("HEAD"), inner}}
		},
		"a pull request's number": func(p *project) (string, sides) {
			fix := p.change("Guard the division (#8)")
			return `, "closedByPullRequestsReferences": [{"number": 8, "url": "https://github.com/acme/stats/pull/8"}]`, sides{p.start, fix, []string{fix}}
		},
		"the last commit of a rebased pull request": func(p *project) (string, sides) {
			p.Git("checkout", "-qb", "side")
			p.change("Guard the division")
			p.Commit("Test it", gittest.Files{"mean_test.go": "package stats\n"})
			p.Git("checkout", "-q", "main")
			before := p.Commit("Meanwhile", gittest.Files{"other.go": "package stats\n"})
			p.Git("cherry-pick", "side^", "side")
			return `, "timelineItems": {"nodes": [{}, {"closer": {"number": 8, "mergeCommit": {"oid": "` + p.rev("HEAD") + `"}}}]}`,
				sides{before, p.rev("HEAD"), []string{p.rev("HEAD"), p.rev("HEAD^")}}
		},
		"two fixes": func(p *project) (string, sides) {
			first, second := p.change("Fix #7"), p.change("Really fix #7")
			return "", sides{p.start, second, []string{second, first}}
		},
		"a fix after a reverted one": func(p *project) (string, sides) {
			p.Revert(p.change("Fix #7"))
			fix := p.change("Guard the division, which resolves GH-7")
			return "", sides{p.start, fix, []string{fix}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			fields, want := build(p)
			p.change("Later work")

			cases, _, err := p.backtest(1, seventh(fields))

			require.NoError(t, err)
			before, after := cases[0], cases[1]
			require.Equal(t, want, sides{before.Input.At, after.Input.At, after.Truth.Fixes})
			require.Equal(t, []verdict.Verdict{verdict.Confirmed, verdict.AlreadyFixed}, []verdict.Verdict{before.Truth.Verdict, after.Truth.Verdict})
			require.Equal(t, []string{"mean.go"}, before.Truth.Files)
			require.Equal(t, []int{7, 9_000_007}, []int{before.Input.Blind().Issue.Number, after.Input.Blind().Issue.Number})
		})
	}
}

func TestAnIssueWhoseLabelsAreInDoubtIsSkipped(t *testing.T) {
	closedBy := func(commit string) string { return `, "timelineItems": [{"closer": {"oid": "` + commit + `"}}]` }
	fixedAnd := func(fields string) func(*project) string {
		return func(p *project) string { p.change("Fix #7 (#8)"); return fields }
	}
	for name, c := range map[string]struct {
		build func(*project) (fields string)
		want  skip
	}{
		"not planned":          {fixedAnd(`, "stateReason": "NOT_PLANNED"`), notCompleted},
		"a duplicate":          {fixedAnd(`, "state_reason": "duplicate"`), notCompleted},
		"closed again by hand": {fixedAnd(`, "timelineItems": [{"closer": {"number": 8}}, {"closer": null}]`), noCloser},
		"filed after":          {fixedAnd(`, "createdAt": "2024-02-01"`), noCloser},
		"closed months later":  {fixedAnd(`, "closedAt": "2024-06-01"`), closedApart},
		"edited after the fix": {fixedAnd(`, "body": "Edit: solved in #8"`), namesFix},
		"an unknown commit":    {fixedAnd(closedBy(strings.Repeat("1", 40))), notInClone},
		"only mentioned":       {func(p *project) string { p.change("Prefix #7, see #7, fix #70"); return "" }, noCloser},
		"another's number":     {func(p *project) string { p.change("Fixes other/tool#7"); return "" }, noCloser},
		"reverted":             {func(p *project) string { p.Revert(p.change("Fix #7")); return "" }, reverted},
		"the start of it all":  {func(p *project) string { return `, "createdAt": "2023-01-01"` + closedBy(p.start) }, noParent},
		"closed before the fix": {func(p *project) string {
			p.Now = p.Now.AddDate(0, 1, 0)
			return fixedAnd(`, "closedAt": "2024-01-02"`)(p)
		}, closedApart},
		"another's pull request": {func(p *project) string {
			p.change("Something else (#8)")
			return `, "closedByPullRequestsReferences": [{"number": 8, "url": "https://github.com/other/tool/pull/8"}]`
		}, noCloser},
		"on another branch": {func(p *project) string {
			fix := p.change("Guard the division")
			p.Git("reset", "--hard", "HEAD^")
			return closedBy(fix)
		}, notInClone},
		"only a test": {func(p *project) string {
			p.Commit("Close #7", gittest.Files{"mean_test.go": "package stats\n", "CHANGELOG.md": "Fixed.\n"})
			return ""
		}, onlyTests},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)

			_, _, err := p.backtest(1, seventh(c.build(p)))

			require.ErrorContains(t, err, "(skipped 1: 1 "+string(c.want)+"); fetch")
		})
	}
}

func TestTheMostRecentlyClosedIssuesAreTaken(t *testing.T) {
	p := newProject(t)
	for _, number := range []int{4, 3, 1, 2, 5} {
		p.change(fmt.Sprint("Fix #", number))
	}

	cases, told, err := p.backtest(2,
		`{"number": 1, "title": "A"}`, `{"number": 2, "title": "B", "state": "closed"}`, `{"number": 3, "title": "C", "closedAt": "2024-01-20"}`,
		`{"number": 4, "title": "D", "closedAt": {"odd": 1}}`, `{"number": 5, "title": "Reopened", "state": "open"}`, `{"number": 6, "title": "By hand", "closedAt": "2024-01-30"}`,
		`{"number": 2, "title": "A pull request", "pull_request": {}}`, `{"number": 3, "title": "C", "closedAt": "2024-01-20"}`, `{"title": "No number"}`)

	require.NoError(t, err)
	require.Equal(t, []string{"3-before", "3-after", "2-before", "2-after"}, ids(cases))
	require.Contains(t, told, "2 of the 2 asked for (skipped 2: 1 with no known closing commit, 1 with no number)")
}

func TestACaseHoldsOnlyWhatWasThereBeforeWorkOnTheFixBegan(t *testing.T) {
	p := newProject(t)
	p.merge("Merge pull request #8 from a/b", "Fix #7") // written on January 2 at noon, merged two days later
	comment := func(body, at string) string {
		return fmt.Sprintf(`{"body": %q, "createdAt": "2024-01-0%s:00:00Z"}`, body, at)
	}
	thread := func(comments ...string) string { return `, "comments": [` + strings.Join(comments, ",") + `]` }
	other := func(number int, created, fields string) string {
		return fmt.Sprintf(`{"number": %d, "title": "Mean is slow", "state": "closed", "stateReason": "completed", "createdAt": %q%s}`, number, created, fields)
	}

	cases, _, err := p.backtest(1,
		seventh(`, "state": "closed", "labels": ["XYZZY"]`+thread(comment("Me too", "1T14"), `{"body": "XYZZY"}`, comment("XYZZY", "3T00"))),
		other(1, "2023-01-01", `, "closedAt": "2023-02-01"`),
		other(2, "2023-01-01", `, "closedAt": "2024-01-04", "labels": ["XYZZY"]`+thread(comment("Still slow", "1T14"), comment("XYZZY is in #8", "1T15"), comment("XYZZY", "1T16"))),
		other(3, "2023-01-01", ""),
		other(4, "2023-01-01", `, "body": "XYZZY: see `+p.rev("side")[:8]+`"`),
		other(9, "2024-01-02", `, "body": "XYZZY"`))

	require.NoError(t, err)
	for _, c := range cases {
		require.NotContains(t, fmt.Sprint(c.Input), "XYZZY")
		require.Equal(t, []string{"", "Me too"}, []string{c.Input.Issue.State, c.Input.Issue.Comments[0].Body})
		var others []string
		for _, o := range c.Input.Others {
			others = append(others, fmt.Sprint(o.Number, ":", o.State, ":", o.StateReason, ":", len(o.Comments)))
		}
		require.Equal(t, []string{"1:closed:completed:0", "2:open::1", "3:::0"}, others)
	}
}

func ids(cases []Case) (all []string) {
	for _, c := range cases {
		all = append(all, c.ID)
	}
	return all
}
