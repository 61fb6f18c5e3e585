package config

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Layer2 is the part of the config that says what may run, and within what limits.
type Layer2 struct {
	// Recipes replace stages of the built-in recipe of the same name, or add one.
	Recipes map[string]Recipe `json:"recipes,omitempty" yaml:"recipes"`
	// Hooks are commands that a claim may run without approval.
	Hooks map[string]Hook `json:"hooks,omitempty" yaml:"hooks"`
	// Registered are the hooks of the default branch's agent settings. No config sets them.
	Registered []verdict.Hook `json:"registered,omitempty" yaml:"-"`
	// Commands are the argument lists that a contract may name.
	Commands map[string][]string `json:"commands,omitempty" yaml:"commands"`
	Scratch  Scratch             `json:"scratch,omitzero"   yaml:"scratch"`
}

// BuiltinRecipes names the recipes that need no config.
func BuiltinRecipes() []string {
	return []string{"go", "python", "node", "rust", "maven", "gradle", "cmake", "autotools", "make"}
}

// Recipe says how to fetch, build and test. Every command is an argument list.
type Recipe struct {
	Description string `json:"description,omitempty" yaml:"description"`
	// Like names a built-in recipe. It supplies the stages that are left out here, the
	// registry settings, and the way that test output is read.
	Like string `json:"like,omitempty" yaml:"like"`
	// Fetch runs with network, and no other stage does.
	Fetch [][]string `json:"fetch,omitempty" yaml:"fetch"`
	// Generate makes a project, which Build then builds in Dir.
	Generate [][]string `json:"generate,omitempty" yaml:"generate"`
	Build    [][]string `json:"build,omitempty"    yaml:"build"`
	// Test runs one test: {test} stands for its name and {path} for its file.
	Test []string `json:"test,omitempty" yaml:"test"`
	// Dir is where Build and Test run, from the root of the repository.
	Dir string            `json:"dir,omitempty" yaml:"dir"`
	Env map[string]string `json:"env,omitempty" yaml:"env"`
	// Environment pins what skeptic would otherwise choose from each commit.
	Environment verdict.Pins `json:"environment,omitzero" yaml:"environment"`
	// Passed and Failed are what Test prints of a test, with {test} for its name.
	Passed string `json:"passed,omitempty" yaml:"passed"`
	Failed string `json:"failed,omitempty" yaml:"failed"`
}

// Hook is a command of the repository that runs in a throwaway checkout.
type Hook struct {
	// Description tells a model what the hook does and what input it takes.
	Description string `json:"description,omitempty" yaml:"description"`
	// Run is the argument list. In it and in the input, {id} is the run's unique id.
	Run []string `json:"run" yaml:"run"`
	// Args are the arguments that a claim may add to Run.
	Args []string `json:"args,omitempty" yaml:"args"`
	// Stdin lets a claim supply standard input.
	Stdin bool `json:"stdin,omitempty" yaml:"stdin"`
}

// Scratch holds the sandbox's settings. A zero field takes its default.
type Scratch struct {
	// Timeout and ApprovalTimeout are durations such as "90s" or "72h".
	Timeout         string `json:"timeout,omitempty"          yaml:"timeout"`
	ApprovalTimeout string `json:"approval_timeout,omitempty" yaml:"approval_timeout"`
	MemoryMiB       int    `json:"memory_mib,omitempty"       yaml:"memory_mib"`
	Processes       int    `json:"processes,omitempty"        yaml:"processes"`
	OutputKiB       int    `json:"output_kib,omitempty"       yaml:"output_kib"`
	// Image is the container image to use where bubblewrap does not work.
	Image string `json:"image,omitempty" yaml:"image"`
}

// Limits returns the caps on each command.
func (s Scratch) Limits() verdict.Limits {
	return verdict.Limits{
		Seconds:   int(durationOr(s.Timeout, 10*time.Minute).Seconds()),
		MemoryMiB: cmp.Or(s.MemoryMiB, 4096),
		Processes: cmp.Or(s.Processes, 512),
		OutputKiB: cmp.Or(s.OutputKiB, 4096),
	}
}

// ApprovalWait returns how long a plan waits at the gate.
func (s Scratch) ApprovalWait() time.Duration { return durationOr(s.ApprovalTimeout, 72*time.Hour) }

func durationOr(text string, fallback time.Duration) time.Duration {
	if d, err := time.ParseDuration(text); err == nil {
		return d
	}
	return fallback
}

