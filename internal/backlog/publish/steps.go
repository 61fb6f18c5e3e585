package publish

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/githubwrite"
)

func (w *writing) presentName() string { return cmp.Or(w.now.Renamed, w.Source.Repo) }

// byToken reports whether the token's account wrote a comment. An app's token cannot learn
// its own name.
func (w *writing) byToken(c verdict.Comment) bool {
	return w.Login == "" && c.Bot || w.Login != "" && strings.EqualFold(c.Author, w.Login)
}

// ownComment returns the index of skeptic's comment, or -1. Anyone can copy the marker, so
// it counts only in a comment by the token's account, or by the one that it was sent with.
func (w *writing) ownComment() int {
	if i := slices.Index(w.now.CommentIDs, w.written.Comment); i >= 0 && w.written.Comment != 0 {
		return i
	}
	return slices.IndexFunc(w.now.Comments, func(c verdict.Comment) bool {
		return hasMarker(c.Body) && (w.byToken(c) || c.Author != "" && strings.EqualFold(c.Author, w.written.Author))
	})
}

const whyEdited = "someone has edited skeptic's comment, so it is left as it is"

func (w *writing) comment() (*write, error) {
	i, text := w.ownComment(), w.post.Comment
	published := func(c verdict.Comment) bool { return hasMarker(c.Body) && (intake.Maintains(c.Association) || c.Bot) }
	switch {
	case w.post.Undo:
		return nil, nil
	case i < 0 && w.written.Comment != 0:
		return nil, skip("someone has deleted skeptic's comment; to post another, run `skeptic undo %d` and accept the verdict again", w.post.Issue)
	case i < 0 && !slices.ContainsFunc(w.now.Comments, published):
		return &write{
			func() { w.written.Author, w.written.Posting = w.Login, time.Now().UTC() },
			func(ctx context.Context, gh *githubwrite.Client) error {
				posted, err := gh.Comment(ctx, w.post.Issue, text)
				if err == nil {
					w.written.Comment, w.written.Author, w.written.Posting = posted.ID, posted.Author.Name(), time.Time{}
				}
				return err
			},
		}, nil
	case i >= 0 && strings.TrimSpace(w.now.Comments[i].Body) == text:
		return nil, nil
	case i < 0 || !w.byToken(w.now.Comments[i]):
		return nil, skip("another account has published a verdict there; publish with its token, or delete its comment")
	case !unedited(w.now.Comments[i].Body):
		return nil, skip(whyEdited)
	}
	id, author := w.now.CommentIDs[i], w.now.Comments[i].Author
	return &write{
		func() { w.written.Comment, w.written.Author = id, author },
		func(ctx context.Context, gh *githubwrite.Client) error { return gh.Edit(ctx, id, text) },
	}, nil
}

func (w *writing) deleteComment() (*write, error) {
	i := slices.Index(w.now.CommentIDs, w.written.Comment)
	switch {
	case !w.post.Undo || w.written.Comment == 0 || i < 0:
		return nil, nil
	case !unedited(w.now.Comments[i].Body):
		return nil, skip(whyEdited)
	}
	return &write{func() {}, func(ctx context.Context, gh *githubwrite.Client) error {
		err := gh.Delete(ctx, w.written.Comment)
		if err == nil {
			w.written.Comment = 0
		}
		return err
	}}, nil
}

func (w *writing) label() (*write, error) {
	missing := subset.Of(w.post.Labels, func(label string) bool { return !tracker.HasLabel(w.now.Labels, label) })
	if len(missing) == 0 {
		return nil, nil
	}
	return &write{
		func() { w.written.Labels = slices.Concat(w.written.Labels, missing) },
		func(ctx context.Context, gh *githubwrite.Client) error { return gh.Label(ctx, w.post.Issue, missing) },
	}, nil
}

// unlabel is the step for one of skeptic's own labels.
func (w *writing) unlabel(label string) step {
	return func() (*write, error) {
		if !tracker.HasLabel(w.post.Unlabel, label) || !tracker.HasLabel(w.now.Labels, label) {
			return nil, nil
		}
		return &write{func() {}, func(ctx context.Context, gh *githubwrite.Client) error {
			err := gh.Unlabel(ctx, w.post.Issue, label)
			if err == nil {
				w.written.Labels = subset.Of(w.written.Labels, func(other string) bool { return other != label })
			}
			return err
		}}, nil
	}
}

// closedBySkeptic reports whether the issue's last close is the one that was noted.
func (w *writing) closedBySkeptic() bool {
	notes, by := w.written, w.now.ClosedBy.Name()
	switch {
	case notes.Closed == "" || w.now.State != "closed":
		return false
	case !notes.ClosedAt.IsZero():
		return notes.ClosedAt.Equal(w.now.ClosedAt)
	}
	return cmp.Or(w.now.StateReason, notes.Closed) == notes.Closed && (by == "" || strings.EqualFold(by, cmp.Or(w.Login, notes.Author)))
}

func (w *writing) close() (*write, error) {
	if w.post.Close == "" || w.closedBySkeptic() {
		return nil, nil
	}
	return &write{
		func() {
			w.written.ReasonBefore = intake.Judged(w.written.Mark(w.now.Issue)).StateReason
			w.written.Closed, w.written.Original = w.post.Close, w.post.Original
		},
		func(ctx context.Context, gh *githubwrite.Client) (err error) {
			if w.written.ClosedAt, err = gh.Close(ctx, w.post.Issue, w.post.Close, w.originalID); err == nil {
				w.written.Reopened = false
			}
			return err
		},
	}, nil
}

func (w *writing) reopen() (*write, error) {
	if !w.post.Reopen || !w.closedBySkeptic() || w.post.closesAs(w.written) {
		return nil, nil
	}
	return &write{func() { w.written.Reopened = true }, func(ctx context.Context, gh *githubwrite.Client) error {
		err := gh.Reopen(ctx, w.post.Issue)
		if err == nil {
			w.written.Closed, w.written.ClosedAt = "", time.Time{}
		}
		return err
	}}, nil
}
