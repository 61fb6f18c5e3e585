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
	p.List("Probes", markup.Each(r.Probes(), probe))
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

func onlyChecks(r verdict.Ratification) bool {
	return len(r.Criteria) > 0 &&
		!slices.ContainsFunc(r.Criteria, func(c verdict.CriterionResult) bool { return c.Basis != verdict.ByCheck })
}

func reasoned(v verdict.Vote) markup.Phrase {
	return markup.Join(": ", markup.Status(v.Verdict), markup.Prose(v.Why))
}

func addHoles(p *markup.Page, holes []verdict.Hole) {
	for _, h := range holes {
		hole := markup.Join(": ", markup.Join(" ", markup.Prose(h.Criterion), markup.Around("(", markup.Prose(h.Lens), ")")), markup.Prose(h.What))
		p.Bullet(0, markup.Concat(hole, markup.Around(" — if so, the verdict would be ", markup.Status(h.WouldBe), "")))
		for _, f := range h.Failures {
			p.Bullet(1, failure(f))
		}
		if h.MoreFailures > 0 {
			p.Bullet(1, markup.Own("and %d more, in the log", h.MoreFailures))
		}
		p.Bullet(1, markup.Around("reproduce: ", markup.Step(h.Reproduce), ""))
		p.Bullet(1, whetherRun(h))
		p.Bullet(1, markup.Around("asked for by: ", markup.Quote(h.Asked), ""))
	}
}

func failure(f verdict.Failure) markup.Phrase {
	where := markup.Join(" ", markup.Code(f.Test), markup.Around("at ", markup.Code(f.Place), ""))
	return markup.Join(": ", where, markup.Code(strings.ReplaceAll(f.Assertion, "\n", " | ")))
}

// whetherRun says whether a hole was run. It is empty for a record that does not say.
func whetherRun(h verdict.Hole) markup.Phrase {
	switch {
	case h.Ran == nil:
		return nil
	case *h.Ran && h.Probe == nil:
		return markup.Own("run: by its check")
	case *h.Ran:
		return markup.Concat(markup.Own("run: "), probe(*h.Probe))
	case h.Probe != nil:
		return markup.Concat(markup.Own("not run: "), probe(*h.Probe))
	}
	return markup.Own("not run")
}

func probe(p verdict.Probe) markup.Phrase {
	did := markup.Join(" ", markup.Code(p.Path+"::"+p.Test), markup.Prose(p.Summary()))
	if p.Result.Outcome == verdict.ProbePassed {
		return did
	}
	return markup.Join(": ", did, markup.Prose(p.Result.Line).Clip(200))
}