var (
	layer2Name   = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	imageName    = regexp.MustCompile(`^[A-Za-z0-9][\w./:@-]*$`)
)

func (l Layer2) validate() error {
	return cmp.Or(
		eachNamed("recipes", l.Recipes, checkRecipe),
		eachNamed("hooks", l.Hooks, func(_ string, h Hook) error { return CheckCommand(h.Run, "run") }),
		eachNamed("commands", l.Commands, func(_ string, args []string) error { return CheckCommand(args) }),
		l.Scratch.check(),
	)
}

func eachNamed[T any](section string, named map[string]T, check func(string, T) error) error {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !layer2Name.MatchString(name) {
			return &KeyError{[]string{section, name}, "use letters, digits, dots, dashes and underscores in a name"}
		}
		if err, ok := errors.AsType[*KeyError](check(name, named[name])); ok {
			return &KeyError{append([]string{section, name}, err.Keys...), err.Problem}
		}
	}
	return nil
}

// CheckCommand returns a [KeyError] at keys if args is not a list that can run.
func CheckCommand(args []string, keys ...string) error {
	switch {
	case len(args) == 0 || args[0] == "" || args[0][0] == '-':
		return &KeyError{keys, "give an argument list that starts with a program, such as [make, test]"}
	case len(args) == 1 && strings.Contains(args[0], " ") && !strings.Contains(strings.Fields(args[0] + " x")[0], "/"):
		return &KeyError{keys, "no shell splits a command: give each argument by itself, such as [make, test]"}
	case strings.Contains(strings.Join(args, ""), "\x00"):
		return &KeyError{keys, "an argument cannot hold a NUL character"}
	}
	return nil
}

func checkRecipe(name string, r Recipe) error {
	builtin := slices.Contains(BuiltinRecipes(), name)
	alone := !builtin && r.Like == ""
	switch {
	case r.Like != "" && (!slices.Contains(BuiltinRecipes(), r.Like) || builtin && r.Like != name):
		return &KeyError{[]string{"like"}, "only a recipe with a new name takes this; use one of " + strings.Join(BuiltinRecipes(), ", ")}
	case alone && len(r.Build) == 0 && len(r.Test) == 0:
		return &KeyError{nil, "give build, test or like"}
	case r.Dir != "" && !filepath.IsLocal(r.Dir):
		return &KeyError{[]string{"dir"}, "give a folder inside the repository"}
	case alone && r.Test != nil || r.Passed != "" || r.Failed != "":
		if !strings.Contains(r.Passed, "{test}") || !strings.Contains(r.Failed, "{test}") {
			return &KeyError{nil, "an exit code alone is never a pass: give passed and failed, each with {test} in it"}
		}
	}
	for _, variable := range slices.Sorted(maps.Keys(r.Env)) {
		if !variableName.MatchString(variable) {
			return &KeyError{[]string{"env", variable}, "use letters, digits and underscores in a variable's name"}
		}
	}
	if key, problem := r.Environment.Check(); key != "" {
		return &KeyError{[]string{"environment", key}, problem}
	}
	return r.checkCommands()
}

func (r Recipe) checkCommands() error {
	stages := map[string][][]string{"fetch": r.Fetch, "generate": r.Generate, "build": r.Build}
	if r.Test != nil {
		stages["test"] = [][]string{r.Test}
	}
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		for _, args := range stages[stage] {
			if err := CheckCommand(args, stage); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Scratch) check() error {
	duration := func(key, text string) error {
		if text != "" && durationOr(text, 0) < time.Second {
			return &KeyError{[]string{"scratch", key}, "give a duration of a second or more, such as 90s, 10m or 72h"}
		}
		return nil
	}
	count := func(key string, n int) error {
		if n < 0 || n > 1<<22 {
			return &KeyError{[]string{"scratch", key}, "give a number from 1 to 4194304"}
		}
		return nil
	}
	if s.Image != "" && !imageName.MatchString(s.Image) {
		return &KeyError{[]string{"scratch", "image"}, "give the name of a container image, such as golang:1.26"}
	}
	return cmp.Or(duration("timeout", s.Timeout), duration("approval_timeout", s.ApprovalTimeout),
		count("memory_mib", s.MemoryMiB), count("processes", s.Processes), count("output_kib", s.OutputKiB))
}
