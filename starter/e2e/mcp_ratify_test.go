package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

type agentsRatification struct {
	verdict.Ratification
	ContractBy string   `json:"contract_by"`
	WorkIn     []string `json:"work_in"`
}

func (a *agent) ratify(arguments obj) agentsRatification {
	a.t.Helper()
	return structured[agentsRatification](a.call("ratify", arguments))
}

func checkedBy(check obj) obj {
	return obj{"claim": "It is done", "criteria": []obj{{"id": "done", "must": "It is done", "check": check}}}
}

// judgesTheDivision votes on the criterion "empty" by what it reads in stats.go.
func judgesTheDivision(req model.Request) modeltest.Response {
	const guarded = "return total / max(len(xs), 1)"
	switch {
	case !hasRead(req):
		return modeltest.Call("read", obj{"path": "stats.go"})
	case slices.ContainsFunc(req.Messages, func(m model.Message) bool { return m.Role == model.ToolResult && strings.Contains(m.Text, guarded) }):
		return votes("PASS", obj{"type": "quote", "path": "stats.go", "line": 9, "quote": guarded}, "empty")
	}
	return votes("FAIL", dividingLine, "empty")
}

const ownContractNote = "Judged against your own contract: a PASS covers its criteria and no more."

func TestMCPRatifiesUncommittedWork(t *testing.T) {
	t.Parallel()
	w, _ := newWorld(t).withModel("careful", judgesTheDivision)
	base := w.commitMean()
	a := w.connectAgent()
	w.repo.Write(gittest.Files{"stats.go": meanFixed})
	contract := obj{"claim": "Mean accepts an empty list 🎉", "evidence": []string{"stats.go"}, "criteria": []obj{{"id": "empty", "must": "Mean does not divide by zero"}}}

	committed := a.begin(t.Context(), "", "ratify", obj{"contract": contract})
	uncommitted := a.begin(t.Context(), "", "ratify", obj{"contract": contract, "worktree": true})

	reply := <-committed
	require.Equal(t, verdict.Fail, structured[agentsRatification](reply).Verdict)
	require.Contains(t, reply.text(), "which were not judged")
	passed := structured[agentsRatification](<-uncommitted)
	require.Equal(t, verdict.Pass, passed.Verdict)
	require.Equal(t, "agent", passed.ContractBy)
	require.Contains(t, passed.Notes, ownContractNote, "some clients show no text")
	require.Equal(t, base, passed.Base)
	require.Equal(t, &passed.Ratification, a.lookUp(passed.Run).Ratification)

	other := newWorld(t).with("SKEPTIC_HOME=" + w.home)
	other.repo.Commit("Start another project", gittest.Files{"README.md": "Another.\n"})
	other.connectAgent().call("get_run", obj{"run": passed.Run}).refuses("has no run")
}

func TestMCPAnswersThatALongRunGoesOn(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	w, _ := newWorld(t).withModel("careful", func(req model.Request) modeltest.Response {
		if !hasRead(req) {
			asked.Add(1)
			<-released
		}
		return judgesTheDivision(req)
	})
	w.commitMean()
	a := w.connectAgent("--wait", "200ms")
	w.repo.Write(gittest.Files{"stats.go": meanFixed})
	arguments := obj{"worktree": true, "format": "pt", "contract": obj{
		"claim": "Mean accepts an empty list", "evidence": []string{"stats.go"}, "criteria": []obj{{"id": "empty", "must": "Mean does not divide by zero"}},
	}}

	reply := a.call("ratify", arguments)

	first := structured[lookedUp](reply)
	require.Equal(t, "running", first.Status)
	require.Contains(t, reply.text(), first.Run)
	eventually(t, "the model is asked", func() bool { return asked.Load() > 0 })
	meanwhile := a.lookUp(first.Run)
	require.Equal(t, []string{"running", w.theRun().ID}, []string{meanwhile.Status, meanwhile.Run})
	require.NotEmpty(t, meanwhile.Phase)
	repeated := structured[lookedUp](a.call("ratify", arguments))
	release()
	for _, id := range []string{first.Run, repeated.Run} {
		var last lookedUp
		eventually(t, "the run ends", func() bool {
			last = a.lookUp(id)
			return last.Status != "running"
		})
		require.Equal(t, []string{"finished", meanwhile.Run, "agent"}, []string{last.Status, last.Run, last.ContractBy}, last.Next)
		require.Equal(t, verdict.Pass, last.Ratification.Verdict)
		require.Contains(t, last.Ratification.Notes, ownContractNote)
		require.Contains(t, last.PT.GroundTruth, ownContractNote)
	}
	require.EqualValues(t, 1, asked.Load(), "no call's end interrupts the model")
}

