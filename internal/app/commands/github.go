package commands

import (
	"context"
	"errors"
	"time"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// githubTries is how often a request is tried when its failures are temporary.
const githubTries = 4

// UnreadableError says that GitHub would not give an issue.
type UnreadableError struct {
	Repo   string
	Number int
	Err    error
}

func (e *UnreadableError) Error() string { return render.Unreadable(e.Repo, e.Number, e.Err.Error()) }
func (e *UnreadableError) Unwrap() error { return e.Err }

// fetch reads an issue from GitHub.
func fetch(ctx context.Context, st *state.State, host, repo string, number int) (issue verdict.Issue, err error) {
	gh, err := github.New(host)
	if err == nil {
		err = askGitHub(ctx, st, func(func()) (err error) {
			issue, err = gh.Issue(ctx, repo, number)
			return err
		})
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return issue, err
	case errors.Is(err, github.ErrTooLarge):
		return issue, &badinput.Error{Err: &UnreadableError{repo, number, err}}
	}
	return issue, &UnreadableError{repo, number, err}
}

// askGitHub calls ask, and tries again after a rate limit or a temporary failure. An ask
// that makes many requests calls progressed after each success, which resets the counts.
func askGitHub(ctx context.Context, st *state.State, ask func(progressed func()) error) error {
	for faults, limits := 0, 0; ; {
		err := ask(func() { faults, limits = 0, 0 })
		if err == nil || ctx.Err() != nil {
			return err
		}
		if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
			limits++
			err = limit.Repeated(limits)
		}
		wait := time.Second << faults
		if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
			wait = max(limit.Wait, time.Second)
		} else if faults++; !github.Temporary(err) || faults == githubTries {
			return err
		}
		st.Notify("%v (trying again in %s)", err, wait.Round(time.Second))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
