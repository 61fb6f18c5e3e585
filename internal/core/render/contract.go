package render

import (
	"encoding/json"
	"io"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Contract writes what settles each criterion of a contract.
func Contract(w io.Writer, c verdict.Contract, s markup.Style) error {
	p := markup.NewPage(s)
	p.Field("Claim", markup.Prose(c.Claim))
	for _, k := range c.Criteria {
		p.Gap()
		p.Line(markup.Join(": ", markup.Join(" ", markup.Prose(k.ID).In(markup.Bold), markup.Around("(", markup.Prose(k.Wave), ")")), markup.Prose(k.Must)))
		switch {
		case k.Check == nil:
			p.Bullet(0, markup.Own("by skeptics, which need a model"))
		case k.Check.Run.Args != nil && k.Check.ExitCode == 0 && k.Check.Output == "":
			p.Bullet(0, markup.Around("by running ", markup.Code(verdict.CommandLine(k.Check.Run.Args)), " in the sandbox"))
		default:
			check, err := json.Marshal(k.Check)
			if err != nil {
				return err
			}
			p.Bullet(0, markup.Around("by the check ", markup.Code(string(check)), ""))
		}
	}
	return p.Flush(w)
}
