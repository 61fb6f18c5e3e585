package references

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

type files = gittest.Files

const (
	broken = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q)\n\treturn q[last]\n}\n"
	fixed  = "package q\n\nfunc Pop(q []int) int {\n\tlast := len(q) - 1\n\treturn q[last]\n}\n"
)

const repo = "acme/widget"

func read(title, body string) intake.Report {
	return intake.Read(verdict.Issue{Number: 7, Title: title, Body: body}, intake.Options{Host: "github.com", Repo: repo})
}

func resolve(t *testing.T, view *gitrepo.View, report intake.Report) verdict.Baseline {
	t.Helper()
	b, err := history.ResolveVersions(t.Context(), view, repo, report, nil)
	require.NoError(t, err)
	return b
}

func requireCited(t *testing.T, view *gitrepo.View, claim verdict.Claim) {
	t.Helper()
	for _, e := range claim.Evidence {
		got, err := cite.Source{View: view}.Verify(t.Context(), e)
		require.NoError(t, err)
		require.Equal(t, verdict.Holds, got.Standing, "%v: %s", e, got.Why)
	}
}

func TestRows(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken, "errs.go": "package q\n\nvar e = fmt.Errorf(\"queue %q has no room for %d items\", n, c)\n"})
	r.Git("tag", "v1.0.0")
	change := r.Commit("edit", files{"q.go": fixed})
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

func TestOnlyADefinitionIsCalledOne(t *testing.T) {
	r := gittest.New(t)
	view := r.View(r.Commit("start", files{
		"Client.java":      "class Client {\n    private final RetryPolicy policy;\n    public void wait(WaitRule back) {\n    }\n}\n",
		"RetryPolicy.java": "public class RetryPolicy {\n}\n",
		"A.cs":             "class A {\n  public TimeRule TimeRule { get; }\n}\n",
		"B.cs":             "namespace Shop {\n  class TimeRule {\n  }\n}\n",
		"a.py":             "from b import set_up_all\nset_up_all(3)\n",
		"ring.h":           "#  define RING_ALIGN(n) aligned(n)\nint ring_put(int n);\nint ring_get(void);\n",
		"src/ring.c":       "int ring_put(int n)\n{\n}\n",
		"store.py":         "class ReaderCache:\n    def read_block(self):\n        pass\nclass Reader:\n    def read_block(self):\n        pass\nclass Writer:\n    pass\n",
		"lib/shelf.rb":     "class Shelf\n  def take(key)\n    items[key].name\n  end\nend\n",
		"Ink.swift":        "extension Palette {\n    func shade(named name: String) -> Int {\n    }\n}\n",
	}))
	const unsure = ", which may be a field, a local name or a use of other code"
	for body, want := range map[string]string{
		"`RetryPolicy`":                     "RetryPolicy is defined at RetryPolicy.java:1",
		"`TimeRule`":                        "TimeRule is defined at B.cs:2",
		"`WaitRule`":                        "WaitRule occurs at Client.java:3" + unsure,
		"`set_up_all`":                      "set_up_all occurs at a.py:2" + unsure,
		"`RING_ALIGN`":                      "RING_ALIGN is defined at ring.h:1",
		"`ring_put`":                        "ring_put is defined at src/ring.c:1",
		"`ring_get`":                        "ring_get occurs at ring.h:3" + unsure,
		"`Reader.read_block()`":             "read_block is defined at store.py:5",
		"`Reader.read_block()` in store.py": "read_block is defined at store.py:5",
		"`Writer.read_block()`":             "",

		"/app/lib/shelf.rb:3:in 'Shelf#take'":                       "take is defined at lib/shelf.rb:2",
		"/usr/gems/other-1.0/lib/shelf.rb:3:in 'Shelf#take'":        "",
		"0   Easel  0x0000000102a4c1f0 Palette.shade(named:) + 112": "shade is defined at Ink.swift:2",
	} {
		rows, err := Rows(t.Context(), view, repo, read("fails", body), verdict.Baseline{})
		require.NoError(t, err)
		how := ""
		for _, claim := range rows {
			requireCited(t, view, claim)
			how = claim.How
		}
		require.Equal(t, want, how, body)
	}
}

func TestTheVersionRowSaysWhoseVersionItIs(t *testing.T) {
	r := gittest.New(t)
	r.Git("tag", "v1.2.0", r.Commit("start", files{"q.go": broken}))
	view := r.View("HEAD")
	for want, issue := range map[string]verdict.Issue{
		"a commenter gives this version": {Comments: []verdict.Comment{{Author: "other", Body: "Same on v1.2.0."}}},
		"v1.2.0 is commit":               {Comments: []verdict.Comment{{Author: "reporter", Body: "This is on v1.2.0."}}},
		"names no single tag or commit":  {Body: "It happens on master."},
	} {
		issue.Title, issue.Author, issue.CreatedAt = "fails", "reporter", gittest.Start.AddDate(0, 0, 1)
		report := intake.Read(issue, intake.Options{Repo: repo})
		rows, err := Rows(t.Context(), view, repo, report, resolve(t, view, report))
		require.NoError(t, err)
		require.Contains(t, rows[len(rows)-1].How, want)
	}
}
