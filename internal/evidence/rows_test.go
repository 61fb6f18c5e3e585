package evidence

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/verdict"
)

const repo = "acme/widget"

func read(title, body string) intake.Report {
	return intake.Read(verdict.Issue{Number: 7, Title: title, Body: body}, intake.Options{Host: "github.com", Repo: repo})
}

func resolve(t *testing.T, view *gitrepo.View, report intake.Report, also ...string) verdict.Baseline {
	t.Helper()
	b, err := ResolveVersions(t.Context(), view, repo, report, also)
	require.NoError(t, err)
	return b
}

func requireCited(t *testing.T, view *gitrepo.View, claim verdict.Claim) {
	t.Helper()
	for _, e := range claim.Evidence {
		got, err := Source{View: view}.Verify(t.Context(), e)
		require.NoError(t, err)
		require.Equal(t, verdict.Holds, got.Standing, "%v: %s", e, got.Why)
	}
}

func TestResolveVersions(t *testing.T) {
	r := gittest.New(t)
	at := map[string]string{}
	for _, tag := range []string{"widget-1_1_0", "v1.2.0", "widget-util-0.3.1", "v1.3.0", "v1.4.0"} {
		at[tag] = r.Commit(tag, nil)
		r.Git("tag", tag)
	}
	view := r.View("v1.3.0")
	for body, tag := range map[string]string{
		"On 1.1.0.": "widget-1_1_0", "Using widget 1.2 on Python 3.12.": "v1.2.0", "With widget-util 0.3.1.": "widget-util-0.3.1", "Python 1.2.0 on Ubuntu 22.04": "",
	} {
		b := resolve(t, view, read("fails", body))
		require.Equal(t, []any{tag, at[tag], false}, []any{b.Tag, b.Commit, b.Newer}, body)
	}
	for _, body := range []string{"On v1.4.0.", "widget 1.2.1", "Seen on v1.2.0 and v2.0.0.", "On anything newer than 1.3.0."} {
		require.True(t, resolve(t, view, read("fails", body)).Newer, body)
	}
	require.Equal(t, at["v1.2.0"], resolve(t, view, read("fails", "Built from commit "+at["v1.2.0"]+".")).Commit)

	report := read("fails", "It happens on master.")
	report.CreatedAt = gittest.Start.AddDate(0, 0, 1)
	b := resolve(t, view, report, "v1.3.0", "Python 3.12")
	require.Equal(t, []any{at["v1.2.0"], true, false, 2, 2}, []any{b.Commit, b.ByDate, b.Newer, b.CommitsSince, len(b.Affected)})
	require.True(t, resolve(t, view, report, "1.4.0").Newer)
}

func TestLocate(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"src/widget/app.py": "", "main.go": "", "pool/pool.go": "", "widget-util/src/lib.rs": "", "src/main/java/com/acme/Pool.java": ""})
	tree := r.View("HEAD").Tree
	for written, want := range map[string]string{
		"/v/lib/python3.9/site-packages/widget/app.py": "src/widget/app.py", "/v/lib/python3.9/site-packages/other/app.py": "",
		"/go/pkg/mod/github.com/acme/widget/v2@v2.0.1/pool/pool.go": "pool/pool.go", "/go/pkg/mod/github.com/else/widget@v1.0.0/main.go": "",
		"/app/vendor/github.com/acme/widget/main.go": "main.go", "/srv/shop/main.go": "", "com/acme/Pool.java": "src/main/java/com/acme/Pool.java",
		"/c/registry/src/x/widget-util-0.3.1/src/lib.rs": "widget-util/src/lib.rs",
	} {
		require.Equal(t, want, longest(newProject(repo).locate(tree, written)), written)
	}
}

