package history

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func whyNot(t *testing.T, r *gittest.Repo, b verdict.Baseline, rev, cited string) string {
	t.Helper()
	fix, why, err := CheckFix(t.Context(), r.View("HEAD"), b, rev, []verdict.Evidence{cite.QuoteOf("", cited, 1, "package q")})
	require.NoError(t, err)
	require.Equal(t, why == "", fix != nil)
	return why
}

func TestCheckFix(t *testing.T) {
	r := gittest.New(t)
	root := r.Commit("start", files{"q.go": broken, "other.go": "package q\n"})
	r.Git("checkout", "-qb", "release")
	picked := r.Commit("Mend the index of the last item", files{"q.go": fixed, "note": "picked"})
	r.Git("tag", "v1.0.1")
	r.Git("checkout", "-q", "main")
	fix := r.Commit("Mend the index of the last item", files{"q.go": fixed})
	r.Git("tag", "v1.1.0-rc1")
	r.Git("mv", "q.go", "queue.go")
	head := r.Commit("rename", nil)
	r.Git("tag", "v1.1.0")

	got, _, err := CheckFix(t.Context(), r.View(head), verdict.Baseline{Commit: root}, fix[:8], []verdict.Evidence{cite.QuoteOf("", "queue.go", 1, "package q")})
	require.NoError(t, err)
	require.Equal(t, &verdict.Fix{Commit: fix, Release: "v1.1.0"}, got)
	none := verdict.Baseline{}
	require.Contains(t, whyNot(t, r, none, fix, "other.go"), "none of the files")
	require.Contains(t, whyNot(t, r, none, root, "queue.go"), "first commit")
	require.Contains(t, whyNot(t, r, none, picked, "queue.go"), "not an ancestor")
	require.Contains(t, whyNot(t, r, verdict.Baseline{Newer: true}, fix, "queue.go"), "newer")
	require.Contains(t, whyNot(t, r, verdict.Baseline{Commit: head}, fix, "queue.go"), "already in")
	require.Contains(t, whyNot(t, r, verdict.Baseline{Affected: []verdict.Release{{Name: "v1.0.1", Commit: picked}}}, fix, "queue.go"), "copied")
}

func TestRevertsAndUndoing(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken})
	r.Git("checkout", "-qb", "topic")
	fix := r.Commit("Mend the index", files{"q.go": fixed})
	r.Git("checkout", "-q", "main")
	r.Git("merge", "--no-ff", "-m", "Merge pull request #12 from a/topic\n\nSafer popping", "topic")
	merge := r.Git("rev-parse", "HEAD")
	after := func(message, content string) string {
		r.Git("reset", "-q", "--hard", merge)
		r.Commit(message, files{"q.go": content})
		return whyNot(t, r, verdict.Baseline{}, fix, "q.go")
	}
	for _, message := range []string{"x\n\nThis reverts commit " + fix + ".", "Back out " + fix[:7], `Revert "Mend the index" (#14)`, "Revert " + merge[:9], `Revert "Safer popping"`, "Revert #12"} {
		require.Contains(t, after(message, fixed), "reverted by", message)
	}
	require.Empty(t, after("Revert #120", fixed))
	require.Empty(t, after("rewrite", strings.ReplaceAll(fixed, "last", "top")))
	require.Contains(t, after("tidy", broken), "undone")
	require.Contains(t, after("tidy", "// Queues.\n"+broken), "undone")

	r.Git("reset", "-q", "--hard", merge)
	again := r.Revert(r.Revert(fix))
	require.Empty(t, whyNot(t, r, verdict.Baseline{}, fix, "q.go"))
	r.Revert(again)
	require.Contains(t, whyNot(t, r, verdict.Baseline{}, fix, "q.go"), "reverted by")
}

func TestCheckBisected(t *testing.T) {
	r := gittest.New(t)
	root := r.Commit("Add the queue", gittest.Files{"queue.go": "package q\n\nconst limit = 0 // no room at all\n"})
	fix := r.Commit("Make room", gittest.Files{"queue.go": "package q\n\nconst limit = 64 // enough for a burst\n"})
	r.Git("tag", "v1.1.0")
	check := func(baseline verdict.Baseline) (*verdict.Fix, string) {
		repo, err := gitrepo.Open(t.Context(), r.Dir)
		require.NoError(t, err)
		head, err := repo.Resolve(t.Context(), "HEAD")
		require.NoError(t, err)
		view, err := repo.At(t.Context(), head)
		require.NoError(t, err)
		got, why, err := CheckBisected(t.Context(), view, baseline, fix)
		require.NoError(t, err)
		return got, why
	}

	got, _ := check(verdict.Baseline{Commit: root})
	require.Equal(t, &verdict.Fix{Commit: fix, Release: "v1.1.0"}, got)

	got, why := check(verdict.Baseline{Commit: root, Affected: []verdict.Release{{Name: "v1.1.0", Commit: fix}}})
	require.Nil(t, got)
	require.Contains(t, why, "already in v1.1.0")

	r.Git("revert", "--no-edit", fix)
	got, why = check(verdict.Baseline{Commit: root})
	require.Nil(t, got)
	require.Contains(t, why, "reverted")
}

func TestNoFixIsNamedInAShallowClone(t *testing.T) {
	r := gittest.New(t)
	r.Commit("start", files{"q.go": broken})
	head := r.Commit("Mend the index", files{"q.go": fixed})
	r.Write(files{".git/shallow": head + "\n"})
	require.Contains(t, whyNot(t, r, verdict.Baseline{}, head, "q.go"), "shallow")
}
