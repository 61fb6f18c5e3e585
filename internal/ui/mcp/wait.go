package mcp

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/workflows"
)

// DefaultWait is the default of [Options.Wait]. The official TypeScript client gives up
// on a call after a minute, whatever progress it hears.
const DefaultWait = 45 * time.Second

// answer does work as a job. It returns the outcome, or that the job is still running.
func (s *Server) answer(ctx context.Context, call *sdk.CallToolRequest, work func(context.Context) (outcome, error)) (*sdk.CallToolResult, any, error) {
	waiting, cancel := context.WithTimeout(ctx, s.wait)
	defer cancel()
	j := s.jobs.start(work)
	switch {
	case !s.await(waiting, newReporter(ctx, call), j):
		state := s.stillRunning(ctx, j)
		return state.text(), state, ctx.Err()
	case j.err != nil:
		s.jobs.forget(j)
		return nil, nil, j.err
	}
	result, err := j.outcome.text()
	return result, j.outcome.value(), err
}

// await reports whether a job ends before ctx does. Report may be nil.
func (s *Server) await(ctx context.Context, report runs.Watcher, j *job) bool {
	select {
	case <-j.started:
		defer s.watch(ctx, j.run, report)()
	case <-j.done:
	case <-ctx.Done():
	}
	select {
	case <-j.done:
	case <-ctx.Done():
	}
	return closed(j.done)
}

// stillRunning describes a job that has not ended.
func (s *Server) stillRunning(ctx context.Context, j *job) runState {
	state := runState{
		Run: s.jobs.id(j), Status: runs.Running,
		Next: "There is no verdict yet, and nothing is approved. The run goes on: call get_run with its id, and again for as long as it says this.",
	}
	if closed(j.started) {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		run, _ := s.client.Run(ctx, j.run) // the answer is due, with a phase or without
		state.Phase = run.Phase
	}
	return state
}

// watch gives report a run's progress until it is stopped. Report may be nil.
func (s *Server) watch(ctx context.Context, run string, report runs.Watcher) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	if report != nil {
		watching.Go(func() { _ = s.client.Watch(ctx, run, report) }) // it fails only when ctx ends
	}
	return func() {
		cancel()
		watching.Wait()
	}
}

// repeatEvery is how often unchanged progress is sent again, since clients give
// up on a call that stays silent.
const repeatEvery = 10 * time.Second

// newReporter returns a function that tells the client of a run's progress, or nil if
// the call did not ask for progress.
func newReporter(ctx context.Context, call *sdk.CallToolRequest) runs.Watcher {
	token := call.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	// The protocol wants a number that always grows, and a run has no total known
	// in advance, so the number counts notifications.
	note := sdk.ProgressNotificationParams{ProgressToken: token}
	var sent time.Time
	tell := func(message string) {
		if message == note.Message && time.Since(sent) < repeatEvery {
			return
		}
		note.Progress, note.Message, sent = note.Progress+1, message, time.Now()
		_ = call.Session.NotifyProgress(ctx, new(note)) // a client that has left cancels the call
	}
	tell("starting")
	return func(_ context.Context, p workflows.Progress) error {
		message := string(p.Phase)
		if p.Total > 0 {
			message += fmt.Sprintf(": %d of %d checked", p.Checked, p.Total)
		}
		tell(message)
		return nil
	}
}
