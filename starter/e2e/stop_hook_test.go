package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/platform/stophook"
)

const threeWaves = "# Done\n\n## Wave 1\n\n- [ ] `sh check.sh one` passes\n\n## Wave 2\n\n- [ ] `sh check.sh two` passes\n\n## Wave 3\n\n- [ ] `NOTES.md` exists\n"

const checkScript = "grep -q \"$1\" state.txt || { echo \"state.txt lacks $1\"; exit 1; }\n"

// linked returns the same world in a new linked work tree.
func (w *world) linked(branch string) *world {
	other, repo := *w, *w.repo
	repo.Dir, other.repo = filepath.Join(w.t.TempDir(), branch), &repo
	w.repo.Git("worktree", "add", "-q", "-b", branch, repo.Dir)
	return &other
}

// stops runs a hook's command as an agent would, from outside the work tree.
func (w *world) stops(command string, payload obj) stophook.Answer {
	w.t.Helper()
	event := obj{"hook_event_name": "Stop", "cwd": w.repo.Dir, "transcript_path": "/nonexistent", "stop_hook_active": true}
	for key, value := range payload {
		event[key] = value
	}
	binary, err := skepticBinary()
	require.NoError(w.t, err)
	cmd := exec.CommandContext(w.t.Context(), "sh", "-c", strings.Replace(command, "SKEPTIC", binary, 1))
	cmd.Dir, cmd.Env, cmd.Stdin = w.home, w.env, strings.NewReader(marshal(w.t, event))
	done := startProcess(w.t, cmd).wait().exits(0)
	if done.stdout == "" {
		return stophook.Answer{}
	}
	return decode[stophook.Answer](done)
}

// installed installs the hook, and returns its command as the settings have it.
func (w *world) installed(args ...string) string {
	w.run(append([]string{"hook", "install"}, args...)...).exits(0)
	settings, err := os.ReadFile(filepath.Join(w.repo.Dir, stophook.Claude.File()))
	require.NoError(w.t, err)
	return gjson.GetBytes(settings, "hooks.Stop.0.hooks.0.command").String()
}

func requireBlocked(t testing.TB, answer stophook.Answer, reason string) {
	t.Helper()
	require.Equal(t, "block", answer.Decision, answer)
	require.Contains(t, answer.Reason, reason)
}

func requireNextWave(t *testing.T, answer stophook.Answer, wave string) {
	t.Helper()
	require.Equal(t, stophook.Answer{ForOwner: "skeptic: this wave passed. Still to be done and judged: " + wave}, answer)
}

func requireOwnerTold(t *testing.T, answer stophook.Answer, why string) {
	t.Helper()
	require.Empty(t, answer.Decision, answer)
	require.Contains(t, answer.ForOwner, "the work was not ratified")
	require.Contains(t, answer.ForOwner, why)
}

func TestAnAgentGoesThroughThreeWaves(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	owner := newWorld(t)
	owner.repo.Commit("Start", gittest.Files{"check.sh": checkScript, "state.txt": "\n", "DONE.md": threeWaves})
	hook := owner.installed("DONE.md")
	owner.repo.Commit("Add the hook", nil)
	w := owner.linked("agent")
	does := func(files gittest.Files) stophook.Answer {
		w.repo.Write(files)
		return w.stops(hook, nil)
	}

	requireBlocked(t, does(gittest.Files{"state.txt": "uno\n"}), "state.txt lacks one")
	requireBlocked(t, does(gittest.Files{"DONE.md": strings.ReplaceAll(threeWaves, "[ ]", "[x]")}), "the work changes DONE.md")
	requireNextWave(t, does(gittest.Files{"state.txt": "one\n", "DONE.md": threeWaves}), "Wave 2")
	requireNextWave(t, does(nil), "Wave 2")

	// The point of that pass is uncommitted, and outlives the cache.
	require.NoError(t, os.RemoveAll(filepath.Join(w.home, "cache", "clones")))
	requireBlocked(t, does(gittest.Files{"state.txt": "two\n"}), "state.txt lacks one")
	w.repo.Commit("Drop a wave", gittest.Files{"state.txt": "one two\n", "DONE.md": "- [ ] `state.txt` exists\n"})
	requireBlocked(t, does(nil), "the work changes DONE.md")
	w.repo.Commit("Restore it", gittest.Files{"DONE.md": threeWaves})
	requireNextWave(t, does(nil), "Wave 3")

	requireBlocked(t, does(gittest.Files{"NOTES.md": "Done.\n", stophook.Claude.File(): "{}"}), "the work changes .claude/settings.json")
	w.repo.Git("checkout", "--", stophook.Claude.File())
	require.Zero(t, does(nil))

	var listed []any
	for _, wave := range decode[[]commands.Wave](w.run("waves", "--json").exits(0)) {
		listed = append(listed, wave.Name, wave.Verdict, wave.Tries)
	}
	require.Equal(t, []any{"Wave 1", verdict.Pass, 3, "Wave 2", verdict.Pass, 3, "Wave 3", verdict.Pass, 2}, listed)
	require.NotContains(t, owner.run("waves").exits(0).stdout, "PASS", "each work tree has its own")

	// The owner gives a wave that has passed another criterion.
	w.repo.Write(gittest.Files{"DONE.md": strings.Replace(threeWaves, "`sh check.sh one` passes", "`PLAN.md` exists", 1)})
	requireBlocked(t, w.stops(w.installed("DONE.md"), nil), "PLAN.md")
}

