package checks

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestTestsInASubmoduleAreTheBases(t *testing.T) {
	needs(t, "python3")
	const discover = "{run: [python3, -m, unittest, discover, -t, ., -s, "
	weak := gittest.Files{"test_calc.py": pyTest("add: pass"), "README": "New\n"}
	for name, c := range map[string]struct {
		module, check string
		inside        gittest.Files
		want          verdict.Outcome
	}{
		"a folder of tests":  {"tests", discover + "tests]}", with(weak, gittest.Files{"helper.py": ""}), verdict.Inconclusive},
		"only tests changed": {"suite", discover + "suite]}", weak, verdict.Inconclusive},
		"the judging script": {"ci", "{run: [sh, ci/check.sh]}", gittest.Files{"check.sh": "true\n", "helper.py": ""}, verdict.Inconclusive},
		"a dependency":       {"lib", "{run: [python3, -c, import lib.new]}", with(weak, gittest.Files{"new.py": ""}), pass},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			commitInside := func(files gittest.Files) {
				for file, content := range files {
					repo.Write(gittest.Files{c.module + "/" + file: content})
				}
				repo.Git("-C", c.module, "add", ".")
				repo.Git("-C", c.module, "commit", "-qm", "Change")
			}
			repo.Git("init", "-q", c.module)
			commitInside(gittest.Files{"__init__.py": "", "test_calc.py": pyTest(pyAdd), "check.sh": "grep + calc.py\n"})
			repo.Commit("Start", gittest.Files{"calc.py": pyBug})
			repo.Git("checkout", "-qb", "work")
			commitInside(c.inside)
			repo.Commit("Work", nil)

			result := fixtureOf(t, repo, Standard{}).check(c.check)

			require.Equal(t, c.want, result.Verdict, result.Why)
			if c.want != pass {
				require.Contains(t, result.Why, "own changes to "+c.module)
			}
		})
	}
}
