package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

const getRunDescription = `Look up a run of this repository by its id, which is the "run" field of a result. It returns at once, with the run's verdict or ratification if it has finished, and otherwise with its status and what to do.

It starts and resumes nothing: to go on with an unfinished run, repeat the verify_issue or ratify call that began it.`

type getRunInput struct {
	Run string `json:"run" jsonschema:"The run's id."`
}

type getRunResult struct {
	Run          string                `json:"run"`
	Status       runs.Status           `json:"status"                 jsonschema:"running (or paused), finished, failed or cancelled."`
	Phase        workflows.Phase       `json:"phase,omitempty"        jsonschema:"How far an unfinished run has got."`
	Next         string                `json:"next,omitempty"         jsonschema:"Why there is no result, and what to do."`
	Issue        *verdict.Record       `json:"issue,omitempty"        jsonschema:"The verdict, for a finished run of verify_issue."`
	Ratification *verdict.Ratification `json:"ratification,omitempty" jsonschema:"The judgement, for a finished run of ratify."`
}

func (s *Server) addGetRun() {
	sdk.AddTool(s.sdk, &sdk.Tool{Name: "get_run", Description: getRunDescription, Annotations: readOnly("Look up a run", false)}, s.getRun)
}

func (s *Server) getRun(ctx context.Context, _ *sdk.CallToolRequest, in getRunInput) (*sdk.CallToolResult, *getRunResult, error) {
	var stored json.RawMessage
	found, err := s.client.Stored(ctx, in.Run, &stored)
	if err != nil {
		return nil, nil, err
	}
	if found {
		return s.finishedRun(ctx, in.Run, stored)
	}
	return s.unfinishedRun(ctx, in.Run)
}

// noRun is the error for an unknown id. It is also the error for a run of another
// repository, since repositories share the store.
func (s *Server) noRun(id string) error {
	return fmt.Errorf(`%s has no run %q; give the "run" field of a result of verify_issue or ratify`, s.scope.base.Source.Repo, verdict.Clip(id, 200))
}

func (s *Server) finishedRun(ctx context.Context, id string, stored []byte) (*sdk.CallToolResult, *getRunResult, error) {
	var head struct{ Repo, Layers, Commit, Base string }
	if err := json.Unmarshal(stored, &head); err != nil {
		return nil, nil, fmt.Errorf("the stored result of %s is damaged: %w", id, err)
	}
	// A ratification names no repository, and its commit may be a snapshot's.
	isIssue := head.Layers != ""
	if !s.scope.holds(ctx, head.Commit, head.Base) || isIssue && !strings.EqualFold(head.Repo, s.scope.base.Source.Repo) {
		return nil, nil, s.noRun(id)
	}
	notes, err := s.client.NotesOnStored(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	out := &getRunResult{Run: id, Status: runs.Finished}
	if !isIssue {
		if err := json.Unmarshal(stored, &out.Ratification); err != nil {
			return nil, nil, err
		}
		out.Ratification.Notes = append(out.Ratification.Notes, notes...)
		result, err := textForm("", *out.Ratification, render.Ratification)
		return result, out, err
	}
	var record verdict.Record
	if err := json.Unmarshal(stored, &record); err != nil {
		return nil, nil, err
	}
	record.Notes = append(record.Notes, notes...)
	out.Issue = new(withhold(record))
	result, err := textForm("", *out.Issue, render.Issue)
	return result, out, err
}

// unfinishedRun describes a run that has no stored result. It leaves out the run's
// title, which is the reporter's raw text.
func (s *Server) unfinishedRun(ctx context.Context, id string) (*sdk.CallToolResult, *getRunResult, error) {
	run, err := s.client.Run(ctx, id)
	if errors.Is(err, runs.ErrNotFound) || err == nil && !strings.EqualFold(run.Repo, s.scope.base.Source.Repo) {
		return nil, nil, s.noRun(id)
	}
	if err != nil {
		return nil, nil, err
	}
	out := &getRunResult{Run: id, Status: run.Status, Phase: run.Phase, Next: "Repeat the call that began it, to resume it and wait for its result."}
	if run.Waiting() {
		out.Next = awaitPerson
	}
	if run.Status != runs.Running {
		out.Next = "It has no stored result. Repeat the call that began it, to start again."
		if err := s.client.Outcome(ctx, run); err != nil {
			out.Next = err.Error()
		}
	}
	return textResult(fmt.Sprintf("%s: %s (phase: %s). %s", id, run.Status, run.Phase, out.Next)), out, nil
}
