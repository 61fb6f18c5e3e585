// Package references checks what a report says about the tree, with no model.
//
// [Rows] looks up each path, quotation, symbol, message and commit that the report
// mentions. It returns a row, which is a checked claim, for each. Those rows are only
// leads. [TreeFact] can confirm a report that is about one simple fact, such as a dead
// link or a misspelled word.
//
// A fact comes from the tree and from the paths and words that the report holds, so it
// needs no English. subject.go decides whether the report is about that fact.
package references

import (
	"context"
	"errors"
	"sync"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// checker checks one report against one view.
type checker struct {
	view     *gitrepo.View
	repo     *gitrepo.Repo
	head     string
	project  history.Project
	report   intake.Report
	baseline verdict.Baseline
	// then is the tree of the baseline, or of the view if there is none.
	then *gitrepo.Tree
	// searches counts the searches of history that were made.
	searches int
	// ofAbsence returns the reporter's sentences that may call something missing.
	ofAbsence func() []string
}

func newChecker(ctx context.Context, view *gitrepo.View, repo string, report intake.Report, baseline verdict.Baseline) (r *checker, err error) {
	r = &checker{
		view: view, repo: view.Repo, head: view.Head.Hash, project: history.NewProject(repo),
		report: report, baseline: baseline, then: view.Tree,
	}
	r.ofAbsence = sync.OnceValue(func() []string { return subset.Of(append(opening(report), report.Title), missingWord.MatchString) })
	if r.baselineDiffers() {
		r.then, err = view.Repo.Tree(ctx, baseline.Commit)
	}
	return r, err
}

// baselineDiffers reports whether the reporter saw other code than the view's.
func (r *checker) baselineDiffers() bool {
	return r.baseline.Commit != "" && r.baseline.Commit != r.head
}

// exact reports whether the baseline is the very code that the reporter ran.
func (r *checker) exact() bool { return r.baseline.Commit != "" && !r.baseline.ByDate }

// content returns a file, or nil if name is empty or commit has none of that name.
func (r *checker) content(ctx context.Context, commit, name string) ([]byte, error) {
	if name == "" {
		return nil, nil
	}
	content, err := r.repo.File(ctx, commit, name)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return nil, nil
	}
	return textfile.Decode(content), err
}

func (r *checker) text(ctx context.Context, commit, name string) (cite.Folded, error) {
	content, err := r.content(ctx, commit, name)
	return cite.NewFolded(content), err
}

// quoteFrom cites the first line of text, from line on, that is not trivial. It
// returns nothing if there is none.
func quoteFrom(commit, name string, text cite.Folded, line int) []verdict.Evidence {
	for line = max(line, 1); line <= text.Lines(); line++ {
		if !cite.Trivial(text.Line(line)) && !gitrepo.Binary([]byte(text.Line(line))) {
			return []verdict.Evidence{cite.QuoteOf(commit, name, line, text.Line(line))}
		}
	}
	return nil
}

// row returns a checked claim without its text. With no evidence it is unproven.
func row(result verdict.Result, how string, evidence ...verdict.Evidence) *verdict.Claim {
	claim := verdict.Claim{Kind: verdict.KindFile, Result: result, Basis: verdict.Mechanical, How: how, Evidence: evidence}
	if result == verdict.Unproven || len(evidence) == 0 {
		claim = claim.Unprove(how)
	}
	return &claim
}
