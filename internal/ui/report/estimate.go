package report

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/backlog/sweep"
	"github.com/skeptic/skeptic/internal/core/markup"
)

// SweepEstimate writes what a sweep would take, and what the figures rest on. It writes
// nothing if no issue would be verified.
func SweepEstimate(w io.Writer, e sweep.Estimate) error {
	if e.Issues == 0 {
		return nil
	}
	n, each := float64(e.Issues), e.Each
	lines := []string{"\nEstimate, " + groundsOf(e) + ":"}
	add := func(format string, values ...any) { lines = append(lines, "- "+fmt.Sprintf(format, values...)) }
	if e.Model == "" {
		add("Tokens: none, since no model is set")
	} else {
		cached := ""
		if each.CachedTokens > 0 {
			cached = ", of which " + twoDigits(n*each.CachedTokens) + " cached"
		}
		add("Tokens: about %s (input %s%s; output %s)", twoDigits(n*each.Tokens()), twoDigits(n*each.InputTokens), cached, twoDigits(n*each.OutputTokens))
	}
	pace := fmt.Sprintf("%d at a time", min(e.Limits.Concurrency, e.Issues))
	if e.AtRate {
		pace = fmt.Sprintf("at --rate %d", e.Limits.Rate)
	} else if each.Runs > 0 && !e.Timed {
		pace += "; assumed, since those runs were not timed"
	}
	add("Time: about %s, %s", roughTime(n*each.Seconds), pace)
	if each.Cost != nil {
		add("Cost: about %s, at the config's prices", twoDigits(n**each.Cost))
	} else if len(e.Unpriced) > 0 {
		add("Cost: unknown; give %s under `prices` in the config", markup.Join(" and ", markup.Each(e.Unpriced, markup.Code)...).Plain())
	}
	if budget := float64(e.Limits.Budget); budget > 0 && budget < n*each.Tokens() {
		add("--budget would pause it after about %s", markup.Counted(int(math.Ceil(budget/each.Tokens())), "issue").Plain())
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func groundsOf(e sweep.Estimate) string {
	if e.Each.Runs == 0 {
		return "from assumed figures (for this repository's own, first sweep with --limit 10)"
	}
	grounds := "from " + markup.Counted(e.Each.Runs, "earlier run").Plain() + " of this repository"
	if !e.Alike {
		grounds += ", with another model or other layers"
	}
	return grounds
}

// twoDigits writes two significant digits, with commas between thousands.
func twoDigits(n float64) string {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 1, 64), 64)
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(n, 'f', -1, 64), ".")
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + "," + whole[at:]
	}
	return strings.TrimSuffix(whole+"."+fraction, ".")
}

func roughTime(seconds float64) string {
	switch {
	case seconds < 100:
		return twoDigits(math.Ceil(seconds)) + " s"
	case seconds < 100*60:
		return twoDigits(math.Round(seconds/60)) + " min"
	}
	return twoDigits(seconds/3600) + " h"
}
