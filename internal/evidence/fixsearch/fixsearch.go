// Package fixsearch finds, with no model, the commits that may have fixed an issue, and
// those that may have caused a regression. What it returns are leads, never evidence.
//
// Start at [Finder.Find]. It divides the history into pieces of work (landing.go), reads
// the message and paths of each and the diffs of the best (content.go), and scores them
// against the report (score.go).
package fixsearch

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/memo"
)

const (
	// maxCommits is how many of the newest commits in a range are listed, and
	// maxWithoutBaseline how many if the range has no start.
	maxCommits         = 50_000
	maxWithoutBaseline = 2000
	// maxLandings is how many pieces of work among them are searched.
	maxLandings = 20_000

	// These limit each kind of lead.
	maxNaming = 5
	maxFixes  = 5
	maxBreaks = 3

	// cacheBytes limits each of a finder's two caches.
	cacheBytes = 32 << 20
)

// A lead's score is about the chance that it is right.
const (
	// floor is the least score of a lead that does not name the issue.
	floor = 0.001
	// WorthReading is the least score at which a lead's diff is worth a model's tokens.
	WorthReading = 0.01
	// strong is the least score of a strong lead.
	strong = 0.8
	// unsure is the least score of a commit that names the issue, and the greatest of one
	// that may not be the whole fix.
	unsure = 0.4
	// ruledOut divides the score of a commit that was reverted, or that the reporter had.
	ruledOut = 10
)

// Finder searches any repository. It keeps what it has read of each commit in memory,
// which changes no result. It is safe for concurrent use.
type Finder struct {
	index    *search.Index
	outlines memo.Cache[*outline]
	patches  memo.Cache[*patch]
}

// New returns a finder that learns from index which words are rare.
func New(index *search.Index) *Finder {
	f := &Finder{index: index}
	f.outlines.Limit, f.patches.Limit = cacheBytes, cacheBytes
	return f
}

// Query is one issue at one commit.
type Query struct {
	View *gitrepo.View
	// Repo is OWNER/NAME.
	Repo     string
	Report   intake.Report
	Baseline verdict.Baseline
	// Suspects are the files that [search.Index.Leads] gave.
	Suspects []verdict.Lead
}

// Find returns the visible commits that are worth a look. First come those that name the
// issue, then the other likely fixes, and then the likely causes of a regression. Each
// group is best first.
func (f *Finder) Find(ctx context.Context, q Query) ([]verdict.CommitLead, error) {
	fixes, err := f.fixes(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("searching for the fix: %w", err)
	}
	breaks, err := f.breaks(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("searching for the cause of the regression: %w", err)
	}
	return append(fixes, breaks...), nil
}

func (f *Finder) fixes(ctx context.Context, q Query) ([]verdict.CommitLead, error) {
	ranked, err := f.rank(ctx, q, q.Baseline.Commit, q.View.Head.Hash, pointsNoFix)
	if err != nil {
		return nil, err
	}
	naming, err := q.naming(ctx)
	if err != nil {
		return nil, err
	}
	var named, others []verdict.CommitLead
	for _, commit := range naming {
		lead, err := q.fixLead(ctx, q.named(commit, ranked))
		if err != nil {
			return nil, err
		}
		named = append(named, lead)
	}
	ranked = slices.DeleteFunc(ranked, func(c candidate) bool { return c.score < floor || slices.ContainsFunc(naming, c.holds) })
	for _, c := range ranked[:min(len(ranked), maxFixes)] {
		lead, err := q.fixLead(ctx, c)
		if err != nil {
			return nil, err
		}
		others = append(others, lead)
	}
	return append(bestFirst(named), bestFirst(others)...), nil
}

// named returns the candidate for a commit that names the issue. A mere mention is
// strong only if the ranking nearly finds it so.
func (q Query) named(commit gitrepo.Commit, ranked []candidate) candidate {
	c := candidate{landing: landing{Commit: commit}, score: unsure, why: fmt.Sprintf("names #%d", q.Report.Number)}
	if q.closes(commit) {
		c.score, c.why = 1, c.why+" as fixed"
	} else if i := slices.IndexFunc(ranked, func(r candidate) bool { return r.holds(commit) }); i >= 0 {
		c.score += (1 - unsure) * ranked[i].score
	}
	return c
}

// fixLead makes a lead of a candidate. Whatever speaks against it is added to its reason,
// and lowers its score to below that of a strong lead.
func (q Query) fixLead(ctx context.Context, c candidate) (verdict.CommitLead, error) {
	caveat, err := q.caveat(ctx, c)
	if caveat != "" {
		c.score, c.why = c.score/ruledOut, c.why+", but "+caveat
	} else if doubt := q.doubt(c); doubt != "" {
		c.score, c.why = unsure, c.why+", but "+doubt
	}
	lead := c.lead(verdict.MayFix)
	lead.Strong = lead.Score >= strong
	return lead, err
}

// breaks ranks the commits between the last version that works and the affected one.
func (f *Finder) breaks(ctx context.Context, q Query) ([]verdict.CommitLead, error) {
	working := q.Baseline.LastWorking()
	if working == "" {
		return nil, nil
	}
	ranked, err := f.rank(ctx, q, working, cmp.Or(q.Baseline.Commit, q.View.Head.Hash), pointsNoBreak)
	var leads []verdict.CommitLead
	for _, c := range ranked[:min(len(ranked), maxBreaks)] {
		if c.score >= WorthReading {
			c.why = "may have caused the regression: " + c.why
			leads = append(leads, c.lead(verdict.MayBreak))
		}
	}
	return leads, err
}

func bestFirst(leads []verdict.CommitLead) []verdict.CommitLead {
	slices.SortStableFunc(leads, func(a, b verdict.CommitLead) int { return cmp.Compare(b.Score, a.Score) })
	return leads
}
