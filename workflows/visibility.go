package workflows

import (
	"fmt"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// The search attributes of a run. A namespace must have them all.
var (
	RepoAttribute    = temporal.NewSearchAttributeKeyKeyword("SkepticRepo")
	IssueAttribute   = temporal.NewSearchAttributeKeyInt64("SkepticIssue")
	PhaseAttribute   = temporal.NewSearchAttributeKeyKeyword(activities.PhaseAttribute)
	VerdictAttribute = temporal.NewSearchAttributeKeyKeyword("SkepticVerdict")
)

// SearchAttributes returns the type of each search attribute, by name.
func SearchAttributes() map[string]enumspb.IndexedValueType {
	types := map[string]enumspb.IndexedValueType{}
	for _, key := range []temporal.SearchAttributeKey{RepoAttribute, IssueAttribute, PhaseAttribute, VerdictAttribute} {
		types[key.GetName()] = key.GetValueType()
	}
	return types
}

// Phase is the part of the protocol that a run is in.
type Phase string

// The phases, in order.
const (
	Reading    Phase = "reading"
	Planning   Phase = "planning" // a sweep
	Checking   Phase = "checking"
	Paused     Phase = "paused"                // a sweep
	Waiting    Phase = activities.PhaseWaiting // at the gate
	Running    Phase = "running"               // an approved plan
	Ratifying  Phase = "ratifying"
	Publishing Phase = "publishing"
	Done       Phase = "done"
	// A run that ends with no result is in one of these.
	Cancelled Phase = "cancelled"
	Failed    Phase = "failed"
)

// ProgressQuery is the query that returns a run's [Progress].
const ProgressQuery = "progress"

// Progress is how far a run has got.
type Progress struct {
	Phase Phase `json:"phase"`
	// Checked counts the claims, criteria or issues that have a result, of Total.
	Checked int           `json:"checked"`
	Total   int           `json:"total"`
	Usage   verdict.Usage `json:"usage"`
	// Plan, its digest and its deadline are set while the run is [Waiting].
	Plan       *verdict.Plan `json:"plan,omitempty"`
	PlanDigest string        `json:"plan_digest,omitempty"`
	Deadline   time.Time     `json:"deadline,omitzero"`
	// Attempts counts the commits at which a plan has run.
	Attempts int `json:"attempts,omitempty"`
	// Sweep is set by [Backlog].
	Sweep *SweepProgress `json:"sweep,omitempty"`
}

// indexed reports whether a run was started with search attributes. A child of
// another application may be in a namespace that has none.
func indexed(ctx workflow.Context) bool {
	return workflow.GetTypedSearchAttributes(ctx).ContainsKey(PhaseAttribute)
}

// upsertAttributes updates a run's search attributes, if it has any.
func upsertAttributes(ctx workflow.Context, updates ...temporal.SearchAttributeUpdate) error {
	if !indexed(ctx) {
		return nil
	}
	return workflow.UpsertTypedSearchAttributes(ctx, updates...)
}

// showEnd shows that a run has ended in that phase with err, and returns its last
// phase. Left as it was, the run would seem to wait or to work for ever.
func showEnd(ctx workflow.Context, phase Phase, err error) Phase {
	last, details := Cancelled, fmt.Sprintf("Cancelled in the phase %s. It has no result, and takes no signal.", phase)
	if !temporal.IsCanceledError(err) {
		last, details = Failed, fmt.Sprintf("Failed in the phase %s: %s", phase, markup.Markdown(verdict.Clip(causeOf(err).Error(), 1000)))
	}
	workflow.SetCurrentDetails(ctx, details)
	if workflow.GetVersion(ctx, "index-last-phase", workflow.DefaultVersion, 1) == 1 {
		_ = upsertAttributes(ctx, PhaseAttribute.ValueSet(string(last))) // the run's own error is the one to return
	}
	return last
}

// maxSummary keeps a summary, with the escapes of its JSON form, within Temporal's 400 bytes.
const maxSummary = 180

// summarize makes text, which may be anyone's, into a one-line summary for the UI.
func summarize(text string) string {
	for limit := 120; ; limit -= 10 {
		line := markup.Markdown(verdict.Clip(text, limit))
		// JSON spells each of these in six bytes.
		if len(line)+5*(strings.Count(line, "<")+strings.Count(line, ">")+strings.Count(line, "&")) <= maxSummary {
			return line
		}
	}
}
