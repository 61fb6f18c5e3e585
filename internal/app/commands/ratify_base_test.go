package commands

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

const runsTests = "criteria: [{id: a, must: b, check: {run: [sh, test.sh]}}]\n"

// chosenBase returns the base that req gives the clone at dir.
func chosenBase(t *testing.T, dir string, req RatifyRequest) (string, error) {
	req.Where.Dir = dir
	s := &submission{State: &state.State{Clones: &clones.Cache{Dir: t.TempDir()}}, req: req}
	require.NoError(t, s.locate(t.Context()))
	err := s.readContract(t.Context())
	return s.in.GroundTruth.Base, err
}

// cloned returns a clone of a repository whose branch has two commits, and the last of them.
func cloned(t *testing.T, branch string, options ...string) (*gittest.Repo, string) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GH_REPO", "")
	repo, dir := gittest.New(t), filepath.Join(t.TempDir(), "clone")
	repo.Commit("Start", gittest.Files{"README": "a"})
	tip := repo.Commit("Add a test", gittest.Files{"test.sh": "false"})
	repo.Git("branch", "-m", branch)
	repo.Git(append([]string{"clone", "-q", "file://" + repo.Dir, dir}, options...)...)
	repo.Dir = dir
	return repo, tip
}

func TestTheDefaultBaseIsTheRemotes(t *testing.T) {
	for name, c := range map[string]struct {
		branch  string
		options []string
		then    []string
	}{
		"origin":               {"main", nil, []string{"status"}},
		"another name":         {"main", []string{"--origin", "company"}, []string{"status"}},
		"an unusual branch":    {"develop", []string{"--origin", "upstream"}, []string{"status"}},
		"no origin/HEAD":       {"master", nil, []string{"remote", "set-head", "origin", "--delete"}},
		"a separate directory": {"main", []string{"--separate-git-dir", filepath.Join(t.TempDir(), "git")}, []string{"status"}},
	} {
		t.Run(name, func(t *testing.T) {
			repo, tip := cloned(t, c.branch, c.options...)
			repo.Git(c.then...)
			repo.Git("checkout", "-qB", "main")
			repo.Commit("Empty the test", gittest.Files{"test.sh": ""})
			repo.Git("checkout", "-qb", "work")
			repo.Commit("Work", gittest.Files{"README": "b"})

			for _, contract := range []string{runsTests, runsTests + "base: " + c.branch} {
				base, err := chosenBase(t, repo.Dir, RatifyRequest{Contract: []byte(contract)})
				require.NoError(t, err)
				require.Equal(t, tip, base)
			}
		})
	}
}

func TestAResultThatIsTheBaseIsRefused(t *testing.T) {
	for name, options := range map[string][]string{"pushed": nil, "shallow": {"--depth=1"}, "bare": {"--bare"}} {
		t.Run(name, func(t *testing.T) {
			repo, tip := cloned(t, "main", options...)
			for _, contract := range []string{runsTests, runsTests + "base: main", "ground_truth: [test.sh]\ncriteria: [{id: a, must: b}]"} {
				_, err := chosenBase(t, repo.Dir, RatifyRequest{Contract: []byte(contract)})
				require.ErrorContains(t, err, "already holds the result", contract)
			}

			base, err := chosenBase(t, repo.Dir, RatifyRequest{Contract: []byte(runsTests), Base: "HEAD"})
			require.NoError(t, err, "the caller accepts it")
			require.Equal(t, tip, base)
			_, err = chosenBase(t, repo.Dir, RatifyRequest{Contract: []byte("criteria: [{id: a, must: b, check: {file: README}}]")})
			require.NoError(t, err, "the contract takes nothing from the base")
		})
	}
}

func TestUncommittedWorkIsNotTheBase(t *testing.T) {
	repo, tip := cloned(t, "main")
	req := RatifyRequest{Contract: []byte(runsTests), Worktree: true}
	_, err := chosenBase(t, repo.Dir, req)
	require.ErrorContains(t, err, "already holds the result")

	repo.Write(gittest.Files{"README": "b"})
	base, err := chosenBase(t, repo.Dir, req)
	require.NoError(t, err)
	require.Equal(t, tip, base)
}

func TestHeadInAContractsBaseIsTheClones(t *testing.T) {
	repo, tip := cloned(t, "main")
	repo.Commit("Work", gittest.Files{"README": "b"})

	base, err := chosenBase(t, repo.Dir, RatifyRequest{Contract: []byte(runsTests + "base: HEAD~1")})

	require.NoError(t, err)
	require.Equal(t, tip, base)
}
