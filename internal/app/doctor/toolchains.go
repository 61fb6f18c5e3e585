package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// tryToolchains says which toolchains the repository's recipes would find, and whether
// the others can be got. It needs a sandbox that works.
func tryToolchains(ctx context.Context, st *state.State, found target.Target, settings config.Config) []Diagnosis {
	r, err := st.Activities.Scratch.Runner(ctx, activities.Project(found.Repo, found.Source, settings), st.Store, false)
	if err != nil {
		return []Diagnosis{tried("toolchain", "", err)}
	}
	micromamba, err := r.Installed(ctx, &environment.Micromamba)
	diagnoses := []Diagnosis{tried("micromamba", "gets the toolchains that are not installed", err)}
	if err == nil && len(micromamba) == 0 {
		diagnoses[0] = Diagnosis{Part: "micromamba", Health: Limited, Detail: "not on PATH, so an old commit runs with the closest toolchain that is installed; " +
			"install it with your package manager, or see https://mamba.readthedocs.io"}
	}
	if found.Repo == nil {
		return diagnoses
	}
	needs, err := r.Toolchains(ctx, found.Source.Commit)
	if err != nil {
		return append(diagnoses, tried("toolchain", "", err))
	}
	for _, need := range needs {
		installed, err := r.Installed(ctx, need.Toolchain)
		switch i := slices.IndexFunc(installed, need.Fits); {
		case err != nil:
			diagnoses = append(diagnoses, tried(need.Name, "", err))
		case i >= 0:
			diagnoses = append(diagnoses, tried(need.Name, installed[i].Version+" in "+installed[i].Root, nil))
		case len(micromamba) > 0 || len(need.Install) > 0:
			diagnoses = append(diagnoses, tried(need.Name, fmt.Sprintf("%s is not installed, and will be downloaded into the cache when it is needed; to avoid that, put it on PATH", need), nil))
		default:
			diagnoses = append(diagnoses, Diagnosis{Part: need.Name, Health: Limited, Detail: fmt.Sprintf("%s is not installed; put it on PATH, or install micromamba, which gets it", need)})
		}
	}
	return diagnoses
}

// Build builds the repository with each recipe that fits it, in the sandbox. A build that
// works comes with the config that pins its environment.
func Build(ctx context.Context, st *state.State, where target.Where, configFile string) []Diagnosis {
	repository, found, settings := tryRepository(ctx, st, where, configFile)
	if found.Repo == nil || repository.Health == Broken {
		return []Diagnosis{{Part: "build", Health: Broken, Detail: "there is nothing to build: " + repository.Detail}}
	}
	r, err := st.Activities.Scratch.Runner(ctx, activities.Project(found.Repo, found.Source, settings), st.Store, false)
	var trials []runner.Trial
	if err == nil {
		trials, err = r.TryBuilds(ctx, found.Source.Commit)
	}
	if err != nil {
		return []Diagnosis{tried("build", "", err)}
	}
	if len(trials) == 0 {
		return []Diagnosis{{Part: "build", Health: Broken, Detail: "no built-in recipe fits this tree; declare one in " + config.FileName}}
	}
	var diagnoses []Diagnosis
	for _, t := range trials {
		d := Diagnosis{Part: "build", Health: Healthy, Detail: strings.TrimSuffix(fmt.Sprintf("recipe %s builds with %s", t.Recipe, t.Environment), " with ")}
		switch {
		case t.Outcome != protocol.Passed:
			d.Health, d.Detail = Broken, fmt.Sprintf("recipe %s does not build: %s (see %s in the store); pin another toolchain, date or package under recipes.%[1]s.environment in %[4]s",
				t.Recipe, t.Line, t.Evidence.Log, config.FileName)
		case t.Lacks != "":
			d.Health, d.Detail = Limited, d.Detail+", but: "+t.Lacks
			fallthrough
		default:
			d.Config = pinned(t.Recipe, t.Pins)
		}
		diagnoses = append(diagnoses, d)
	}
	return diagnoses
}

// pinned returns the text of a config with those pins, or "" if there are none.
func pinned(recipe string, pins verdict.Pins) string {
	if pins.IsZero() {
		return ""
	}
	type settings struct{ Environment verdict.Pins }
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(map[string]map[string]settings{"recipes": {recipe: {pins}}}) // strings always encode
	_ = encoder.Close()
	return text.String()
}
