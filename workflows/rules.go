package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
)

// mixedRules is the note on the result of a run that was upgraded on the way. The run's
// id was made by the old release, so no later command takes the result for current.
const mixedRules = "This run began under another release's rules or prompts. Ask again for a result made wholly under this release's."

// The changes that every run meets share one version, since each version of its own
// costs the server a write to its index.
const (
	recordedRules workflow.Version = iota + 1
	abstentionWithoutChild
)

// begunWith reports whether the run began on a release that had that change.
func begunWith(ctx workflow.Context, change workflow.Version) bool {
	return workflow.GetVersion(ctx, "record-rules", workflow.DefaultVersion, abstentionWithoutChild) >= change
}

// recordsRules is false for a run that the first release began. That release did not
// record the answers of rules.
func recordsRules(ctx workflow.Context) bool { return begunWith(ctx, recordedRules) }

// recorded returns a rule's answer, and keeps it in the history. A run in flight then
// replays the same way after the rule has changed. Any other condition that chooses a
// step needs workflow.GetVersion to change. The answer's JSON form is stored data.
func recorded[T any](ctx workflow.Context, summary string, rule func() T) (answer T, err error) {
	if !recordsRules(ctx) {
		return rule(), nil
	}
	err = workflow.SideEffectWithOptions(ctx, workflow.SideEffectOptions{Summary: summary}, func(workflow.Context) any { return rule() }).Get(&answer)
	return answer, err
}

// upgraded reports whether the run began under other rules or prompts than this
// worker's. It must be a run's first call, and may change no command.
func upgraded(ctx workflow.Context) (bool, error) {
	began, err := recorded(ctx, "The release that began the run", activities.Release)
	return !recordsRules(ctx) || began != activities.Release(), err
}
