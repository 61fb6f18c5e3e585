package fixsearch

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

type files = gittest.Files

const (
	repo     = "acme/widget"
	fixTitle = "Stop Mean from panicking on an empty list"
	broken   = "class Stats:\n    def mean_of(self, xs):\n        total = sum(xs)\n        return total / len(xs)\n"
	mended   = "class Stats:\n    def mean_of(self, xs):\n        total = sum(xs)\n        return total / max(len(xs), 1)\n"
)

var theFix = files{"stats.py": mended, "test_stats.py": "assert Stats().mean_of(empty_list) == 0\n"}

// start returns a repository whose release v1.0.0 has the bug.
func start(t *testing.T) *gittest.Repo {
	r := gittest.New(t)
	r.Commit("Start", files{"stats.py": broken, "queue.py": "limit = 1\n"})
	r.Git("tag", "v1.0.0")
	return r
}

func issue() verdict.Issue {
	return verdict.Issue{
		Number: 7, Title: "Mean panics on an empty list",
		Body: "Version: 1.0.0\n\nCalling `mean_of` fails:\n\n```\nassert Stats().mean_of(empty_list) == 0\n```",
	}
}

func findIn(t *testing.T, f *Finder, view *gitrepo.View, issue verdict.Issue) []verdict.CommitLead {
	t.Helper()
	report := intake.Read(issue, intake.Options{Host: "github.com", Repo: repo})
	baseline, err := history.ResolveVersions(t.Context(), view, repo, report, nil)
	require.NoError(t, err)
	leads, err := f.Find(t.Context(), Query{View: view, Repo: repo, Report: report, Baseline: baseline, Suspects: []verdict.Lead{{Path: "stats.py"}}})
	require.NoError(t, err)
	return leads
}

func find(t *testing.T, r *gittest.Repo, issue verdict.Issue) []verdict.CommitLead {
	t.Helper()
	return findIn(t, New(search.NewIndex("")), r.View("HEAD"), issue)
}

func commitsOf(leads []verdict.CommitLead) []string {
	return each(leads, func(l verdict.CommitLead) string { return l.Commit })
}

// merge lands, with that message, the commits that work makes on a branch.
func merge(r *gittest.Repo, message string, work func()) string {
	r.Git("checkout", "-q", "-B", "side")
	work()
	r.Git("checkout", "-q", "main")
	r.Git("merge", "-q", "--no-ff", "-m", message, "side")
	return r.Git("rev-parse", "HEAD")
}

func TestASilentFixComesFirstAndNoiseIsLeftOut(t *testing.T) {
	t.Parallel()
	r := start(t)
	r.Commit("Raise the limit", files{"queue.py": "limit = 2\n", "test_queue.py": "check(limit)\n"})
	fix := r.Commit(fixTitle, theFix)
	r.Commit("Lower the limit", files{"queue.py": "limit = 1\n"})
	f := New(search.NewIndex(""))

	leads := findIn(t, f, r.View("HEAD"), issue())

	require.Equal(t, []string{fix}, commitsOf(leads))
	require.Equal(t, verdict.MayFix, leads[0].Role)
	require.True(t, leads[0].Strong)
	require.Contains(t, leads[0].Why, "its message shares Mean, empty, list")
	require.Equal(t, leads, findIn(t, f, r.View("HEAD"), issue()), "the caches change no result")
	require.Empty(t, findIn(t, f, r.View(fix+"^"), issue()), "a later commit is not visible")
}

func TestEachSignalFindsAFix(t *testing.T) {
	t.Parallel()
	for why, change := range map[string]files{
		"changes stats.py":                         {"stats.py": "import os\n" + broken},
		"touches mean_of":                          {"stats.py": mended},
		"its tests use the report's words":         {"test_x.py": "mean(empty, list, panics)\n"},
		"its changelog entry reads like the title": {"CHANGELOG.md": "- An empty list no longer makes Mean panic.\n"},
		"its diff has text of the report":          {"data.json": "assert Stats().mean_of(empty_list) == 0\n"},
	} {
		r := start(t)
		fix := r.Commit("Tidy", change)
		leads := find(t, r, issue())
		require.Equal(t, []string{fix}, commitsOf(leads), why)
		require.Contains(t, leads[0].Why, why)
		require.False(t, leads[0].Strong, why)
	}
}