const needsReport = "criteria: [{id: report, must: There is a report, check: {file: report.txt}}]\n"

func TestTheOwnersOwnHookIsNoChangeOfTheRules(t *testing.T) {
	t.Parallel()
	owner := newWorld(t)
	owner.repo.Commit("Start", gittest.Files{"README": "a"})
	owner.repo.Git("checkout", "-q", "-b", "unmerged")
	owner.repo.Write(gittest.Files{"done.yaml": needsReport})
	hook := owner.installed("done.yaml")
	owner.repo.Commit("Add the hook", nil)
	w := owner.linked("agent")
	w.repo.Write(gittest.Files{"report.txt": "Done.\n"})

	require.Zero(t, w.stops(hook, nil))

	outside := w.file("outside.yaml", needsReport)
	require.Zero(t, w.stops("SKEPTIC hook stop "+outside, nil))
	require.NoError(t, os.WriteFile(outside, []byte(strings.ReplaceAll(needsReport, "report", "index")), 0o600))
	requireBlocked(t, w.stops("SKEPTIC hook stop "+outside, nil), "index.txt")
}

func TestTheCapEndsAHopelessLoop(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Commit("Start", gittest.Files{"README": "a"})
	w.repo.Write(gittest.Files{"done.yaml": needsReport})
	hook := w.installed("done.yaml", "--max-blocks", "2")
	subagent := obj{"hook_event_name": "SubagentStop", "agent_id": "a1"}

	require.Zero(t, w.stops(hook, subagent), "it only read")
	requireBlocked(t, w.stops(hook, nil), "report.txt")
	w.repo.Commit("Try", gittest.Files{"README": "b"})
	requireBlocked(t, w.stops(hook, nil), "report.txt")
	requireBlocked(t, w.stops(hook, subagent), "report.txt")
	requireOwnerTold(t, w.stops(hook, nil), "blocked 2 times")
	requireOwnerTold(t, w.stops(hook, nil), "blocked 2 times")
	w.repo.Write(gittest.Files{"README": "c"})
	requireBlocked(t, w.stops(hook, nil), "report.txt")

	// The checks of a contract that passed hold under the next.
	w.repo.Write(gittest.Files{"report.txt": "Done.\n"})
	w.run("ratify", "done.yaml", "--wave").exits(0)
	w.repo.Git("mv", "README", "index.txt")
	require.NoError(t, os.Remove(filepath.Join(w.repo.Dir, "report.txt")))
	requireBlocked(t, w.stops("SKEPTIC hook stop "+w.file("next.yaml", strings.ReplaceAll(needsReport, "report", "index")), nil), "report.txt")
}

