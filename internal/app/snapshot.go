package app

import (
	"context"
	"errors"
	"io"
	"path/filepath"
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

// pick reads every issue of a file into a pool, and returns the one with that
// number. With number 0 the file must hold one issue.
func (a *App) pick(ctx context.Context, from From, number int) (issue verdict.Issue, poolKey string, err error) {
	writer, err := pool.NewWriter(filepath.Join(a.Env.Home, "cache"))
	if err != nil {
		return issue, "", err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()

	var count int
	var found bool
	var writeErr error
	err = intake.EachIssue(from.Name, from, func(each verdict.Issue) error {
		if count++; each.Number == number || count == 1 {
			issue, found = each, each.Number == number
		}
		writeErr = errors.Join(ctx.Err(), writer.Add(each))
		return writeErr
	})
	switch {
	case writeErr != nil:
		return issue, "", writeErr
	case err != nil:
		return issue, "", &InputError{err}
	case count == 0:
		return issue, "", BadInput("%s holds no issue; save one with `gh issue view N --json number,title,body,comments,createdAt`", from.Name)
	case count == 1 && issue.Number == 0:
		issue.Number = number
	case count > 1 && number == 0:
		return issue, "", BadInput("%s holds %d issues; give the number of the one to verify", from.Name, count)
	case !found && number != 0:
		return issue, "", BadInput("%s holds no issue #%d (its first is #%d); check the number", from.Name, number, issue.Number)
	}
	if count > 1 {
		poolKey, err = writer.Save(ctx, a.Store)
	}
	return issue, poolKey, err
}

// UnreadableError says that GitHub would not give an issue.
type UnreadableError struct {
	Repo   string
	Number int
	Err    error
}

func (e *UnreadableError) Error() string { return render.Unreadable(e.Repo, e.Number, e.Err.Error()) }
func (e *UnreadableError) Unwrap() error { return e.Err }

// fetch reads an issue from GitHub. It waits out rate limits; nothing is lost if
// the wait is cut short, since no run exists yet.
func (a *App) fetch(ctx context.Context, host, repo string, number int) (verdict.Issue, error) {
	client, err := github.New(host)
	if err != nil {
		return verdict.Issue{}, &UnreadableError{repo, number, err}
	}
	for faults := 0; ; {
		issue, err := client.Issue(ctx, repo, number)
		if err == nil || ctx.Err() != nil {
			return issue, err
		}
		wait := time.Second << faults
		if limit, ok := errors.AsType[*github.RateLimitError](err); ok {
			wait = max(limit.Wait, time.Second)
		} else if errors.Is(err, github.ErrTooLarge) {
			return issue, &InputError{&UnreadableError{repo, number, err}}
		} else if faults++; !github.Temporary(err) || faults == githubTries {
			return issue, &UnreadableError{repo, number, err}
		}
		a.notify("%v (trying again in %s)", err, wait.Round(time.Second))
		select {
		case <-ctx.Done():
			return issue, ctx.Err()
		case <-time.After(wait):
		}
	}
}
