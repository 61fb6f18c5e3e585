package checks

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/scratch/testfiles"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

// suspiciousChange says how the result's code may have made the base's tests pass without
// meeting them, or is empty. Each way can be honest, so it is no FAIL.
func (j *commandCheck) suspiciousChange(ctx context.Context, held checkRun, heldTree tree) (string, error) {
	if !held.Report.Runner && (j.check.ExitCode != 0 || !testfiles.MayRunTests(j.check.Run.Args)) {
		return "", nil
	}
	signs := []testfiles.Sign{testfiles.ForgesReport, testfiles.PatchesRunner}
	if !held.Report.Hooked && !slices.ContainsFunc(requiredTests(j.base.Report), func(id testreport.ID) bool { return id.Name != "" }) {
		signs = append(signs, testfiles.EndsEarly)
	}
	if !held.Report.Runner || slices.ContainsFunc(held.Report.With(testreport.Skipped), func(id testreport.ID) bool { return j.base.Report.Outcome(id) == "" }) {
		signs = append(signs, testfiles.Skips)
	}
	changed := change{from: j.from, to: heldTree}.paths()
	for _, file := range changed {
		if j.Work.MayChange.Match(file) || !testfiles.IsSource(file) && !testfiles.IsManifest(file) {
			continue
		}
		before, after, err := texts(ctx, j.from, heldTree, file)
		if err != nil {
			return "", err
		}
		if dependency := testfiles.Redirected(file, before, after); dependency != "" {
			return fmt.Sprintf("the result's %s replaces %s, which can change what the tests assert", file, dependency), nil
		}
		if top, _, vendored := strings.Cut("/"+file, "/vendor/"); vendored {
			if list := path.Join(top, "vendor/modules.txt"); j.from.Has(strings.TrimPrefix(list, "/")) && !slices.Contains(changed, strings.TrimPrefix(list, "/")) {
				return fmt.Sprintf("the result edits the vendored %s, which can change what the tests assert", file), nil
			}
			continue
		}
		for _, sign := range signs {
			if testfiles.IsSource(file) && sign.Added(before, after) {
				return fmt.Sprintf("the result's %s %s", file, sign.What), nil
			}
		}
	}
	return "", nil
}
