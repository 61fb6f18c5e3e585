package render

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/eval"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Scorecard writes the figures of an eval, the gravest first, and then each miss.
func Scorecard(w io.Writer, c eval.Scorecard, s Style) error {
	p := newPage(s)
	if c.Right.Of > 0 {
		p.field("Live bugs dismissed", rateWithInterval(c.Dismissed))
		p.field("Wrong", rateWithInterval(c.Wrong))
		p.field("Abstained", rateWithInterval(c.Abstained))
		p.field("Right", rateWithInterval(c.Right))
	}
	if c.Waiting+c.Failed > 0 {
		p.field("In no figure", own("%d failed", c.Failed), own("%d waiting at the gate", c.Waiting))
	}
	p.confusion(c.Confusion)
	p.hits("Suspect files", c.Files)
	p.hits("Duplicates", c.Duplicates)
	if c.SameFix.Of > 0 {
		p.field("Named the labelled fix", rateWithInterval(c.SameFix))
	}
	if d := c.Drafts; d.DemotedRightly.Of+d.DemotedWrongly.Of > 0 {
		p.field("Wrong drafts that the skeptics demoted, rightly", rateWithInterval(d.DemotedRightly))
		p.field("Right drafts that the skeptics demoted, wrongly", rateWithInterval(d.DemotedWrongly))
	}
	p.effort(c)

	misses := slices.DeleteFunc(slices.Clone(c.Results), func(r eval.Result) bool { return !r.Miss })
	gravity := []eval.Outcome{eval.Dismissed, eval.Failed, eval.Waiting, eval.Wrong, eval.Abstained, eval.Right, eval.Searched}
	slices.SortStableFunc(misses, func(a, b eval.Result) int {
		return cmp.Compare(slices.Index(gravity, a.Outcome), slices.Index(gravity, b.Outcome))
	})
	p.list("Misses", each(misses, missedCase))
	return p.writeTo(w)
}

func rateWithInterval(r eval.Rate) phrase {
	if r.Of == 0 {
		return own("0 of 0")
	}
	return own("%d of %d, %.1f%% (%.1f–%.1f)", r.Count, r.Of, 100*r.Rate, 100*r.Low, 100*r.High)
}

func (p *page) confusion(cells []eval.Cell) {
	var labels, verdicts []verdict.Verdict
	for _, v := range verdict.Verdicts() {
		if slices.ContainsFunc(cells, func(c eval.Cell) bool { return c.Expected == v }) {
			labels = append(labels, v)
		}
		if slices.ContainsFunc(cells, func(c eval.Cell) bool { return c.Verdict == v }) {
			verdicts = append(verdicts, v)
		}
	}
	rows := [][]phrase{append([]phrase{own("Label ↓ verdict →")}, each(verdicts, prose)...)}
	for _, label := range labels {
		row := append([]phrase{prose(label)}, slices.Repeat([]phrase{own("0")}, len(verdicts))...)
		for _, c := range cells {
			if c.Expected == label {
				row[1+slices.Index(verdicts, c.Verdict)] = own("%d", c.Count)
			}
		}
		rows = append(rows, row)
	}
	p.figureTable(rows)
}

func (p *page) hits(sought string, hits []eval.Hits) {
	rows := [][]phrase{{prose(sought), own("skeptic"), own("plain BM25")}}
	for _, h := range hits {
		place := own("in the first %d", h.Within)
		if h.Within == 1 {
			place = own("first")
		}
		rows = append(rows, []phrase{place, rateWithInterval(h.Skeptic), rateWithInterval(h.BM25)})
	}
	p.figureTable(rows)
}

func (p *page) effort(c eval.Scorecard) {
	model := own("no model")
	if c.Model != "" {
		model = cat(own("model "), code(c.Model))
		p.field("Tokens", own("median %.0f a case", c.Tokens.Median), own("at most %.0f", c.Tokens.Max), own("%.0f in all", c.Tokens.Total))
	}
	clock := func(seconds float64) phrase {
		return prose(time.Duration(seconds * float64(time.Second)).Round(100 * time.Millisecond).String())
	}
	times := []phrase{cat(clock(c.Elapsed), own(" in all, %d at once", c.Concurrency))}
	if c.Seconds.Cases > 0 {
		times = append(times, around("median ", clock(c.Seconds.Median), " a case"), around("at most ", clock(c.Seconds.Max), ""))
	}
	if stored := c.Tokens.Cases - c.Seconds.Cases; stored > 0 {
		times = append(times, own("%d already stored", stored))
	}
	p.field("Time", times...)
	p.field("Run", counted(c.Cases, "case"), model, around("skeptics ", join(", ", each(c.Panel, code)...), ""),
		around("layers: ", prose(c.Layers), ""), own("95%% intervals in brackets"))
}

func missedCase(r eval.Result) phrase {
	var why []phrase
	switch r.Outcome {
	case eval.Failed:
		cause, _, _ := strings.Cut(r.Error, "\n")
		why = append(why, cat(own("failed: "), prose(cause)))
	case eval.Waiting:
		why = append(why, own("waits at the gate"))
	case eval.Dismissed, eval.Wrong, eval.Abstained:
		got := prose(r.Verdict)
		if r.DuplicateOf != nil {
			got = own("duplicate of %d", *r.DuplicateOf)
		}
		why = append(why, cat(prose(r.Outcome), own(" ("), got, own(", labelled "), prose(r.Expected), own(")")))
	}
	if r.Demoted {
		why = append(why, around("the draft ", prose(r.Draft), " was demoted"))
	}
	if r.SameFix != nil && !*r.SameFix {
		why = append(why, own("names another fix"))
	}
	if r.File.Misses(eval.FilesShown) {
		why = append(why, own("no labelled file in the first %d", eval.FilesShown))
	}
	if r.Original.Misses(eval.OriginalsShown) {
		why = append(why, own("no original in the first %d", eval.OriginalsShown))
	}
	return join(" · ", code(r.ID), join("; ", why...), code(r.Run))
}
