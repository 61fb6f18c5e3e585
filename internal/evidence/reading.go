package evidence

import (
	"context"
	"errors"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/intake"
	"github.com/skeptic/skeptic/internal/textfile"
	"github.com/skeptic/skeptic/internal/verdict"
)

// reading is one report held against one view. It reads each file once.
type reading struct {
	view     *gitrepo.View
	repo     *gitrepo.Repo
	head     string
	project  project
	report   intake.Report
	baseline verdict.Baseline
	// then is the tree of the baseline, or of the view if there is none.
	then     *gitrepo.Tree
	contents map[string][]byte
	// searches counts the searches of history that were made.
	searches int
}

func newReading(ctx context.Context, view *gitrepo.View, repo string, report intake.Report, baseline verdict.Baseline) (r *reading, err error) {
	r = &reading{
		view: view, repo: view.Repo, head: view.Head.Hash, project: newProject(repo),
		report: report, baseline: baseline, then: view.Tree, contents: map[string][]byte{},
	}
	if r.movedOn() {
		r.then, err = view.Repo.Tree(ctx, baseline.Commit)
	}
	return r, err
}

// movedOn reports whether the reporter saw other code than the view's.
func (r *reading) movedOn() bool { return r.baseline.Commit != "" && r.baseline.Commit != r.head }

// exact reports whether the baseline is the very code that the reporter ran.
func (r *reading) exact() bool { return r.baseline.Commit != "" && !r.baseline.ByDate }

// content returns a file, or nil if commit has none of that name.
func (r *reading) content(ctx context.Context, commit, name string) ([]byte, error) {
	key := commit + ":" + name
	if content, ok := r.contents[key]; ok {
		return content, nil
	}
	content, err := r.repo.File(ctx, commit, name)
	if err != nil && !errors.Is(err, gitrepo.ErrNotFound) {
		return nil, err
	}
	r.contents[key] = textfile.Decode(content)
	return r.contents[key], nil
}

func (r *reading) text(ctx context.Context, commit, name string) (folded, error) {
	content, err := r.content(ctx, commit, name)
	return newFolded(content), err
}

// quoteFrom cites the first line of text, from line on, that says something.
// It returns nothing if there is none.
func quoteFrom(commit, name string, text folded, line int) []verdict.Evidence {
	for line = max(line, 1); line <= text.lines(); line++ {
		if !trivial(text.line(line)) && !gitrepo.Binary([]byte(text.line(line))) {
			return []verdict.Evidence{quoteOf(commit, name, line, text.line(line))}
		}
	}
	return nil
}

func quoteOf(commit, name string, line int, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: commit, Path: name, Line: line, Quote: shorten(text)}
}

func absenceOf(commit, name, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: commit, Path: name, Quote: text}
}

func commitOf(hash string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceCommit, Commit: hash}
}

// row returns a checked claim without its text. With no evidence it is unproven.
func row(result verdict.Result, how string, evidence ...verdict.Evidence) *verdict.Claim {
	claim := verdict.Claim{Kind: verdict.KindFile, Result: result, Basis: verdict.Mechanical, How: how, Evidence: evidence}
	if result == verdict.Unproven || len(evidence) == 0 {
		claim = claim.Unprove(how)
	}
	return &claim
}