func TestMCPRatifiesALinkedWorkTree(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Commit("Say what done is", gittest.Files{"done.yaml": marshal(t, checkedBy(obj{"file": "report.txt"}))})
	a := w.connectAgent()
	w.linked("idle")
	busy := w.linked("busy")
	busy.repo.Write(gittest.Files{"report.txt": "Done.\n"})

	reply := a.call("ratify", obj{"contract_path": "done.yaml", "worktree": true})
	require.Equal(t, []string{busy.repo.Dir}, structured[agentsRatification](reply).WorkIn)
	require.Contains(t, reply.text(), "Nothing in what was judged differs from the base")

	reply = a.call("ratify", obj{"contract_path": "done.yaml", "worktree": busy.repo.Dir, "format": "pt"})
	require.Equal(t, verdict.Pass, structured[agentsRatification](reply).Verdict)
	require.Contains(t, reply.text(), `"furos"`)

	other := gittest.New(t)
	other.Commit("Start", gittest.Files{"report.txt": "Done.\n"})
	a.call("ratify", obj{"contract_path": "done.yaml", "worktree": other.Dir}).refuses("is not the root of a work tree of this repository")
}

func TestMCPKeepsTheOwnersContractAndConfig(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	w := newWorld(t)
	base := w.repo.Commit("Say what done is", gittest.Files{
		".skeptic.yaml": "commands:\n  ready: [grep, -q, ready, state.txt]\n", "state.txt": "started\n",
		"done.yaml": marshal(t, checkedBy(obj{"run": []string{"grep", "-q", "finished", "state.txt"}})),
	})
	a := w.connectAgent("--base", "main")
	// The agent commits to the very branch that the operator named, and names
	// another after the base's hash.
	weak := marshal(t, checkedBy(obj{"run": []string{"true"}}))
	own := w.repo.Commit("Loosen the rules", gittest.Files{
		".skeptic.yaml": "commands:\n  ready: ['true']\n  mine: ['true']\n", "done.yaml": weak, "new.yaml": weak,
	})
	w.repo.Git("branch", base, own)

	owners := a.ratify(obj{"contract_path": "done.yaml"})
	require.Equal(t, []any{verdict.Fail, "owner", base, own}, []any{owners.Verdict, owners.ContractBy, owners.Base, owners.Commit})
	require.Equal(t, verdict.Fail, a.ratify(obj{"contract": checkedBy(obj{"run": "ready"})}).Verdict)

	a.call("ratify", obj{"contract_path": "new.yaml", "at": own}).refuses("is not a file at the base")
	a.call("ratify", obj{"contract": checkedBy(obj{"run": "mine"})}).refuses("may run only")
	a.call("ratify", obj{"contract": checkedBy(obj{"run": []string{"true"}})}).refuses("may run only")
	for reason, more := range map[string]obj{
		"one of its commands (ready)":  {"base": own, "criteria": checkedBy(obj{"run": "mine"})["criteria"]},
		"cannot declare commands":      {"commands": obj{"ready": []string{"true"}}},
		"never the executor's account": {"transcript": "I ran it, and it works."},
	} {
		contract := checkedBy(obj{"run": "ready"})
		maps.Copy(contract, more)
		a.call("ratify", obj{"contract": contract}).refuses(reason)
	}
	a.call("ratify", obj{}).refuses("exactly one of")
	a.call("ratify", obj{"contract_path": "done.yaml", "worktree": true, "at": own}).refuses("give one of them")

	w.repo.Write(gittest.Files{"state.txt": "ready and finished\n"})
	altered := a.ratify(obj{"contract_path": "done.yaml", "worktree": true})
	require.Equal(t, verdict.Fail, altered.Verdict)
	require.Contains(t, altered.Holes[0].What, "the work changes .skeptic.yaml, done.yaml")
	w.repo.Git("checkout", "-q", own+"~1", "--", ".skeptic.yaml", "done.yaml")
	require.Equal(t, verdict.Pass, a.ratify(obj{"contract_path": "./done.yaml", "worktree": true}).Verdict)
	require.Equal(t, verdict.Pass, a.ratify(obj{"contract": checkedBy(obj{"run": "ready"}), "worktree": true}).Verdict)
}

