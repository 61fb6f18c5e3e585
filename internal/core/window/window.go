// Package window holds the state of a running sweep: which issues are queued, which
// are being verified, and how the others ended. Start with [Window]. The package
// does no I/O, so workflow code may call it.
package window

import (
	"fmt"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	// MaxConcurrency bounds the size of a sweep's history and of its state.
	MaxConcurrency = 200
	// lookUpAfter is how long a run may go without reporting before the sweep looks it up.
	lookUpAfter = 20 * time.Second
	// maxStreak is how many failures in a row are assumed to share one cause.
	maxStreak = 20
	// maxBlocked is how many issues in a row a provider may refuse outright. It does that to
	// every request once it has suspended an account.
	maxBlocked = 5
	// firstGuess is how many tokens an issue is expected to take. It counts as one
	// issue in the mean.
	firstGuess = 100_000
)

// Limits bound a sweep.
type Limits struct {
	// Concurrency is how many issues are verified at once.
	Concurrency int `json:"concurrency"`
	// Budget is the tokens at which the sweep pauses; 0 is none.
	Budget int `json:"budget"`
	// Rate is how many requests a minute its models get; 0 is any.
	Rate int `json:"rate"`
}

// Validate names the limit that is out of range.
func (l Limits) Validate() error {
	switch {
	case l.Concurrency < 1 || l.Concurrency > MaxConcurrency:
		return fmt.Errorf("concurrency must be from 1 to %d, not %d", MaxConcurrency, l.Concurrency)
	case l.Budget < 0:
		return fmt.Errorf("budget must be a number of tokens, or 0 for none, not %d", l.Budget)
	case l.Rate < 0:
		return fmt.Errorf("rate must be a number of requests a minute, or 0 for any, not %d", l.Rate)
	}
	return nil
}

// Task is an issue that a sweep is to verify.
type Task struct {
	Issue   int    `json:"issue"`
	Title   string `json:"title"`
	Run     string `json:"run"`
	Lineage string `json:"lineage"`
	// Candidates is the digest of the candidates for its original.
	Candidates string `json:"candidates,omitempty"`
	// WasBlocked is set if the provider refused requests for it in an earlier sweep.
	WasBlocked bool `json:"was_blocked,omitempty"`
	// Started is set while the issue is in flight. Adopted is set if someone else
	// started its run.
	Started time.Time `json:"started,omitzero"`
	Adopted bool      `json:"adopted,omitempty"`
	// Again is set once it has been put back after a streak of failures.
	Again bool `json:"again,omitempty"`
}

// Outcome is what became of an issue that a sweep set out to verify.
type Outcome struct {
	Issue   int             `json:"issue"`
	Status  verdict.Status  `json:"status"`
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	Error   string          `json:"error,omitempty"`
}

// Planned sums up a sweep's decisions on what to verify and what to carry over.
type Planned struct {
	Issues int `json:"issues"`
	// Carried counts the verdicts carried over.
	Carried map[verdict.Verdict]int `json:"carried,omitempty"`
	// Batches are the numbers of the batches that hold an issue to verify.
	Batches []int `json:"batches,omitempty"`
}

// Report is what became of an issue. Its run sends it, or the sweep looks it up.
type Report struct {
	Outcome
	// Tokens counts all that the run has used so far.
	Tokens       int `json:"tokens,omitempty"`
	CachedTokens int `json:"cached_tokens,omitempty"`
	// Blocked is set if the provider refused every request under its content policy.
	Blocked bool `json:"blocked,omitempty"`
	// Shared marks a failure that every other issue would meet too.
	Shared bool `json:"shared,omitempty"`
	// PlanDigest names the plan of a run that was found at the gate.
	PlanDigest string `json:"plan_digest,omitempty"`
}

// Count fills in what the run has used.
func (r *Report) Count(u verdict.Usage) {
	r.Tokens, r.CachedTokens, r.Blocked = u.Tokens(), u.CachedTokens, u.Blocked > 0 && u.Blocked == u.ModelCalls
}

// Tally counts what has become of a sweep's issues.
type Tally struct {
	Issues   int `json:"issues"`
	Verified int `json:"verified"`
	Carried  int `json:"carried"`
	Waiting  int `json:"waiting"`
	Failed   int `json:"failed"`
	// Verdicts counts those verified and those carried over.
	Verdicts map[verdict.Verdict]int `json:"verdicts"`
	// Tokens is what the runs that this sweep started have reported.
	Tokens int `json:"tokens"`
	// CachedTokens is the part of them that was cached, in the runs that have ended.
	CachedTokens int `json:"cached_tokens,omitempty"`
}

