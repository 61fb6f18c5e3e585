package cli

import (
	"context"
	"time"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/ui/report"
	"github.com/skeptic/skeptic/workflows"
)

// logEvery is how often a sweep's progress is written where it cannot be redrawn.
const logEvery = 30 * time.Second

// sweepWatcher draws a sweep's progress bar, or without a terminal logs it.
func (s *statusLine) sweepWatcher() runs.Watcher {
	var began time.Time
	var doneBefore int
	logged := time.Now()
	s.draw("starting")
	return func(_ context.Context, p workflows.Progress) error {
		var line string
		switch p.Phase {
		case workflows.Reading:
			line = "syncing the issues from GitHub"
		case workflows.Planning:
			line = "deciding which verdicts still stand"
		default:
			if began.IsZero() {
				began, doneBefore = time.Now(), p.Checked
			}
			bar := report.Bar{
				Done: p.Checked, Total: p.Total, Verdicts: p.Sweep.Verdicts, Waiting: p.Sweep.Waiting, Failed: p.Sweep.Failed,
				Tokens: p.Sweep.Tokens, Pausing: p.Sweep.Paused != nil,
			}
			if done := p.Checked - doneBefore; done > 0 {
				bar.Left = time.Since(began) / time.Duration(done) * time.Duration(p.Total-p.Checked)
			}
			line = bar.Line(s.style)
		}
		if s.draw(line); !s.style.Terminal && time.Since(logged) >= logEvery {
			logged = time.Now()
			s.notify(line)
		}
		return nil
	}
}
