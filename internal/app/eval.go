package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// EvalRequest asks for the scores of labelled cases.
type EvalRequest struct {
	// Name is what errors call the file that Cases came from.
	Name string
	// Cases must not be empty.
	Cases []eval.Case
	// Repos, if set, holds each clone as OWNER/NAME.
	Repos string
	// How is used for every case, but for its Where, Number and From.
	How         IssueRequest
	Concurrency int
	// Done is told of each case as it ends, one at a time.
	Done func(eval.Result)
}

// Eval verifies the cases as [App.Verify] would, and scores them. A case that
// cannot run is a result, not an error.
func (a *App) Eval(ctx context.Context, req EvalRequest) (eval.Scorecard, error) {
	started := time.Now()
	if req.How.ConfigFile != "" { // a fault in it would fail every case
		if _, err := a.Config(ctx, Target{}, req.How.ConfigFile); err != nil {
			return eval.Scorecard{}, err
		}
	}
	trials, err := a.locateCases(ctx, req)
	if err != nil {
		return eval.Scorecard{}, err
	}
	results, baseline := make([]eval.Result, len(trials)), eval.NewBaseline()
	var telling sync.Mutex
	var group errgroup.Group
	group.SetLimit(req.Concurrency)
	for i, t := range trials {
		group.Go(func() error {
			if ctx.Err() == nil {
				results[i] = a.scoreCase(ctx, t, req.How, baseline)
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
		return eval.Scorecard{}, errors.New("interrupted; the same command, without --fresh, goes on where this one stopped")
	}
	return eval.Tally(eval.Setting{
		Model: a.Env.Models.Model, Panel: a.Env.Models.Panel, Layers: req.How.Layers,
		Concurrency: min(req.Concurrency, len(trials)), Elapsed: secondsSince(started),
	}, results), nil
}

func secondsSince(start time.Time) float64 {
	return max(time.Since(start).Round(time.Millisecond), time.Millisecond).Seconds()
}

func (a *App) scoreCase(ctx context.Context, t trial, how IssueRequest, baseline *eval.Baseline) eval.Result {
	if t.missing != nil {
		return eval.Fail(t.Case, "", t.missing)
	}
	started := time.Now()
	t.Input = t.Input.Blind()
	c, err := a.prepareInput(ctx, t.Input, t.repo.Dir(), how)
	if err != nil {
		return eval.Fail(t.Case, "", err)
	}
	var seconds float64
	record, stored, err := a.reusable(ctx, c, how)
	if err == nil && !stored {
		record, err = a.runCase(ctx, c, t.Input.Issue, how, nil)
		seconds = secondsSince(started)
	}
	if err != nil {
		return eval.Fail(t.Case, c.Run, err)
	}
	plain, err := baseline.Rank(ctx, t.repo, t.Case)
	if err != nil {
		return eval.Fail(t.Case, c.Run, err)
	}
	result := eval.Score(t.Case, record, plain)
	result.Seconds = seconds
	return result
}

// prepareInput is [App.prepare] for a case, whose label it is not given. The pool is
// part of the run's id here, so no verdict that saw other issues can stand in.
func (a *App) prepareInput(ctx context.Context, in eval.Input, clone string, how IssueRequest) (activities.Case, error) {
	how.Where = Where{Repo: in.Repo, Dir: clone, At: in.At}
	c, err := a.newCase(ctx, how)
	if err == nil {
		c, err = c.Identify(in.Issue)
	}
	if err == nil && len(in.Others) > 0 {
		c.Pool, err = a.storePool(ctx, in.Others)
	}
	c.Lineage = "" // no sweep is to carry this verdict over
	c.Run = fmt.Sprintf("eval-%s-%d-%s-%.10s", activities.Slug(c.Source.Repo), c.Issue, verdict.Short(c.Source.Commit), store.Hash([]byte(c.Run+c.Pool)))
	return c, err
}

func (a *App) storePool(ctx context.Context, issues []verdict.Issue) (key string, err error) {
	writer, err := tracker.NewWriter(filepath.Join(a.Env.Home, "cache"))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, writer.Close()) }()
	for _, issue := range issues {
		if err := writer.Add(issue); err != nil {
			return "", err
		}
	}
	return writer.Save(ctx, a.Store)
}
