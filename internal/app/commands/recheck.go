package commands

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Recheck reads a verdict's evidence again, with no model and no engine. With
// where.At it also looks for that evidence at another commit. If how is set, it also
// runs the verdict's plan, and that run is the last item of the result.
func Recheck(ctx context.Context, st *state.State, record verdict.Record, where target.Where, how *Rerun) (verdict.Recheck, error) {
	clone, err := locateRecord(ctx, st, record, where)
	if err != nil {
		return verdict.Recheck{}, err
	}
	source := cite.Source{Issues: map[int]intake.Report{}, Stored: st.Store.Get}
	if source.View, err = clone.Repo.At(ctx, clone.Source.Commit); err != nil {
		return verdict.Recheck{}, err
	}
	for _, e := range record.Citations() {
		if e.Type != verdict.EvidenceIssue {
			continue
		}
		var issue verdict.Issue
		if err := st.Store.GetJSON(ctx, storekey.Issue(record.Run, e.Issue), &issue); err == nil {
			source.Issues[e.Issue] = intake.Read(issue, intake.Options{Host: record.Host, Repo: record.Repo})
		} else if !errors.Is(err, store.ErrNotFound) {
			return verdict.Recheck{}, err
		}
	}
	at := source.View
	if where.At != "" {
		commit, err := clone.Repo.Resolve(ctx, where.At)
		if err != nil {
			return verdict.Recheck{}, badinput.Errorf("--at: %w; fetch it, or name another", err)
		}
		if at, err = clone.Repo.At(ctx, commit); err != nil {
			return verdict.Recheck{}, err
		}
	}
	recheck, err := history.Recheck(ctx, source, record, at)
	if err != nil {
		return recheck, err
	}
	if how != nil {
		again, err := rerun(ctx, st, record, clone, at, *how)
		if err != nil {
			return recheck, err
		}
		recheck.Evidence = append(recheck.Evidence, again)
	}
	// A line that an older commit lacks was not written yet.
	older, err := clone.Repo.IsAncestor(ctx, at.Head.Hash, clone.Source.Commit)
	core, _ := verdict.Findings{Claims: record.Claims}.Core()
	recheck.OK, recheck.MayBeFixed = recheck.Sound(), !older && recheck.LostSymptom(core)
	return recheck, err
}

// locateRecord finds the commit of a verdict. The file may be anyone's, so the
// host that it names is contacted only if the user configured that host.
func locateRecord(ctx context.Context, st *state.State, record verdict.Record, where target.Where) (target.Target, error) {
	where.At = record.Commit
	if where.Repo != "" || record.Host == "" {
		return target.Locate(ctx, st, where)
	}
	where.Repo = record.Host + "/" + record.Repo
	host, name, err := target.ParseRepo(where.Repo)
	if err != nil {
		return target.Target{}, err
	}
	where.Offline = where.Offline || !github.Configured(host)
	clone, err := target.Locate(ctx, st, where)
	if err != nil && clone.Repo == nil && where.Dir == "" && !github.Configured(host) {
		err = badinput.Errorf("the verdict is of %s on %q, which is not a host that you configured, so nothing was cloned; "+
			"give a clone with -C DIR or, if you trust that host with your token, name the repository with -R", name, host)
	}
	return clone, err
}
