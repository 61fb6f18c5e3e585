package eval

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/target"
)

// Request asks for the scores of labelled cases.
type Request struct {
	// Name is what errors call the file that Cases came from.
	Name string
	// Cases must not be empty.
	Cases []Case
	// Repos, if set, holds each clone as OWNER/NAME.
	Repos string
	// Dir, if set, is the clone of every case.
	Dir string
	// How is used for every case, but for its Where, Number and From.
	How         commands.IssueRequest
	Concurrency int
	// Done is told of each case as it ends, one at a time.
	Done func(Result)
}

// Run verifies the cases as [commands.Verify] would, and scores them. A case that
// cannot run is a result, not an error.
func Run(ctx context.Context, client *runs.Client, req Request) (Scorecard, error) {
	started := time.Now()
	if req.How.ConfigFile != "" { // a fault in it would fail every case
		if _, err := target.Config(ctx, client.State, target.Target{}, req.How.ConfigFile); err != nil {
			return Scorecard{}, err
		}
	}
	located, err := locateCases(ctx, client.State, req)
	if err != nil {
		return Scorecard{}, err
	}
	results, searcher := make([]Result, len(located)), newBaseline()
	var telling sync.Mutex
	var group errgroup.Group
	group.SetLimit(req.Concurrency)
	for i, t := range located {
		group.Go(func() error {
			if ctx.Err() == nil {
				results[i] = scoreCase(ctx, client, t, req.How, searcher)
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			telling.Lock()
			defer telling.Unlock()
			req.Done(results[i])
			return nil
		})
	}
	if group.Wait() != nil {
		return Scorecard{}, errors.New("interrupted; the same command, without --fresh, goes on where this one stopped")
	}
	return Tally(Setting{
		Model: client.Env.Models.Model, Panel: client.Env.Models.Panel, Layers: req.How.Layers,
		Concurrency: min(req.Concurrency, len(located)), Elapsed: secondsSince(started),
	}, results), nil
}

func secondsSince(start time.Time) float64 {
	return max(time.Since(start).Round(time.Millisecond), time.Millisecond).Seconds()
}

func scoreCase(ctx context.Context, client *runs.Client, t locatedCase, how commands.IssueRequest, searcher *baseline) Result {
	if t.missing != nil {
		return Fail(t.Case, "", t.missing)
	}
	started := time.Now()
	t.Input = t.Input.Blind()
	how.Where = target.Where{Repo: t.Input.Repo, Dir: t.repo.Dir(), At: t.Input.At}
	c, err := commands.PrepareCase(ctx, client, how, t.Input.Issue, t.Input.Others)
	if err != nil {
		return Fail(t.Case, "", err)
	}
	record, stored, err := commands.VerifyCase(ctx, client, c, t.Input.Issue, how, nil)
	seconds := secondsSince(started)
	if err != nil {
		return Fail(t.Case, c.Run, err)
	}
	plain, err := searcher.rank(ctx, t.repo, t.Case)
	if err != nil {
		return Fail(t.Case, c.Run, err)
	}
	result := Score(t.Case, record, plain)
	if !stored {
		result.Seconds = seconds
	}
	return result
}
