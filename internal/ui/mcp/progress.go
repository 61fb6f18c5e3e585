package mcp

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/workflows"
)

// repeatEvery is how often unchanged progress is sent again, since clients give
// up on a call that stays silent.
const repeatEvery = 10 * time.Second

// watcher returns a function that tells the client of a run's progress, or nil if
// the call did not ask for progress.
func watcher(ctx context.Context, call *sdk.CallToolRequest) runs.Watcher {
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
