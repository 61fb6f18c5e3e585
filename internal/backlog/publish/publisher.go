package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/githubwrite"
	"github.com/skeptic/skeptic/internal/platform/store"
)

const (
	// betweenWrites is the pause that GitHub's manual asks for.
	betweenWrites = time.Second
	// requestLasts is how long GitHub works on a request before it gives up.
	requestLasts = 10 * time.Second
)

// Publisher writes posts on one repository's issues. Only one may be at work on a repository.
type Publisher struct {
	Store  *store.Store
	GitHub *github.Client
	// Login is from [github.Client.Login].
	Login  string
	Clones *clones.Cache
	// Source has no commit. Slug is as for a [triage.Reader].
	Source   verdict.Source
	Slug     string
	Critical protocol.Critical
	// Wait lets that much time pass. It is called after each write, among other times.
	Wait func(context.Context, time.Duration) error
}

// StopError says that no other post would fare better.
type StopError struct{ error }

// skipError says why a post is left as it is.
type skipError string

func (e skipError) Error() string { return string(e) }

func skip(format string, args ...any) error { return skipError(fmt.Sprintf(format, args...)) }

// Apply makes the writes that an issue still lacks, and returns the post with its outcome.
// After an error it may be called again, and then repeats no write.
func (p Publisher) Apply(ctx context.Context, post Post) (Post, error) {
	post.Why = ""
	w := &writing{Publisher: p, post: post, queue: &triage.Reader{Store: p.Store, Source: p.Source, Slug: p.Slug, Only: []int{post.Issue}}}
	err := w.run(ctx)
	why, skipped := errors.AsType[skipError](err)
	refused, failed := errors.AsType[*githubwrite.RefusedError](err)
	switch post = w.post; {
	case err == nil:
		post.Status = Done
	case skipped:
		post.Status, post.Why = Skipped, string(why)
		if !post.Undo && w.begun() {
			post.Why += "; a part was written before that, which `skeptic publish --undo` takes back"
		}
	case failed && refused.Forbidden(), github.Denied(err):
		return post, StopError{fmt.Errorf("#%d: %w", post.Issue, err)}
	case failed, github.NotFound(err):
		post.Status, post.Why = Failed, err.Error()
	default:
		return post, err
	}
	if post.Status == Done || post.Undo {
		return post, nil
	}
	w.written.Left = tracker.Left{Decision: post.Consent.Decision, Why: post.Why}
	return post, w.save(ctx)
}

// writing is the state of one call of [Publisher.Apply].
type writing struct {
	Publisher
	post    Post
	written tracker.Written
	queue   *triage.Reader
	// now is the issue as it was last read. It is stale once something has been written.
	now   github.Current
	stale bool
	// originalID is set by the check of a duplicate.
	originalID int64
}

// write is one request that changes something.
type write struct {
	// note records it in w.written before it is sent. Send records what only its reply tells.
	note func()
	send func(context.Context, *githubwrite.Client) error
}

// step returns the write that the issue needs in one respect, or nil if it needs none.
type step func() (*write, error)

// begun reports whether a write for this very acceptance has been noted.
func (w *writing) begun() bool { return w.written.Decision.Equal(w.post.Consent.Decision) }

func (w *writing) run(ctx context.Context) (err error) {
	if w.written, err = tracker.WrittenOn(ctx, w.Store, w.Source.Host, w.Source.Repo, w.post.Issue); err != nil {
		return err
	}
	if w.post.Undo {
		w.written.Done, w.written.Undone = false, true
		w.post.takeBack(w.written) // more may have been written since it was planned
	} else if w.begun() && w.written.Done {
		return nil
	}
	if err := w.catchUp(ctx); err != nil {
		return err
	}
	steps := []step{w.reopen, w.comment, w.label}
	for _, label := range w.written.Labels {
		steps = append(steps, w.unlabel(label))
	}
	for _, step := range append(steps, w.deleteComment, w.close) {
		if err := w.take(ctx, step); err != nil {
			return err
		}
	}
	if !w.post.Undo {
		w.begin()
		w.written.Done = true
	}
	return w.save(ctx)
}

func (w *writing) begin() {
	w.written.Decision, w.written.Done, w.written.Undone = w.post.Consent.Decision, false, false
}

// take makes a step's write, if the issue needs one and may still have it.
func (w *writing) take(ctx context.Context, step step) error {
	next, err := step()
	if next != nil && w.stale {
		if err = w.read(ctx); err == nil {
			next, err = step()
		}
	}
	if next == nil || err != nil {
		return err
	}
	before := w.written
	if !w.post.Undo {
		if err := w.check(ctx); err != nil {
			return err
		}
		w.begin()
	}
	next.note()
	if err := w.save(ctx); err != nil {
		return err
	}
	err = next.send(ctx, githubwrite.New(w.GitHub, w.presentName()))
	_, refused := errors.AsType[*githubwrite.RefusedError](err)
	if _, limited := errors.AsType[*github.RateLimitError](err); refused || limited {
		w.written = before // it is known not to have been made
	}
	w.stale = true
	return errors.Join(err, w.save(ctx), w.Wait(ctx, betweenWrites))
}

func (w *writing) save(ctx context.Context) error {
	w.written.At = time.Now().UTC()
	return w.Store.PutJSON(ctx, storekey.Numbered(storekey.WrittenPrefix(w.Source.Host, w.Source.Repo), w.post.Issue), w.written)
}

func (w *writing) read(ctx context.Context) (err error) {
	w.now, err = w.readIssue(ctx, w.post.Issue)
	w.stale = false
	return err
}

func (w *writing) readIssue(ctx context.Context, number int) (github.Current, error) {
	now, err := w.GitHub.Current(ctx, w.Source.Repo, number)
	if github.Refused(err) && !github.Denied(err) && !github.NotFound(err) { // it is deleted, transferred or too large
		return now, skipError(err.Error())
	}
	return now, err
}

// catchUp reads the issue, and corrects the notes by it. A write that was noted may not have
// been made, and people may have taken one back.
func (w *writing) catchUp(ctx context.Context) error {
	if err := w.read(ctx); err != nil {
		return err
	}
	if left := time.Until(w.written.Posting.Add(requestLasts)); left > 0 && w.ownComment() < 0 {
		if err := w.Wait(ctx, min(left, requestLasts)); err != nil {
			return err
		}
		if err := w.read(ctx); err != nil {
			return err
		}
	}
	notes := &w.written
	if notes.Decision.IsZero() {
		return nil
	}
	if i := w.ownComment(); i >= 0 && (notes.Comment != 0 || !notes.Posting.IsZero()) {
		notes.Comment, notes.Author = w.now.CommentIDs[i], w.now.Comments[i].Author
	} else if !w.begun() {
		notes.Comment = 0
	}
	notes.Posting = time.Time{}
	notes.Labels = slices.DeleteFunc(notes.Labels, func(label string) bool { return !tracker.HasLabel(w.now.Labels, label) })
	switch {
	case w.closedBySkeptic():
		notes.ClosedAt, notes.Reopened = w.now.ClosedAt, false
	case w.begun() && notes.Closed != "" && notes.ClosedAt.IsZero() && w.now.StateReason == "reopened":
		// The close may have been made, and someone may have reopened it since.
		notes.Done, notes.Reopened = true, false
		return cmp.Or(w.save(ctx), skip("it is open, and may have been reopened since skeptic's close"))
	default:
		notes.Closed, notes.ClosedAt = "", time.Time{}
	}
	return w.save(ctx)
}
