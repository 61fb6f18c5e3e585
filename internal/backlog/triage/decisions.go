package triage

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// maxComment leaves room for the claim table in the 65,536 characters that GitHub takes.
const maxComment = 20_000

// triageOf finds the decision that holds in an issue's history, which has the latest last.
// Only the latest can, or else a rejection: an acceptance never comes back by itself.
func triageOf(history []verdict.TriageDecision, thread, gist string, written tracker.Written, now time.Time) (t verdict.Triage) {
	for i, d := range slices.Backward(history) {
		published := d.Kind == verdict.Accept && written.Decision.Equal(d.At)
		switch {
		case d.Gist != gist:
			continue
		case d.Kind == verdict.Reject && d.Thread != thread:
			t.Rejected = &d
		case d.Kind == verdict.Reject:
			t.Decision = &d
		case d.Thread != thread, i < len(history)-1, d.Kind == verdict.Snooze && !now.Before(d.Until), published && written.Undone:
		default:
			t.Decision, t.Published = &d, published && written.Done
		}
		break
	}
	return t
}

func (r *Reader) decisionsKey(number int) string {
	return storekey.Numbered(storekey.DecisionsPrefix(r.Source.Host, r.Source.Repo), number)
}

// Seen is an issue, with the run whose verdict the maintainer saw. With no run, whichever
// verdict is current counts.
type Seen struct {
	Issue int    `json:"issue"`
	Run   string `json:"run,omitempty"`
}

// Item returns an issue of the queue, or an error that says what to do.
func (q Queue) Item(number int) (*Item, error) {
	if item := q.Items[number]; item != nil {
		return item, nil
	}
	return nil, badinput.Errorf("#%d is not in the queue of %s: it has no verdict, or was closed since. `skeptic issue %[1]d` verifies it", number, q.Source.Repo)
}

// Decide stores the same decision on each of the issues, or on none if one cannot take it.
// It fills in what d is about, and returns the queue as it is then.
func (r *Reader) Decide(ctx context.Context, issues []Seen, d verdict.TriageDecision, now time.Time) (Queue, error) {
	d.By, d.Because, d.Comment = verdict.Clip(d.By, 80), strings.TrimSpace(d.Because), strings.TrimSpace(github.CleanText(d.Comment))
	if err := validate(d, now); err != nil {
		return Queue{}, err
	}
	return r.change(ctx, issues, now, func(item *Item, history []verdict.TriageDecision) ([]verdict.TriageDecision, error) {
		switch {
		case d.Kind == verdict.Snooze:
		case item.Status == verdict.StatusWaiting:
			return nil, badinput.Errorf("the verdict of #%d is provisional; first answer its plan with `skeptic approve` or `skeptic deny`", item.Issue)
		case item.Verdict == "":
			return nil, badinput.Errorf("#%d has no verdict as it stands; `skeptic issue %[1]d` verifies it", item.Issue)
		case d.Kind == verdict.Accept && item.Record.DismissedByCode():
			return nil, badinput.Errorf("neither a skeptic nor a run is behind the verdict of #%d; `skeptic issue %[1]d` verifies it again", item.Issue)
		}
		if held := item.Decision; held != nil && d.Kind == verdict.Accept && held.Kind == d.Kind && held.KeepOpen == d.KeepOpen && held.Comment == d.Comment {
			return history, nil // so that it is not published again
		}
		made := d
		made.At, made.Run, made.Verdict, made.Thread, made.Gist = now.UTC(), item.Run, item.Verdict, item.Thread, item.gist()
		return append(history, made), nil
	})
}

func validate(d verdict.TriageDecision, now time.Time) error {
	switch {
	case !slices.Contains([]verdict.DecisionKind{verdict.Accept, verdict.Reject, verdict.Snooze}, d.Kind):
		return badinput.Errorf("%q is no decision; choose accept, reject or snooze", d.Kind)
	case d.Kind == verdict.Reject && d.Because == "":
		return badinput.Errorf("a rejection needs a reason; say what is wrong with the verdict")
	case d.Instead != "" && !slices.Contains(verdict.Verdicts(), d.Instead):
		return badinput.Errorf("%q is not a verdict; choose from %v", d.Instead, verdict.Verdicts())
	case d.Kind == verdict.Snooze && !d.Until.After(now):
		return badinput.Errorf("a snooze must end in the future; give a later date")
	case utf8.RuneCountInString(d.Comment) > maxComment:
		return badinput.Errorf("the comment is over the limit of %d characters; shorten it", maxComment)
	}
	return nil
}

