package app

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/skeptic/skeptic/internal/github"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/pool"
	"github.com/skeptic/skeptic/internal/render"
	"github.com/skeptic/skeptic/internal/verdict"
)

// githubTries is how often a request that fails for a passing reason is made.
const githubTries = 4

// From is a file of issues, as --from takes it.
type From struct {
	Name string
	io.Reader
}

// readPool stores the issues of a file as a pool, once accept has seen them all
// through each and asks for it. It returns the pool's key.
func (a *App) readPool(ctx context.Context, from From, each func(verdict.Issue), accept func(count int) (bool, error)) (key string, err error) {
	writer, err := pool.NewWriter(a.activities.Drafts)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()

	var count int
	var writeErr error
	err = intake.EachIssue(from.Name, from, func(issue verdict.Issue) error {
		count++
		each(issue)
		writeErr = errors.Join(ctx.Err(), writer.Add(issue))
		return writeErr
	})
	if writeErr != nil {
		return "", writeErr
	}
	if err != nil {
		return "", &InputError{err}
	}
	if keep, err := accept(count); err != nil || !keep {
		return "", err
	}
	return writer.Save(ctx, a.Store)
}

// pick returns the issue of a file that has that number, and the pool of them all.
// With number 0 the file must hold one issue.
func (a *App) pick(ctx context.Context, from From, number int) (issue verdict.Issue, poolKey string, err error) {
	var seen bool
	poolKey, err = a.readPool(ctx, from, func(each verdict.Issue) {
		if each.Number == number || !seen {
			issue, seen = each, true
		}
	}, func(count int) (bool, error) {
		switch {
		case count == 0:
			return false, BadInput("%s holds no issue; save one with `gh issue view N --json number,title,body,comments,createdAt`", from.Name)
		case count == 1 && issue.Number == 0:
			issue.Number = number
		case count > 1 && number == 0:
			return false, BadInput("%s holds %d issues; give the number of the one to verify", from.Name, count)
		case issue.Number != number && number != 0:
			return false, BadInput("%s holds no issue #%d (its first is #%d); check the number", from.Name, number, issue.Number)
		}
		return count > 1, nil
	})
	return issue, poolKey, err
}

// readBacklog returns the pool of a file's issues, which must all have a number.
func (a *App) readBacklog(ctx context.Context, from From) (string, error) {
	var unnumbered []string
	return a.readPool(ctx, from, func(issue verdict.Issue) {
		if issue.Number == 0 && unnumbered == nil {
			unnumbered = []string{issue.Title}
		}
	}, func(int) (bool, error) {
		if unnumbered != nil {
			return false, BadInput("%s: the issue %q has no number, by which a sweep would know it; add \"number\", or verify it with `skeptic issue --from`",
				from.Name, verdict.Clip(unnumbered[0], 80))
		}
		return true, nil
	})
}

// UnreadableError says that GitHub would not give an issue.
type UnreadableError struct {
	Repo   string
	Number int
	Err    error
}

func (e *UnreadableError) Error() string { return render.Unreadable(e.Repo, e.Number, e.Err.Error()) }
func (e *UnreadableError) Unwrap() error { return e.Err }

// fetch reads an issue from GitHub.
func (a *App) fetch(ctx context.Context, host, repo string, number int) (issue verdict.Issue, err error) {
	client, err := github.New(host)
	if err == nil {
		err = a.askGitHub(ctx, func(func()) (err error) {
			issue, err = client.Issue(ctx, repo, number)
			return err
		})
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return issue, err
	case errors.Is(err, github.ErrTooLarge):
		return issue, &InputError{&UnreadableError{repo, number, err}}
	}
	return issue, &UnreadableError{repo, number, err}
}

// askGitHub waits out rate limits and passing faults, outside any run; nothing is
// lost if the wait is cut short. An ask of many requests tells of each that succeeds.
func (a *App) askGitHub(ctx context.Context, ask func(progressed func()) error) error {
	for faults := 0; ; {
		err := ask(func() { faults = 0 })
		if err == nil || ctx.Err() != nil {
			return err
		}
		wait := time.Second << faults
		if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
			wait = max(limit.Wait, time.Second)
		} else if faults++; !github.Temporary(err) || faults == githubTries {
			return err
		}
		a.notify("%v (trying again in %s)", err, wait.Round(time.Second))
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
	}
}
