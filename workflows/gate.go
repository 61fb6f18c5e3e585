package workflows

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// The two ways to answer the gate, each with an [Approval].
const (
	// ApprovalSignal can be sent while no worker is up. One that cannot count is
	// listed in the verdict as ignored.
	ApprovalSignal = "layer2-approval"
	// AnswerUpdate needs a worker. One that cannot count fails, with the reason.
	AnswerUpdate = "answer-plan"
)

// Approval releases or denies the one plan whose digest it names.
type Approval = verdict.Approval

// maxIgnored is how many ignored answers a verdict lists. The rest are counted.
const maxIgnored = 20

// noNames are the placeholders for "by" in the run's details and in the docs.
var noNames = []string{"", "YOUR NAME", "NAME"}

// gate takes the answers to a run's plans. Signals stay in their channel until
// the gate reads them. A separate receiver could see an early signal only after the
// gate had opened, and take it for an answer.
type gate struct {
	signals workflow.ReceiveChannel
	// waiting is the digest of the plan that takes an answer now, or empty.
	waiting  string
	deadline time.Time
	taken    *Approval
	// record receives the answers.
	record  *verdict.Layer2
	ignored int
	// closed holds the digests of the plans that no longer wait.
	closed []string
	// changed is called after each answer.
	changed func(workflow.Context)
}

// drain reads the signals that have come.
func (g *gate) drain(ctx workflow.Context) {
	// The SDK drops a signal that does not decode, and a raw value always does.
	for raw := new(converter.RawValue); g.signals.ReceiveAsync(raw); raw = new(converter.RawValue) {
		g.take(g.check(ctx, *raw))
		g.changed(ctx)
	}
}

// open starts to take answers to a plan. The caller must show the plan before it blocks.
func (g *gate) open(ctx workflow.Context, digest string, deadline time.Time) {
	g.drain(ctx)
	g.waiting, g.deadline, g.taken = digest, deadline, nil
}

func (g *gate) close() {
	if g.waiting != "" {
		g.closed, g.waiting = append(g.closed, g.waiting), ""
	}
}

// await returns the first answer to the open plan, or nil at the deadline.
func (g *gate) await(ctx workflow.Context) (*Approval, error) {
	defer g.close()
	timing, stop := workflow.WithCancel(ctx)
	defer stop()
	timer := workflow.NewTimerWithOptions(timing, g.deadline.Sub(workflow.Now(ctx)), workflow.TimerOptions{Summary: "The plan expires"})
	over := func() bool { return g.taken != nil || timer.IsReady() }
	for g.drain(ctx); !over(); g.drain(ctx) {
		if err := workflow.Await(ctx, func() bool { return over() || g.signals.Len() > 0 }); err != nil {
			return nil, err
		}
	}
	return g.taken, ctx.Err()
}

// takeUpdates handles [AnswerUpdate]. The handler never blocks, so none is unfinished
// when the run ends.
func (g *gate) takeUpdates(ctx workflow.Context) error {
	validate := func(ctx workflow.Context, raw converter.RawValue) error { return refusal(g.check(ctx, raw)) }
	return workflow.SetUpdateHandlerWithOptions(ctx, AnswerUpdate, func(ctx workflow.Context, raw converter.RawValue) error {
		g.drain(ctx) // an earlier signal comes first
		answer := g.check(ctx, raw)
		g.take(answer)
		return refusal(answer)
	}, workflow.UpdateHandlerOptions{Validator: validate, Description: "Approve or deny the plan that is waiting"})
}

// refusal returns nil for an answer that counts.
func refusal(answer verdict.Answer) error {
	if answer.Ignored == "" {
		return nil
	}
	return errors.New("the answer was refused: " + answer.Ignored)
}

// check reads an answer, and marks it as ignored unless it can count now.
func (g *gate) check(ctx workflow.Context, raw converter.RawValue) verdict.Answer {
	answer := readAnswer(raw)
	switch {
	case answer.Ignored != "":
	case g.waiting == "" && slices.Contains(g.closed, answer.Plan):
		answer.Ignored = "that plan was no longer waiting"
	case g.waiting == "":
		answer.Ignored = "no plan had been shown for it"
	case answer.Plan != g.waiting:
		answer.Ignored = "it names another plan than the one that was waiting"
	case !workflow.Now(ctx).Before(g.deadline):
		// A server that was down at the deadline may take an answer before it fires the timer.
		answer.Ignored = "it was received after the deadline"
	}
	return answer
}

// take records a checked answer, and closes the gate if it counts.
func (g *gate) take(answer verdict.Answer) {
	if answer.Ignored == "" {
		g.taken = &answer.Approval
		g.close()
	} else if g.ignored++; g.ignored > maxIgnored {
		g.record.MoreIgnored++
		return
	}
	g.record.Answers = append(g.record.Answers, answer)
}

// readAnswer marks as ignored what is not an [Approval].
func readAnswer(raw converter.RawValue) verdict.Answer {
	var given struct {
		Plan      string `json:"plan"`
		Approve   *bool  `json:"approve"`
		By        string `json:"by"`
		Revisions int    `json:"revisions"`
		TrustHook bool   `json:"trust_hook"`
	}
	if raw.Payload() == nil {
		return verdict.Answer{Ignored: "it has no payload"}
	}
	if converter.GetDefaultDataConverter().FromPayload(raw.Payload(), &given) != nil {
		return verdict.Answer{Ignored: `it is not JSON of the form {"plan": DIGEST, "approve": true, "by": NAME}, with any "revisions" as a whole number`}
	}
	answer := verdict.Answer{Approval: Approval{Plan: verdict.Clip(given.Plan, 80), By: verdict.Clip(given.By, 80)}}
	if slices.Contains(noNames, strings.ToUpper(answer.By)) {
		answer.By = "unnamed"
	}
	switch {
	case given.Approve == nil:
		answer.Ignored = `it lacks "approve"`
	case !*given.Approve:
	case given.Revisions < 0 || given.Revisions > verdict.MaxRevisions:
		answer.Ignored = fmt.Sprintf(`its "revisions" is not from 0 to %d`, verdict.MaxRevisions)
	default:
		answer.Approve, answer.Revisions, answer.TrustHook = true, given.Revisions, given.TrustHook
	}
	return answer
}
