package ratify

import (
	"context"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/model"
	"github.com/skeptic/skeptic/internal/reader"
	"github.com/skeptic/skeptic/internal/scratch"
	"github.com/skeptic/skeptic/internal/verdict"
)

// sitting is one conversation of a skeptic, with the record of what it was shown.
type sitting struct {
	Skeptic
	desk *reader.Desk
	// runs are the commands that it had run.
	runs        []verdict.Evidence
	unsandboxed bool
}

// tools returns all that the skeptic may ask for.
func (s *sitting) tools() []reader.Tool {
	tools := s.desk.Tools()
	if len(s.Source.Issues) > 0 {
		tools = append(tools, s.desk.IssueTool())
	}
	if slices.ContainsFunc(s.Exhibits, Exhibit.Openable) {
		tools = append(tools, reader.NewTool("open", "Read numbered lines of an exhibit that is not in the repository: a file, or the log of a run.", s.open))
	}
	if len(s.Contract.Commands) > 0 {
		tools = append(tools, reader.NewTool("run", "Run one of the contract's commands on a fresh copy of the result, and read its log.", s.run))
	}
	return tools
}

// Stored reports whether the store keeps the exhibit, and git does not.
func (e Exhibit) Stored() bool {
	return e.Type == verdict.EvidenceFile || e.Type == verdict.EvidenceRun
}

// Openable reports whether the open tool shows the exhibit.
func (e Exhibit) Openable() bool { return e.Stored() && e.Image == "" }

type openArgs struct {
	Exhibit int `json:"exhibit"        jsonschema:"its number in the list of cited evidence"`
	From    int `json:"from,omitempty" jsonschema:"first line"`
	To      int `json:"to,omitempty"   jsonschema:"last line"`
}

func (s *sitting) open(ctx context.Context, args openArgs) (string, error) {
	if args.Exhibit < 1 || args.Exhibit > len(s.Exhibits) || !s.Exhibits[args.Exhibit-1].Openable() {
		return "Give the number of an exhibit that is marked for the open tool.", nil
	}
	return s.desk.Open(ctx, s.Exhibits[args.Exhibit-1].Evidence, args.From, args.To)
}

// images returns the exhibits that are pictures, and records them as shown.
func (s *sitting) images(ctx context.Context) ([]model.Image, error) {
	var images []model.Image
	for _, exhibit := range s.Exhibits {
		if exhibit.Image == "" {
			continue
		}
		content, err := exhibit.content(ctx, s.Source)
		if err != nil {
			return nil, err
		}
		images = append(images, model.Image{MediaType: exhibit.Image, Data: content})
		s.desk.Trail.Saw(exhibit.SHA256+exhibit.Commit, exhibit.Path, 1, 1) // it has one of the two
	}
	return images, nil
}

// Measurement is what one of a contract's commands did.
type Measurement struct {
	// Evidence cites its log. It is zero when Failed says why the command could not run.
	Evidence    verdict.Evidence `json:"evidence"`
	Failed      string           `json:"failed,omitempty"`
	Unsandboxed bool             `json:"unsandboxed,omitempty"`
}

// Measure runs a command on a fresh export of the work.
func (c Checker) Measure(ctx context.Context, args []string) (Measurement, error) {
	var out scratch.Output
	runner, err := c.Runner(ctx)
	if err == nil {
		view := c.Work.View
		out, err = runner.Command(ctx, scratch.Checkout{Commit: c.Work.Commit, Repo: view.Repo, Tree: view.Tree, Changed: c.Work.Changed}, args)
	}
	switch {
	case cannotRun(err):
		return Measurement{Failed: err.Error()}, nil
	case err != nil:
		return Measurement{}, err
	case out.Outcome == scratch.CouldNotRun || out.Outcome == scratch.Stopped:
		return Measurement{Failed: out.Line, Unsandboxed: unsandboxed(runner)}, nil
	}
	return Measurement{Evidence: out.Evidence, Unsandboxed: unsandboxed(runner)}, nil
}

type runArgs struct {
	Name string `json:"name"`
	From int    `json:"from,omitempty" jsonschema:"first line of the log; asking again does not run it again"`
	To   int    `json:"to,omitempty"   jsonschema:"last line"`
}

func (s *sitting) run(ctx context.Context, args runArgs) (string, error) {
	command, ok := s.Contract.Commands[args.Name]
	if !ok {
		return fmt.Sprintf("The contract has no command named %q.", verdict.Clip(args.Name, 60)), nil
	}
	measured, err := s.Measure(ctx, command)
	if s.unsandboxed = s.unsandboxed || measured.Unsandboxed; err != nil || measured.Failed != "" {
		return "The command could not run: " + measured.Failed, err
	}
	s.runs = verdict.AppendNew(s.runs, measured.Evidence)
	return s.desk.Open(ctx, s.Work.inView(measured.Evidence), args.From, args.To)
}
