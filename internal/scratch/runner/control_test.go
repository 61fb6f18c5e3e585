package runner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestAFailureWithNoExpectedErrorCountsOnlyBesideAPass(t *testing.T) {
	repo := gittest.New(t)
	const generated = "echo 'no module named _version'; exit 1\n"
	never := repo.Commit("Start", gittest.Files{"build.sh": generated})
	good := repo.Commit("Mend the build", gittest.Files{"build.sh": "exit 0\n"})
	bad := repo.Commit("Break the build", gittest.Files{"build.sh": generated})
	head := repo.Commit("Add notes", gittest.Files{"NOTES": "None.\n"})
	r := newRunner(t, repo)
	r.Config.Recipes = map[string]config.Recipe{"shell": {Build: [][]string{{"sh", "build.sh"}}}}

	for name, c := range map[string]struct {
		expect, control, working string
		want                     verdict.Result
		passes                   string
	}{
		"no other commit":                    {want: verdict.Unproven},
		"the commit is its own control":      {control: head, want: verdict.Unproven},
		"the control fails too":              {control: bad, want: verdict.Unproven},
		"so does the version said to work":   {control: bad, working: never, want: verdict.Unproven},
		"the control passes":                 {control: good, working: never, want: verdict.True, passes: good},
		"the version said to work passes":    {control: bad, working: good, want: verdict.True, passes: good},
		"it passes, with no control":         {working: good, want: verdict.True, passes: good},
		"the reporter's error needs no pass": {expect: "no module named _version", working: good, want: verdict.True},
	} {
		t.Run(name, func(t *testing.T) {
			within := scope(head, c.control)
			within.Working, within.Sandbox = c.working, r.Sandbox.Name()
			plan, err := r.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild, Expect: c.expect}, within)
			require.NoError(t, err)
			attempts, last := drive(t, r.Project, plan, func(commit string) protocol.Attempt {
				attempt, err := r.Attempt(t.Context(), plan, commit)
				require.NoError(t, err)
				return attempt
			})

			claim := protocol.JudgeRun(verdict.Claim{Kind: verdict.KindTemplate}, plan, attempts, last)

			require.Equal(t, c.want, claim.Result, claim.How)
			var passes string
			for _, e := range claim.Evidence {
				if e.Type == verdict.EvidenceRun && *e.ExitCode == 0 {
					passes = e.Commit
				}
			}
			require.Equal(t, c.passes, passes, "the pass is cited")
		})
	}
}
