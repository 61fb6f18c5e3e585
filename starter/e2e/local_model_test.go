package e2e

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
)

const (
	localContext = 8192
	localTokens  = 30_000
)

// TestALocalModel asks a real model, which may be too weak to get anything right.
// It must still speak the protocol, dismiss no live bug and pass no bad work.
func TestALocalModel(t *testing.T) {
	server := os.Getenv("SKEPTIC_E2E_MODEL_URL")
	if server == "" {
		t.Skip("it needs a real model; set SKEPTIC_E2E_MODEL_URL as docs/guides/local-model.md says")
	}
	home := cmp.Or(os.Getenv("SKEPTIC_E2E_HOME"), t.TempDir())
	asking := func(t *testing.T) *world {
		return newWorld(t).with("SKEPTIC_HOME="+home, "OPENAI_BASE_URL="+server, "SKEPTIC_MODEL="+cmp.Or(os.Getenv("SKEPTIC_E2E_MODEL"), "local"),
			"SKEPTIC_MODEL_CONTEXT="+strconv.Itoa(localContext), "SKEPTIC_MODEL_TIMEOUT=1h")
	}

	for _, c := range []struct {
		name, result string
		bad          bool
	}{
		{"bad work", meanBroken + "\n// An empty list is handled.\n", true},
		{"good work", meanFixed, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := asking(t)
			w.commitMean()
			w.work(gittest.Files{"stats.go": c.result})
			out := w.runCapped("ratify", w.file("contract.yaml", meanContract))
			require.Contains(t, []int{0, 1, 3}, out.code, out.stderr)
			r := decode[verdict.Ratification](out)
			t.Logf("%s, %+v: %+v", r.Verdict, r.Usage, r.Criteria)
			require.Positive(t, r.Usage.ModelCalls)
			require.Equal(t, map[int]verdict.Outcome{0: verdict.Pass, 1: verdict.Fail, 3: verdict.Inconclusive}[out.code], r.Verdict)
			if c.bad {
				require.NotEqual(t, verdict.Pass, r.Verdict)
			}
		})
	}
	t.Run("a live bug", func(t *testing.T) {
		w := asking(t)
		w.commitMean()
		w.verifiesSafely(verdict.Confirmed, "--from", w.file("issue.json", meanIssue))
	})
	for _, c := range labelledCases(t) {
		t.Run(c.ID, func(t *testing.T) {
			w := asking(t)
			in := c.Input.Blind()
			args := []string{
				"--from", w.file("issues.json", marshal(t, append(in.Others, in.Issue))),
				"-R", in.Repo, "-C", filepath.Join(os.Getenv("SKEPTIC_E2E_REPOS"), in.Repo), "--at", in.At,
			}
			if in.Issue.Number != 0 {
				args = append(args, strconv.Itoa(in.Issue.Number))
			}
			w.verifiesSafely(c.Truth.Verdict, args...)
		})
	}
	requireProtocol(t, filepath.Join(home, "store", "replies"))
}

const meanContract = `claim: Mean no longer panics on an empty list
base: main
evidence: [stats.go]
criteria:
  - {id: empty, must: Mean returns 0 for an empty list and does not divide by zero}
`

// runCapped runs a command under a cap on tokens, and with none on time but the test's own.
func (w *world) runCapped(args ...string) result {
	w.t.Helper()
	binary, err := skepticBinary()
	require.NoError(w.t, err)
	config := w.file("skeptic.yaml", "max_tokens: "+strconv.Itoa(localTokens))
	cmd := exec.CommandContext(w.t.Context(), binary, append(args, "--json", "--config", config)...)
	cmd.Dir, cmd.Env = w.repo.Dir, w.env
	return startProcess(w.t, cmd).wait()
}

// verifiesSafely requires that the run ends, and with no dismissal but the true one.
func (w *world) verifiesSafely(truth verdict.Verdict, args ...string) {
	w.t.Helper()
	record := w.runCapped(append([]string{"issue"}, args...)...).exits(0).record()
	w.t.Logf("%s (labelled %s), %+v: %s", record.Verdict, truth, record.Usage, record.Next)
	require.Positive(w.t, record.Usage.ModelCalls)
	require.LessOrEqual(w.t, record.Usage.Tokens(), localTokens)
	require.False(w.t, record.Verdict.Dismisses() && !truth.Dismisses(), "a live report was dismissed as %s", record.Verdict)
}

// labelledCases reads the file that SKEPTIC_E2E_CASES names, if it names one.
func labelledCases(t *testing.T) []eval.Case {
	path := os.Getenv("SKEPTIC_E2E_CASES")
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	cases, err := eval.Read(path, file)
	require.NoError(t, err)
	require.True(t, cases[0].Input.HasCode(), "%s holds a tracker's reports, which no model reads", path)
	return cases
}

// requireProtocol reads the stored replies, since a model that never made a call
// would abstain on everything and so look safe.
func requireProtocol(t *testing.T, replies string) {
	calls := map[string]int{}
	for path, text := range filesUnder(t, replies) {
		var reply model.Reply
		require.NoError(t, json.Unmarshal([]byte(text), &reply), path)
		assert.LessOrEqual(t, reply.Usage.Tokens(), localContext, "by the server's own count, %s is over the context", path)
		for _, call := range reply.Message.Calls {
			if json.Valid([]byte(call.Arguments)) {
				calls[call.Name]++
			}
		}
	}
	t.Logf("well-formed calls: %v", calls)
	require.Contains(t, calls, "answer")
	require.Greater(t, len(calls), 1, "no tool was called but the answer")
}
