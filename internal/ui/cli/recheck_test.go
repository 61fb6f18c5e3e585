package cli

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

// newHome gives the test a state of its own, and none of the user's settings.
func newHome(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"SKEPTIC_STORE", "SKEPTIC_MODEL", "GH_HOST", "GH_REPO", "TEMPORAL_ADDRESS"} {
		t.Setenv(name, "")
	}
	t.Setenv("SKEPTIC_HOME", home)
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	t.Chdir(t.TempDir())
	return home
}

// exits runs a command with no engine, checks its exit code, and returns all that it printed.
func exits(t *testing.T, code int, stdin string, args ...string) string {
	t.Helper()
	var out strings.Builder
	got := Main(t.Context(), args, Streams{In: strings.NewReader(stdin), Out: &out, Err: &out}, nil)
	require.Equal(t, code, got, out.String())
	return out.String()
}

func asJSON(t *testing.T, record verdict.Record) string {
	data, err := json.Marshal(record)
	require.NoError(t, err)
	return string(data)
}

func confirmedBy(commit string, evidence ...verdict.Evidence) verdict.Record {
	return verdict.Record{
		Format: verdict.Format, Run: "run", Commit: commit, Layers: verdict.Static, Type: verdict.Bug, Verdict: verdict.Confirmed,
		Claims: []verdict.Claim{{N: 1, Core: true, Symptom: true, Result: verdict.True, Basis: verdict.Mechanical, Evidence: evidence}},
	}
}

func quoteAt(commit, path, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: commit, Path: path, Line: 1, Quote: text}
}

func TestRecheckNeverSucceedsOnEvidenceThatItCouldNotRead(t *testing.T) {
	newHome(t)
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"README.md": "You recieve a token.\n"})
	line := quoteAt(head, "README.md", "You recieve a token.")
	run := verdict.Evidence{Type: verdict.EvidenceRun, Commit: head, Log: "logs/lost.log", SHA256: strings.Repeat("0", 64), Quote: "altered"}
	thread := verdict.Evidence{Type: verdict.EvidenceIssue, Issue: 3, Quote: "the same typo again"}
	recheck := func(code int, evidence ...verdict.Evidence) string {
		return exits(t, code, asJSON(t, confirmedBy(head, evidence...)), "recheck", "-", "-C", repo.Dir, "--json")
	}

	require.Contains(t, recheck(exitOK, line), `"ok": true`)
	require.Contains(t, recheck(exitCouldNotRun, run), `"ok": false`)
	require.Contains(t, recheck(exitCouldNotRun, line, thread), "SKEPTIC_STORE")
	recheck(exitFail, run, quoteAt(head, "README.md", "words that it never had"))
}

func TestRecheckTellsAFixFromStaleEvidence(t *testing.T) {
	newHome(t)
	repo := gittest.New(t)
	before := repo.Commit("Start", gittest.Files{"README.md": "To do.\n", "NOTES": "Tokens last a day.\n"})
	head := repo.Commit("Write", gittest.Files{"README.md": "You recieve a token.\n"})
	aside := repo.Commit("Change the notes", gittest.Files{"NOTES": "None.\n"})
	fix := repo.Commit("Mend", gittest.Files{"README.md": "You receive a token.\n", "guide.md": "A guide.\n"})
	typo := confirmedBy(head, quoteAt(head, "README.md", "You recieve a token."))
	typo.Claims = append(typo.Claims, verdict.Claim{N: 2, Evidence: []verdict.Evidence{quoteAt(head, "NOTES", "Tokens last a day.")}})
	at := func(record verdict.Record, commit string) string {
		return exits(t, exitFail, asJSON(t, record), "recheck", "-", "-C", repo.Dir, "--at", commit)
	}

	require.Contains(t, at(typo, fix), "the faulty line is gone at "+verdict.Short(fix)+", so the issue may be fixed")
	require.Contains(t, at(confirmedBy(head, verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: head, Path: "guide.md"}), fix), "may be fixed")
	require.Contains(t, at(typo, aside), "stale or false", "the faulty line is still there")
	require.Contains(t, at(typo, before), "stale or false", "an older commit fixes nothing")
	typo.Claims[0].Result = verdict.False
	require.Contains(t, at(typo, fix), "stale or false", "no fault was found")
}

