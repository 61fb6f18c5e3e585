package runner

import (
	"context"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

var (
	// notInstalled matches what code prints when something that it needs was not installed.
	notInstalled = regexp.MustCompile(`ImportError|No module named|PackageNotFound|fixture '.*' not found|not natively supported|unrecognized arguments|` +
		`Unknown config option|Cannot find module|could not be resolved`)
	missingModule = regexp.MustCompile(`No module named '?(\w+)'?$|Cannot find (?:module|package) '(@?\w[^']*)'`)
	otherVersion  = regexp.MustCompile(`cannot import name .*/site-packages/`)
	// needsInstall matches what needs the network, or an install script that the fetch does not run.
	needsInstall = regexp.MustCompile(`Could not resolve host|ENETUNREACH|No matching distribution|Could not locate the bindings file|Cannot find module '.*\.node'`)
)

// hindrance names something that this run lacked and that a run by hand would have
// had. It is empty unless the export lacked files, or the output suggests that
// something else was missing.
func (w *workspace) hindrance(ctx context.Context, src recipe.Source, last ran) (_ string, err error) {
	if line := last.firstLine(func(line string) bool { return sandboxDenial.MatchString(line) || needsInstall.MatchString(line) }); line != "" {
		return "a check has no network, no .git and no install scripts, and it printed: " + line, nil
	}
	if w.failedOptional != nil && notInstalled.MatchString(last.Output) {
		return "its environment could not be built: " + verdict.Clip(w.failedOptional.errorLine(), maxLineBytes), nil
	}
	var manifests string
	if last.firstLine(missingModule.MatchString) != "" {
		if manifests, err = src.Manifests(ctx); err != nil {
			return "", err
		}
	}
	if line := last.firstLine(func(line string) bool { return otherVersion.MatchString(line) || w.lacksDeclared(line, manifests) }); line != "" {
		return "the fetch did not install what the project expects: " + line, nil
	}
	return w.files.Lacks(), nil
}

// lacksDeclared reports whether a line complains of a missing module that the fetch
// should have installed: the manifests name it, and it is not in the tree.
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
	return strings.Contains(manifests+" pytest", recipe.NormalName(name))
}
