package runner

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

var (
	// unbuilt matches what code prints when something that it needs was not installed.
	unbuilt = regexp.MustCompile(`ImportError|No module named|PackageNotFound|fixture '.*' not found|not natively supported|unrecognized arguments|` +
		`Unknown config option|Cannot find module|could not be resolved`)
	missingModule = regexp.MustCompile(`No module named '?(\w+)'?$|Cannot find (?:module|package) '(@?\w[^']*)'`)
	otherVersion  = regexp.MustCompile(`cannot import name .*/site-packages/`)
	// needsInstall matches what needs the network, or an install script that the fetch does not run.
	needsInstall = regexp.MustCompile(`Could not resolve host|ENETUNREACH|No matching distribution|Could not locate the bindings file|Cannot find module '.*\.node'`)
)

// hindrance names what this run lacked that a run by hand would have had, as far as
// its output suggests that it mattered. It is empty if there is nothing.
func (w *workspace) hindrance(ctx context.Context, src recipe.Source, last ran) (_ string, err error) {
	lines := strings.Split(last.Output, "\n")
	if line := firstLine(lines, func(line string) bool { return confined.MatchString(line) || needsInstall.MatchString(line) }); line != "" {
		return "a check has no network, no .git and no install scripts, and it printed: " + line, nil
	}
	if w.unready != nil && unbuilt.MatchString(last.Output) {
		why := cmp.Or(firstLine(strings.Split(w.unready.Output, "\n"), complaint.MatchString), lastLine(*w.unready))
		return "its environment could not be built: " + verdict.Clip(why, maxLineBytes), nil
	}
	var manifests string
	if slices.ContainsFunc(lines, missingModule.MatchString) {
		if manifests, err = src.Manifests(ctx); err != nil {
			return "", err
		}
	}
	if line := firstLine(lines, func(line string) bool { return otherVersion.MatchString(line) || w.lacksDeclared(line, manifests) }); line != "" {
		return "the fetch did not install what the project expects: " + line, nil
	}
	return w.files.Lacks(), nil
}

// lacksDeclared reports whether a line misses a module that a manifest names and the tree does not hold.
func (w *workspace) lacksDeclared(line, manifests string) bool {
	match := missingModule.FindStringSubmatch(line)
	if match == nil {
		return false
	}
	name := match[1] + match[2]
	for _, entry := range w.files.Entries {
		if strings.Contains("/"+strings.TrimSuffix(entry.Path, ".py")+"/", "/"+name+"/") {
			return false
		}
	}
	return strings.Contains(manifests+" pytest", recipe.PlainName(name))
}
