package render

import (
	"slices"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// addRatified adds the outcome of ratifying an issue's draft, with any dissent.
func addRatified(p *markup.Page, r verdict.Record) {
	var shown []verdict.Hole
	if r.Demoted != nil {
		shown = r.Demoted.Holes
		p.Field("Demoted", markup.Concat(markup.Own("the draft "), markup.Prose(r.Demoted.Draft), markup.Own(" did not pass ratification")))
		addHoles(p, shown)
	} else if r.Verdict == verdict.NeedsEvidence {
		p.Field("Ratified", markup.Own("nothing was asserted, so no skeptic was needed"))
		return
	}
	p.Field("Ratified", summary(r.Ratification))
	for _, c := range r.Ratification.Criteria {
		for _, v := range c.Votes {
			isShown := slices.ContainsFunc(shown, func(h verdict.Hole) bool { return h.Criterion == c.ID && h.What == v.Why })
			if v.Verdict != c.Verdict && !isShown {
				p.Bullet(0, markup.Concat(markup.Own("dissent on "), markup.Prose(c.ID), markup.Own(" from "), markup.Prose(v.Lens), markup.Own(", "), reasoned(v)))
				p.Bullet(1, markup.Around("reproduce: ", markup.Step(v.Reproduce), ""))
			}
		}
	}
}

// summary gives a ratification's outcome, basis and votes.
func summary(r verdict.Ratification) markup.Phrase {
	if r.Verdict == "" {
		return markup.Own("not yet, so this verdict is provisional")
	}
	if votes := votesByLens(r.Criteria); len(votes) > 0 {
		return markup.Concat(markup.Status(r.Verdict), markup.Own(", basis skeptics, votes: "), votes, panelSize(r))
	}
	if onlyChecks(r) {
		return markup.Concat(markup.Status(r.Verdict), markup.Own(", basis check, no skeptic: code read the evidence again"))
	}
	return markup.Concat(markup.Status(r.Verdict), markup.Own(", basis none, no votes"))
}

func onlyChecks(r verdict.Ratification) bool {
	return len(r.Criteria) > 0 &&
		!slices.ContainsFunc(r.Criteria, func(c verdict.CriterionResult) bool { return c.Basis != verdict.ByCheck })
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

// panelSize says how many skeptics voted, since one may answer for three lenses.
func panelSize(r verdict.Ratification) markup.Phrase {
	var size, domain markup.Phrase
	if len(r.Skeptics) > 0 {
		size = markup.Counted(len(r.Skeptics), "skeptic")
	}
	if r.Domain.Critical() {
		domain = markup.Concat(markup.Prose(r.Domain), markup.Own(" domain"))
	}
	return markup.Around(" (", markup.Join(", ", size, domain), ")")
}

func reasoned(v verdict.Vote) markup.Phrase {
	return markup.Join(": ", markup.Status(v.Verdict), markup.Prose(v.Why))
}

func addHoles(p *markup.Page, holes []verdict.Hole) {
	for _, h := range holes {
		p.Bullet(0, markup.Join(": ", markup.Join(" ", markup.Prose(h.Criterion), markup.Around("(", markup.Prose(h.Lens), ")")), markup.Prose(h.What)))
		p.Bullet(1, markup.Around("reproduce: ", markup.Step(h.Reproduce), ""))
	}
}
