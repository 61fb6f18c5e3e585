package workflows

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// ApprovalSignal is the signal that answers the gate, with an [Approval].
const ApprovalSignal = "layer2-approval"

// Approval releases or denies the one plan whose digest it names.
type Approval = verdict.Approval

// maxIgnored is how many ignored answers a verdict lists. The rest are counted.
const maxIgnored = 20

// noNames are what an answer holds whose sender left its "by" as the run's details
// or the docs show it.
var noNames = []string{"", "YOUR NAME", "NAME"}

// gate takes the answers to a run's plans. Signals stay in their channel until
// the gate reads them: a receiver running beside the workflow could be handed an
// early one, and only get its turn after the gate has opened.
type gate struct {
	signals workflow.ReceiveChannel
	// record receives the answers.
	record  *verdict.Layer2
	ignored int
	// closed holds the digests of the plans that no longer wait.
	closed []string
}

// drain records the signals that came while no plan was waiting.
func (g *gate) drain() {
	for {
		// The SDK drops a signal that does not decode, and a raw value always does.
		var raw converter.RawValue
		if !g.signals.ReceiveAsync(&raw) {
			return
		}
		answer := readAnswer(raw)
		why := "no plan had been shown for it"
		if slices.Contains(g.closed, answer.Plan) {
			why = "that plan was no longer waiting"
		}
		answer.Ignored = cmp.Or(answer.Ignored, why)
		g.keep(answer)
	}
}

// await returns the first answer to the plan, or nil at the deadline. The caller
// drains the gate and shows the plan, without blocking in between.
func (g *gate) await(ctx workflow.Context, digest string, deadline time.Time) (*Approval, error) {
	timing, stop := workflow.WithCancel(ctx)
	defer stop()
	var taken *Approval
	over := false
	selector := workflow.NewSelector(ctx)
	selector.AddReceive(g.signals, func(signals workflow.ReceiveChannel, _ bool) {
		var raw converter.RawValue
		signals.Receive(ctx, &raw)
		answer := readAnswer(raw)
		switch {
		case answer.Ignored != "":
		case answer.Plan != digest:
			answer.Ignored = "it names another plan than the one that was waiting"
		case !workflow.Now(ctx).Before(deadline):
			// A server that was down at the deadline may take a signal before it fires the timer.
			answer.Ignored = "it was received after the deadline"
		default:
			taken = &answer.Approval
		}
		g.keep(answer)
	})
	timer := workflow.NewTimerWithOptions(timing, deadline.Sub(workflow.Now(ctx)), workflow.TimerOptions{Summary: "The plan expires"})
	selector.AddFuture(timer, func(workflow.Future) { over = true })
	for taken == nil && !over {
		selector.Select(ctx)
	}
	g.closed = append(g.closed, digest)
	return taken, ctx.Err()
}

func (g *gate) keep(answer verdict.Answer) {
	if answer.Ignored != "" {
		if g.ignored++; g.ignored > maxIgnored {
			g.record.MoreIgnored++
			return
		}
	}
	g.record.Answers = append(g.record.Answers, answer)
}

// readAnswer marks as ignored what is not an [Approval].
func readAnswer(raw converter.RawValue) verdict.Answer {
	var given struct {
		Plan    string `json:"plan"`
		Approve *bool  `json:"approve"`
		By      string `json:"by"`
	}
	if raw.Payload() == nil {
		return verdict.Answer{Ignored: "it has no payload"}
	}
	if converter.GetDefaultDataConverter().FromPayload(raw.Payload(), &given) != nil {
		return verdict.Answer{Ignored: `it is not JSON of the form {"plan": DIGEST, "approve": true, "by": NAME}`}
	}
	answer := verdict.Answer{Approval: Approval{Plan: verdict.Clip(given.Plan, 80), By: verdict.Clip(given.By, 80)}}
	if slices.Contains(noNames, strings.ToUpper(answer.By)) {
		answer.By = "unnamed"
	}
	if given.Approve == nil {
		answer.Ignored = `it lacks "approve"`
	} else {
		answer.Approve = *given.Approve
	}
	return answer
}
