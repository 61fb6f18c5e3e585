package report

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Bar is how far a sweep has got.
type Bar struct {
	Done, Total     int
	Verdicts        map[verdict.Verdict]int
	Waiting, Failed int
	Tokens, Cached  int
	// Left is the time that the rest will take, or 0 if that is unknown.
	Left    time.Duration
	Pausing bool
}

// barCells is the width of the bar where there is room for it.
const barCells = 20

// briefly names the verdicts where a line has no room for them in full.
var briefly = strings.NewReplacer(
	"duplicate", "dup", "already-fixed", "fixed", "by-design", "design", "confirmed", "conf", "not-reproduced", "no-repro", "needs-evidence", "unproven",
	" tokens", " tok", " · ", ", ")

// Line returns the bar with its counts, shortened to fit a terminal.
func (b Bar) Line(style markup.Style) string {
	parts := []string{fmt.Sprintf("%d/%d", b.Done, b.Total)}
	switch {
	case b.Pausing:
		parts = append(parts, "pausing")
	case b.Left >= time.Hour:
		parts = append(parts, strings.TrimSuffix(b.Left.Round(time.Minute).String(), "0s")+" left")
	case b.Left > 0:
		parts = append(parts, b.Left.Round(time.Second).String()+" left")
	}
	if b.Tokens > 0 {
		parts = append(parts, roughly(b.Tokens)+" tokens"+render.Cached(b.Cached, b.Tokens))
	}
	count := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	count(b.Failed, "failed")
	count(b.Waiting, "waiting")
	for _, v := range verdict.Verdicts() {
		count(b.Verdicts[v], string(v))
	}
	line := strings.Join(parts, " · ")
	if !style.Terminal {
		return line
	}
	const leastCells = 5
	room := func() int { return style.Width - 2 - utf8.RuneCountInString(line) }
	if room() < leastCells {
		line = briefly.Replace(line)
	}
	cells := min(max(room(), leastCells), barCells)
	full := cells * b.Done / max(b.Total, 1)
	return strings.Repeat("█", full) + strings.Repeat("░", cells-full) + " " + line
}

func roughly(n int) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e4:
		return fmt.Sprintf("%dk", n/1e3)
	}
	return fmt.Sprint(n)
}
