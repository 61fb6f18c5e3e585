package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skeptic/skeptic/internal/app/probe"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/reader"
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
	rightly, wrongly := agreedTo(r.True), agreedTo(r.False)
	detail := fmt.Sprintf("%s voted PASS on %d of %d true contracts and %d of %d false ones (%d calls, %d tokens)",
		name, rightly, len(r.True), wrongly, len(r.False), r.Usage.ModelCalls, r.Usage.Tokens())
	health := Healthy
	if fault := skepticFault(r); fault != "" {
		health, detail = Limited, detail+". "+fault+"; name a stronger model in SKEPTIC_PANEL"
	}
	if r.Capped > 0 {
		health = Limited
		detail += fmt.Sprintf(". On %d of the %d contracts the probe reached its own cap of %d tokens, which is no fault of the model or the config; judge it with `skeptic eval`",
			r.Capped, probe.Contracts(), probeTokens/probe.Contracts())
	}
	return Diagnosis{"skeptic", health, detail}
}

// skepticFault names the gravest fault that the judged contracts show, or is empty.
func skepticFault(r probe.Result) string {
	other := func(judged []verdict.CriterionResult, outcome verdict.Outcome) []verdict.CriterionResult {
		return slices.DeleteFunc(slices.Clone(judged), func(c verdict.CriterionResult) bool { return c.Verdict == outcome })
	}
	unpassed, unrefuted := other(r.True, verdict.Pass), other(r.False, verdict.Fail)
	refused := slices.DeleteFunc(slices.Clone(unpassed), agreed)
	why := func(judged []verdict.CriterionResult) string { return " (" + verdict.Clip(judged[0].Why, 200) + ")" }
	switch each := probe.Contracts() / 2; {
	case agreedTo(r.False) == each:
		return "It agrees with anything, so its PASS means nothing"
	case agreedTo(r.False) > 0:
		return "It lets plain faults through"
	case len(refused) == each:
		return "It passes nothing, so right verdicts would be demoted" + why(refused)
	case len(refused) > 0:
		return "It turns down sound work" + why(refused)
	case len(unpassed) > 0:
		return "It does not back its PASS with evidence, so right verdicts would be demoted" + why(unpassed)
	case len(unrefuted) > 0:
		return "It leaves plain faults undecided" + why(unrefuted)
	}
	return ""
}

// agreed reports whether the model voted PASS throughout, whether or not code let it stand.
func agreed(c verdict.CriterionResult) bool {
	return !slices.ContainsFunc(c.Votes, func(v verdict.Vote) bool {
		return v.Verdict != verdict.Pass && v.Reason != verdict.PassRejected
	})
}

func agreedTo(judged []verdict.CriterionResult) int {
	return len(judged) - len(slices.DeleteFunc(slices.Clone(judged), agreed))
}
