package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Scorecard writes the figures of an eval, the gravest first, and then each miss.
func Scorecard(w io.Writer, c eval.Scorecard, s markup.Style) error {
	p := markup.NewPage(s)
	if c.Right.Of > 0 {
		p.Field("Live bugs dismissed", rateWithInterval(c.Dismissed))
		p.Field("Wrong", rateWithInterval(c.Wrong))
		p.Field("Abstained", rateWithInterval(c.Abstained))
		p.Field("Right", rateWithInterval(c.Right))
	}
	if c.Waiting+c.Failed > 0 {
		p.Field("In no figure", markup.Own("%d failed", c.Failed), markup.Own("%d waiting at the gate", c.Waiting))
	}
	addConfusion(p, c.Confusion)
	addHits(p, "Suspect files", c.Files)
	addHits(p, "Duplicates", c.Duplicates)
	for _, h := range c.Commits {
		p.Field("Offered the labelled fix "+placeName(h.Within), rateWithInterval(h.Skeptic))
	}
	if c.SameFix.Of > 0 {
		p.Field("Named the labelled fix", rateWithInterval(c.SameFix))
	}
	if d := c.Drafts; d.Demoted.Of > 0 {
		p.Field("Drafts that the skeptics demoted", rateWithInterval(d.Demoted))
		p.Field("Wrong drafts that the skeptics demoted, rightly", rateWithInterval(d.DemotedRightly))
		p.Field("Right drafts that the skeptics demoted, wrongly", rateWithInterval(d.DemotedWrongly))
	}
	if d := c.Drafts; d.SecondRounds.Count > 0 {
		p.Field("Demoted drafts that had a second round", rateWithInterval(d.SecondRounds))
		p.Field("Right after a second round", rateWithInterval(d.RightAfterSecond))
	}
	addEffort(p, c)

	misses := subset.Of(c.Results, func(r eval.Result) bool { return r.Miss })
	gravity := []eval.Outcome{eval.Dismissed, eval.Failed, eval.Waiting, eval.Wrong, eval.Abstained, eval.Right, eval.Searched}
	slices.SortStableFunc(misses, func(a, b eval.Result) int {
		return cmp.Compare(slices.Index(gravity, a.Outcome), slices.Index(gravity, b.Outcome))
	})
	p.List("Misses", markup.Each(misses, missedCase))
	return p.Flush(w)
}

func rateWithInterval(r eval.Rate) markup.Phrase {
	if r.Of == 0 {
		return markup.Own("0 of 0")
	}
	return markup.Own("%d of %d, %.1f%% (%.1f–%.1f)", r.Count, r.Of, 100*r.Rate, 100*r.Low, 100*r.High)
}

func addConfusion(p *markup.Page, cells []eval.Cell) {
	var labels, verdicts []verdict.Verdict
	for _, v := range verdict.Verdicts() {
		if slices.ContainsFunc(cells, func(c eval.Cell) bool { return c.Expected == v }) {
			labels = append(labels, v)
		}
		if slices.ContainsFunc(cells, func(c eval.Cell) bool { return c.Verdict == v }) {
			verdicts = append(verdicts, v)
		}
	}
	rows := [][]markup.Phrase{append([]markup.Phrase{markup.Own("Label ↓ verdict →")}, markup.Each(verdicts, markup.Prose)...)}
	for _, label := range labels {
		row := append([]markup.Phrase{markup.Prose(label)}, slices.Repeat([]markup.Phrase{markup.Own("0")}, len(verdicts))...)
		for _, c := range cells {
			if c.Expected == label {
				row[1+slices.Index(verdicts, c.Verdict)] = markup.Own("%d", c.Count)
			}
		}
		rows = append(rows, row)
	}
	p.FigureTable(rows)
}

func addHits(p *markup.Page, heading string, hits []eval.Hits) {
	rows := [][]markup.Phrase{{markup.Prose(heading), markup.Own("skeptic"), markup.Own("plain BM25")}}
	for _, h := range hits {
		rows = append(rows, []markup.Phrase{markup.Prose(placeName(h.Within)), rateWithInterval(h.Skeptic), rateWithInterval(h.BM25)})
	}
	p.FigureTable(rows)
}

func placeName(within int) string {
	if within == 1 {
		return "first"
	}
	return fmt.Sprint("in the first ", within)
}

func addEffort(p *markup.Page, c eval.Scorecard) {
	model := markup.Own("no model")
	if c.Model != "" {
		model = markup.Concat(markup.Own("model "), markup.Code(c.Model))
		p.Field("Tokens", markup.Own("median %.0f a case", c.Tokens.Median), markup.Own("at most %.0f", c.Tokens.Max),
			markup.Concat(markup.Own("%.0f in all", c.Tokens.Total), markup.Prose(render.Cached(c.CachedTokens, int(c.Tokens.Total)))))
	}
	clock := func(seconds float64) markup.Phrase {
		return markup.Prose(time.Duration(seconds * float64(time.Second)).Round(100 * time.Millisecond).String())
	}
	times := []markup.Phrase{markup.Concat(clock(c.Elapsed), markup.Own(" in all, %d at once", c.Concurrency))}
	if c.Seconds.Cases > 0 {
		times = append(times, markup.Around("median ", clock(c.Seconds.Median), " a case"), markup.Around("at most ", clock(c.Seconds.Max), ""))
	}
	if stored := c.Tokens.Cases - c.Seconds.Cases; stored > 0 {
		times = append(times, markup.Own("%d already stored", stored))
	}
	p.Field("Time", times...)
	p.Field("Run", markup.Counted(c.Cases, "case"), model, markup.Around("skeptics ", markup.Join(", ", markup.Each(c.Panel, markup.Code)...), ""),
		markup.Around("layers: ", markup.Prose(c.Layers), ""), markup.Own("95%% intervals in brackets"))
}

func missedCase(r eval.Result) markup.Phrase {
	var why []markup.Phrase
	switch r.Outcome {
	case eval.Failed:
		cause, _, _ := strings.Cut(r.Error, "\n")
		why = append(why, markup.Concat(markup.Own("failed: "), markup.Prose(cause)))
	case eval.Waiting:
		why = append(why, markup.Own("waits at the gate"))
	case eval.Dismissed, eval.Wrong, eval.Abstained:
		got := markup.Prose(r.Verdict)
		if r.DuplicateOf != nil {
			got = markup.Own("duplicate of %d", *r.DuplicateOf)
		} else if r.Request != "" {
			got = markup.Concat(got, markup.Own(", request "), markup.Prose(r.Request))
		}
		why = append(why, markup.Concat(markup.Prose(r.Outcome), markup.Own(" ("), got, markup.Own(", labelled "), markup.Prose(r.Expected), markup.Own(")")))
	}
	if r.Demoted {
		why = append(why, markup.Around("the draft ", markup.Prose(r.Draft), " was demoted"))
	}
	if r.SameFix != nil && !*r.SameFix {
		why = append(why, markup.Own("names another fix"))
	}
	if r.MissesFix() {
		why = append(why, markup.Own("no labelled fix in the first %d commits", eval.CommitsShown))
	}
	if r.File.Misses(eval.FilesShown) {
		why = append(why, markup.Own("no labelled file in the first %d", eval.FilesShown))
	}
	if r.Original.Misses(eval.OriginalsShown) {
		why = append(why, markup.Own("no original in the first %d", eval.OriginalsShown))
	}
	return markup.Join(" · ", markup.Code(r.ID), markup.Join("; ", why...), markup.Code(r.Run))
}
