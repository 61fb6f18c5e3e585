package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// remember notes a repository, so that its queue can be found from any folder.
func remember(ctx context.Context, st *state.State, source verdict.Source) error {
	source.Commit, source.Extent = "", ""
	key := storekey.Repo(source.Host, source.Repo)
	if known, err := store.Intact[verdict.Source](ctx, st.Store, key); err != nil || known == source {
		return err
	}
	return st.Store.PutJSON(ctx, key, source)
}

// Repos returns the repositories that have been verified with this store. Each has the clone
// that it was last verified in, if that is still there.
func Repos(ctx context.Context, st *state.State) (repos []verdict.Source, err error) {
	keys, err := st.Store.Keys(ctx, storekey.ReposPrefix)
	for _, key := range keys {
		source, err := store.Intact[verdict.Source](ctx, st.Store, key)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(source.Dir); err != nil {
			source.Dir = ""
		}
		if source.Repo != "" {
			repos = append(repos, source)
		}
	}
	return repos, err
}

// FindRepo returns the repository that where names, with its clone if one is known. Outside
// any clone, and given no name, it is the only one of [Repos].
func FindRepo(ctx context.Context, st *state.State, where target.Where) (verdict.Source, error) {
	source, err := target.NameWithClone(ctx, where)
	_, unnamed := errors.AsType[*badinput.Error](err)
	if source.Dir != "" || err != nil && (!unnamed || where != target.Where{} || os.Getenv("GH_REPO") != "") {
		return source, err
	}
	known, listErr := Repos(ctx, st)
	for _, repo := range known {
		if unnamed && len(known) == 1 || storekey.RepoFolder(repo.Host, repo.Repo) == storekey.RepoFolder(source.Host, source.Repo) {
			return repo, nil
		}
	}
	return source, errors.Join(err, listErr)
}

// QueueReader returns a reader of a repository's queue, or of only the issues with those numbers.
func QueueReader(st *state.State, source verdict.Source, only ...int) *triage.Reader {
	return &triage.Reader{Store: st.Store, Source: source, Slug: activities.Slug(source.Repo), Only: only}
}

// Queue returns the queue of the repository that where names, from the store alone.
func Queue(ctx context.Context, st *state.State, where target.Where) (triage.Queue, error) {
	source, err := FindRepo(ctx, st, where)
	if err != nil {
		return triage.Queue{}, err
	}
	reader := QueueReader(st, source)
	err = reader.Refresh(ctx)
	return reader.Queue(time.Now().UTC()), err
}

// Maintainer returns the name that a decision is stored and published with, unless another is
// given: gh's account on the host, or else [User].
func Maintainer(host string) string { return cmp.Or(github.User(host), User()) }

// User returns the name of this machine's user.
func User() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return cmp.Or(os.Getenv("USER"), fmt.Sprintf("uid %d", os.Getuid()))
}

// ParseUntil reads the end of a snooze: a day, which starts in this machine's zone, or an exact time.
func ParseUntil(text string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if until, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return until, nil
		}
	}
	return time.Time{}, badinput.Errorf("%q is not a date; write one such as %s", text, time.Now().AddDate(0, 1, 0).Format(time.DateOnly))
}
