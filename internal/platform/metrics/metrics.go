// Package metrics counts what a worker does, and serves the counts to Prometheus
// together with the Temporal SDK's. Start at [New].
package metrics

import (
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/uber-go/tally/v4"
	tallyprometheus "github.com/uber-go/tally/v4/prometheus"
	"go.temporal.io/sdk/client"
	sdktally "go.temporal.io/sdk/contrib/tally"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// latencyBuckets reach from a call to Temporal to a long build, in seconds.
var latencyBuckets = []float64{0.005, 0.025, 0.1, 0.5, 2, 10, 30, 120, 600, 3600}

// Metrics holds the counts of one process. It is safe for concurrent use.
type Metrics struct {
	http.Handler
	io.Closer

	sdk                                                      client.MetricsHandler
	verdicts, ratifications, calls, tokens, cached, failures *prometheus.CounterVec
}

// New starts every figure at zero. Builds tells how many are running.
func New(builds func() int) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reporter := tallyprometheus.NewReporter(tallyprometheus.Options{
		Registerer: registry, DefaultTimerType: tallyprometheus.HistogramTimerType, DefaultHistogramBuckets: latencyBuckets,
		// The default panics when the SDK gives one name two sets of labels. The second set goes uncounted.
		OnRegisterError: func(error) {},
	})
	scope, closer := tally.NewRootScope(tally.ScopeOptions{
		CachedReporter: reporter, Separator: tallyprometheus.DefaultSeparator,
		SanitizeOptions: &sdktally.PrometheusSanitizeOptions, OmitCardinalityMetrics: true,
	}, time.Second)

	factory := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	m := &Metrics{
		Handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), Closer: closer,
		sdk:           sdktally.NewMetricsHandler(sdktally.NewPrometheusNamingScope(scope)),
		verdicts:      counter("skeptic_verdicts_total", "Issues that got a verdict.", "verdict"),
		ratifications: counter("skeptic_ratifications_total", "Results and draft verdicts that were judged.", "outcome"),
		calls:         counter("skeptic_model_calls_total", "Requests sent to a model.", "model", "result"),
		tokens:        counter("skeptic_model_tokens_total", "Tokens in the requests that a model answered, and in its replies.", "model", "direction"),
		cached:        counter("skeptic_model_cached_tokens_total", "The input tokens that a model's server read from its prompt cache.", "model"),
		failures:      counter("skeptic_step_failures_total", "Attempts at a step that failed.", "step", "type", "retried"),
	}
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "skeptic_builds_running", Help: "Plans, checks and hooks that are running."},
		func() float64 { return float64(builds()) })
	for _, v := range verdict.Verdicts() {
		m.verdicts.WithLabelValues(string(v))
	}
	for _, outcome := range []verdict.Outcome{verdict.Pass, verdict.Fail, verdict.Inconclusive} {
		m.ratifications.WithLabelValues(string(outcome))
	}
	return m
}

// SDK returns the handler for a Temporal client.
func (m *Metrics) SDK() client.MetricsHandler { return m.sdk }

// Verdict counts an issue's verdict.
func (m *Metrics) Verdict(v verdict.Verdict) { m.verdicts.WithLabelValues(string(v)).Inc() }

// Ratification counts a judgement.
func (m *Metrics) Ratification(outcome verdict.Outcome) {
	m.ratifications.WithLabelValues(string(outcome)).Inc()
}

// ModelCall counts a request to a model, and what it used.
func (m *Metrics) ModelCall(model, result string, usage verdict.Usage) {
	m.calls.WithLabelValues(model, result).Inc()
	m.tokens.WithLabelValues(model, "input").Add(float64(max(usage.InputTokens, 0)))
	m.tokens.WithLabelValues(model, "output").Add(float64(max(usage.OutputTokens, 0)))
	m.cached.WithLabelValues(model).Add(float64(max(usage.CachedTokens, 0)))
}

// StepFailure counts a failed attempt at an activity.
func (m *Metrics) StepFailure(step, failure string, retried bool) {
	m.failures.WithLabelValues(step, failure, strconv.FormatBool(retried)).Inc()
}
