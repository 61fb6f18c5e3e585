package render

import (
	"io"
	"strings"

	"github.com/skeptic/skeptic/internal/verdict"
)

const heldAtBase = "the contract already holds at the base, so it does not show that the work was done"

// Ratification writes the judgement of a result, criterion by criterion.
func Ratification(w io.Writer, r verdict.Ratification, s Style) error {
	p, src := newPage(s), source{commit: r.Commit}
	headline := status(r.Verdict)
	if r.HeldAtBase {
		headline = join(" — ", headline, own(heldAtBase))
	}
	p.field("Verdict", headline)
	p.field("Claim", prose(r.Claim))
	p.field("Contract", prose(r.Contract))
	p.field("Judged", join(" · ", around("result at ", short(r.Commit), ""), around("base at ", short(r.Base), ""),
		around("domain: ", prose(r.Domain), "")))
	if onlyChecks(r) {
		p.field("Skeptics", own("no skeptic was needed, as checks settled every criterion"))
	} else {
		p.field("Skeptics", orNone(each(r.Skeptics, skeptic))...)
	}

	for _, c := range r.Criteria {
		p.gap()
		p.criterion(c)
	}
	p.gap()
	if len(r.Holes) > 0 {
		p.line(own("Holes:").in(bold))
		p.holes(r.Holes)
	}
	p.list("Evidence checked", src.citeAll(r.EvidenceChecked))

	p.gap()
	if len(r.EvidenceChecked) == 0 {
		p.field("Evidence checked", own("none"))
	}
	p.field("Ground truth", orElse(prose(r.GroundTruthUsed), "none"))
	p.field("Set aside", each(r.SetAside, func(s verdict.SetAside) phrase { return join(" ", code(s.Path), around("(", prose(s.Change), ")")) })...)
	p.field("Missing evidence", each(r.MissingEvidence, prose[string])...)
	if r.Unsandboxed {
		p.field("Sandbox", own("none, so commands ran on the host"))
	}
	for _, note := range r.Notes {
		p.field("Note", prose(note))
	}
	p.field("Suggested reclassification", prose(r.SuggestedReclassification))
	p.field("Tokens", tokens(r.Usage))
	p.field("Run", prose(r.Run))
	return p.writeTo(w)
}

// Criteria lists a run's criteria in Markdown, those not judged yet too.
func Criteria(criteria []verdict.CriterionResult) string {
	p := newPage(Style{})
	for _, c := range criteria {
		p.bullet(0, join(" — ", join(": ", prose(c.ID), orElse(status(c.Verdict), "open")), prose(verdict.Clip(c.Must, 200)), prose(c.Why)))
	}
	return strings.Join(p.lines, "\n")
}

func skeptic(o verdict.Opinion) phrase {
	lens := prose(o.Lens)
	if o.Lens == verdict.AllLenses {
		lens = own("one for all lenses")
	}
	return join(" ", lens, around("(", prose(o.Model), ")"), status(o.Verdict), around("— did not finish: ", prose(o.Lost), ""))
}

func (p *page) criterion(c verdict.CriterionResult) {
	p.line(own("Criterion ").in(bold), prose(c.ID).in(bold), own(": "), join(" — ", status(c.Verdict), prose(c.Must)))
	repeatsVote := false
	for _, v := range c.Votes {
		var dissent phrase
		if v.Verdict != c.Verdict {
			dissent = own("(dissent)").in(bold)
		}
		p.bullet(0, join(" ", prose(v.Lens), dissent, reasoned(v)))
		repeatsVote = repeatsVote || v.Why == c.Why
	}
	switch {
	case c.HeldAtBase:
		p.bullet(0, join(": ", own("by check, which passes at the base too"), prose(c.Why)))
	case c.Basis == verdict.ByCheck:
		p.bullet(0, join(": ", own("by check"), prose(c.Why)))
	case !repeatsVote:
		p.bullet(0, prose(c.Why))
	}
}
