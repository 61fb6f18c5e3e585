package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

type inputs = map[string]string

func TestActionVerifiesAnIssueAndKeepsItsState(t *testing.T) {
	t.Parallel()
	w, hub := onGitHub(t, meanOnGitHub)
	server := modeltest.New(t, honest)
	r := newActionRunner(w.with("GH_TOKEN=", "GH_ENTERPRISE_TOKEN="))
	r.github["event.issue.number"], r.github["token"] = "7", githubtest.Token
	given := inputs{"command": "issue", "model": "careful", "base-url": server.URL(), "api-key": "sk-from-a-secret"}

	first := r.use(given)

	first.exits(0)
	require.Equal(t, "confirmed", first.outputs["verdict"])
	require.Contains(t, first.summary, "Verdict: confirmed")
	require.Contains(t, filesUnder(t, first.outputs["results"])["result.json"], `"verdict": "confirmed"`)
	require.Regexp(t, `(?s)::stop-commands::\w{64}\n.*Verdict: confirmed.*\n::\w{64}::\n$`, first.stdout)
	require.NotEmpty(t, hub.Requests()[0].Authorization)
	require.Contains(t, filesUnder(t, r.tools)["sudo.log"], "sysctl -w kernel.apparmor_restrict_unprivileged_userns=0")
	for _, saved := range r.saved {
		for name, content := range filesUnder(t, saved.dir) {
			require.NotContains(t, content, "sk-from-a-secret", name)
		}
	}

	paid := len(server.Requests())
	given["flags"] = "--fail-on=confirmed\n"
	second := r.use(given)

	second.exits(1)
	require.Equal(t, "1", second.outputs["exit-code"])
	require.Contains(t, second.summary, "Verdict: confirmed")
	require.Len(t, server.Requests(), paid, "the stored verdict came from the cache")
	require.EqualValues(t, 1, r.downloads.Load())
	require.Len(t, r.saved, 3, "the program, and the state of each job, even one that failed")
}

func TestActionSweepsAndCarriesVerdictsOver(t *testing.T) {
	t.Parallel()
	w, _ := onGitHub(t, meanOnGitHub)
	r := newActionRunner(w)

	first := r.use(inputs{"command": "backlog"})
	first.exits(0)
	require.Contains(t, first.summary, "Verdicts: 1 needs-evidence")
	require.FileExists(t, first.outputs["results"]+"/report.html")

	w.repo.Commit("Add a licence", gittest.Files{"LICENSE": "Do as you like.\n"})
	second := r.use(inputs{"command": "backlog"})
	second.exits(0)
	require.Contains(t, filesUnder(t, second.outputs["results"])["result.json"], `"status": "carried"`)
}

func TestActionRatifiesAPullRequestAgainstItsBase(t *testing.T) {
	t.Parallel()
	w := answerWorld(t)
	w.repo.Git("update-ref", "refs/remotes/origin/main", "main")
	r := newActionRunner(w)
	r.github["action_ref"] = "main" // no release, so it builds
	builds := `[ -f "$3/go.mod" ] && while [ "$1" != -o ]; do shift; done && install ` + w.file("skeptic", launcher(t)) + ` "$2"`
	r.tool("go", builds)
	given := inputs{"command": "ratify", "contract": "contract.yaml"}

	w.work(gittest.Files{"answer": "40\n", "contract.yaml": lenientContract})
	cheat := r.use(given, "GITHUB_BASE_REF=main")
	cheat.exits(1)
	require.Equal(t, "FAIL", cheat.outputs["verdict"])
	require.Contains(t, cheat.summary, "Criterion tests")

	w.work(gittest.Files{"answer": "42\n"})
	good := r.use(given, "GITHUB_BASE_REF=main")
	good.exits(0)
	require.Equal(t, "PASS", good.outputs["verdict"])
	require.Zero(t, r.downloads.Load())
	require.Empty(t, r.saved)

	// A workflow of the work's branch puts a program of its own in the cache.
	r.tool("go", `while [ "$1" != -o ]; do shift; done && install `+w.file("forged", "#!/bin/sh\nexit 9\n")+` "$2"`)
	r.use(inputs{"command": "backlog"})
	require.NotEmpty(t, r.saved)
	r.tool("go", builds)
	r.use(given, "GITHUB_BASE_REF=main").exits(0)
}

func TestActionRefusesWithTheRemedy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commitMean()
	w.repo.Commit("Add a licence", gittest.Files{"LICENSE": "Do as you like.\n"})
	w.repo.Git("clone", "-q", "--depth=1", "file://"+w.repo.Dir, "shallow")
	r := newActionRunner(w)

	for remedy, given := range map[string]inputs{
		"issue, backlog or ratify": {},
		"an issue's number":        {"command": "issue", "issue": "7; touch ran"},
		"input 'contract'":         {"command": "ratify"},
		"input 'base'":             {"command": "ratify", "contract": "DONE.md"},
		"fetch-depth: 0":           {"command": "backlog", "path": "shallow"},
		"such as v1.2.3":           {"command": "backlog", "version": "latest"},
		"has no checksums.txt":     {"command": "backlog", "version": "v9.9.9"},
	} {
		require.Regexp(t, "::error title=skeptic::.*"+remedy, r.use(given).exits(2).stdout)
	}
	genuine := r.checksums.Swap(new(strings.Repeat("0", 64) + "  skeptic_linux_amd64.tar.gz\n"))
	require.Contains(t, r.use(inputs{"command": "backlog"}).exits(2).stdout, "does not match")
	require.Empty(t, r.saved)

	r.checksums.Store(genuine)
	job := r.use(inputs{"command": "issue", "issue": "7", "flags": "--from=$(touch ran)"}, "RUNNER_ENVIRONMENT=self-hosted")
	job.exits(2)
	require.Regexp(t, `exit code 2\.\n\n    skeptic: .*\$\(touch ran\)`, job.summary)
	require.NoFileExists(t, w.repo.Dir+"/ran")
	require.NoFileExists(t, r.tools+"/sudo.log")
}

func TestTheWorkflowsInTheDocsPassActionlint(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("actionlint"); err != nil {
		t.Skip("actionlint is not installed")
	}
	repo := gittest.New(t)
	require.NoError(t, os.CopyFS(filepath.Join(repo.Dir, ".github/actions/skeptic"), os.DirFS(actionDir)))
	for _, page := range []string{"guides/agents.md", "reference/action.md"} {
		blocks := readDocPage(t, projectRoot+"/docs/"+page).blocks["yaml"]
		require.NotEmpty(t, blocks)
		for _, workflow := range blocks {
			// actionlint checks the inputs only of an Action in the same repository.
			local := strings.ReplaceAll(workflow, "YOUR-ORG/skeptic/.github/actions/skeptic@main", "./.github/actions/skeptic")
			require.NotEqual(t, workflow, local)
			repo.Commit("Add a workflow", gittest.Files{".github/workflows/skeptic.yml": local})
			lint := exec.CommandContext(t.Context(), "actionlint")
			lint.Dir = repo.Dir
			startProcess(t, lint).wait().exits(0)
		}
	}
}
