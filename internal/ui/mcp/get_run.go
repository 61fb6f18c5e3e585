package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

const getRunDescription = `Wait for a run of this repository, by its id, which is the "run" field of an answer. It returns the run's verdict or ratification as soon as there is one. Otherwise "status" is running (after a wait of %s), failed or cancelled, and "next" says what to do. A run whose "phase" is waiting needs a person, and is answered at once.

It starts nothing: to go on with a run that failed, or that an earlier session left, repeat the verify_issue or ratify call that began it.`

type getRunInput struct {
	Run string `json:"run" jsonschema:"The run's id."`
}

type getRunResult struct {
	runState
	Issue        *verdict.Record       `json:"issue,omitempty"        jsonschema:"The verdict, as verify_issue gives it."`
	Ratification *verdict.Ratification `json:"ratification,omitempty" jsonschema:"The judgement, as ratify gives it."`
	ofCall
}

func (r *getRunResult) text() (*sdk.CallToolResult, error) {
	switch {
	case r.Issue != nil:
		return outcome{issue: r.Issue}.text()
	case r.Ratification != nil:
		return outcome{ratified: &ratifyResult{*r.Ratification, r.ofCall}}.text()
	}
	return r.runState.text(), nil
}

func (s *Server) addGetRun() error {
	output, err := outputSchema[getRunResult]()
	if err != nil {
		return err
	}
	sdk.AddTool(s.sdk, &sdk.Tool{
		Name: "get_run", Description: fmt.Sprintf(getRunDescription, s.wait), OutputSchema: output, Annotations: readOnly("Wait for a run", false),
	}, func(ctx context.Context, call *sdk.CallToolRequest, in getRunInput) (*sdk.CallToolResult, any, error) {
		out, err := s.getRun(ctx, in.Run, newReporter(ctx, call))
		if err != nil {
			return nil, nil, err
		}
		result, err := out.text()
		return result, out, err
	})
	return nil
}

func (s *Server) getRun(ctx context.Context, id string, report runs.Watcher) (*getRunResult, error) {
	waiting, cancel := context.WithTimeout(ctx, s.wait)
	defer cancel()
	var answered *ratifyResult
	switch j := s.jobs.find(id); {
	case j == nil:
	case !s.await(waiting, report, j):
		return &getRunResult{runState: s.stillRunning(ctx, j)}, ctx.Err()
	case j.err != nil:
		s.jobs.forget(j) // someone may yet bring the run to an end
		state := runState{Run: id, Status: runs.Failed, Next: j.err.Error()}
		if errors.Is(j.err, runs.ErrCancelled) {
			state.Status = runs.Cancelled
		}
		return &getRunResult{runState: state}, nil
	default:
		// The result is read again, since a person may have answered its plan or had it judged afresh.
		id, answered = j.outcome.run(), j.outcome.ratified
	}
	out, err := s.lookUp(ctx, id, answered)
	if err != nil || out.Status != runs.Running || out.Phase == workflows.Waiting {
		return out, err
	}
	// Another command, or a fleet, may be working on it.
	defer s.watch(waiting, id, report)()
	_ = s.client.Outcome(waiting, runs.Run{ID: id}) // lookUp says how it stands
	return s.lookUp(ctx, id, answered)
}

// lookUp returns a run as it is now. Answered is what this session's call of ratify
// made of its result, or nil.
func (s *Server) lookUp(ctx context.Context, id string, answered *ratifyResult) (*getRunResult, error) {
	var stored json.RawMessage
	found, err := s.client.Stored(ctx, id, &stored)
	if err != nil {
		return nil, err
	}
	if !found {
		return s.unfinishedRun(ctx, id)
	}
	out, err := s.finishedRun(ctx, id, stored)
	if err != nil || answered == nil {
		return out, err
	}
	for _, note := range answered.Notes {
		if !slices.Contains(out.Ratification.Notes, note) {
			out.Ratification.Notes = append(out.Ratification.Notes, note)
		}
	}
	if out.ofCall = answered.ofCall; out.Portuguese != nil {
		out.Portuguese, err = portuguese(*out.Ratification)
	}
	return out, err
}

// noRun is the error for an unknown id. It is also the error for a run of another
// repository, since repositories share the store.
func (s *Server) noRun(id string) error {
	return fmt.Errorf(`%s has no run %q; give the "run" field of an answer of verify_issue or ratify, or repeat that call`, s.scope.base.Source.Repo, verdict.Clip(id, 200))
}

func (s *Server) finishedRun(ctx context.Context, id string, stored []byte) (*getRunResult, error) {
	var head struct{ Repo, Layers, Commit, Base string }
	if err := json.Unmarshal(stored, &head); err != nil {
		return nil, fmt.Errorf("the stored result of %s is damaged: %w", id, err)
	}
	// A ratification names no repository, and its commit may be a snapshot's.
	isIssue := head.Layers != ""
	if !s.scope.holds(ctx, head.Commit, head.Base) || isIssue && !strings.EqualFold(head.Repo, s.scope.base.Source.Repo) {
		return nil, s.noRun(id)
	}
	notes, err := s.client.NotesOnStored(ctx, id)
	if err != nil {
		return nil, err
	}
	out := &getRunResult{runState: runState{Run: id, Status: runs.Finished}}
	if !isIssue {
		if err := json.Unmarshal(stored, &out.Ratification); err != nil {
			return nil, err
		}
		out.Ratification.Notes = append(out.Ratification.Notes, notes...)
		return out, nil
	}
	var record verdict.Record
	if err := json.Unmarshal(stored, &record); err != nil {
		return nil, err
	}
	record.Notes = append(record.Notes, notes...)
	out.Issue = new(withhold(record))
	return out, nil
}

// unfinishedRun describes a run that has no stored result. It leaves out the run's
// title, which is the reporter's raw text.
func (s *Server) unfinishedRun(ctx context.Context, id string) (*getRunResult, error) {
	run, err := s.client.Run(ctx, id)
	if errors.Is(err, runs.ErrNotFound) || err == nil && !strings.EqualFold(run.Repo, s.scope.base.Source.Repo) {
		return nil, s.noRun(id)
	}
	if err != nil {
		return nil, err
	}
	out := &getRunResult{runState: runState{Run: id, Status: run.Status, Phase: run.Phase}}
	switch {
	case run.Waiting():
		out.Next = awaitPerson
		if parked, err := s.client.Parked(ctx, run); err == nil { // it is gone if the run has just ended
			out.Issue = new(withhold(parked))
		}
	case run.Status == runs.Running:
		out.Next = "This session is not working on it. Repeat the call that began it, to resume it and wait for its result."
	default:
		out.Next = "It has no stored result. Repeat the call that began it, to start again."
		if err := s.client.Outcome(ctx, run); err != nil {
			out.Next = err.Error()
		}
	}
	return out, nil
}
