package render

import (
	"slices"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// addRatified adds what became of an issue's drafts, with any dissent.
func addRatified(p *markup.Page, r verdict.Record) {
	var shown []verdict.Hole
	if r.Demoted != nil {
		shown = addRounds(p, r)
	} else if r.Verdict == verdict.NeedsEvidence {
		p.Field("Ratified", markup.Own("not needed, since this verdict settles nothing"))
		return
	}
	p.Field("Ratified", summary(r.Ratification))
	for _, c := range r.Ratification.Criteria {
		for _, v := range c.Votes {
			isShown := slices.ContainsFunc(shown, func(h verdict.Hole) bool { return h.Criterion == c.ID && h.What == v.Why })
			if v.Verdict != c.Verdict && !isShown {
				p.Bullet(0, markup.Concat(markup.Own("dissent on "), markup.Prose(c.ID), markup.Own(" from "), markup.Prose(v.Lens), markup.Own(", "), reasoned(v)))
				p.Bullet(1, markup.Around("reproduce: ", markup.Step(v.Reproduce), ""))
				if v.Verdict == verdict.Fail {
					p.Bullet(1, whetherRun(verdict.Hole{Ran: new(v.Probe.Shows()), Probe: v.Probe}))
				}
			}
		}
	}
}

// addRounds adds the draft that was demoted and the second round, and returns their holes.
func addRounds(p *markup.Page, r verdict.Record) []verdict.Hole {
	d := r.Demoted
	var named, symptom markup.Phrase
	switch {
	case d.FixedBy != nil:
		named = markup.Around(" (by ", Short(d.FixedBy.Commit), ")")
	case d.DuplicateOf != nil:
		named = markup.Own(" (of #%d)", *d.DuplicateOf)
	}
	if d.CoreSymptom != r.CoreSymptom {
		symptom = markup.Around("; its core symptom was: ", markup.Prose(d.CoreSymptom), "")
	}
	p.Field("Demoted", markup.Concat(markup.Own("the draft "), markup.Prose(d.Draft), named, markup.Own(" did not pass"), symptom))
	addHoles(p, d.Holes)
	if d.Second == nil {
		return d.Holes
	}

	second := markup.Around("the new draft ", markup.Prose(d.Second.Draft), " did not pass either")
	switch {
	case d.Second.Draft == verdict.NeedsEvidence:
		second = markup.Own("a second check gave no new draft for skeptics to judge")
	case d.Second.Outcome == verdict.Pass:
		second = markup.Around("the new draft ", markup.Prose(d.Second.Draft), " passed, with fresh skeptics")
	}
	p.Field("Second round", second)
	addHoles(p, d.Second.Holes)
	return slices.Concat(d.Holes, d.Second.Holes)
}

// summary gives a ratification's outcome, who reached it, and their votes.
func summary(r verdict.Ratification) markup.Phrase {
	if r.Verdict == "" {
		return markup.Own("not yet, so this verdict is provisional")
	}
	how := markup.Own("no skeptic voted")
	if votes := votesByLens(r.Criteria); len(votes) > 0 {
		// One skeptic may answer for three lenses, so the votes do not give their number.
		how = markup.Concat(markup.Counted(max(len(r.Skeptics), 1), "skeptic"), markup.Own(" tried to refute it: "), votes)
	} else if onlyChecks(r) {
		how = markup.Own("code read the evidence again, which takes no skeptic")
	}
	return markup.Join(" — ", markup.Status(r.Verdict), how)
}

// votesByLens gives each lens's outcome over all the criteria.
func votesByLens(criteria []verdict.CriterionResult) markup.Phrase {
	var lenses []verdict.Lens
	votes := map[verdict.Lens][]verdict.Vote{}
	for _, c := range criteria {
		for _, v := range c.Votes {
			if votes[v.Lens] == nil {
				lenses = append(lenses, v.Lens)
			}
			votes[v.Lens] = append(votes[v.Lens], v)
		}
	}
	return markup.Join(", ", markup.Each(lenses, func(lens verdict.Lens) markup.Phrase {
		return markup.Join(" ", markup.Prose(lens), markup.Status(verdict.OutcomeOf(votes[lens])))
	})...)
}