func TestRows(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken, "errs.go": "package q\n\nvar e = fmt.Errorf(\"queue %q has no room for %d items\", n, c)\n"})
	r.Git("tag", "v1.0.0")
	change := r.Commit("edit", files{"q.go": mended})
	r.Git("mv", "q.go", "queue.go")
	view := r.View(r.Commit("rename", nil))
	report := read("fails", "On v1.0.0, see q.go:4. I call `Pop()` and `os.Exit` from my `shop/cart.go`.\n\n```\nError: queue \"jobs\" has no room for 3 items\n```")
	rows, err := Rows(t.Context(), view, repo, report, resolve(t, view, report))
	require.NoError(t, err)
	var hows []string
	for _, claim := range rows {
		requireCited(t, view, claim)
		hows = append(hows, string(claim.Result)+": "+claim.How)
	}
	require.Equal(t, []string{
		"true: the message is written at errs.go:3",
		"unproven: the text was at q.go:4 at v1.0.0; " + change[:7] + " (“edit”) changed it",
		"true: Pop is defined at queue.go:3",
	}, hows[:len(hows)-1])
	require.Equal(t, verdict.KindVersion, rows[len(rows)-1].Kind)
}

func TestRowsOfFramesPermalinksAndDiffs(t *testing.T) {
	r := gittest.New(t)
	const shapes = "class Circle:\n    def area(self):\n        return pi * self.r ** 2\n\nclass Square:\n    def area(self):\n        return self.side * scale_factor\n"
	commit := r.Commit("start", files{"widget/shapes.py": shapes})
	view := r.View(commit)
	for body, want := range map[string]struct {
		result verdict.Result
		line   int
	}{
		"```\nTraceback (most recent call last):\n  File \"/v/site-packages/widget/shapes.py\", line 7, in area\nNameError\n```":                              {verdict.True, 6},
		"See https://github.com/acme/widget/blob/" + commit + "/widget/shapes.py#L3":                                                                          {verdict.True, 3},
		"```diff\n--- a/widget/shapes.py\n+++ b/widget/shapes.py\n@@ -7 +7 @@\n-        return self.side * scale_factor\n+        return self.side ** 2\n```": {verdict.True, 7},
		"I think `scale_factor` is never set.": {verdict.Unproven, 7},
	} {
		rows, err := Rows(t.Context(), view, repo, read("fails", body), verdict.Baseline{})
		require.NoError(t, err)
		require.NotEmpty(t, rows, body)
		requireCited(t, view, rows[0])
		require.Equal(t, []any{want.result, want.line}, []any{rows[0].Result, rows[0].Evidence[0].Line}, body)
	}
}

func TestTheVersionRowSaysWhoseVersionItIs(t *testing.T) {
	r := gittest.New(t)
	r.Git("tag", "v1.2.0", r.Commit("start", files{"q.go": broken}))
	view := r.View("HEAD")
	for want, issue := range map[string]verdict.Issue{
		"a commenter gives this version": {Comments: []verdict.Comment{{Author: "other", Body: "Same on v1.2.0."}}},
		"v1.2.0 is commit":               {Comments: []verdict.Comment{{Author: "reporter", Body: "This is on v1.2.0."}}},
		"names no one tag or commit":     {Body: "It happens on master."},
	} {
		issue.Title, issue.Author, issue.CreatedAt = "fails", "reporter", gittest.Start.AddDate(0, 0, 1)
		report := intake.Read(issue, intake.Options{Repo: repo})
		rows, err := Rows(t.Context(), view, repo, report, resolve(t, view, report))
		require.NoError(t, err)
		require.Contains(t, rows[len(rows)-1].How, want)
	}
}

func TestLastWorking(t *testing.T) {
	r := gittest.New(t)
	at := map[string]string{}
	for _, tag := range []string{"v1.1.0", "v1.2.0", "v1.3.0"} {
		at[tag] = r.Commit(tag, nil)
		r.Git("tag", tag)
	}
	for body, tag := range map[string]string{
		"Broken on v1.3.0. It worked in v1.1.0. It worked in v1.2.0 too.": "v1.2.0", "v1.1.0 was fine.": "v1.1.0", "Broken on v1.2.0.": "",
	} {
		commit, err := LastWorking(t.Context(), r.View("HEAD"), repo, read("fails", body))
		require.NoError(t, err)
		require.Equal(t, at[tag], commit, body)
	}
}
