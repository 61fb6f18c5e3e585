package render

import (
	"io"
	"slices"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Recheck writes what became of each citation of a verdict when it was read again.
func Recheck(w io.Writer, r verdict.Recheck, s markup.Style) error {
	p, src := markup.NewPage(s), Links{commit: r.Commit}
	p.Line(markup.Join(" · ", markup.Join(" of ", markup.Own("Recheck").In(markup.Bold), markup.Prose(r.Run)), markup.Around("read at ", Short(r.Commit), "")))
	p.Field("Recorded verdict", markup.Status(r.Verdict))

	counts := map[verdict.Standing]int{}
	p.Gap()
	for _, c := range r.Evidence {
		counts[c.Standing]++
		p.Bullet(0, markup.Join(": ", markup.Status(c.Standing), src.cite(c.Evidence)))
		p.Bullet(1, markup.Prose(c.Why))
	}
	var tally []markup.Phrase
	for _, standing := range []verdict.Standing{verdict.Holds, verdict.Moved, verdict.Stale, verdict.Untrue, verdict.Unavailable} {
		switch n := counts[standing]; {
		case n > 1 && standing == verdict.Holds: // the only standing that is a verb in the present tense
			tally = append(tally, markup.Concat(markup.Own("%d ", n), markup.Own("hold").In(markup.Green)))
		case n > 0:
			tally = append(tally, markup.Concat(markup.Own("%d ", n), markup.Status(standing)))
		}
	}
	p.Gap()
	p.Field("Citations", markup.Join(", ", tally...))
	p.Field("Result", recheckResult(r, counts[verdict.Unavailable]))
	return p.Flush(w)
}

func recheckResult(r verdict.Recheck, unread int) markup.Phrase {
	switch {
	case r.MayBeFixed:
		return markup.Concat(markup.Own("%s at ", gone(r)), Short(r.Commit), markup.Own(", so the issue may be fixed; verify it again at that commit"))
	case r.Has(verdict.Stale, verdict.Untrue):
		return markup.Own("some evidence is stale or false; verify the issue again before relying on this verdict")
	case len(r.Evidence) == 0:
		return markup.Own("the verdict cites nothing, so nothing was read")
	case unread == len(r.Evidence):
		return markup.Own("no citation could be read, so nothing was checked")
	case unread > 0:
		return markup.Concat(markup.Own("what was read holds, but "), markup.Counted(unread, "citation"), markup.Own(" could not be read"))
	}
	return markup.Own("all the evidence holds")
}

func gone(r verdict.Recheck) string {
	if slices.ContainsFunc(r.Evidence, func(c verdict.Rechecked) bool {
		return c.Standing == verdict.Stale && c.Evidence.Type == verdict.EvidenceQuote
	}) {
		return "the faulty line is gone"
	}
	return "the fault no longer shows"
}
