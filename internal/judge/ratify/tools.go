package ratify

import (
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/model"
)

// skepticState is one conversation of a skeptic, with the record of what it was shown.
type skepticState struct {
	Skeptic
	toolset *reader.Toolset
	// runs cite the commands that were run for it.
	runs        []verdict.Evidence
	unsandboxed bool
	probes      []verdict.Probe
	// remindedToProbe is set once an answer was judged. From then on a FAIL needs no probe.
	remindedToProbe bool
}

// tools returns all that the skeptic may ask for.
func (s *skepticState) tools() []reader.Tool {
	tools := s.toolset.Tools()
	// The task holds the issue's own thread, so the tool is for a cited one.
	if len(s.Source.Issues) > 1 || slices.ContainsFunc(s.Exhibits, func(e checks.Exhibit) bool { return e.Type == verdict.EvidenceIssue }) {
		tools = append(tools, s.toolset.IssueTool())
	}
	if slices.ContainsFunc(s.Exhibits, checks.Exhibit.Openable) {
		tools = append(tools, reader.NewTool("open", "Read numbered lines of an exhibit that is not in the repository: a file, or the log of a run.", s.open))
	}
	if len(s.Contract.Commands) > 0 {
		tools = append(tools, reader.NewTool("run", "Run one of the contract's commands on a fresh copy of the result, and read its log.", s.run))
	}
	if s.MayProbe() {
		tools = append(tools, s.probeTool())
	}
	return tools
}

type openArgs struct {
	Exhibit int `json:"exhibit"        jsonschema:"its number in the list of cited evidence"`
	From    int `json:"from,omitempty" jsonschema:"first line"`
	To      int `json:"to,omitempty"   jsonschema:"last line"`
}

func (s *skepticState) open(ctx context.Context, args openArgs) (string, error) {
	if args.Exhibit < 1 || args.Exhibit > len(s.Exhibits) || !s.Exhibits[args.Exhibit-1].Openable() {
		return "Give the number of an exhibit that is marked for the open tool.", nil
	}
	return s.toolset.Open(ctx, s.Exhibits[args.Exhibit-1].Evidence, args.From, args.To)
}

// images returns the exhibits that are pictures, and records them as shown.
func (s *skepticState) images(ctx context.Context) ([]model.Image, error) {
	var images []model.Image
	for _, exhibit := range s.Exhibits {
		if exhibit.Image == "" {
			continue
		}
		content, err := exhibit.Content(ctx, s.Source)
		if err != nil {
			return nil, err
		}
		images = append(images, model.Image{MediaType: exhibit.Image, Data: content})
		s.toolset.ReadLog.Saw(exhibit.SHA256+exhibit.Commit, exhibit.Path, 1, 1) // it has one of the two
	}
	return images, nil
}

type runArgs struct {
	Name string `json:"name"`
	From int    `json:"from,omitempty" jsonschema:"first line of the log; asking again does not run it again"`
	To   int    `json:"to,omitempty"   jsonschema:"last line"`
}

func (s *skepticState) run(ctx context.Context, args runArgs) (string, error) {
	command, ok := s.Contract.Commands[args.Name]
	if !ok {
		return fmt.Sprintf("The contract has no command named %q.", verdict.Clip(args.Name, 60)), nil
	}
	measured, err := s.Measure(ctx, command)
	if s.unsandboxed = s.unsandboxed || measured.Unsandboxed; err != nil || measured.Failed != "" {
		return "The command could not run: " + measured.Failed, err
	}
	s.runs = verdict.AppendNew(s.runs, measured.Evidence)
	return s.toolset.Open(ctx, s.Work.InView(measured.Evidence), args.From, args.To)
}