func TestAMergeIsOnePieceOfWorkUnlessItBringsOtherPullRequests(t *testing.T) {
	t.Parallel()
	r := start(t)
	var fix string
	pull := merge(r, "Merge pull request #20 from sam/patch\n\nHandle an edge", func() {
		fix = r.Commit(fixTitle, files{"stats.py": mended})
		r.Commit("Add a test", theFix)
	})
	leads := find(t, r, issue())
	require.Equal(t, []string{pull}, commitsOf(leads))
	require.Equal(t, "Handle an edge", leads[0].Subject)
	require.True(t, leads[0].Strong)

	require.Equal(t, "changes stats.py", find(t, r, verdict.Issue{Title: "A pull request will not merge"})[0].Why)

	revert := r.Revert(fix)
	leads = find(t, r, issue())
	require.ElementsMatch(t, []string{pull, revert}, commitsOf(leads))
	require.False(t, leads[0].Strong)
	require.Contains(t, leads[slices.Index(commitsOf(leads), pull)].Why, "reverted")

	r = start(t)
	merge(r, "Merge pull request #22 from acme/dev\n\nRelease", func() {
		fix = r.Commit(fixTitle+" (#20)", theFix)
		r.Commit("Raise the limit (#21)", files{"queue.py": "limit = 2\n"})
	})
	require.Equal(t, []string{fix}, commitsOf(find(t, r, issue())))
}

func TestCommitsThatNameTheIssueComeFirst(t *testing.T) {
	t.Parallel()
	r := start(t)
	named := r.Commit("Fix #7", files{"queue.py": "limit = 2\n"})
	revert := r.Revert(named)
	r.Commit("Fixes other/thing#7, https://github.com/other/thing/issues/7 and #70", nil)
	linked := r.Commit("See https://github.com/acme/widget/issues/7", nil)
	silent := r.Commit(fixTitle, theFix)
	closing := r.Commit("Tidy\n\nCloses: #7", nil)

	leads := find(t, r, issue())

	require.Equal(t, []string{closing, revert, linked, named, silent}, commitsOf(leads))
	require.Equal(t, []bool{true, false, false, false, true}, each(leads, func(l verdict.CommitLead) bool { return l.Strong }))
	require.Equal(t, "names #7 as fixed, but was reverted by "+verdict.Short(revert), leads[3].Why)
}

func TestWhatKeepsALeadFromBeingStrong(t *testing.T) {
	t.Parallel()
	says := func(days int, text string) func(*verdict.Issue) {
		return func(i *verdict.Issue) {
			i.Comments = []verdict.Comment{{Body: text, CreatedAt: gittest.Start.Add(time.Hour).AddDate(0, 0, days)}}
		}
	}
	adds := func(text string) func(*verdict.Issue) { return func(i *verdict.Issue) { i.Body += "\n\n" + text } }
	for _, c := range []struct {
		message string
		change  func(*verdict.Issue)
		but     string
	}{
		{"Fixes #7", adds(""), ""},
		{"Fixes #7", func(i *verdict.Issue) { i.StateReason = "reopened" }, "reopened"},
		{"", func(i *verdict.Issue) { i.StateReason = "reopened" }, "reopened"},
		{"Fixes #7", says(5, "I still get this."), "still reports"},
		{"Fixes #7", says(0, "I still get this."), ""},
		{"Fixes #7", says(5, "Is this still a problem?"), ""},
		{"Fixes #7", adds("- [x] Mean\n- [ ] Median"), "open tasks"},
		{"Fixes #7", adds("- [x] Mean\n- [x] Median"), ""},
		{"Fixes #7", says(5, "It also fails in v1.1.0."), "already in v1.1.0"},
		{"Partially fixes #7", adds(""), "only a part"},
		{"One item of #7 is done", adds(""), "only a part"},
		{"This doesn't fully fix #7", adds(""), "only a part"},
		{"", func(i *verdict.Issue) { i.Body = i.Body[len("Version: 1.0.0"):] }, "may already have had it"},
	} {
		r, issue := start(t), issue()
		fix := r.Commit(fixTitle+"\n\n"+c.message, theFix)
		r.Git("tag", "v1.1.0")
		c.change(&issue)
		leads := find(t, r, issue)
		require.Equal(t, []string{fix}, commitsOf(leads))
		require.Equal(t, c.but == "", leads[0].Strong, leads[0].Why)
		require.Contains(t, leads[0].Why, c.but)
	}
}

