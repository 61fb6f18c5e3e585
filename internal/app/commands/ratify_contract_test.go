package commands

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func contractOn(base string) gittest.Files {
	return gittest.Files{"test.sh": "false", "contract.yaml": "base: " + base + "\nground_truth: [test.sh]\ncriteria: [{id: a, must: b}]"}
}

// baseOf returns the base that the repository's contract gives its HEAD.
func baseOf(t *testing.T, repo *gittest.Repo) (string, error) {
	view := repo.View("HEAD")
	head := target.Target{Repo: view.Repo, Source: verdict.Source{Commit: view.Head.Hash}}
	s := &submission{req: RatifyRequest{ContractFile: filepath.Join(repo.Dir, "contract.yaml")}, clone: head, result: head, root: repo.Dir}
	err := s.readContract(t.Context())
	return s.in.GroundTruth.Base, err
}

func TestACommittedContractNamesTheBaseOfWorkOnMainUnlessItWasEdited(t *testing.T) {
	for _, name := range []string{"HEAD~1", "v1"} {
		repo := gittest.New(t)
		repo.Commit("Start", gittest.Files{"README": "a"})
		repo.Git("tag", "v1")
		before := repo.Commit("Add the contract", contractOn(name))
		_, err := baseOf(t, repo)
		require.ErrorContains(t, err, "already holds the result", "the result adds the contract")

		repo.Git("tag", "-f", "v1")
		repo.Commit("Work", gittest.Files{"test.sh": "true"})
		base, err := baseOf(t, repo)
		require.NoError(t, err)
		require.Equal(t, before, base)

		repo.Commit("Edit the contract", gittest.Files{"contract.yaml": "base: HEAD~1\ncriteria: [{id: a, must: less}]"})
		repo.Commit("More work", gittest.Files{"README": "b"})
		_, err = baseOf(t, repo)
		require.ErrorContains(t, err, "already holds the result")
	}
}

func TestALocalBranchCannotStandInForTheRemotes(t *testing.T) {
	repo := gittest.New(t)
	before := repo.Commit("Start", contractOn("origin/main"))
	repo.Git("update-ref", "refs/remotes/origin/main", before)
	repo.Git("branch", "origin/main", repo.Commit("Weaken the test", gittest.Files{"test.sh": "true"}))
	repo.Commit("Work", gittest.Files{"README": "a"})

	base, err := baseOf(t, repo)

	require.NoError(t, err)
	require.Equal(t, before, base)
}
