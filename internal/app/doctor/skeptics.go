package doctor

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/system"
)

// probeTokens caps what trying one model as a skeptic may cost.
const probeTokens = 100_000

// ProbeSkeptics tries each model of the panel on contracts whose answers are known.
func ProbeSkeptics(ctx context.Context, st *state.State) []Diagnosis {
	var diagnoses []Diagnosis
	for _, name := range slices.Compact(slices.Sorted(slices.Values(st.Env.Models.Panel))) {
		st.Notify("Trying %s as a skeptic on %d small contracts, for at most %d tokens; --no-probe leaves this out.", name, probeContracts(), probeTokens)
		result, err := probeSkeptic(ctx, st, name)
		if err != nil {
			diagnoses = append(diagnoses, tried("skeptic", "", fmt.Errorf("%s could not be tried: %w", name, err)))
		} else {
			diagnoses = append(diagnoses, diagnoseSkeptic(name, result))
		}
	}
	return diagnoses
}

func probeSkeptic(ctx context.Context, st *state.State, name string) (probeResult, error) {
	completer, err := st.Activities.Completer()
	if err != nil {
		return probeResult{}, err
	}
	dir, err := os.MkdirTemp(st.Cache, "probe-")
	if err != nil {
		return probeResult{}, err
	}
	defer func() { _ = system.Retry(func() error { return os.RemoveAll(dir) }) }() // git may still be reading there
	return probe(ctx, reader.NewSession(completer, st.Env.Models, name, probeTokens), dir)
}

func diagnoseSkeptic(name string, r probeResult) Diagnosis {
	rightly, wrongly := agreedTo(r.True), agreedTo(r.False)
	detail := fmt.Sprintf("%s voted PASS on %d of %d true contracts and %d of %d false ones (%d calls, %d tokens%s)",
		name, rightly, len(r.True), wrongly, len(r.False), r.Usage.ModelCalls, r.Usage.Tokens(), render.Cached(r.Usage.CachedTokens, r.Usage.Tokens()))
	health := Healthy
	if fault := skepticFault(r); fault != "" {
		health, detail = Limited, detail+". "+fault+"; name a stronger model in SKEPTIC_PANEL"
	}
	if r.Capped > 0 {
		health = Limited
		detail += fmt.Sprintf(". On %d of the %d contracts the probe reached its own cap of %d tokens, which is no fault of the model or the config; judge it with `skeptic eval`",
			r.Capped, probeContracts(), probeTokens/probeContracts())
	}
	return Diagnosis{Part: "skeptic", Health: health, Detail: detail}
}

// skepticFault names the gravest fault that the judged contracts show, or is empty.
func skepticFault(r probeResult) string {
	other := func(judged []verdict.CriterionResult, outcome verdict.Outcome) []verdict.CriterionResult {
		return slices.DeleteFunc(slices.Clone(judged), func(c verdict.CriterionResult) bool { return c.Verdict == outcome })
	}
	unpassed, unrefuted := other(r.True, verdict.Pass), other(r.False, verdict.Fail)
	refused := slices.DeleteFunc(slices.Clone(unpassed), agreed)
	why := func(judged []verdict.CriterionResult) string { return " (" + verdict.Clip(judged[0].Why, 200) + ")" }
	switch each := probeContracts() / 2; {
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
