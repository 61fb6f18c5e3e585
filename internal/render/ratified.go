package render

import (
	"slices"

	"github.com/skeptic/skeptic/internal/verdict"
)

// ratified adds what ratification made of an issue's draft.
func (p *page) ratified(r verdict.Record) {
	var shown []verdict.Hole
	if r.Demoted != nil {
		shown = r.Demoted.Holes
		p.field("Demoted", cat(own("the draft "), prose(r.Demoted.Draft), own(" did not pass ratification")))
		p.holes(shown)
	} else if r.Verdict == verdict.NeedsEvidence {
		p.field("Ratified", own("nothing was asserted, so no skeptic was needed"))
		return
	}
	p.field("Ratified", summary(r.Ratification))
	for _, c := range r.Ratification.Criteria {
		for _, v := range c.Votes {
			isShown := slices.ContainsFunc(shown, func(h verdict.Hole) bool { return h.Criterion == c.ID && h.What == v.Why })
			if v.Verdict != c.Verdict && !isShown {
				p.bullet(0, cat(own("dissent on "), prose(c.ID), own(" from "), prose(v.Lens), own(", "), reasoned(v)))
				p.bullet(1, around("reproduce: ", step(v.Reproduce), ""))
			}
		}
	}
}

// summary gives a ratification's outcome, basis and votes.
func summary(r verdict.Ratification) phrase {
	if r.Verdict == "" {
		return own("not yet, so this verdict is provisional")
	}
	if votes := votesByLens(r.Criteria); len(votes) > 0 {
		return cat(status(r.Verdict), own(", basis skeptics, votes: "), votes, panelSize(r))
	}
	if onlyChecks(r) {
		return cat(status(r.Verdict), own(", basis check, no skeptic: code read the evidence again"))
	}
	return cat(status(r.Verdict), own(", basis none, no votes"))
}

func onlyChecks(r verdict.Ratification) bool {
	return len(r.Criteria) > 0 &&
		!slices.ContainsFunc(r.Criteria, func(c verdict.CriterionResult) bool { return c.Basis != verdict.ByCheck })
}

// votesByLens gives each lens's outcome over all the criteria.
func votesByLens(criteria []verdict.CriterionResult) phrase {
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
	return join(", ", each(lenses, func(lens verdict.Lens) phrase {
		return join(" ", prose(lens), status(verdict.OutcomeOf(votes[lens])))
	})...)
}

// panelSize tells three skeptics from one who answered for three lenses.
func panelSize(r verdict.Ratification) phrase {
	var size, domain phrase
	if len(r.Skeptics) > 0 {
		size = counted(len(r.Skeptics), "skeptic")
	}
	if r.Domain.Critical() {
		domain = cat(prose(r.Domain), own(" domain"))
	}
	return around(" (", join(", ", size, domain), ")")
}

func reasoned(v verdict.Vote) phrase { return join(": ", status(v.Verdict), prose(v.Why)) }

func (p *page) holes(holes []verdict.Hole) {
	for _, h := range holes {
		p.bullet(0, join(": ", join(" ", prose(h.Criterion), around("(", prose(h.Lens), ")")), prose(h.What)))
		p.bullet(1, around("reproduce: ", step(h.Reproduce), ""))
	}
}
