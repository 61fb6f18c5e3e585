package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/workflows"
)

// longContract has that many criteria, each with the rest of its keys from fields.
func longContract(criteria int, fields string) string {
	contract := "base: v1.0.0\nevidence: [lines.txt]\nmax_tokens: 100000000\ncriteria:\n"
	for i := range criteria {
		contract += fmt.Sprintf("  - {id: c%d, %s}\n", i, fields)
	}
	return contract
}

// longWorld has a result with eight long lines, and a model that fails that many
// criteria at length, quoting all the lines each time.
func longWorld(t *testing.T, criteria int) *world {
	var notes string
	var quotes []obj
	for i := range 8 {
		line := fmt.Sprintf("Note %d:%s", i, strings.Repeat(" more words", 25))
		notes, quotes = notes+line+"\n", append(quotes, obj{"type": "quote", "path": "lines.txt", "line": i + 1, "quote": line})
	}
	w, _ := newWorld(t).withModel("wordy", func(req model.Request) modeltest.Response {
		if !hasRead(req) {
			return modeltest.Call("read", obj{"path": "lines.txt"})
		}
		var all []obj
		for i := range criteria {
			for _, lens := range verdict.Lenses() {
				why := fmt.Sprintf("Through %s:%s", lens, strings.Repeat(" it is not so", 36))
				all = append(all, obj{"criterion": fmt.Sprint("c", i), "lens": lens, "verdict": "FAIL", "why": why, "reproduce": why, "evidence": quotes})
			}
		}
		return answer(obj{"votes": all})
	})
	w.commitMean()
	w.repo.Commit("Add notes", gittest.Files{"lines.txt": notes})
	return w
}

func TestLongAnswersEndInAVerdict(t *testing.T) {
	t.Parallel()
	for _, domain := range []string{"ordinary", "money"} {
		t.Run(domain, func(t *testing.T) {
			w := longWorld(t, verdict.MaxCriteria)

			printed := w.run("ratify", w.file("contract.yaml", longContract(verdict.MaxCriteria, "must: It holds")), "--domain", domain, "--json").exits(1)

			require.Greater(t, len(printed.stdout), 4<<20)
			result := decode[verdict.Ratification](printed)
			require.Equal(t, verdict.MaxCriteria, len(result.Criteria))
			require.Len(t, result.Criteria[verdict.MaxCriteria-1].Votes[2].Evidence, 8)
		})
	}
}

func TestTheLongestContractEndsInAVerdictAndALongerOneIsRefused(t *testing.T) {
	t.Parallel()
	w := longWorld(t, 0)
	spelledLong := func(times int) string { // JSON takes six bytes for each of these characters
		return fmt.Sprintf("must: %q, check: {file: lines.txt}", strings.Repeat("<>&", times))
	}

	result := w.ratifies(0, w.file("contract.yaml", longContract(verdict.MaxCriteria, spelledLong(1600))))

	require.Len(t, result.Criteria, verdict.MaxCriteria)
	require.Equal(t, strings.Repeat("<>&", 1600), result.Criteria[0].Must)
	require.Contains(t, w.run("ratify", w.file("contract.yaml", longContract(verdict.MaxCriteria, spelledLong(1800)))).exits(2).stderr, "1 MiB")
	require.Contains(t, w.run("ratify", w.file("contract.yaml", longContract(verdict.MaxCriteria+1, spelledLong(1)))).exits(2).stderr, "limit of 200")
}

// The client of this test, like another application's, has no access to the store.
func TestAnotherProgramReadsAResultOfAnyLength(t *testing.T) {
	t.Parallel()
	w := longWorld(t, verdict.MaxCriteria)
	w.startServe()
	ratify := func(criteria int) (result workflows.Ratification) {
		in := workflows.RatifyInput{
			Contract:    workflows.Contract{Base: "v1.0.0", Evidence: []string{"lines.txt"}, MaxTokens: 100_000_000},
			GroundTruth: workflows.GroundTruth{Source: workflows.Source{Dir: w.repo.Dir, Commit: "main"}},
		}
		for i := range criteria {
			in.Contract.Criteria = append(in.Contract.Criteria, workflows.Criterion{ID: fmt.Sprint("c", i), Must: "It holds"})
		}
		run, err := w.dialEngine().ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: workflows.TaskQueue}, workflows.Ratify, in)
		require.NoError(t, err)
		require.NoError(t, run.Get(t.Context(), &result))
		require.Equal(t, workflows.Fail, result.Verdict)
		require.Len(t, result.Criteria, criteria)
		return result
	}

	require.Len(t, ratify(30).Holes, 90, "a result that Temporal takes comes whole")

	short := ratify(verdict.MaxCriteria)
	require.Contains(t, short.Notes[0], "skeptic show "+short.Run)
	require.Len(t, decode[verdict.Ratification](w.run("show", short.Run, "--json").exits(0)).Holes, 3*verdict.MaxCriteria)
}
