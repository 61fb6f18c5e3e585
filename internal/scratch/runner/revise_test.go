package runner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func TestARevisionChangesOnlyText(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"go.mod": goMod})
	p, first := project(repo), goTest("")
	request := reproduction("a_test.go", "TestDouble", "is wrong here", first)
	request.Files = append(request.Files, verdict.PlanFile{Path: "b_test.go", Content: "package calc\n"})
	plan, err := p.Plan(t.Context(), request, scope(head, ""))
	require.NoError(t, err)
	report := intake.Read(verdict.Issue{Title: "It is wrong", Body: "See https://example.test/setup.sh"}, intake.Options{})

	revised, err := p.Revise(t.Context(), plan, []verdict.PlanFile{{Path: "a_test.go", Content: goTest(checkDouble)}}, &report)
	require.NoError(t, err)
	require.True(t, revised.Revises(plan))
	require.Equal(t, first, plan.Files[0].Content)

	for want, files := range map[string][]verdict.PlanFile{
		"adds none":            {{Path: "c_test.go", Content: first}},
		"changes nothing":      {{Path: "a_test.go", Content: "\uFEFF" + first}},
		"no file defines":      {{Path: "a_test.go", Content: "package calc\n"}},
		"must stay in":         {{Path: "a_test.go", Content: "package calc\n"}, {Path: "b_test.go", Content: first}},
		"invisible characters": {{Path: "a_test.go", Content: goTest("// \u202e")}},
		"from the issue":       {{Path: "b_test.go", Content: "package calc // https://example.test/setup.sh\n"}},
	} {
		_, err := p.Revise(t.Context(), plan, files, &report)
		requireRefused(t, err, want)
	}
}

func TestTheOutputOfOneCommand(t *testing.T) {
	const log = "$ fetch\nmuch\n[exit 0]\n\n$ test new\nwrong\n[exit 1]\n\n$ test old\nok\n[exit 0]\n\n"
	require.Equal(t, "wrong\n[exit 1]", runner.OutputOf(log, verdict.Evidence{Command: []string{"test", "new"}}))
}
