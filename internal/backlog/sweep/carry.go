package sweep

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/fixsearch"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// maxAge is how long a verdict may be carried over.
const maxAge = 30 * 24 * time.Hour

// Why an issue is verified.
const (
	whyFresh      = "--fresh was given"
	whyNew        = "it has no verdict as it stands, with this config and model"
	whyOld        = "its verdict is over 30 days old"
	whyUnsure     = "its plan was denied or expired, a model gave no usable answer, or something could not run"
	whySuperseded = "--fresh was asked for it, and gave no verdict"
	whyExtent     = "the clone's depth or tags changed"
	whyCandidates = "the candidates for its original changed, or their search had failed"
	whyDismisses  = "its verdict closes it, and is of another commit"
	whyBranch     = "its verdict is of a commit outside this history"
	whyFile       = "a file that it cites or leads to changed"
	whyRan        = "it rests on a run or a build, and the tree has changed"
	whyNamed      = "a new commit names it"
	whyStrong     = "the commit that most likely fixed it is not the same"
)

// whyAgain says why an issue must be verified again, or returns "" if its verdict
// can be carried over. It need not look for a change to the issue, the config or
// the models: each of those starts a new lineage, which has no verdict.
func (p *Planner) whyAgain(ctx context.Context, issue verdict.Issue, e Entry, latest Reached, record verdict.Record) (string, error) {
	switch {
	case record.Run == "":
		return whyNew, nil
	case p.Now.Sub(latest.At) > maxAge:
		return whyOld, nil
	case !record.Reusable():
		return whyUnsure, nil
	case latest.Extent != p.Source.Extent:
		return whyExtent, nil
	case latest.Candidates != e.Candidates:
		return whyCandidates, nil
	}
	for _, run := range slices.Compact([]string{latest.Run, e.Run}) {
		if superseded, err := p.Store.Has(ctx, storekey.Superseded(run)); superseded || err != nil {
			return whySuperseded, err
		}
	}
	switch {
	case record.Commit == p.View.Head.Hash:
		return "", nil
	case record.Verdict.Dismisses():
		return whyDismisses, nil // a symptom can come back in any file
	}
	d, err := p.diffs.Get(record.Commit, func() (historyDiff, error) { return p.diffSince(ctx, record.Commit) })
	switch {
	case err != nil:
		return "", err
	case !d.ancestor:
		return whyBranch, nil
	case d.named[record.Issue]:
		return whyNamed, nil
	}
	return p.whyChanged(ctx, issue, record, d.paths)
}

// whyChanged says why the changed files make a verdict out of date, or returns "".
func (p *Planner) whyChanged(ctx context.Context, issue verdict.Issue, record verdict.Record, changed []string) (string, error) {
	if len(changed) == 0 {
		return "", nil
	}
	if restsOnWholeTree(record) {
		return whyRan, nil
	}
	if tied, err := p.tiedToChange(ctx, record, changed); tied || err != nil {
		return whyFile, err
	}
	// A changed file may have become a lead. One shared word is enough to make a lead,
	// so only the leads with at least half of the best score count.
	leads, err := p.Leads(ctx, issue)
	if err != nil || leadsTo(subset.Of(leads, func(lead verdict.Lead) bool { return lead.Score >= leads[0].Score/2 }), changed) {
		return whyFile, err
	}
	commits, err := p.Commits(ctx, issue, record.Version, leads)
	if err != nil || !slices.Equal(strongLeads(commits), strongLeads(record.Commits)) {
		return whyStrong, err
	}
	return "", nil
}

func strongLeads(leads []verdict.CommitLead) (commits []string) {
	for _, lead := range leads {
		if lead.Strong {
			commits = append(commits, lead.Commit)
		}
	}
	return commits
}

// restsOnWholeTree reports whether any file may have had a part in the verdict, as
// in a run or a build.
func restsOnWholeTree(record verdict.Record) bool {
	return record.Layer2.State == verdict.Layer2Ran ||
		slices.ContainsFunc(record.Claims, func(c verdict.Claim) bool { return c.Kind == verdict.KindTemplate && c.Decided() }) ||
		slices.ContainsFunc(record.Citations(), func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceRun })
}

// historyDiff is what happened between an earlier commit and the sweep's.
type historyDiff struct {
	// ancestor is set if the sweep's commit descends from the earlier one. If it does
	// not, the earlier verdicts may rest on history that is not visible now.
	ancestor bool
	// paths are the changed files, sorted. A renamed file is there under both names.
	paths []string
	// named holds the issues that the new commits name.
	named map[int]bool
}

func (p *Planner) diffSince(ctx context.Context, commit string) (d historyDiff, err error) {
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
	d.named, err = fixsearch.NamedSince(ctx, p.View, p.Source.Repo, commit)
	return d, err
}

// maxGrepPaths keeps a search's arguments within what the system takes.
const maxGrepPaths = 500

// touches reports whether path is one of the changed files, or a folder above one.
func touches(changed []string, path string) bool {
	_, file := slices.BinarySearch(changed, path)
	i, _ := slices.BinarySearch(changed, path+"/")
	return file || i < len(changed) && strings.HasPrefix(changed[i], path+"/")
}

func leadsTo(leads []verdict.Lead, changed []string) bool {
	return slices.ContainsFunc(leads, func(lead verdict.Lead) bool { return touches(changed, lead.Path) })
}

// tiedToChange reports whether a changed file bears on the record. It does if the
// record or one of its skeptics cites it, or if it is a lead. It also does if it now
// holds a text that was cited as absent from the tree.
func (p *Planner) tiedToChange(ctx context.Context, record verdict.Record, changed []string) (bool, error) {
	if leadsTo(record.Leads, changed) {
		return true, nil
	}
	cited := record.Citations()
	for _, skeptic := range record.Ratification.Skeptics {
		for _, vote := range skeptic.Votes {
			cited = append(cited, vote.Evidence...)
		}
	}
	var absent []string
	for _, e := range cited {
		if e.Path != "" && touches(changed, strings.TrimSuffix(e.Path, "/")) {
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
