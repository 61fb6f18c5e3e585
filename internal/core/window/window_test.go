package window

import (
	"encoding/json"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func windowOf(n int) *Window {
	w := &Window{}
	w.Begin(Planned{Issues: n})
	for issue := 1; issue <= n; issue++ {
		w.Queue = append(w.Queue, Task{Issue: issue})
	}
	return w
}

func told(issue int, status verdict.Status, tokens int) Report {
	return Report{Outcome: Outcome{Issue: issue, Status: status, Verdict: verdict.Confirmed}, Tokens: tokens}
}

// Whatever is reported, twice or late, and wherever the sweep continues as new,
// each issue is counted once and as its last outcome says.
func TestTheTallyAgreesWithTheOutcomes(t *testing.T) {
	statuses := []verdict.Status{verdict.StatusVerified, verdict.StatusWaiting, verdict.StatusFailed}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		n, limits, failing := 1+random.IntN(60), Limits{Concurrency: 1 + random.IntN(8)}, seed%4 == 0
		w := windowOf(n)
		for !w.Finished() {
			switch step := random.IntN(10); {
			case step < 4 && w.MayStart(limits):
				if task := w.Start(time.Time{}); random.IntN(10) == 0 {
					w.Adopt(task.Issue)
				}
			case step == 4:
				w.Paused = nil
			case step == 5:
				carried, err := json.Marshal(w)
				require.NoError(t, err)
				w = &Window{}
				require.NoError(t, json.Unmarshal(carried, w))
			default:
				r := told(1+random.IntN(n), statuses[random.IntN(3)], 10)
				if r.Shared = random.IntN(10) == 0; failing {
					r.Status = verdict.StatusFailed
				}
				w.Settle(r)
			}
			require.LessOrEqual(t, len(w.InFlight), limits.Concurrency)
		}

		last, counts := map[int]verdict.Status{}, map[verdict.Status]int{}
		for _, o := range w.Outcomes {
			last[o.Issue] = o.Status
		}
		for _, status := range last {
			counts[status]++
		}
		require.Equal(t, n, w.Tally.Done(), "seed %d", seed)
		require.Equal(t, []int{counts[statuses[0]], counts[statuses[1]], counts[statuses[2]]}, []int{w.Tally.Verified, w.Tally.Waiting, w.Tally.Failed}, "seed %d", seed)
	}
}

func TestTheWindowNarrowsTowardsTheBudget(t *testing.T) {
	w, limits := windowOf(100), Limits{Concurrency: 16, Budget: 1_010_000}
	widest := 0
	for !w.PauseAtBudget(limits) {
		for w.MayStart(limits) {
			w.Start(time.Time{})
		}
		widest = max(widest, len(w.InFlight))
		w.Settle(told(w.InFlight[0].Issue, verdict.StatusVerified, 20_000))
	}
	require.Equal(t, 16, widest)
	require.Equal(t, 1_020_000, w.Tally.Tokens)
}

func TestAFreeIssueDoesNotWidenTheWindow(t *testing.T) {
	w, limits := windowOf(100), Limits{Concurrency: 16, Budget: firstGuess}
	w.Settle(told(w.Start(time.Time{}).Issue, verdict.StatusVerified, 0))
	w.Start(time.Time{})
	require.False(t, w.MayStart(limits))
}

func TestAParkedRunsTokensAreCountedOnce(t *testing.T) {
	w := windowOf(1)
	w.Start(time.Time{})
	w.Settle(told(1, verdict.StatusWaiting, 100))
	require.True(t, w.Finished())
	w.Found(told(1, verdict.StatusWaiting, 100))
	w.Settle(told(1, verdict.StatusVerified, 150))
	require.Equal(t, Tally{Issues: 1, Verified: 1, Verdicts: map[verdict.Verdict]int{verdict.Confirmed: 1}, Tokens: 150}, w.Tally)
}

func TestAStreakOfFailuresPausesAndIsTriedOnceMore(t *testing.T) {
	w, tries, pauses := windowOf(maxStreak), 0, 0
	for !w.Finished() {
		if w.Paused != nil {
			require.Equal(t, ByFailures, w.Paused.Why)
			w.Paused, pauses = nil, pauses+1
		}
		w.Settle(told(w.Start(time.Time{}).Issue, verdict.StatusFailed, 0))
		tries++
	}
	require.Equal(t, []int{2 * maxStreak, 1, maxStreak}, []int{tries, pauses, w.Tally.Failed})
}

func TestOnlySilentAndAdoptedRunsAreLookedUp(t *testing.T) {
	w, now := windowOf(3), time.Now()
	w.Start(now.Add(-lookUpAfter))
	w.Start(now)
	w.Adopt(w.Start(now).Issue)
	require.Equal(t, []Task{w.InFlight[0], w.InFlight[2]}, w.Silent(now))
}

func TestOnlyIssuesRefusedOutrightAndInARowPauseTheSweep(t *testing.T) {
	w := windowOf(20)
	settle := func(u verdict.Usage) {
		r := told(w.Start(time.Time{}).Issue, verdict.StatusVerified, 0)
		r.Count(u)
		w.Settle(r)
	}
	outright, partly := verdict.Usage{ModelCalls: 3, Blocked: 3}, verdict.Usage{ModelCalls: 3, Blocked: 2, InputTokens: 90, CachedTokens: 40}
	for range 2 {
		settle(partly)
		for range maxBlocked - 1 {
			settle(outright)
		}
	}
	require.Nil(t, w.Paused)
	require.Equal(t, []int{180, 80}, []int{w.Tally.Tokens, w.Tally.CachedTokens})

	settle(outright)

	require.Contains(t, w.Paused.String(), "content policy")
}
