package app

import (
	"cmp"
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/evidence"
	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Recheck reads a verdict's evidence again, with no model and no engine. With
// where.At it also looks for that evidence at another commit. With rerun it also
// runs the verdict's plan, and that run is the last item of the result.
func (a *App) Recheck(ctx context.Context, record verdict.Record, where Where, rerun *Rerun) (verdict.Recheck, error) {
	if where.Repo == "" && record.Host != "" {
		where.Repo = record.Host + "/" + record.Repo
	}
	later := where.At
	where.At = record.Commit
	target, err := a.Locate(ctx, where)
	if err != nil {
		return verdict.Recheck{}, err
	}
	source := evidence.Source{Issues: map[int]intake.Report{}, Stored: a.Store.Get}
	if source.View, err = target.Repo.At(ctx, target.Source.Commit); err != nil {
		return verdict.Recheck{}, err
	}
	for _, e := range record.Citations() {
		if e.Type != verdict.EvidenceIssue {
			continue
		}
		var issue verdict.Issue
		if err := a.Store.GetJSON(ctx, store.IssueKey(record.Run, e.Issue), &issue); err == nil {
			source.Issues[e.Issue] = intake.Read(issue, intake.Options{Host: record.Host, Repo: record.Repo})
		} else if !errors.Is(err, store.ErrNotFound) {
			return verdict.Recheck{}, err
		}
	}
	var at *gitrepo.View
	if later != "" {
		commit, err := target.Repo.Resolve(ctx, later)
		if err != nil {
			return verdict.Recheck{}, BadInput("--at: %w; fetch it, or name another", err)
		}
		if at, err = target.Repo.At(ctx, commit); err != nil {
			return verdict.Recheck{}, err
		}
	}
	recheck, err := source.Recheck(ctx, record, at)
	if err != nil || rerun == nil {
		return recheck, err
	}
	again, err := a.rerun(ctx, record, target, cmp.Or(at, source.View), *rerun)
	recheck.Evidence = append(recheck.Evidence, again)
	recheck.OK = recheck.OK && again.Standing != verdict.Stale && again.Standing != verdict.Untrue
	return recheck, err
}
