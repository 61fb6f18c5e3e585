package render

import (
	"io"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

const heldAtBase = "the contract already holds at the base, so it does not show that the work was done"

// Ratification writes the judgement of a result, criterion by criterion.
func Ratification(w io.Writer, r verdict.Ratification, s markup.Style) error {
	p, src := markup.NewPage(s), Links{commit: r.Commit}
	headline := markup.Status(r.Verdict)
	if r.HeldAtBase {
		headline = markup.Join(" — ", headline, markup.Own(heldAtBase))
	}
	p.Field("Verdict", headline)
	p.Field("Claim", markup.Prose(r.Claim))
	p.Field("Contract", markup.Prose(r.Contract))
	p.Field("Judged", markup.Join(" · ", markup.Around("result at ", Short(r.Commit), ""), markup.Around("base at ", Short(r.Base), ""),
		markup.Around("domain: ", markup.Prose(r.Domain), "")))
	if onlyChecks(r) {
		p.Field("Skeptics", markup.Own("no skeptic was needed, as checks settled every criterion"))
	} else {
		p.Field("Skeptics", markup.OrNone(markup.Each(r.Skeptics, skeptic))...)
	}

	for _, c := range r.Criteria {
		p.Gap()
		addCriterion(p, c)
	}
	p.Gap()
	if len(r.Holes) > 0 {
		p.Line(markup.Own("Holes:").In(markup.Bold))
		addHoles(p, r.Holes)
	}
	p.List("Evidence checked", src.citeAll(r.EvidenceChecked))

	p.Gap()
	if len(r.EvidenceChecked) == 0 {
		p.Field("Evidence checked", markup.Own("none"))
	}
	p.Field("Ground truth", markup.OrElse(markup.Prose(r.GroundTruthUsed), "none"))
	p.Field("Set aside", markup.Each(r.SetAside, func(s verdict.SetAside) markup.Phrase {
		return markup.Join(" ", markup.Code(s.Path), markup.Around("(", markup.Prose(s.Change), ")"))
	})...)
	p.Field("Missing evidence", markup.Each(r.MissingEvidence, markup.Prose[string])...)
	if r.Unsandboxed {
		p.Field("Sandbox", markup.Own("none, so commands ran on the host"))
	}
	for _, note := range r.Notes {
		p.Field("Note", markup.Prose(note))
	}
	p.Field("Suggested reclassification", markup.Prose(r.SuggestedReclassification))
	p.Field("Tokens", Tokens(r.Usage))
	p.Field("Run", markup.Prose(r.Run))
	return p.Flush(w)
}

// Criteria lists a run's criteria in Markdown, those not judged yet too.
func Criteria(criteria []verdict.CriterionResult) string {
	p := markup.NewPage(markup.Style{})
	for _, c := range criteria {
		p.Bullet(0, markup.Join(" — ", markup.Join(": ", markup.Prose(c.ID), markup.OrElse(markup.Status(c.Verdict), "open")), markup.Prose(verdict.Clip(c.Must, 200)), markup.Prose(c.Why)))
	}
	return strings.Join(p.Lines, "\n")
}

func skeptic(o verdict.Opinion) markup.Phrase {
	lens := markup.Prose(o.Lens)
	if o.Lens == verdict.AllLenses {
		lens = markup.Own("one for all lenses")
	}
	return markup.Join(" ", lens, markup.Around("(", markup.Prose(o.Model), ")"), markup.Status(o.Verdict), markup.Around("— did not finish: ", markup.Prose(o.Lost), ""))
}

func addCriterion(p *markup.Page, c verdict.CriterionResult) {
	p.Line(markup.Own("Criterion ").In(markup.Bold), markup.Prose(c.ID).In(markup.Bold), markup.Own(": "), markup.Join(" — ", markup.Status(c.Verdict), markup.Prose(c.Must)))
	repeatsVote := false
	for _, v := range c.Votes {
		var dissent markup.Phrase
		if v.Verdict != c.Verdict {
			dissent = markup.Own("(dissent)").In(markup.Bold)
		}
		p.Bullet(0, markup.Join(" ", markup.Prose(v.Lens), dissent, reasoned(v)))
		repeatsVote = repeatsVote || v.Why == c.Why
	}
	switch {
	case c.HeldAtBase:
		p.Bullet(0, markup.Join(": ", markup.Own("by check, which passes at the base too"), markup.Prose(c.Why)))
	case c.Basis == verdict.ByCheck:
		p.Bullet(0, markup.Join(": ", markup.Own("by check"), markup.Prose(c.Why)))
	case !repeatsVote:
		p.Bullet(0, markup.Prose(c.Why))
	}
}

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
