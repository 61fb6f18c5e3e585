package checks

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// Measurement is what one of a contract's commands did.
type Measurement struct {
	// Evidence cites its log. It is zero when Failed says why the command could not run.
	Evidence    verdict.Evidence `json:"evidence"`
	Failed      string           `json:"failed,omitempty"`
	Unsandboxed bool             `json:"unsandboxed,omitempty"`
}

// Measure runs a command on a fresh export of the work.
func (c Checker) Measure(ctx context.Context, args []string) (Measurement, error) {
	var out runner.Output
	r, err := c.Runner(ctx)
	if err == nil {
		view := c.Work.View
		out, err = r.Command(ctx, runner.Checkout{Commit: c.Work.Commit, Repo: view.Repo, Tree: view.Tree, Changed: c.Work.Changed}, args)
	}
	switch {
	case cannotRun(err):
		return Measurement{Failed: err.Error()}, nil
	case err != nil:
		return Measurement{}, err
	case out.Outcome == protocol.CouldNotRun || out.Outcome == protocol.Stopped:
		return Measurement{Failed: out.Line, Unsandboxed: unsandboxed(r)}, nil
	}
	return Measurement{Evidence: out.Evidence, Unsandboxed: unsandboxed(r)}, nil
}