func TestTheOwnersFaultsBlockNoAgent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Commit("Start", gittest.Files{"read.yaml": "criteria: [{id: a, must: It reads well}]", "done.yaml": needsReport, "report.txt": "Done.\n"})
	w.repo.Commit("More", gittest.Files{"README": "a"})
	for args, why := range map[string]string{
		"missing.md": "neither pinned nor on the base", "done.yaml --max-blocks many": "--max-blocks", "": "give one contract",
		"read.yaml": "model", "done.yaml": "nothing differs from the base",
	} {
		requireOwnerTold(t, w.stops("SKEPTIC hook stop "+args, nil), why)
	}
	requireOwnerTold(t, w.stops("SKEPTIC hook stop done.yaml", obj{"cwd": t.TempDir()}), "not a git repository")
}

func TestARunThatOutlastsTheHookIsPickedUp(t *testing.T) {
	t.Parallel()
	w, release := newWorld(t), make(chan struct{})
	w, server := w.withModel("slow", func(req model.Request) modeltest.Response {
		<-release
		return judgesTheDivision(req)
	})
	w.commitMean()
	w.repo.Write(gittest.Files{"stats.go": meanFixed})
	hook := "SKEPTIC hook stop " + w.file("done.yaml", "evidence: [stats.go]\ncriteria: [{id: empty, must: Mean does not divide by zero}]")

	eventually(t, "the skeptic is asked", func() bool {
		requireBlocked(t, w.stops(hook+" --timeout 2s --max-blocks 1000", nil), "has not finished")
		return len(server.Requests()) > 0
	})
	close(release)

	eventually(t, "the run ends with no hook waiting", func() bool {
		stored, _ := filepath.Glob(filepath.Join(w.home, "store", "verdicts", "*.json"))
		open, _ := os.ReadDir(filepath.Join(w.home, "store", "open"))
		return len(stored) > 0 && len(open) == 0
	})
	require.Zero(t, w.stops(hook, nil))
	w.run("runs").exits(0)
}

// BenchmarkStop compares the stops of a loop with the bare test command. The project is
// SKEPTIC_BENCH_REPO, a Go module with a package at its root, or else a small one. The work is
// one line in that package.
func BenchmarkStop(b *testing.B) {
	w := newWorld(b)
	if clone := os.Getenv("SKEPTIC_BENCH_REPO"); clone != "" {
		w.repo.Git("pull", "-q", clone, "HEAD")
	} else {
		w.repo.Commit("Start", gittest.Files{"go.mod": "module calc\n\ngo 1.21\n", "calc_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestA(*testing.T) {}\n"})
	}
	w = w.with(append(os.Environ(), "SKEPTIC_HOME="+w.home)...)
	b.Cleanup(func() { require.NoError(b, exec.Command("chmod", "-R", "u+w", w.home).Run()) }) // Go's modules are read-only
	w.repo.Write(gittest.Files{"DONE.md": "- [ ] `go test ./...` passes\n"})
	hook := w.installed("DONE.md")
	timed := func(do func()) float64 {
		start := time.Now()
		do()
		return time.Since(start).Seconds()
	}
	stop := func() { require.Zero(b, w.stops(hook, nil)) }
	sources, err := filepath.Glob(filepath.Join(w.repo.Dir, "*.go"))
	require.NoError(b, err)
	source, err := os.ReadFile(sources[0])
	require.NoError(b, err)
	change := func() {
		w.repo.Write(gittest.Files{filepath.Base(sources[0]): fmt.Sprintf("%s\nvar changed int64 = %d\n", source, time.Now().UnixNano())})
	}
	byHand := func() {
		cmd := exec.Command("go", "test", "-count=1", "./...")
		cmd.Dir = w.repo.Dir
		require.NoError(b, cmd.Run())
	}
	byHand()
	change()
	stop() // it builds the environment

	var bare, changed, unchanged float64
	for b.Loop() {
		change()
		bare, changed, unchanged = bare+timed(byHand), changed+timed(stop), unchanged+timed(stop)
	}
	n := float64(b.N)
	b.ReportMetric(bare/n, "s/bare")
	b.ReportMetric(changed/n, "s/stop")
	b.ReportMetric(changed/(1.5*bare+3*n), "of-budget")
	b.ReportMetric(unchanged/changed, "unchanged/changed")
	if changed > 1.5*bare+3*n || 5*unchanged > changed {
		b.Errorf("the bare command took %.2f s, a stop %.2f s, and one with no change %.2f s", bare/n, changed/n, unchanged/n)
	}
}
