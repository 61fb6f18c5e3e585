package fixsearch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
)

// A landing's points are a sum of signals, each from 0 to about 1, times these weights.
// Points are log odds. The weights were fitted to fixed and unfixed public reports.
const (
	weightTitle   = 3.2 // the report's words, in its title
	weightMessage = 2.9 // the words of the report's title, in its messages or changelog lines
	weightSuspect = 1.3 // it changes a suspect file, and few others
	weightTested  = 1.7 // it changes both source and tests
	weightTests   = 5.7 // the lines that it adds to tests are made of the report's words
	weightPhrases = 1.4 // its diff holds text of the report
	weightSymbol  = 0.6 // it changes a symbol that the report names

	// pointsNoFix and pointsNoBreak are those of "none of these", which grow with the
	// logarithm of the number of landings, times weightRange.
	pointsNoFix   = 7.5
	pointsNoBreak = 2
	weightRange   = 0.47
)

const (
	// shortlist is how many landings have their diff read.
	shortlist = 30
	// The usual number of words in a title, in a landing's messages, and in a part of a diff.
	titleWords, messageWords, partWords = 8, 40, 40
	// focusedFiles is how many files a landing may change before a suspect one counts for less.
	focusedFiles = 5
	// A signal is given as a reason if it reaches clearSignal.
	clearSignal = 0.2
	maxReasons  = 3
	maxShared   = 3
)

// candidate is a landing with what speaks for it.
type candidate struct {
	landing
	outline *outline
	// These are the signals that need no diff. suspect is from 0 to 1, for suspectPath.
	titleFit, messageFit, suspect float64
	suspectPath                   string

	points float64
	// score is the chance that it is the one sought.
	score float64
	why   string
}

func (c candidate) lead(role verdict.CommitRole) verdict.CommitLead {
	// The rounding drops the digits that differ between processors.
	return verdict.CommitLead{
		Commit: c.shown().Hash, Subject: verdict.Clip(secret.Mask(title(c.shown())), 120), Why: secret.Mask(c.why), Role: role, Score: math.Round(c.score*1e4) / 1e4,
	}
}

// rank scores the work that is in the commit to and not in from, and returns the best,
// best first. A landing that shares nothing with the report is left out.
func (f *Finder) rank(ctx context.Context, q Query, from, to string, pointsNone float64) ([]candidate, error) {
	query := gitrepo.LogQuery{From: []string{to}, Not: []string{from}, Max: maxCommits}
	if from == "" {
		query.Not, query.Max = nil, maxWithoutBaseline
	}
	commits, err := q.View.Repo.Log(ctx, query)
	all := atBothEnds(landings(to, commits), maxLandings)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	wording, err := f.index.Wording(ctx, q.View, q.Report)
	if err != nil {
		return nil, err
	}
	outlines, err := read(ctx, q.View.Repo, &f.outlines, all, false, newOutline)
	if err != nil {
		return nil, err
	}
	best := shortlisted(wording, q.Suspects, all, outlines)
	patches, err := read(ctx, q.View.Repo, &f.patches, each(best, func(c candidate) landing { return c.landing }), true, newPatch)
	if err != nil {
		return nil, err
	}
	addDiffs(wording, best, patches)

	best = slices.DeleteFunc(best, func(c candidate) bool { return c.why == "" })
	slices.SortStableFunc(best, morePoints)
	total := math.Exp(pointsNone + weightRange*math.Log(float64(len(all))))
	for _, c := range best {
		total += math.Exp(c.points)
	}
	for i, c := range best {
		best[i].score = math.Exp(c.points) / total
	}
	return best, nil
}

func morePoints(a, b candidate) int { return cmp.Compare(b.points, a.points) }

// shortlisted returns the best landings by their messages and paths. A landing of more
// than maxPaths files is left out, since its diff is too large to read.
func shortlisted(wording *search.Wording, suspects []verdict.Lead, all []landing, outlines []*outline) []candidate {
	titles := wording.Fits(each(outlines, func(o *outline) *search.Text { return o.title }), titleWords)
	messages := wording.Fits(each(outlines, func(o *outline) *search.Text { return o.message }), messageWords)
	var best []candidate
	for i, o := range outlines {
		c := candidate{landing: all[i], outline: o, titleFit: titles[i].Words, messageFit: messages[i].Title}
		if at := slices.IndexFunc(suspects, func(s verdict.Lead) bool { return slices.Contains(o.paths, s.Path) }); at >= 0 {
			c.suspect, c.suspectPath = 1/math.Sqrt(float64(at+1)*max(1, float64(len(o.paths))/focusedFiles)), suspects[at].Path
		}
		if c.points = weightTitle*c.titleFit + weightMessage*c.messageFit + weightSuspect*c.suspect; o.source && o.tests {
			c.points += weightTested
		}
		if !o.sweeping && (len(best) < shortlist || c.points > best[shortlist-1].points) {
			best = append(best[:min(len(best), shortlist-1)], c)
			slices.SortStableFunc(best, morePoints)
		}
	}
	return best
}

// addDiffs adds the signals of the candidates' diffs, and gives each candidate its reasons.
func addDiffs(wording *search.Wording, candidates []candidate, patches []*patch) {
	var fits [parts][]search.Fit
	for part := range fits {
		fits[part] = wording.Fits(each(patches, func(p *patch) *search.Text { return p[part] }), partWords)
	}
	for i := range candidates {
		c := &candidates[i]
		symbol, name := fits[inHeaders][i].Symbol, fits[inHeaders][i].SymbolName
		// A changed line may only use the symbol, so it counts for half.
		if changed := fits[inSource][i]; changed.Symbol/2 > symbol {
			symbol, name = changed.Symbol/2, changed.SymbolName
		}
		diff := []reason{
			{weightMessage, max(0, fits[inNotes][i].Title-c.messageFit), "its changelog entry reads like the title"},
			{weightTests, fits[inTests][i].Own, "its tests use the report's words"},
			{weightPhrases, fits[anywhere][i].Phrases, "its diff has text of the report"},
			{weightSymbol, symbol, "touches " + name},
		}
		for _, r := range diff {
			c.points += r.points()
		}
		c.why = explain(append(diff,
			reason{weightTitle + weightMessage, max(c.titleFit, c.messageFit), "its message shares " + strings.Join(wording.Shared(c.outline.message, maxShared), ", ")},
			reason{weightSuspect, c.suspect, "changes " + c.suspectPath},
		))
	}
}

// reason is a signal, with the words for it.
type reason struct {
	weight, signal float64
	text           string
}

func (r reason) points() float64 { return r.weight * r.signal }

// explain joins the weightiest reasons.
func explain(reasons []reason) string {
	reasons = subset.Of(reasons, func(r reason) bool { return r.signal >= clearSignal })
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.points(), a.points()) })
	return strings.Join(each(reasons[:min(len(reasons), maxReasons)], func(r reason) string { return r.text }), "; ")
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
