// Package activities holds the workflows' I/O: one activity for each step of the
// protocol, named after it. The logic is in the packages under internal.
//
// Every activity may run more than once, and on any worker. Each finds what it
// needs from its input, the store and the repository.
package activities

import (
	"context"

	"go.temporal.io/sdk/activity"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/evidence/fixsearch"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/memo"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Activities is what a worker has to work with. Each exported method is an
// activity, and needs the worker to run it under a [Supervisor].
type Activities struct {
	Store  *store.Store
	Clones *clones.Cache
	Index  *search.Index
	Fixes  *fixsearch.Finder
	// Models are this worker's. It refuses a run that was started with others.
	Models protocol.Models
	// Completer and GitHub make their clients when first needed, so that a run
	// that needs neither works with no credentials.
	Completer func() (model.Completer, error)
	GitHub    func(host string) (*github.Client, error)
	Scratch   Scratch
	// Drafts is a local folder for large files on their way to the store.
	Drafts string

	cases  memo.Cache[*loadedCase]
	pools  memo.Memo[*tracker.Pool]
	pacers memo.Memo[*pacer]
	// wouldRun has an answer for each config and commit.
	wouldRun memo.Memo[string]
	// offBranch has an answer for each clone and commit.
	offBranch memo.Memo[bool]
	// logins has the token's account for each list of posts.
	logins memo.Memo[string]
}

// session lets the current workflow spend up to tokens on the model called name, at
// the rate of the sweep, if one is given.
func (a *Activities) session(ctx context.Context, sweep, name string, tokens int) (reader.Session, error) {
	completer, err := a.Completer()
	if err != nil {
		return reader.Session{}, permanent(FailureSettings, err)
	}
	if sweep != "" {
		completer = paced{completer, a, sweep}
	}
	replies := reader.Replies{
		Completer: progressing{completer}, Store: a.Store, Workflow: activity.GetInfo(ctx).WorkflowExecution.ID,
	}
	session := reader.NewSession(replies, a.Models, name, tokens)
	session.Forget = replies.Forget
	return session, nil
}

// progressing tells the supervisor of each reply, so that scattered faults in a
// long conversation do not add up to giving up.
type progressing struct{ model.Completer }

func (p progressing) Complete(ctx context.Context, req model.Request) (model.Reply, error) {
	reply, err := p.Completer.Complete(ctx, req)
	if err == nil {
		madeProgress(ctx)
	}
	return reply, err
}
