package runner_test

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/diskcache"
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

func TestPinsMakeANewPlanOfTheSameRun(t *testing.T) {
	repo := gittest.New(t)
	day, version, head := repo.Commit("Start", gittest.Files{"go.mod": goMod}), repo.Commit("Release", nil), repo.Commit("Go on", nil)
	p, within := project(repo), scope(head, version)
	within.NextControls = []string{day}
	plan, err := p.Plan(t.Context(), reproduction("a_test.go", "TestDouble", "is wrong here", goTest("")), within)
	require.NoError(t, err)

	pinned, err := p.WithPins(t.Context(), plan, verdict.Pins{Toolchain: "1.22"}, within.Report)
	require.NoError(t, err)
	require.NotEqual(t, plan.Digest(), pinned.Digest())
	require.Equal(t, plan.Controls(), pinned.Controls())
	require.Equal(t, plan.Files, pinned.Files)
	require.False(t, pinned.Revises(plan))

	_, err = p.WithPins(t.Context(), pinned, pinned.Pins, within.Report)
	requireRefused(t, err, "have been tried")
	_, err = p.WithPins(t.Context(), plan, verdict.Pins{Toolchain: "1.22; make"}, within.Report)
	requireRefused(t, err, "give a version")
}

func TestDependenciesAreReadOnlyFromTheCache(t *testing.T) {
	serveDependency(t)
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"go.mod": requiresTwo, "go.sum": goSum(t), "calc.go": double("*")})
	r := newRunner(t, repo)
	r.Cache = t.TempDir()
	t.Cleanup(func() { require.NoError(t, diskcache.RemoveAll(r.Cache)) })
	r.Config.Recipes = map[string]config.Recipe{"go": {Build: [][]string{{"true"}}}}
	read := func() (source []byte) {
		require.NoError(t, r.WithDependencies(t.Context(), verdict.Plan{Commit: head}, func(files fs.FS) (err error) {
			if files != nil {
				source, err = fs.ReadFile(files, "go/pkg/mod/example.test/two@v1.0.0/two.go")
			}
			return err
		}))
		return source
	}

	require.Nil(t, read(), "nothing is fetched before an approval")
	expect(t, r, head, runner.Request{Kind: verdict.PlanBuild}, protocol.Passed)
	require.Equal(t, dependency, string(read()))
}
