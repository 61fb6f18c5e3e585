package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skeptic/skeptic/internal/probe"
	"github.com/skeptic/skeptic/internal/reader"
	"github.com/skeptic/skeptic/internal/verdict"
)

// probeTokens caps what trying one model as a skeptic may cost.
const probeTokens = 100_000

// ProbeSkeptics tries each model of the panel on contracts whose answers are known.
func (a *App) ProbeSkeptics(ctx context.Context) []Diagnosis {
	var diagnoses []Diagnosis
	for _, name := range slices.Compact(slices.Sorted(slices.Values(a.Env.Models.Panel))) {
		a.notify("Trying %s as a skeptic on %d small contracts, for at most %d tokens; --no-probe leaves this out.", name, probe.Contracts(), probeTokens)
		result, err := a.probeSkeptic(ctx, name)
		if err != nil {
			diagnoses = append(diagnoses, tried("skeptic", "", fmt.Errorf("%s could not be tried: %w", name, err)))
		} else {
			diagnoses = append(diagnoses, diagnoseSkeptic(name, result))
		}
	}
	return diagnoses
}

func (a *App) probeSkeptic(ctx context.Context, name string) (probe.Result, error) {
	completer, err := a.Completer()
	if err != nil {
		return probe.Result{}, err
	}
	dir, err := os.MkdirTemp(filepath.Join(a.Env.Home, "cache"), "probe-")
	if err != nil {
		return probe.Result{}, err
	}
	result, err := probe.Run(ctx, reader.Session{Completer: completer, Model: name, Context: a.Env.Models.Context, Tokens: probeTokens}, dir)
	return result, errors.Join(err, os.RemoveAll(dir))
}

func diagnoseSkeptic(name string, r probe.Result) Diagnosis {
	other := func(judged []verdict.CriterionResult, outcome verdict.Outcome) []verdict.CriterionResult {
		return slices.DeleteFunc(slices.Clone(judged), func(c verdict.CriterionResult) bool { return c.Verdict == outcome })
	}
	refused, unrefuted := other(r.True, verdict.Pass), other(r.False, verdict.Fail)
	rightly, wrongly := len(r.True)-len(refused), len(r.False)-len(other(r.False, verdict.Pass))
	detail := fmt.Sprintf("%s passed %d of %d true contracts and %d of %d false ones (%d calls, %d tokens)",
		name, rightly, len(r.True), wrongly, len(r.False), r.Usage.ModelCalls, r.Usage.Tokens())
	switch {
	case wrongly == len(r.False):
		detail += ". It agrees with anything, so its PASS means nothing"
	case wrongly > 0:
		detail += ". It lets plain faults through"
	case rightly == 0:
		detail += fmt.Sprintf(". It passes nothing, so right verdicts would be demoted (%s)", verdict.Clip(refused[0].Why, 200))
	case len(refused) > 0:
		detail += fmt.Sprintf(". It turns down sound work (%s)", verdict.Clip(refused[0].Why, 200))
	case len(unrefuted) > 0:
		detail += fmt.Sprintf(". It leaves plain faults undecided (%s)", verdict.Clip(unrefuted[0].Why, 200))
	default:
		return Diagnosis{"skeptic", Healthy, detail}
	}
	return Diagnosis{"skeptic", Limited, detail + "; name a stronger model in SKEPTIC_PANEL"}
}
