package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/markup"
)

// reasonsShown is how many posts that were not written a run's details name.
const reasonsShown = 20

// PublishInput is a list of posts that the caller has stored.
type PublishInput struct {
	Posts activities.Posts `json:"posts"`
	// Tally is set only by a run that continues as new.
	Tally PublishTally `json:"tally,omitzero"`
}

// PublishTally counts the posts that have an outcome.
type PublishTally struct {
	Done int `json:"done"`
	// Left counts those that were skipped or refused, and Reasons has the first of them.
	Left    int                          `json:"left"`
	Reasons []activities.WritePostResult `json:"reasons,omitempty"`
}

// Publish writes posts to GitHub, one at a time. No workflow starts it: only a command that
// has a maintainer's consent does.
func Publish(ctx workflow.Context, in PublishInput) (PublishTally, error) {
	t, phase := &in.Tally, Publishing
	if err := workflow.SetQueryHandler(ctx, ProgressQuery, func() (Progress, error) {
		return Progress{Phase: phase, Checked: t.Done + t.Left, Total: in.Posts.Count}, nil
	}); err != nil {
		return *t, err
	}
	err := upsertAttributes(ctx, PhaseAttribute.ValueSet(string(phase)))
	for n := t.Done + t.Left + 1; n <= in.Posts.Count && err == nil; n++ {
		if historyIsLong(ctx) {
			return *t, workflow.NewContinueAsNewError(ctx, Publish, in)
		}
		workflow.SetCurrentDetails(ctx, in.details())
		var result activities.WritePostResult
		result, err = do[activities.WritePostResult](ctx, fmt.Sprintf("Write post %d of %d", n, in.Posts.Count), steps.WritePost, activities.WritePostInput{Posts: in.Posts, N: n})
		if err == nil {
			t.count(result)
		}
	}
	// The step of a process that was killed ends in a timeout, even once it is cancelled.
	if err = cmp.Or(ctx.Err(), err); err != nil {
		phase = showEnd(ctx, phase, err)
		return *t, err
	}
	phase = Done
	workflow.SetCurrentDetails(ctx, in.details())
	return *t, upsertAttributes(ctx, PhaseAttribute.ValueSet(string(phase)))
}

func (t *PublishTally) count(result activities.WritePostResult) {
	if result.Done {
		t.Done++
	} else if t.Left++; t.Left <= reasonsShown {
		t.Reasons = append(t.Reasons, result)
	}
}

func (in PublishInput) details() string {
	text := fmt.Sprintf("Of %d posts, %d are done, and %d were skipped or refused.\n\n", in.Posts.Count, in.Tally.Done, in.Tally.Left)
	for _, left := range in.Tally.Reasons {
		text += fmt.Sprintf("- Issue %d: %s\n", left.Issue, markup.Markdown(left.Why))
	}
	return text
}
