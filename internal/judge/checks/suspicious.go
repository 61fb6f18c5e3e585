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

// suspiciousChange names a change by which the result may have made the base's tests
// pass without meeting them, or returns "". Such a change can be honest, so it is no
// reason for a FAIL.
func (c *commandCheck) suspiciousChange(ctx context.Context, withBase checkRun, withBaseTree tree) (string, error) {
	if !withBase.Report.Runner && (c.check.ExitCode != 0 || !testfiles.MayRunTests(c.check.Run.Args)) {
		return "", nil
	}
	signs := []testfiles.Sign{testfiles.ForgesReport, testfiles.PatchesRunner}
	if !withBase.Report.Hooked && !slices.ContainsFunc(requiredTests(c.base.Report), func(id testreport.ID) bool { return id.Name != "" }) {
		signs = append(signs, testfiles.EndsEarly)
	}
	if !withBase.Report.Runner || slices.ContainsFunc(withBase.Report.With(testreport.Skipped), func(id testreport.ID) bool { return c.base.Report.Outcome(id) == "" }) {
		signs = append(signs, testfiles.Skips)
	}
	changed := c.differences(withBaseTree)
	for _, file := range changed {
		if c.Work.MayChange.Match(file) || !testfiles.IsSource(file) && !testfiles.IsManifest(file) {
			continue
		}
		before, after, err := texts(ctx, c.from, withBaseTree, file)
		if err != nil {
			return "", err
		}
		if dependency := testfiles.Redirected(file, before, after); dependency != "" {
			return fmt.Sprintf("the result's %s replaces %s, which can change what the tests assert", file, dependency), nil
		}
		if top, _, vendored := strings.Cut("/"+file, "/vendor/"); vendored {
			if list := path.Join(top, "vendor/modules.txt"); c.from.Has(strings.TrimPrefix(list, "/")) && !slices.Contains(changed, strings.TrimPrefix(list, "/")) {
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