// Done counts the issues that the sweep has no more to do for.
func (t Tally) Done() int { return t.Verified + t.Carried + t.Waiting + t.Failed }

// PauseCause is why a sweep starts no more issues.
type PauseCause string

// The causes.
const (
	ByRequest  PauseCause = "request"
	ByBudget   PauseCause = "budget"
	ByFault    PauseCause = "fault" // such as the model's quota, or a full disk
	ByFailures PauseCause = "failures"
)

// Pause is a cause with its error, if it has one.
type Pause struct {
	Why   PauseCause `json:"why"`
	Error string     `json:"error,omitempty"`
}

// String says why the sweep is paused.
func (p Pause) String() string {
	switch p.Why {
	case ByRequest:
		return "someone asked for it"
	case ByBudget:
		return "the token budget is spent"
	case ByFailures:
		return fmt.Sprintf("%d issues in a row failed, the last with: %s", maxStreak, p.Error)
	}
	return p.Error
}

// Window is the state of a sweep. Its JSON form is passed on when the workflow
// continues as new.
type Window struct {
	Planned bool  `json:"planned"`
	Tally   Tally `json:"tally"`
	// Batches are still to be put in Queue.
	Batches  []int  `json:"batches,omitempty"`
	Queue    []Task `json:"queue,omitempty"`
	InFlight []Task `json:"in_flight,omitempty"`
	// Parked holds the runs that this sweep started and that wait at the gate. It maps
	// each one's issue to the tokens counted for it.
	Parked map[int]int `json:"parked,omitempty"`
	// Streak holds the issues that have failed in a row.
	Streak []Task `json:"streak,omitempty"`
	// Blocked counts the issues in a row that the provider refused outright.
	Blocked int `json:"blocked,omitempty"`
	// Paid counts the issues that used tokens.
	Paid int `json:"paid,omitempty"`
	// Outcomes are not stored yet. Pages counts the pages of outcomes that are.
	Outcomes []Outcome `json:"outcomes,omitempty"`
	Pages    int       `json:"pages,omitempty"`
	Paused   *Pause    `json:"paused,omitempty"`
}

// Begin starts the window from what was planned.
func (w *Window) Begin(p Planned) {
	w.Planned, w.Batches, w.Tally = true, p.Batches, Tally{Issues: p.Issues, Verdicts: map[verdict.Verdict]int{}}
	for _, v := range verdict.Verdicts() {
		if n := p.Carried[v]; n > 0 {
			w.Tally.Verdicts[v], w.Tally.Carried = n, w.Tally.Carried+n
		}
	}
}

// Finished reports whether every issue has an outcome.
func (w *Window) Finished() bool { return len(w.Batches)+len(w.Queue)+len(w.InFlight) == 0 }

// Pause pauses the sweep. If it is paused already, the first cause stays.
func (w *Window) Pause(p Pause) {
	if w.Paused == nil {
		w.Paused = &p
	}
}

// MayStart reports whether there is an issue to start and room for it. Fewer issues
// run at once as the budget runs out, so that the sweep stops close to it.
func (w *Window) MayStart(l Limits) bool {
	mean := (w.Tally.Tokens + firstGuess) / (w.Paid + 1)
	return w.Paused == nil && len(w.Queue) > 0 && len(w.InFlight) < l.Concurrency &&
		(l.Budget == 0 || w.Tally.Tokens+len(w.InFlight)*mean < l.Budget)
}

// PauseAtBudget pauses an idle sweep that has spent its budget, and reports whether it did.
func (w *Window) PauseAtBudget(l Limits) bool {
	spent := w.Paused == nil && len(w.InFlight) == 0 && l.Budget > 0 && w.Tally.Tokens >= l.Budget
	if spent {
		w.Pause(Pause{Why: ByBudget})
	}
	return spent
}

// Start moves the next issue from Queue to InFlight.
func (w *Window) Start(now time.Time) Task {
	task := w.Queue[0]
	task.Started, task.Adopted = now, false
	w.Queue, w.InFlight = w.Queue[1:], append(w.InFlight, task)
	return task
}

