package backlog

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/evidence"
	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/pool"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

// MaxAge is how long a verdict may be carried over.
const MaxAge = 30 * 24 * time.Hour

// Why an issue is verified.
const (
	whyFresh    = "--fresh was given"
	whyNew      = "it has no verdict as it stands, with this config and model"
	whyOld      = "its verdict is over 30 days old"
	whyUnsure   = "its plan was denied or expired, or it lost a skeptic"
	whyAlone    = "it was verified with no other issues to search"
	whyOriginal = "its original changed"
	whyBranch   = "its verdict is of a commit outside this history"
	whyFile     = "a file that it cites or leads to changed"
	whyRan      = "a run dismissed it, and the tree has changed"
	whyNamed    = "a new commit names it"
	whyReverted = "its fix was reverted"
)

// whyAgain says why a verdict no longer stands, or returns "". A change to the
// issue, the config or the models gives another lineage, and so no verdict.
func (p *Planner) whyAgain(ctx context.Context, latest Reached, record verdict.Record) (string, error) {
	switch {
	case record.Run == "":
		return whyNew, nil
	case p.Now.Sub(latest.At) > MaxAge:
		return whyOld, nil
	case !record.Reusable():
		return whyUnsure, nil
	case !latest.Searched:
		return whyAlone, nil
	}
	if changed, err := p.originalChanged(ctx, record); changed || err != nil {
		return whyOriginal, err
	}
	if record.Commit == p.View.Head.Hash {
		return "", nil
	}
	d, err := p.drifts.Get(record.Commit, func() (drift, error) { return p.driftSince(ctx, record.Commit) })
	switch {
	case err != nil:
		return "", err
	case !d.ancestor:
		return whyBranch, nil
	case d.named[record.Issue], record.Original != nil && d.named[record.Original.Issue]:
		return whyNamed, nil
	}
	return p.whyChanged(ctx, record, d.paths)
}

// whyChanged says how the changed files undo a verdict, or returns "".
func (p *Planner) whyChanged(ctx context.Context, record verdict.Record, changed []string) (string, error) {
	if len(changed) == 0 {
		return "", nil
	}
	var tied []string
	if fix := record.FixedBy; fix != nil {
		if reverted, err := evidence.Reverted(ctx, p.View, fix.Commit); reverted || err != nil {
			return whyReverted, err
		}
		// A fix can be undone by a commit that does not say so.
		changes, err := p.View.Repo.Changes(ctx, "", fix.Commit)
		if err != nil {
			return "", err
		}
		for _, change := range changes {
			tied = append(tied, change.From, change.Path)
		}
	}
	if record.Verdict.Dismisses() && slices.ContainsFunc(record.Citations(), func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceRun }) {
		return whyRan, nil // any file may have a part in a run
	}
	if tied, err := p.tiedToChange(ctx, record, tied, changed); tied || err != nil {
		return whyFile, err
	}
	return "", nil
}

func (p *Planner) originalChanged(ctx context.Context, record verdict.Record) (bool, error) {
	if record.Original == nil {
		return false, nil
	}
	line, ok := p.Selection.Lines[record.Original.Issue]
	if !ok {
		return true, nil
	}
	now, err := pool.Read(ctx, p.Store, p.Selection.Pool, line)
	if err != nil {
		return false, err
	}
	then, err := intact[verdict.Issue](ctx, p.Store, store.IssueKey(record.Run, record.Original.Issue))
	return !reflect.DeepEqual(now, then), err
}

// drift is what happened between an earlier commit and the sweep's.
type drift struct {
	// ancestor is false for a commit that the sweep's does not descend from, whose
	// verdicts may rest on history that is not visible now.
	ancestor bool
	// paths are the files changed, in order, under their old names and their new.
	paths []string
	// named holds the issues that the new commits name.
	named map[int]bool
}

func (p *Planner) driftSince(ctx context.Context, commit string) (d drift, err error) {
	repo, head := p.View.Repo, p.View.Head.Hash
	if _, err = repo.Resolve(ctx, commit); errors.Is(err, gitrepo.ErrNotFound) {
		return d, nil
	}
	if d.ancestor, err = repo.IsAncestor(ctx, commit, head); err != nil || !d.ancestor {
		return d, err
	}
	changes, err := repo.Changes(ctx, commit, head)
	if err != nil {
		return d, err
	}
	for _, change := range changes {
		d.paths = append(d.paths, change.From, change.Path)
	}
	slices.Sort(d.paths)
	d.paths = slices.Compact(d.paths)
	d.named, err = evidence.NamedSince(ctx, p.View, p.Repo, commit)
	return d, err
}

// maxGrepPaths keeps a search's arguments within what the system takes.
const maxGrepPaths = 500

// tiedToChange reports whether the record cites or leads to a changed file, or
// says that the tree lacks a text which one now holds. Paths count as cited.
func (p *Planner) tiedToChange(ctx context.Context, record verdict.Record, paths, changed []string) (bool, error) {
	touched := func(path string) bool {
		_, file := slices.BinarySearch(changed, path)
		i, _ := slices.BinarySearch(changed, path+"/")
		return file || i < len(changed) && strings.HasPrefix(changed[i], path+"/")
	}
	if slices.ContainsFunc(paths, touched) || slices.ContainsFunc(record.Leads, func(lead verdict.Lead) bool { return touched(lead.Path) }) {
		return true, nil
	}
	var absent []string
	for _, e := range record.Citations() {
		if e.Path != "" && touched(strings.TrimSuffix(e.Path, "/")) {
			return true, nil
		}
		if e.Type == verdict.EvidenceAbsent && e.Path == "" {
			absent = append(absent, strings.FieldsFunc(e.Quote, func(r rune) bool { return r == '\n' || r == 0 })...)
		}
	}
	search := gitrepo.Search{Patterns: absent, Max: 1}
	if len(changed) <= maxGrepPaths {
		search.Paths = changed
	}
	found, err := p.View.Repo.Grep(ctx, p.View.Head.Hash, search)
	return len(found) > 0, err
}
