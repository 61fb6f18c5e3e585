package render

import (
	"strings"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// maxForAgent keeps a verdict well below the 10,000 characters that an agent takes from a hook.
const maxForAgent = 6000

// ForAgent says in Markdown what stands between work and a PASS, and little else. What
// names the contract, or its wave.
func ForAgent(r verdict.Ratification, what string) string {
	p := markup.NewPage(markup.Style{})
	p.Line(markup.Own("skeptic judged the work against "), markup.Prose(what), markup.Own(": "), markup.Status(r.Verdict),
		markup.Own(". Mend what follows, then stop again. Editing the contract or weakening a test earns no PASS."))
	for _, c := range r.Criteria {
		if c.Verdict != verdict.Pass {
			p.Gap()
			p.Line(markup.Join(": ", markup.Status(c.Verdict), markup.Prose(c.Must).Clip(300)))
			addHoles(p, holesOf(r, c.ID))
		}
	}
	end := markup.NewPage(markup.Style{})
	end.List("Missing evidence", markup.Each(r.MissingEvidence, markup.Prose[string]))
	end.Field("Set aside, and not judged", markup.Each(r.SetAside, func(s verdict.SetAside) markup.Phrase { return markup.Code(s.Path) })...)
	for _, note := range r.Notes {
		end.Field("Note", markup.Prose(note))
	}
	return verdict.Abridge(strings.Join(p.Lines, "\n"), maxForAgent) + "\n\n" + verdict.Abridge(strings.Join(end.Lines, "\n"), maxForAgent/3) +
		"\nFor all of it, with the logs: " + markup.CodeSpan("skeptic show "+r.Run+" --save DIR")
}

func holesOf(r verdict.Ratification, criterion string) []verdict.Hole {
	return subset.Of(r.Holes, func(h verdict.Hole) bool { return h.Criterion == criterion })
}
