package evidence

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/verdict"
)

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

func TestOneRunAnswersForOneFailure(t *testing.T) {
	const printed = "undefined: sum"
	for _, c := range []struct {
		test, body string
		only       bool
	}{
		{"", "The build fails.\n\n```\na.go:1: undefined: sum\n```", true},
		{"TestSum", "The test TestSum fails.\n\n```\n--- FAIL: TestSum\n```", true},
		{"", "The build fails. The tests fail.", false},
		{"TestSum", "TestSum fails. The release build fails.", false},
		{"TestSum", "The test TestSum fails. The test TestMean fails.", false},
		{"TestSum", "TestSum fails.\n\n```\n--- FAIL: TestSum\n--- FAIL: TestMean\n```", false},
	} {
		require.Equal(t, c.only, OnlyAboutRun(read("Report", c.body), c.test, printed), c.body)
	}
}