func TestTheCauseOfARegressionLiesBetweenTheTwoVersions(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	r.Commit("Start", files{"queue.py": "limit = 1\n"})
	r.Commit("Add Mean", files{"stats.py": mended})
	r.Git("tag", "v0.9.0")
	r.Commit("Raise the limit", files{"queue.py": "limit = 2\n"})
	cause := r.Commit("Simplify Mean", files{"stats.py": broken})
	r.Git("tag", "v1.0.0")
	fix := r.Commit(fixTitle, theFix)
	regression := issue()
	regression.Body += "\n\nIt worked in v0.9.0."

	leads := find(t, r, regression)

	require.Equal(t, []string{fix, cause}, commitsOf(leads))
	require.Equal(t, verdict.MayBreak, leads[1].Role)
	require.False(t, leads[1].Strong)
}

func TestLeadsAreFew(t *testing.T) {
	t.Parallel()
	r := start(t)
	for i := range maxFixes + 2 {
		r.Commit(fixTitle, files{"stats.py": fmt.Sprintln(mended, i)})
	}
	leads := find(t, r, issue())
	require.Len(t, leads, maxFixes)
	require.False(t, leads[0].Strong, "none of several alike stands out")
}

func TestALongRangeIsSearchedAtBothEnds(t *testing.T) {
	all := each([]string{"a", "b", "c", "d", "e", "f"}, func(hash string) landing { return landing{Commit: gitrepo.Commit{Hash: hash}} })
	require.Equal(t, []string{"a", "b", "c", "f"}, each(atBothEnds(all, 4), func(l landing) string { return l.Hash }))
}

func TestShallowAndPartialClones(t *testing.T) {
	t.Parallel()
	r := start(t)
	fix := r.Commit(fixTitle, theFix)
	r.Commit("Raise the limit", files{"queue.py": "limit = 2\n"})
	r.Git("config", "uploadpack.allowFilter", "true")
	for option, want := range map[string][]string{"--depth=3": {fix}, "--depth=2": {}, "--filter=blob:none": {fix}} {
		clone := *r
		clone.Dir = filepath.Join(t.TempDir(), "clone")
		r.Git("clone", "-q", option, "file://"+r.Dir, clone.Dir)
		require.Equal(t, want, commitsOf(find(t, &clone, issue())), option)
	}
}

func TestNamedSince(t *testing.T) {
	r := gittest.New(t)
	since := r.Commit("Start on #1", nil)
	r.Commit("Fix #007 and GH-12, as other/thing#3 did", nil)
	named, err := NamedSince(t.Context(), r.View("HEAD"), repo, since)
	require.NoError(t, err)
	require.Equal(t, map[int]bool{7: true, 12: true}, named)
}

func TestACommitNamesTheIssueUnderEitherNameOfItsRepository(t *testing.T) {
	q := Query{Repo: "acme/tool", Report: intake.Report{Number: 7, Renamed: "newco/kit"}}
	for message, closes := range map[string]bool{"Fixes acme/tool#7": true, "Fixes newco/kit#7": true, "Fixes other/kit#7": false} {
		require.Equal(t, closes, q.closes(gitrepo.Commit{Message: message}), message)
	}
}