func (w *Window) indexOf(issue int) int {
	return slices.IndexFunc(w.InFlight, func(t Task) bool { return t.Issue == issue })
}

// Adopt notes that an issue's run had been started by someone else, and so will not report.
func (w *Window) Adopt(issue int) {
	if i := w.indexOf(issue); i >= 0 {
		w.InFlight[i].Adopted = true
	}
}

// Silent returns the issues to look up: those adopted, and those that have not
// reported in time.
func (w *Window) Silent(now time.Time) []Task {
	return slices.DeleteFunc(slices.Clone(w.InFlight), func(t Task) bool { return !t.Adopted && now.Sub(t.Started) < lookUpAfter })
}

// Found records the result of a lookup, unless the run has reported since.
func (w *Window) Found(r Report) {
	if r.Status != verdict.StatusPending && w.indexOf(r.Issue) >= 0 {
		w.Settle(r)
	}
}

// Settle records a report. It ignores one about an issue that is neither in flight
// nor at the gate, since that is a repeat.
func (w *Window) Settle(r Report) {
	if counted, parked := w.Parked[r.Issue]; parked {
		w.Tally.Tokens, w.Tally.Waiting = w.Tally.Tokens-counted, w.Tally.Waiting-1
		delete(w.Parked, r.Issue)
		w.count(r, true)
		return
	}
	i := w.indexOf(r.Issue)
	if i < 0 {
		return
	}
	task := w.InFlight[i]
	w.InFlight = slices.Delete(w.InFlight, i, i+1)
	switch {
	case r.Status != verdict.StatusFailed:
		w.Streak = nil
		if !task.Adopted && r.Tokens > 0 {
			w.Paid++
		}
		w.count(r, !task.Adopted)
		if !task.WasBlocked { // a later sweep may have only such issues to verify
			w.noteBlocked(r)
		}
	case r.Shared:
		// Its replies are kept, and its tokens are counted when it ends.
		w.Pause(Pause{ByFault, r.Error})
		w.Queue = slices.Insert(w.Queue, 0, task)
	case task.Adopted:
		w.Queue = slices.Insert(w.Queue, 0, task)
	default:
		w.count(r, true)
		w.extendStreak(task, r.Error)
	}
}

func (w *Window) count(r Report, own bool) {
	w.Outcomes = append(w.Outcomes, r.Outcome)
	if own {
		w.Tally.Tokens += r.Tokens
		if r.Status != verdict.StatusWaiting {
			w.Tally.CachedTokens += r.CachedTokens
		}
	}
	switch r.Status {
	case verdict.StatusVerified:
		w.Tally.Verified++
		w.Tally.Verdicts[r.Verdict]++
	case verdict.StatusWaiting:
		if w.Tally.Waiting++; own {
			if w.Parked == nil {
				w.Parked = map[int]int{}
			}
			w.Parked[r.Issue] = r.Tokens
		}
	default:
		w.Tally.Failed++
	}
}

// noteBlocked pauses the sweep once the provider has refused maxBlocked issues in a row.
// Their verdicts are incomplete, so the next sweep verifies them again.
func (w *Window) noteBlocked(r Report) {
	if !r.Blocked {
		if r.Tokens > 0 {
			w.Blocked = 0
		}
		return
	}
	if w.Blocked++; w.Blocked >= maxBlocked && !w.Finished() {
		w.Blocked = 0
		w.Pause(Pause{ByFault, fmt.Sprintf("the model's provider refused %d issues in a row under its content policy; "+
			"check that it has not suspended your access", maxBlocked)})
	}
}

// extendStreak notes a failure. After maxStreak in a row, as when the network is
// gone, it pauses the sweep and queues each of those issues for one more try.
func (w *Window) extendStreak(task Task, cause string) {
	if w.Streak = append(w.Streak, task); len(w.Streak) < maxStreak && (w.Paused == nil || w.Paused.Why != ByFailures) {
		return
	}
	for _, failed := range w.Streak {
		if !failed.Again {
			failed.Again = true
			w.Queue = append(w.Queue, failed)
			w.Tally.Failed--
			w.Outcomes = append(w.Outcomes, Outcome{Issue: failed.Issue, Status: verdict.StatusPending})
		}
	}
	w.Streak = nil
	w.Pause(Pause{ByFailures, cause})
}