func TestMCPKeepsTheOperatorsBaseAndConfigFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	base := w.commitMean()
	w.repo.Git("update-ref", "refs/remotes/origin/main", base)
	w.repo.Commit("Add a config", gittest.Files{"judge.yaml": "commands:\n  unit: [make, test]\n"})
	w.repo.Git("branch", "origin/main")
	a := w.connectAgent("--config", "judge.yaml", "--base", "origin/main")
	require.Contains(t, a.session.InitializeResult().Instructions, verdict.Short(base), "a local branch does not stand in for the remote's")

	w.repo.Write(gittest.Files{"judge.yaml": "commands:\n  mine: ['true']\n"})

	a.call("ratify", obj{"contract": checkedBy(obj{"run": "mine"})}).refuses("one of its commands (unit)")
}

func TestMCPReadsNothingOutsideTheRepository(t *testing.T) {
	t.Parallel()
	const private = "a line of a private diary"
	w := newWorld(t)
	outside := w.file("diary.txt", private+"\n")
	relative, err := filepath.Rel(w.repo.Dir, outside)
	require.NoError(t, err)
	citing := func(path string) obj {
		contract := checkedBy(obj{"file": path, "holds": "diary\n"})
		contract["evidence"] = []string{path}
		return contract
	}
	require.NoError(t, os.Symlink(outside, filepath.Join(w.repo.Dir, "link.yaml")))
	w.repo.Commit("Cite a log", gittest.Files{".gitignore": "*.log\n", "done.yaml": marshal(t, citing("run.log"))})
	a := w.connectAgent()
	require.NoError(t, os.Symlink(outside, filepath.Join(w.repo.Dir, "run.log")))
	require.NoError(t, os.Symlink(filepath.Dir(outside), filepath.Join(w.repo.Dir, "folder")))
	w.repo.Write(gittest.Files{"ignored.log": private + "\n", "control.txt": "my diary\n"})

	for _, path := range []string{outside, relative, "link.yaml", "folder/diary.txt"} {
		a.call("ratify", obj{"contract_path": path}).refuses("is not a file at the base")
	}
	for _, path := range []string{outside, relative} {
		a.call("ratify", obj{"contract": citing(path)}).refuses("is not a relative path")
	}
	require.Equal(t, verdict.Pass, a.ratify(obj{"contract": citing("control.txt"), "worktree": true}).Verdict)
	for _, arguments := range []obj{
		{"contract": citing("link.yaml")}, {"contract": citing("folder/diary.txt")}, {"contract": citing("ignored.log")},
	} {
		arguments["worktree"] = true
		reply := a.call("ratify", arguments)
		require.NotEqual(t, verdict.Pass, structured[agentsRatification](reply).Verdict, arguments)
		require.NotContains(t, reply.whole(), private)
	}
	a.call("ratify", obj{"contract_path": "done.yaml"}).refuses("run.log cannot be used")

	// A bare clone has no folder for the log, and the server's own is not taken for it.
	bare := filepath.Join(t.TempDir(), "bare.git")
	w.repo.Git("clone", "--bare", ".", bare)
	require.NoError(t, os.Remove(filepath.Join(w.repo.Dir, "run.log")))
	w.repo.Write(gittest.Files{"run.log": private + "\n"})
	require.Len(t, w.connectAgent("-C", bare).ratify(obj{"contract_path": "done.yaml"}).MissingEvidence, 1)
	for path, content := range filesUnder(t, filepath.Join(w.home, "store")) {
		require.NotContains(t, content, private, path)
	}
}
