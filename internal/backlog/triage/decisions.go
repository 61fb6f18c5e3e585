package triage

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// maxComment leaves room for the claim table in the 65,536 characters that GitHub takes.
const maxComment = 20_000

// triage finds the decision that holds in the issue's history, which has the latest last.
// Only the latest can, or else a rejection: an acceptance never comes back by itself.
func (i Item) triage(history []verdict.TriageDecision, now time.Time) verdict.Triage {
	for n, d := range slices.Backward(history) {
		switch {
		case d.Gist != i.gist():
			continue
		case d.Kind == verdict.Reject && (d.Thread != i.Thread || !shareAFile(d.Files, i.Record.CitedFiles())):
			return verdict.Triage{Rejected: &d}
		case d.Kind == verdict.Reject:
			return verdict.Triage{Decision: &d}
		case n == len(history)-1 && d.Thread == i.Thread && !i.ended(d, now):
			t := verdict.Triage{Decision: &d, Published: i.Written.Done && i.Written.Decision.Equal(d.At)}
			if !t.Published && i.Written.Left.Decision.Equal(d.At) {
				t.Left = i.Written.Left.Why
			}
			return t
		}
		break
	}
	return verdict.Triage{}
}

// ended reports whether a snooze has run out, or an acceptance was taken back. The acceptance of
// a dismissal also ends if, before it is published, any run finds that a symptom holds.
func (i Item) ended(d verdict.TriageDecision, now time.Time) bool {
	switch begun := i.Written.Decision.Equal(d.At); {
	case d.Kind == verdict.Snooze:
		return !now.Before(d.Until)
	case begun && (i.Written.Undone || i.Written.Done):
		return i.Written.Undone
	}
	return d.Verdict.Dismisses() && i.liveAt.After(d.At)
}

// shareAFile is also true if the later verdict cites none.
func shareAFile(earlier, later []string) bool {
	return len(later) == 0 || slices.ContainsFunc(later, func(file string) bool { return slices.Contains(earlier, file) })
}

func (r *Reader) decisionsKey(number int) string {
	return storekey.Numbered(storekey.DecisionsPrefix(r.Source.Host, r.Source.Repo), number)
}

// Seen is an issue, with the [Item.Shown] that the maintainer saw. Without that, whichever
// verdict is current counts.
type Seen struct {
	Issue int    `json:"issue"`
	Shown string `json:"shown,omitempty"`
}

// Item returns an issue of the queue, or an error that says what to do.
func (q Queue) Item(number int) (*Item, error) {
	if item := q.Items[number]; item != nil {
		return item, nil
	}
	return nil, badinput.Errorf("#%d is not in the queue of %s: it has no verdict, or was closed since. `skeptic issue %[1]d` verifies it", number, q.Source.Repo)
}

// Decide stores the same decision on each of the issues, or on none if one cannot take it.
// It fills in what d is about, and returns the queue as it is then. An acceptance with no
// comment keeps that of the acceptance that holds, and one of white space drops it.
func (r *Reader) Decide(ctx context.Context, issues []Seen, d verdict.TriageDecision, now time.Time) (Queue, error) {
	keepsComment := d.Comment == ""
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
		made := d
		if held := item.Decision; held != nil && d.Kind == verdict.Accept && held.Kind == d.Kind {
			if keepsComment {
				made.Comment = held.Comment
			}
			if held.KeepOpen == d.KeepOpen && held.Comment == made.Comment && held.By == d.By {
				return history, nil // so that it is not published again
			}
		} else if d.Kind == verdict.Reject {
			made.Files = item.Record.CitedFiles()
		}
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
	case !markup.Closed(d.Comment):
		return badinput.Errorf("the comment leaves a code block or an HTML comment open, which would hide what follows it; close that")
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
		if seen.Shown != "" && seen.Shown != item.Shown() {
			return q, badinput.Errorf("#%d has another verdict or thread by now, so nothing was changed; read it, and decide again", item.Issue)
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

// Annotate returns a sweep's report with what maintainers have done about each verdict that is
// still the one in the queue. Slug is as for a [Reader].
func Annotate(ctx context.Context, s *store.Store, slug string, report verdict.Report, now time.Time) (verdict.Report, error) {
	r := Reader{Store: s, Source: verdict.Source{Host: report.Sweep.Host, Repo: report.Sweep.Repo}, Slug: slug}
	prefix := storekey.DecisionsPrefix(r.Source.Host, r.Source.Repo)
	keys, err := s.Keys(ctx, prefix)
	if err != nil || len(keys) == 0 {
		return report, err
	}
	for _, key := range keys {
		r.Only = append(r.Only, storekey.NumberOf(prefix, key))
	}
	slices.Sort(r.Only)
	err = r.Refresh(ctx)
	report.Triage = map[int]verdict.Triage{}
	for number, item := range r.Queue(now).Items {
		if item.Record.Gist() == report.Records[number].Gist() {
			report.Triage[number] = item.Triage
		}
	}
	return report, err
}
