package sweep

import (
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/core/window"
	"github.com/skeptic/skeptic/internal/platform/config"
)

// These stand in for earlier runs. The total of the tokens is the median of real reports
// in docs/design/measurements.md. The rest is assumed.
var assumed = Spent{
	All:      verdict.Usage{ModelCalls: 10, InputTokens: 21_000, OutputTokens: 2000},
	Skeptics: verdict.Usage{ModelCalls: 2, InputTokens: 5000, OutputTokens: 500},
}

const (
	assumedPerCall = 10 * time.Second
	// enginePerIssue is about what the embedded engine takes, however many issues run at once.
	enginePerIssue = 150 * time.Millisecond
	// A run that took more than waited times the median was paused, or stood at the gate.
	waited = 10
)

// Share is what one issue adds to a sweep, on average.
type Share struct {
	ModelCalls  float64 `json:"model_calls"`
	InputTokens float64 `json:"input_tokens"`
	// CachedTokens is a part of InputTokens.
	CachedTokens float64 `json:"cached_tokens"`
	OutputTokens float64 `json:"output_tokens"`
	// Seconds allows for the issues that run at the same time.
	Seconds float64 `json:"seconds"`
	// Cost is nil unless every model has a price.
	Cost *float64 `json:"cost,omitempty"`
	// Runs counts the earlier runs that the figures come from. With none they are assumed.
	Runs int `json:"runs"`
}

// Tokens returns input and output tokens together.
func (s Share) Tokens() float64 { return s.InputTokens + s.OutputTokens }

// Estimate is what a sweep is expected to take.
type Estimate struct {
	// Issues is how many are to be verified, and Each is the share of one.
	Issues int
	Each   Share
	Model  string
	Limits window.Limits
	// Alike is set if the earlier runs had the sweep's model and layers, and Timed if
	// any of them says how long it took.
	Alike, Timed bool
	// AtRate is set if the limit on requests decides the time.
	AtRate bool
	// Unpriced names the models that the config gives no price for.
	Unpriced []string
}

// Estimator holds the settings of a sweep that bear on its cost.
type Estimator struct {
	Models protocol.Models
	Layers verdict.Layers
	Limits window.Limits
	Prices map[string]config.Price
	// Embedded is set if the sweep would run in the command's own process.
	Embedded bool
}

// Estimate scales the mean of the earlier runs to so many issues.
func (x Estimator) Estimate(issues int, earlier []Spent) Estimate {
	model := x.Models.Model
	e := Estimate{Issues: issues, Model: model, Limits: x.Limits}
	e.Alike = !slices.ContainsFunc(earlier, func(run Spent) bool { return run.Model != model || run.Layers != x.Layers })
	sample := earlier
	if len(sample) == 0 && model != "" {
		sample = []Spent{assumed}
	}
	e.Each = mean(sample, model, func(run Spent) verdict.Usage { return run.All })
	e.Each.Runs = len(earlier)
	if model != "" {
		e.Each.Cost, e.Unpriced = x.cost(e.Each, mean(sample, model, func(run Spent) verdict.Usage { return run.Skeptics }))
	}

	took := usualTime(earlier).Seconds()
	if e.Timed = took > 0; !e.Timed {
		took = time.Second.Seconds() + e.Each.ModelCalls*assumedPerCall.Seconds()
	}
	e.Each.Seconds = took / float64(max(min(x.Limits.Concurrency, issues), 1))
	if x.Embedded {
		e.Each.Seconds = max(e.Each.Seconds, enginePerIssue.Seconds())
	}
	if x.Limits.Rate > 0 {
		paced := e.Each.ModelCalls / float64(x.Limits.Rate) * time.Minute.Seconds()
		e.AtRate, e.Each.Seconds = paced > e.Each.Seconds, max(e.Each.Seconds, paced)
	}
	return e
}

// mean counts cached tokens only for runs with that model, since another may have no cache.
func mean(runs []Spent, model string, part func(Spent) verdict.Usage) (s Share) {
	for _, run := range runs {
		u := part(run)
		s.ModelCalls, s.InputTokens, s.OutputTokens = s.ModelCalls+float64(u.ModelCalls), s.InputTokens+float64(u.InputTokens), s.OutputTokens+float64(u.OutputTokens)
		if run.Model == model {
			s.CachedTokens += float64(u.CachedTokens)
		}
	}
	n := float64(max(len(runs), 1))
	return Share{ModelCalls: s.ModelCalls / n, InputTokens: s.InputTokens / n, CachedTokens: s.CachedTokens / n, OutputTokens: s.OutputTokens / n}
}

// cost prices the skeptics' part as the panel's first model, which is all that an ordinary
// issue uses.
func (x Estimator) cost(all, skeptics Share) (cost *float64, unpriced []string) {
	reader, skeptic := x.Models.Model, x.Models.Model
	if len(x.Models.Panel) > 0 {
		skeptic = x.Models.Panel[0]
	}
	unpriced = subset.Of(slices.Compact([]string{reader, skeptic}), func(model string) bool { _, ok := x.Prices[model]; return !ok })
	if len(unpriced) > 0 {
		return nil, unpriced
	}
	at := func(model string, s Share) float64 {
		return x.Prices[model].Of(s.InputTokens, s.CachedTokens, s.OutputTokens)
	}
	return new(at(reader, all) - at(reader, skeptics) + at(skeptic, skeptics)), nil
}

// usualTime is the mean time of the runs that did not wait, or 0 if none was timed.
func usualTime(runs []Spent) time.Duration {
	var times []time.Duration
	for _, run := range runs {
		if run.Took > 0 {
			times = append(times, run.Took)
		}
	}
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	median := times[(len(times)-1)/2]
	times = subset.Of(times, func(t time.Duration) bool { return t <= waited*median })
	var total time.Duration
	for _, t := range times {
		total += t
	}
	return total / time.Duration(len(times))
}
