package render

import (
	"io"
	"slices"

	"github.com/skeptic/skeptic/internal/verdict"
)

// Recheck writes what became of each citation of a verdict when it was read again.
func Recheck(w io.Writer, r verdict.Recheck, s Style) error {
	p, src := newPage(s), source{commit: r.Commit}
	p.line(join(" · ", join(" of ", own("Recheck").in(bold), prose(r.Run)), around("read at ", short(r.Commit), "")))
	p.field("Recorded verdict", status(r.Verdict))

	counts := map[verdict.Standing]int{}
	p.gap()
	for _, c := range r.Evidence {
		counts[c.Standing]++
		p.bullet(0, join(": ", status(c.Standing), src.cite(c.Evidence)))
		p.bullet(1, prose(c.Why))
	}
	var tally []phrase
	for _, standing := range []verdict.Standing{verdict.Holds, verdict.Moved, verdict.Stale, verdict.Untrue, verdict.Unavailable} {
		if counts[standing] > 0 {
			tally = append(tally, cat(own("%d ", counts[standing]), status(standing)))
		}
	}
	p.gap()
	p.field("Citations", join(", ", tally...))
	p.field("Result", recheckResult(r, counts[verdict.Unavailable]))
	return p.writeTo(w)
}

func recheckResult(r verdict.Recheck, unread int) phrase {
	switch {
	case r.MayBeFixed:
		return cat(own("%s at ", gone(r)), short(r.Commit), own(", so the issue may be fixed; verify it again at that commit"))
	case r.Has(verdict.Stale, verdict.Untrue):
		return own("some evidence is stale or false; verify the issue again before relying on this verdict")
	case len(r.Evidence) == 0:
		return own("the verdict cites nothing, so nothing was read")
	case unread == len(r.Evidence):
		return own("no citation could be read, so nothing was checked")
	case unread > 0:
		return cat(own("what was read holds, but "), counted(unread, "citation"), own(" could not be read"))
	}
	return own("all the evidence holds")
}

func gone(r verdict.Recheck) string {
	if slices.ContainsFunc(r.Evidence, func(c verdict.Rechecked) bool {
		return c.Standing == verdict.Stale && c.Evidence.Type == verdict.EvidenceQuote
	}) {
		return "the faulty line is gone"
	}
	return "the fault no longer shows"
}
