package commands

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// ReadClosed gives take the repository's issues, some at a time, until it wants no more.
// A file's issues come all at once, the open ones too. No issue that is still to come
// was closed after horizon, which is zero with the last.
func ReadClosed(ctx context.Context, st *state.State, source verdict.Source, from *From, take func(issues []github.Saved, horizon time.Time) (more bool, err error)) error {
	if from != nil {
		var issues []github.Saved
		s := &selection{
			source: source,
			keep:   func(issue github.Saved) error { issues = append(issues, issue); return nil },
			reset:  func() error { issues = nil; return nil },
		}
		if err := s.read(ctx, st, from); err != nil {
			return err
		}
		_, err := take(issues, time.Time{})
		return err
	}
	if source.Host == "" {
		return badinput.Errorf("the clone has no remote on GitHub; name the repository with -R OWNER/REPO, or give its issues with --from FILE")
	}
	gh, err := github.New(source.Host)
	if err != nil {
		return err
	}
	for cursor := ""; ; {
		var page github.ClosedPage
		if err := askGitHub(ctx, st, func(func()) (err error) {
			page, err = gh.Closed(ctx, source.Repo, cursor)
			return err
		}); err != nil {
			return err
		}
		if cursor = page.Next; cursor == "" {
			page.Horizon = time.Time{}
		}
		if more, err := take(page.Issues, page.Horizon); err != nil || !more || cursor == "" {
			return err
		}
	}
}
