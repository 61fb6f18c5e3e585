package ratify

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/reader"
	"github.com/skeptic/skeptic/internal/verdict"
)

// tools returns all that a skeptic may ask for.
func (s Skeptic) tools(desk *reader.Desk) []reader.Tool {
	tools := desk.Tools()
	if len(s.Source.Issues) > 0 {
		tools = append(tools, desk.IssueTool())
	}
	if slices.ContainsFunc(s.Exhibits, Exhibit.Stored) {
		tools = append(tools, s.openTool(desk))
	}
	return tools
}

// Stored reports whether the store keeps the exhibit, and git does not.
func (e Exhibit) Stored() bool {
	return e.Type == verdict.EvidenceFile || e.Type == verdict.EvidenceRun
}

type openArgs struct {
	Exhibit int `json:"exhibit"        jsonschema:"its number in the list of cited evidence"`
	From    int `json:"from,omitempty" jsonschema:"first line"`
	To      int `json:"to,omitempty"   jsonschema:"last line"`
}

func (s Skeptic) openTool(desk *reader.Desk) reader.Tool {
	return reader.NewTool("open", "Read numbered lines of an exhibit that is not in the repository: a file, or the log of a run.",
		func(ctx context.Context, args openArgs) (string, error) {
			if args.Exhibit < 1 || args.Exhibit > len(s.Exhibits) || !s.Exhibits[args.Exhibit-1].Stored() {
				return "Give the number of an exhibit that is marked for the open tool.", nil
			}
			return desk.Open(ctx, s.Exhibits[args.Exhibit-1].Evidence, args.From, args.To)
		})
}
