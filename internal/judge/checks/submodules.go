package checks

import (
	"context"
	"slices"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// testSubmodules lists the changed submodules that take part in testing. A submodule
// does if one of scripts changed in it. For a check that runs tests, it also does if
// only tests changed in it, or if it is a folder of tests. Any other submodule is a
// dependency, whose own tests change with it.
func (c change) testSubmodules(ctx context.Context, scripts []string, tests bool) (modules []string, err error) {
	isScript := func(file string) bool { return slices.Contains(scripts, file) }
	isCode := func(file string) bool {
		return !testfiles.IsTest(file) && !testfiles.IsRunnerSettings(file) && (testfiles.IsSource(file) || testfiles.IsManifest(file))
	}
	for _, module := range c.paths {
		if entry, _ := c.from.Lookup(module); !entry.Submodule() {
			continue
		}
		before, err := c.from.within(ctx, module)
		if err != nil {
			return nil, err
		}
		after, err := c.to.within(ctx, module)
		if err != nil {
			return nil, err
		}
		changed := after.Differences(before.Tree)
		onlyTests := slices.ContainsFunc(changed, testfiles.IsTest) && !slices.ContainsFunc(changed, isCode)
		if slices.ContainsFunc(changed, isScript) || tests && (onlyTests || testfiles.IsTest(module+"/")) {
			modules = append(modules, module)
		}
	}
	return modules, nil
}

// within returns what a checkout has at and below path.
func (t tree) within(ctx context.Context, path string) (*gitrepo.Checkout, error) {
	entries := t.Under(path)
	if entry, ok := t.Lookup(path); ok {
		entries = []gitrepo.Entry{entry}
	}
	return t.repo.Checkout(ctx, &gitrepo.Tree{Entries: entries})
}
