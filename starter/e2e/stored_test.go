package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAStoredVerdictServesEveryCommand(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", honest)
	command := w.meanCommand()
	issue := func(flags ...string) result { return w.run(append(command, flags...)...) }
	first := issue("--json").exits(0)
	record := first.record()

	require.Equal(t, first.stdout, issue("--json").exits(0).stdout)
	require.Equal(t, first.stdout, w.run("show", record.Run, "--json").exits(0).stdout)
	require.Equal(t, "confirmed\n", issue("--jq", ".verdict").exits(0).stdout)
	require.Contains(t, issue("--jq", ".[").exits(2).stderr, "--jq")
	require.Contains(t, issue("--fail-on", "duplicate,confirmed").exits(1).stdout, "Verdict: confirmed")
	issue("--fail-on", "duplicate").exits(0)
	require.Contains(t, issue("--fail-on", "wontfix").exits(2).stderr, "needs-evidence")
	require.Len(t, server.Requests(), record.Usage.ModelCalls, "none of these asks the model")

	require.Equal(t, verdict.Confirmed, issue("--json", "--fresh").exits(0).record().Verdict)
	require.Len(t, server.Requests(), 2*record.Usage.ModelCalls, "--fresh reuses no reply")

	w.startServe()
	listed := w.theRun()
	require.Equal(t, []any{record.Run, "confirmed", 7, meanSymptom}, []any{listed.ID, listed.Verdict, listed.Issue, listed.Title})
	require.Contains(t, w.run("__complete", "show", "").exits(0).stdout, record.Run+"\t"+meanSymptom)
	require.Contains(t, w.run("__complete", "issue", "--fail-on", "").exits(0).stdout, "already-fixed\n")
	require.Contains(t, w.run("completion", "bash").exits(0).stdout, "__start_skeptic")
	require.Contains(t, w.run("show", "no-such-run").exits(2).stderr, "skeptic runs")
}

func TestRecheck(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t).withModel("careful", honest)
	saved := w.run(w.meanCommand("--json")...).exits(0).stdout
	moved := w.repo.Commit("Add a header", gittest.Files{"stats.go": "// Package stats averages.\n" + meanBroken})
	fixed := w.repo.Commit("Guard the division", gittest.Files{"stats.go": meanFixed})
	asked := len(server.Requests())
	elsewhere := t.TempDir()
	w = w.with("SKEPTIC_HOME=" + elsewhere)

	for name, c := range map[string]struct {
		verdict, at string
		standing    verdict.Standing
		code        int
	}{
		"holds":           {saved, "", verdict.Holds, 0},
		"saved as UTF-16": {asUTF16(saved), "", verdict.Holds, 0},
		"moved":           {saved, moved, verdict.Moved, 0},
		"stale":           {saved, fixed, verdict.Stale, 1},
		"a forged quote":  {strings.ReplaceAll(saved, "total / len(xs)", "total / count(xs)"), "", verdict.Untrue, 1},
		"a forged line":   {strings.ReplaceAll(saved, `"line": 9`, `"line": 8`), "", verdict.Untrue, 1},
	} {
		recheck := decode[verdict.Recheck](w.run("recheck", w.file("verdict.json", c.verdict), "--at", c.at, "--json").exits(c.code))
		require.Equal(t, c.standing, recheck.Evidence[0].Standing, name)
	}
	require.Contains(t, w.run("recheck", w.file("cut.json", saved[:len(saved)/2])).exits(2).stderr, "cut.json:")
	require.Contains(t, w.run("recheck", w.file("issue.json", meanIssue)).exits(2).stderr, "not an issue's verdict")

	require.Len(t, server.Requests(), asked)
	_, err := os.Stat(filepath.Join(elsewhere, "engine"))
	require.ErrorIs(t, err, os.ErrNotExist, "recheck needs no engine")
}

func TestRecheckNamesTheEncodingOfAVerdictThatItCannotRead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Commit("Add the README", gittest.Files{"README.md": "See [the café](docs/guide.md).\n"})
	issue := w.file("issue.json", `{"number": 3, "title": "Broken link in README.md", "body": "The link to docs/guide.md in README.md is dead."}`)
	saved := w.run("issue", "--from", issue, "--json").exits(0).stdout
	require.Contains(t, saved, "café")

	require.Contains(t, w.run("recheck", w.file("verdict.json", strings.ReplaceAll(saved, "é", "\xe9"))).exits(2).stderr, "Windows-1252")
}
