package cli

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/cli/go-gh/v2/pkg/text"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/ui/report"
	"github.com/skeptic/skeptic/workflows"
)

// statusLine shares stderr between notices and, on a terminal, one line of
// progress that is redrawn in place. It is safe for concurrent use.
type statusLine struct {
	out   io.Writer
	style markup.Style

	mu    sync.Mutex
	drawn bool
	// redraw is set while the line moves by itself.
	redraw *time.Timer
}

func newStatusLine(out io.Writer) *statusLine { return &statusLine{out: out, style: styleOf(out)} }

func (s *statusLine) notify(message string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
	fmt.Fprintln(s.out, markup.Plain(message))
}

func (s *statusLine) draw(line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.write(line)
}

// frameEvery is how often a line that moves is drawn.
const frameEvery = 250 * time.Millisecond

// animate draws what line returns, now and again until anything else is written.
func (s *statusLine) animate(line func() string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writeFrame(line)
}

func (s *statusLine) writeFrame(line func() string) {
	s.write(line())
	var own *time.Timer
	own = time.AfterFunc(frameEvery, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.redraw == own {
			s.writeFrame(line)
		}
	})
	s.redraw = own
}

func (s *statusLine) write(line string) {
	s.redraw = nil
	if s.style.Terminal {
		fmt.Fprint(s.out, "\r", text.Truncate(s.style.Width-1, line), "\x1b[K")
		s.drawn = true
	}
}

func (s *statusLine) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.erase()
}

func (s *statusLine) erase() {
	s.redraw = nil
	if s.drawn {
		fmt.Fprint(s.out, "\r\x1b[K")
		s.drawn = false
	}
}

// watcher draws a run's progress. It is nil where there is no terminal to draw on.
func (s *statusLine) watcher() runs.Watcher {
	if !s.style.Terminal {
		return nil
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	started := time.Now()
	s.draw("  starting")
	return func(_ context.Context, p workflows.Progress) error {
		line := string(p.Phase)
		if p.Phase == workflows.Running {
			line += fmt.Sprintf(" · commit %d of the plan", p.Attempts+1)
		} else if p.Total > 0 {
			line += fmt.Sprintf(" · %d of %d checked", p.Checked, p.Total)
		}
		if p.Usage.ModelCalls > 0 {
			line += fmt.Sprintf(" · %d tokens%s", p.Usage.Tokens(), render.Cached(p.Usage.CachedTokens, p.Usage.Tokens()))
		}
		s.animate(func() string {
			spent := time.Since(started)
			return fmt.Sprintf("%c %s · %s", spinner[int(spent/frameEvery)%len(spinner)], line, spent.Round(time.Second))
		})
		return nil
	}
}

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
				Tokens: p.Sweep.Tokens, Cached: p.Sweep.CachedTokens, Pausing: p.Sweep.Paused != nil,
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
