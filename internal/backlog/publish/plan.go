// Package publish writes accepted verdicts to GitHub, and takes them back. [Plan] and
// [PlanUndo] say from the store alone what is to be written, and a [Publisher] writes it.
package publish

import (
	"cmp"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
)

// longestComment is GitHub's limit.
const longestComment = 65_536

// Status is how far a post has got.
type Status string

// The statuses of a post.
const (
	Planned Status = "planned"
	Done    Status = "done"
	Skipped Status = "skipped" // skeptic chose not to write, or to write no more
	Failed  Status = "failed"  // GitHub refused
)

// Post is what is to be written on one issue. Its JSON names are a public interface.
type Post struct {
	Issue   int             `json:"issue"`
	Title   string          `json:"title"`
	Run     string          `json:"run,omitempty"`
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	// Security is set if the comment would confirm an open security problem.
	Security bool `json:"security,omitempty"`
	// Undo is set if all that skeptic wrote is to be taken back.
	Undo bool `json:"undo,omitempty"`

	// Comment is the whole text. Replaces is set if skeptic has a comment there, which is
	// edited, or with no text deleted.
	Comment  string `json:"comment,omitempty"`
	Replaces bool   `json:"replaces,omitempty"`
	// Labels are to be on the issue. Unlabel are skeptic's own that are to go.
	Labels  []string `json:"labels,omitempty"`
	Unlabel []string `json:"unlabel,omitempty"`
	// Close is the reason to close the issue with, and Original is the number of a
	// duplicate's. Reopen is set if skeptic's own close is to be taken back.
	Close    string `json:"close,omitempty"`
	Original int    `json:"original,omitempty"`
	Reopen   bool   `json:"reopen,omitempty"`

	Status Status `json:"status"`
	// Why says why it was skipped or failed, or adds a note to any other.
	Why string `json:"why,omitempty"`
	// Consent is empty for an undo.
	Consent Consent `json:"consent,omitzero"`
}

// Consent is what a maintainer had before them when they accepted a verdict and published it.
type Consent struct {
	// Decision is the time of the acceptance.
	Decision time.Time `json:"decision"`
	Thread   string    `json:"thread"`
	// Labels and Closed are the issue's, without what skeptic did.
	Labels []string `json:"labels,omitempty"`
	Closed bool     `json:"closed,omitempty"`
	// Named is set if the issue was named on purpose.
	Named bool `json:"named,omitempty"`
}

// Plan returns a post for each accepted verdict that has not been published, the newest
// issue first. Given numbers, it plans only those, and each must be accepted.
func Plan(q triage.Queue, settings config.Config, numbers []int) (posts []Post, err error) {
	for _, number := range numbers {
		item, err := q.Item(number)
		if err != nil {
			return nil, err
		}
		if item.Decision == nil || item.Decision.Kind != verdict.Accept {
			return nil, badinput.Errorf("the verdict of #%d is not accepted as it stands; read it, and run `skeptic accept %[1]d`", number)
		}
	}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(q.Items))) {
		item, named := q.Items[number], slices.Contains(numbers, number)
		if item.Decision == nil || item.Decision.Kind != verdict.Accept || item.Published || len(numbers) > 0 && !named {
			continue
		}
		post, err := postFor(item, settings, named)
		if err != nil {
			return nil, err
		}
		posts = append(posts, post)
	}
	return posts, nil
}

const whySecurity = "it may be an open security problem; it is published only if you name this issue"

func postFor(item *triage.Item, settings config.Config, named bool) (Post, error) {
	r, d, written := item.Record, item.Decision, item.Written
	post := Post{Issue: item.Issue, Title: item.Title, Run: r.Run, Verdict: r.Verdict, Status: Planned}
	if post.Security = sensitive(r, settings.Critical, item.Labels); post.Security && !named {
		post.Status, post.Why = Skipped, whySecurity
		return post, nil
	}
	if item.Left != "" {
		post.Why = "the last try left it: " + item.Left
	}
	labels, closed := item.ByOthers()
	post.Consent = Consent{d.At, item.Thread, labels, closed, named}
	opening, err := Opening(r, settings.Publish)
	post.Comment, post.Replaces = wholeComment(cmp.Or(d.Comment, opening), Ending(r, d.By)), written.Comment != 0
	if utf8.RuneCountInString(post.Comment) > longestComment {
		post.Status, post.Why = Skipped, "its comment is longer than GitHub takes; shorten it or its template"
	}
	if !d.KeepOpen {
		for _, label := range settings.Publish.Labels[r.Conclusion()] {
			if !tracker.HasLabel(post.Labels, label) {
				post.Labels = append(post.Labels, label)
			}
		}
	}
	if !d.KeepOpen && !post.Consent.Closed {
		post.Close, post.Original = CloseReason(r), *cmp.Or(r.DuplicateOf, new(0))
	}
	post.Unlabel = subset.Of(written.Labels, func(label string) bool { return !tracker.HasLabel(post.Labels, label) })
	post.Reopen = written.Closed != "" && !closed && !post.closesAs(written)
	return post, err
}

// CloseReason returns GitHub's reason for closing an issue with that verdict, or "" if it stays open.
func CloseReason(r verdict.Record) string {
	switch {
	case !r.Verdict.Dismisses():
		return ""
	case r.Verdict == verdict.Duplicate:
		return "duplicate"
	case r.FixedBy != nil && !r.FixedBy.Removed:
		return "completed"
	}
	return "not_planned"
}

func othersLabels(labels []string, written tracker.Written) []string {
	return slices.Sorted(slices.Values(subset.Of(labels, func(label string) bool { return !tracker.HasLabel(written.Labels, label) })))
}

// sensitive reports whether a comment would confirm a security problem that users still have.
func sensitive(r verdict.Record, critical protocol.Critical, labels []string) bool {
	if !r.Live() && r.Verdict != verdict.Duplicate && (r.FixedBy == nil || r.FixedBy.Release != "") {
		return false
	}
	domains := []verdict.Domain{r.Domain, protocol.GivenDomain("", critical, labels).Domain}
	if r.Domain.Critical() { // a record keeps only the first critical domain that was found
		domains = append(domains, protocol.FindTextSign(r.Title+"\n"+r.CoreSymptom).Domain, protocol.PathDomain(critical, r.Citations()).Domain)
	}
	return slices.Contains(domains, verdict.Security)
}

// PlanUndo returns a post for each issue that holds anything of skeptic's, the newest first.
// Given numbers, it plans only those.
func PlanUndo(q triage.Queue, written map[int]tracker.Written, numbers []int) (posts []Post, err error) {
	for _, number := range numbers {
		if !written[number].Stands() {
			return nil, badinput.Errorf("this store knows of nothing that skeptic wrote on #%d; check the number and SKEPTIC_STORE", number)
		}
	}
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(written))) {
		if w := written[number]; w.Stands() && (len(numbers) == 0 || slices.Contains(numbers, number)) {
			post := Post{Issue: number, Title: cmp.Or(q.Items[number], &triage.Item{}).Title, Undo: true, Status: Planned}
			post.takeBack(w)
			posts = append(posts, post)
		}
	}
	return posts, nil
}

func (p *Post) takeBack(w tracker.Written) {
	p.Replaces, p.Unlabel, p.Reopen = w.Comment != 0 || !w.Posting.IsZero(), slices.Clone(w.Labels), w.Closed != ""
}

// closesAs reports whether the post's close is the one that w notes. GitHub changes the reason
// only if the issue is reopened first.
func (p Post) closesAs(w tracker.Written) bool {
	return p.Close == w.Closed && p.Original == w.Original
}
