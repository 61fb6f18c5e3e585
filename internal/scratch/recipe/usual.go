package recipe

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Usual returns the commands with which a project tests and lints itself. Each list holds
// the ways to do one job, the project's own entry point first.
func (s Source) Usual(ctx context.Context) (jobs [][]string, err error) {
	makefile, makeErr := s.Read(ctx, "Makefile")
	manifest, nodeErr := s.Read(ctx, "package.json")
	declared, err := s.Manifests(ctx)
	target := func(name string) bool {
		return regexp.MustCompile(`(?m)^` + name + `\s*:($|[^=])`).MatchString(makefile)
	}
	var test, lint, more []string
	add := func(list *[]string, ok bool, command string) {
		if ok {
			*list = append(*list, command)
		}
	}
	add(&test, target("test"), "make test")
	add(&test, target("check"), "make check")
	add(&lint, target("lint"), "make lint")
	switch b := BuiltinAt(s.Tree, "."); {
	case b == &nodeRecipe:
		var project struct{ Scripts map[string]string }
		_ = json.Unmarshal([]byte(manifest), &project) // a broken manifest has no scripts
		manager := "npm"
		if s.Has("pnpm-lock.yaml") {
			manager = "pnpm"
		} else if s.Has("yarn.lock") {
			manager = "yarn"
		}
		add(&test, project.Scripts["test"] != "" && !strings.Contains(project.Scripts["test"], "no test specified"), manager+" test")
		add(&lint, project.Scripts["lint"] != "", manager+" run lint")
		add(&more, project.Scripts["typecheck"] != "", manager+" run typecheck")
	case b == &Python || b == nil && Python.Present(s.Tree):
		test = append(test, "python -m pytest")
		add(&lint, strings.Contains(declared, "ruff"), "ruff check .")
		add(&lint, strings.Contains(declared, "flake8"), "flake8")
	case b != nil:
		test, lint = append(test, usualTests[b.Name]...), append(lint, usualLints[b.Name]...)
	}
	return slices.DeleteFunc([][]string{test, lint, more}, func(ways []string) bool { return ways == nil }), errors.Join(err, makeErr, nodeErr)
}

var (
	usualTests = map[string][]string{
		"go": {"go test ./..."}, "rust": {"cargo test"}, "maven": {"mvn test"}, "gradle": {"gradle test"},
		"cmake": {"cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure"}, "autotools": {"autoreconf -i && ./configure && make check"},
	}
	usualLints = map[string][]string{"go": {"go vet ./..."}, "rust": {"cargo clippy"}}
)
