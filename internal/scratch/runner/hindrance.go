package runner

import (
	"context"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

var missingModule = regexp.MustCompile(`No module named '?(\w+)'?$|Cannot find (?:module|package) '(@?\w[^']*)'`)

// hindrance names something that this run lacked and that a run by hand would have had,
// or is empty. Such a lack can fail one test in an environment where others pass.
func (w *workspace) hindrance(ctx context.Context, src recipe.Source, last ran) (string, error) {
	if line := last.firstLine(sandboxDenial.MatchString); line != "" {
		return "a check has no network and no .git, and it printed: " + line, nil
	}
	if last.firstLine(missingModule.MatchString) == "" {
		return w.files.Lacks(), nil
	}
	manifests, err := src.Manifests(ctx)
	if line := last.firstLine(func(line string) bool { return w.lacksDeclared(line, manifests) }); line != "" {
		return "the fetch did not install what the project expects: " + w.withSetUp(line), err
	}
	return w.files.Lacks(), err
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
