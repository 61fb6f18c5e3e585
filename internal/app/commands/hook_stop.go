package commands

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/stophook"
	"github.com/skeptic/skeptic/workflows"
)

// StopRequest asks whether an agent may stop.
type StopRequest struct {
	// A relative ContractFile is from the root of the work tree.
	RatifyRequest
	// Agent is the id of a subagent, or empty.
	Agent     string
	MaxBlocks int
	// Judge is [Judge] in a process that outlives this one, so that a slow run goes on
	// while the agent is told to wait.
	Judge func(context.Context, workflows.RatifyInput) (verdict.Ratification, error)
}

// stops is how one agent's stops have gone since the last pass.
type stops struct {
	Blocks int `json:"blocks"`
	// Work is the commit of the work at the last stop.
	Work string `json:"work"`
	// Released is set if that stop was let through unratified.
	Released bool `json:"released,omitempty"`
}

// NotRatified lets an agent stop, and tells the owner why its work has no PASS.
func NotRatified(why string) stophook.Answer {
	return stophook.Answer{ForOwner: "skeptic: the work was not ratified: " + why}
}

// Stop answers an agent that wants to stop, by the time that ctx ends.
func Stop(ctx context.Context, client *runs.Client, req StopRequest) stophook.Answer {
	l, err := openLoop(context.WithoutCancel(ctx), client.State, req.RatifyRequest)
	if err != nil {
		return NotRatified(err.Error())
	}
	if !filepath.IsAbs(req.ContractFile) {
		l.req.ContractFile = filepath.Join(l.root, req.ContractFile)
	}
	work, err := l.open(ctx)
	if err != nil {
		return l.answer(ctx, req, "", verdict.Ratification{}, err)
	}
	// A subagent that only read has no work to judge.
	if req.Agent != "" && work.Head.Hash == l.Commit {
		return stophook.Answer{}
	}
	if l.stillPassed(work) {
		return l.letGo()
	}
	result, err := l.judgeWave(ctx, work, func(in workflows.RatifyInput) (verdict.Ratification, error) {
		if _, result, err := stored(ctx, client, &in); err == nil && result != nil {
			return *result, nil
		}
		return req.Judge(ctx, in)
	})
	if err == nil && result.Verdict == verdict.Pass {
		return l.letGo()
	}
	return l.answer(ctx, req, work.Head.Hash, result, err)
}

// letGo answers a PASS. It is silent only if no wave is left, since silence reads as "all done".
func (l *loop) letGo() stophook.Answer {
	l.planWaves()
	for _, wave := range l.Waves {
		if wave.Verdict != verdict.Pass {
			return stophook.Answer{ForOwner: "skeptic: this wave passed. Still to be done and judged: " + wave.Name}
		}
	}
	return stophook.Answer{}
}

// answer blocks work that has no PASS, unless the fault is the owner's or the blocks are used up.
func (l *loop) answer(ctx context.Context, req StopRequest, work string, result verdict.Ratification, err error) stophook.Answer {
	if _, owners := errors.AsType[*badinput.Error](err); owners {
		return NotRatified(err.Error())
	}
	if err == nil && onlyOwnerCanMend(result) {
		return NotRatified(result.Holes[0].What)
	}
	unfinished := err != nil && ctx.Err() != nil
	reason, brief := l.reasons(result, err, unfinished)
	past := l.Stops[req.Agent]
	same := past.Work == work
	if past.Released && !same {
		past = stops{}
	}
	answer := stophook.Block(reason)
	switch {
	case unfinished && same && work != "" && !past.Released: // the run has limits of its own
	case past.Blocks < req.MaxBlocks:
		past.Blocks++
	default:
		past.Released = true
		answer = NotRatified(fmt.Sprintf("the agent was blocked %d times, and is now let go. %s", past.Blocks, brief))
	}
	if past.Work = work; l.Stops == nil {
		l.Stops = map[string]stops{}
	}
	l.Stops[req.Agent] = past
	if err := l.save(ctx); err != nil { // blocks that cannot be counted would never end
		return NotRatified(fmt.Sprintf("%s Its blocks cannot be counted: %v", brief, err))
	}
	return answer
}

// reasons returns what the agent is told, and a line for the owner.
func (l *loop) reasons(result verdict.Ratification, err error, unfinished bool) (reason, brief string) {
	switch {
	case unfinished:
		return "skeptic has not finished judging the work, and goes on in the background. Change nothing, and stop again for the verdict.",
			"The judging had not finished."
	case err != nil:
		return "skeptic could not judge the work: " + verdict.Clip(err.Error(), 1000) + "\nStop again to have it tried once more.",
			"It could not be judged: " + verdict.Clip(err.Error(), 1000)
	}
	what := l.name
	if i := slices.IndexFunc(l.Waves, func(w waveRecord) bool { return w.Run == result.Run }); i >= 0 && l.Waves[i].Name != "" {
		what = l.Waves[i].Name + " of " + what
	}
	brief = fmt.Sprintf("The last verdict was %s: %s. See skeptic show %s. If the contract or the changes are your own, start from them with skeptic hook install.",
		result.Verdict, verdict.Clip(result.Holes[0].What, 300), result.Run)
	return render.ForAgent(result, what), brief
}

// onlyOwnerCanMend reports whether nothing speaks against the work but the want of a model
// or of a sandbox.
func onlyOwnerCanMend(r verdict.Ratification) bool {
	return len(r.MissingEvidence) == 0 && !slices.ContainsFunc(r.Criteria, func(c verdict.CriterionResult) bool {
		return c.Verdict != verdict.Pass && c.Reason != verdict.NoPanel && (!c.CouldNotRun || len(c.Evidence) > 0)
	})
}
