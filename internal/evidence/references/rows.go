package references

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// limits lists the kinds of reference, most decisive first. For each it says how many
// are looked up, and how many become rows.
var limits = []struct {
	kind       intake.ReferenceKind
	read, kept int
}{
	{intake.RefQuote, 10, 10}, {intake.RefPermalink, 10, 10}, {intake.RefDiff, 10, 5}, {intake.RefError, 6, 6}, {intake.RefLink, 10, 10},
	{intake.RefFrame, 200, 5}, {intake.RefPath, 100, 10}, {intake.RefSymbol, 24, 12}, {intake.RefCommit, 5, 5},
}

// Rows checks each reference of the report that may be about this repository. It
// returns a row for each, most decisive first and not yet numbered.
//
// The rows are leads: none is a symptom, and none is [verdict.Fixed]. If something is
// gone since the baseline, its row is unproven and names the commit that changed it.
func Rows(ctx context.Context, view *gitrepo.View, repo string, report intake.Report, baseline verdict.Baseline) ([]verdict.Claim, error) {
	r, err := newChecker(ctx, view, repo, report, baseline)
	if err != nil {
		return nil, err
	}
	found, err := r.search(ctx)
	if err != nil {
		return nil, err
	}
	var rows []verdict.Claim
	for _, c := range limits {
		limit := len(rows) + c.kept
		for _, ref := range r.references(c.kind) {
			if len(rows) == limit {
				break
			}
			claim, err := r.check(ctx, ref, found)
			if gitrepo.Unreadable(err) {
				claim, err = row(verdict.Unproven, err.Error()), nil
			}
			if err != nil {
				return nil, err
			}
			if claim == nil {
				continue
			}
			claim.Text = verdict.Clip(ref.Text, 200)
			if !slices.ContainsFunc(rows, func(earlier verdict.Claim) bool { return repeats(*claim, earlier) }) {
				rows = append(rows, *claim)
			}
		}
	}
	if claim := r.versionRow(); claim != nil {
		rows = append(rows, *claim)
	}
	return rows, nil
}

// repeats reports whether an earlier, more decisive row has the same words or
// shows the same thing.
func repeats(claim, earlier verdict.Claim) bool {
	return claim.Text == earlier.Text || claim.How == earlier.How && slices.EqualFunc(claim.Evidence, earlier.Evidence, func(a, b verdict.Evidence) bool { return a.String() == b.String() })
}

// references returns those of one kind that are looked up, inner frames first.
func (r *checker) references(kind intake.ReferenceKind) []intake.Reference {
	refs := subset.Of(r.report.References, func(ref intake.Reference) bool { return ref.Kind == kind })
	slices.SortStableFunc(refs, func(a, b intake.Reference) int { return cmp.Compare(a.Depth, b.Depth) })
	for _, c := range limits {
		if c.kind == kind {
			return refs[:min(len(refs), c.read)]
		}
	}
	return refs
}

// check returns nil for a reference that is not about this repository.
func (r *checker) check(ctx context.Context, ref intake.Reference, found map[string]*symbolSearch) (*verdict.Claim, error) {
	switch ref.Kind {
	case intake.RefCommit:
		return r.commitRow(ctx, ref)
	case intake.RefPermalink:
		return r.permalinkRow(ctx, ref)
	case intake.RefError:
		return r.searchRow(ctx, found[ref.Quote])
	}
	if ref.Kind == intake.RefPath && r.saysMissing(ref.Path) {
		return r.absenceRow(ctx, ref.Path)
	}
	file, err := r.locate(ctx, ref)
	switch {
	case err != nil:
		return nil, err
	case file == trackedFile{} && ref.Symbol != "" && (ref.Kind == intake.RefSymbol || ref.Path == ""):
		return r.searchRow(ctx, found[ref.Symbol])
	case file == trackedFile{}:
		return r.missingRow(ref), nil
	case ref.Kind == intake.RefQuote:
		return r.quoteRow(ctx, file, cite.Fold(ref.Quote), ref.Line)
	case ref.Kind == intake.RefDiff:
		return r.diffRow(ctx, file, ref)
	case ref.Symbol != "":
		return r.symbolRow(ctx, file, ref, found[ref.Symbol])
	}
	return r.pathRow(ctx, file, ref.Line)
}

func (r *checker) commitRow(ctx context.Context, ref intake.Reference) (*verdict.Claim, error) {
	hash, err := r.view.Resolve(ctx, ref.Rev)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	commit, err := r.repo.Commit(ctx, hash)
	claim := row(verdict.True, cite.Describe(commit)+" is in the visible history", cite.CommitOf(hash))
	claim.Kind = verdict.KindVersion
	return claim, err
}

func (r *checker) versionRow() *verdict.Claim {
	b := r.baseline
	var claim *verdict.Claim
	switch {
	case b.Reported == "":
		return nil
	case r.exact():
		claim = row(verdict.True, fmt.Sprintf("%s is commit %s; commits since: %d", cmp.Or(b.Tag, "that"), verdict.Short(b.Commit), b.CommitsSince), cite.CommitOf(b.Commit))
	case b.Newer:
		claim = row(verdict.Unproven, "the thread reports a version newer than "+verdict.Short(r.head))
		claim.Needs = "a check at the reported version or later"
	case b.ByDate:
		claim = row(verdict.Unproven, fmt.Sprintf("%s; on the day of the report the code was at %s; commits since: %d", r.whyByDate(), verdict.Short(b.Commit), b.CommitsSince), cite.CommitOf(b.Commit))
	default:
		claim = row(verdict.Unproven, "no single tag has that name, and the report has no date to go by")
	}
	claim.Kind, claim.Text = verdict.KindVersion, b.Reported
	return claim
}

// whyByDate says why the version that the thread gives is not the baseline.
func (r *checker) whyByDate() string {
	i := slices.IndexFunc(r.report.Versions, func(v intake.Version) bool { return v.Text == r.baseline.Reported })
	if i >= 0 && !r.report.ByReporter(r.report.Versions[i].Part) {
		return "a commenter gives this version, which need not be the reporter's"
	}
	return "this names no single tag or commit"
}