// Undo drops the decision that holds on each of the issues, or none if one has none. The
// decision before it then counts again.
func (r *Reader) Undo(ctx context.Context, issues []Seen, now time.Time) (Queue, error) {
	return r.change(ctx, issues, now, func(item *Item, history []verdict.TriageDecision) ([]verdict.TriageDecision, error) {
		if item.Decision == nil {
			return nil, badinput.Errorf("no decision holds on #%d, so there is none to undo", item.Issue)
		}
		return slices.DeleteFunc(history, func(d verdict.TriageDecision) bool { return d.At.Equal(item.Decision.At) }), nil
	})
}

func (r *Reader) change(ctx context.Context, issues []Seen, now time.Time, change func(*Item, []verdict.TriageDecision) ([]verdict.TriageDecision, error)) (Queue, error) {
	// A decision is on the verdict that was seen, so a reader's older view will do. Only the
	// histories must be current.
	if r.decisions == nil {
		if err := r.Refresh(ctx); err != nil {
			return Queue{}, err
		}
	}
	for _, seen := range issues {
		history, err := store.Optional[[]verdict.TriageDecision](ctx, r.Store, r.decisionsKey(seen.Issue))
		if err != nil {
			return Queue{}, err
		}
		r.decisions[r.decisionsKey(seen.Issue)] = cached[[]verdict.TriageDecision]{value: history}
	}
	q, changed := r.Queue(now), map[string][]verdict.TriageDecision{}
	for _, seen := range issues {
		item, err := q.Item(seen.Issue)
		if err != nil {
			return q, err
		}
		if seen.Run != "" && seen.Run != item.Run {
			return q, badinput.Errorf("#%d has another verdict by now, so nothing was changed; read it, and decide again", item.Issue)
		}
		key := r.decisionsKey(item.Issue)
		if changed[key], err = change(item, slices.Clone(r.decisions[key].value)); err != nil {
			return q, err
		}
	}
	for key, history := range changed {
		if err := r.Store.PutJSON(ctx, key, history); err != nil {
			return q, err
		}
		r.decisions[key] = cached[[]verdict.TriageDecision]{value: history}
	}
	for _, seen := range issues {
		r.applyDecisions(q.Items[seen.Issue], now)
	}
	return q, nil
}

// Histories returns all the decisions on a repository's issues, each issue's latest last.
func Histories(ctx context.Context, s *store.Store, host, repo string) (map[int][]verdict.TriageDecision, error) {
	return store.ByNumber[[]verdict.TriageDecision](ctx, s, storekey.DecisionsPrefix(host, repo))
}

// Latest returns the last decision on an issue, or the zero value.
func Latest(ctx context.Context, s *store.Store, host, repo string, number int) (verdict.TriageDecision, error) {
	history, err := store.Optional[[]verdict.TriageDecision](ctx, s, storekey.Numbered(storekey.DecisionsPrefix(host, repo), number))
	if len(history) == 0 {
		return verdict.TriageDecision{}, err
	}
	return history[len(history)-1], err
}

// Annotate returns a sweep's report with the decisions that hold on its verdicts.
func Annotate(ctx context.Context, s *store.Store, report verdict.Report, now time.Time) (verdict.Report, error) {
	sweep := report.Sweep
	histories, err := Histories(ctx, s, sweep.Host, sweep.Repo)
	if err != nil || len(histories) == 0 {
		return report, err
	}
	written, err := tracker.ReadWritten(ctx, s, sweep.Host, sweep.Repo)
	if err != nil {
		return report, err
	}
	found := make([]verdict.Triage, len(sweep.Issues))
	err = store.ForEach(ctx, len(found), func(ctx context.Context, i int) error {
		item := Item{Swept: sweep.Issues[i], Record: report.Records[sweep.Issues[i].Issue]}
		if len(histories[item.Issue]) == 0 {
			return nil
		}
		issue, err := store.Intact[verdict.Issue](ctx, s, storekey.Issue(item.Run, item.Issue))
		found[i] = triageOf(histories[item.Issue], Thread(issue), item.gist(), written[item.Issue], now)
		return err
	})
	report.Triage = map[int]verdict.Triage{}
	for i, listed := range sweep.Issues {
		report.Triage[listed.Issue] = found[i]
	}
	return report, err
}