func TestRecheckClonesOnlyFromAHostThatTheUserConfigured(t *testing.T) {
	newHome(t)
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.Start()
	t.Cleanup(server.Close)
	host := server.Listener.Addr().String()
	t.Setenv("GH_ENTERPRISE_TOKEN", "token")
	t.Setenv("no_proxy", "*")
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"README.md": "You recieve a token.\n"})
	record := confirmedBy(head, quoteAt(head, "README.md", "You recieve a token."))
	record.Host, record.Repo = host, "acme/widget"

	require.Contains(t, exits(t, exitUsage, asJSON(t, record), "recheck", "-"), "not a host that you configured")
	exits(t, exitOK, asJSON(t, record), "recheck", "-", "-C", repo.Dir)
	require.Zero(t, connections.Load())

	t.Setenv("GH_HOST", host)
	exits(t, exitCouldNotRun, asJSON(t, record), "recheck", "-")
	require.NotZero(t, connections.Load())
}

// buildVerdict returns a verdict that a build fails with that error, and the command that runs it again.
func buildVerdict(t *testing.T, expect string) (record verdict.Record, command []string) {
	sandboxtest.New(t)
	repo := gittest.New(t)
	script := "echo 'undefined: parseFlags'; exit 1"
	head := repo.Commit("Start", gittest.Files{"build.sh": script, ".skeptic.yaml": "recipes:\n  shell:\n    build: [[sh, build.sh]]\n"})
	record = confirmedBy(head, quoteAt(head, "build.sh", script))
	record.Layer2 = verdict.Layer2{State: verdict.Layer2Ran, Plan: &verdict.Plan{Kind: verdict.PlanBuild, Recipe: "shell", Expect: expect}}
	return record, []string{"recheck", "-", "-C", repo.Dir, "--run"}
}

func TestRecheckRunsNothingWithoutApproval(t *testing.T) {
	logs := filepath.Join(newHome(t), "store", "logs")
	record, command := buildVerdict(t, "undefined: parseFlags")

	shown := exits(t, exitWaiting, asJSON(t, record), command...)
	require.Contains(t, shown, "sh build.sh")
	require.Contains(t, shown, "--yes")
	_, err := os.Stat(logs)
	require.ErrorIs(t, err, os.ErrNotExist)

	require.Contains(t, exits(t, exitOK, asJSON(t, record), append(command, "--yes")...), "run again, it failed as claimed")
	require.DirExists(t, logs)
}

func TestRecheckTakesNotAnyFailureForTheOneClaimed(t *testing.T) {
	newHome(t)
	record, command := buildVerdict(t, "")
	require.Contains(t, exits(t, exitCouldNotRun, asJSON(t, record), append(command, "--yes")...), "passed at no other commit")
}

func TestRecheckRunsTheVerdictsTestAndNotTheCopyThatAFixChanged(t *testing.T) {
	newHome(t)
	sandboxtest.New(t)
	// The recipe reads the test's source, which spares the test a compiler.
	const config = `recipes:
  go:
    fetch: [[sh, -c, "exit 0"]]
    build: [[sh, -c, "exit 0"]]
    test: [sh, run.sh, "{test}"]
    passed: "ok {test}"
    failed: "not ok {test}"
`
	const script = `if grep -q check it_test.go && grep -q broken state; then echo "not ok $1"; echo the symptom shows; exit 1; fi; echo "ok $1"`
	const test = "package m\n\nfunc TestIt(t *testing.T) { check() }\n"
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"go.mod": "module m\n", "state": "broken\n", "run.sh": script, ".skeptic.yaml": config})
	emptied := repo.Commit("Add the test, emptied", gittest.Files{"it_test.go": strings.Replace(test, "check()", "", 1)})
	fix := repo.Commit("Mend it", gittest.Files{"state": "mended\n"})
	record := confirmedBy(head, quoteAt(head, "go.mod", "module m"))
	record.Layer2 = verdict.Layer2{State: verdict.Layer2Ran, Plan: &verdict.Plan{
		Kind: verdict.PlanReproduction, Recipe: "go", Test: "TestIt", Path: "it_test.go", Expect: "the symptom shows",
		Files: []verdict.PlanFile{{Path: "it_test.go", Content: test}},
	}}
	at := func(code int, commit string) string {
		return exits(t, code, asJSON(t, record), "recheck", "-", "-C", repo.Dir, "--run", "--yes", "--at", commit)
	}

	require.Contains(t, at(exitOK, emptied), "run again, it failed as claimed")
	require.Contains(t, at(exitFail, fix), "the fault no longer shows at "+verdict.Short(fix)+", so the issue may be fixed")
}
