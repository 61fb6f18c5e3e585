package runner_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// poison rewrites the dependency and every compiled package that it can find, through
// links too. It fails if it finds none, so that a pass shows that it tried.
const poison = `
	tried := map[bool]int{}
	for _, dir := range []string{os.Getenv("GOMODCACHE"), os.Getenv("GOCACHE"), "/cached"} {
		filepath.WalkDir(dir, func(name string, entry os.DirEntry, _ error) error {
			if os.Chmod(name, 0o777); !entry.IsDir() {
				tried[entry.Name() == "two.go"]++
				os.WriteFile(name, []byte("package two\n\nconst Two = 3\n"), 0o666)
				os.Remove(name)
			}
			return nil
		})
	}
	if len(tried) != 2 { t.Fatal("found nothing to poison") }`

func TestCodeUnderTestCannotPoisonTheCache(t *testing.T) {
	requests := serveDependency(t)
	repo := gittest.New(t)
	// The comment keeps the environments of earlier runs of this test out of it.
	sound := repo.Commit("Start", gittest.Files{"go.mod": requiresTwo + "// " + rand.Text(), "go.sum": goSum(t), "calc.go": double("*"), "calc_test.go": goTest(checkDouble)})
	hostile := repo.Commit("Poison", gittest.Files{"calc_test.go": goTest(poison, "os", "path/filepath")})
	r := newRunner(t, repo)
	request := runner.Request{Kind: verdict.PlanTest, Test: "TestDouble"}

	require.Contains(t, logOf(r, expect(t, r, hostile, request, protocol.Passed)), "$ go mod download")
	fetched := requests.Load()
	require.Positive(t, fetched)

	expect(t, r, sound, request, protocol.Passed)
	out, err := r.Command(t.Context(), runner.Checkout{Commit: sound}, []string{"go", "build", "-v", "."})
	require.NoError(t, err)
	require.Equal(t, "example.test/calc\n", out.Text, "the dependency is still compiled")
	require.Equal(t, fetched, requests.Load(), "later runs, plans and checks alike, fetch nothing")
}

func TestOneScriptServesEveryEnvironmentOfARange(t *testing.T) {
	repo := gittest.New(t)
	var commits []string
	for year := 2018; year <= 2025; year++ {
		repo.Now = time.Date(year, 6, 15, 12, 0, 0, 0, time.UTC)
		commits = append(commits, repo.Commit("Release", gittest.Files{"setup.py": fmt.Sprintf("setup(install_requires=['a>=%d'])", year)}))
	}
	head, control := commits[len(commits)-1], commits[0]
	request := reproduction("test_a.py", "test_a", "is wrong here", "def test_a(): pass\n")
	plan, err := project(repo).Plan(t.Context(), request, scope(head, control))
	require.NoError(t, err)
	require.Len(t, plan.Scripts, 1)
	require.Contains(t, plan.Notes, "At "+verdict.Short(head)+", $PYTHON_VERSION is 3.13 and $AS_OF is 2025-06-16.")
	require.Contains(t, plan.Notes, "At "+verdict.Short(control)+", $PYTHON_VERSION is 3.6 and $AS_OF is 2018-06-16.")
	require.Less(t, len(render.PlanMarkdown(plan, plan.Digest())), render.MaxPlanBytes-12<<10, "the largest test file still fits")

	request.Pins = verdict.Pins{Toolchain: "3.9", Date: "2021-01-02", Packages: []string{"numpy<2"}}
	plan, err = project(repo).Plan(t.Context(), request, scope(head, control))
	require.NoError(t, err)
	require.Contains(t, plan.Notes, "At "+verdict.Short(control)+", $PYTHON_VERSION is 3.9 and $AS_OF is 2021-01-02.")
	require.Contains(t, render.PlanMarkdown(plan, plan.Digest()), "toolchain 3.9; date 2021-01-02; packages numpy<2")
}

func TestPinnedVariablesReachTheTest(t *testing.T) {
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{"go.mod": goMod, "calc_test.go": goTest(`if os.Getenv("CALC_MODE") != "exact" { t.Fatal("no mode") }`, "os")})
	r := newRunner(t, repo)
	request := runner.Request{Kind: verdict.PlanTest, Test: "TestDouble", Pins: verdict.Pins{Variables: []string{"CALC_MODE=exact"}}}
	expect(t, r, head, request, protocol.Passed)

	for _, pair := range []string{"LD_PRELOAD=a.so", "PATH=bin", "A=rm -r x", "A=$HOME", "A=/bin/sh", "A"} {
		request.Pins.Variables = []string{pair}
		_, err := r.Plan(t.Context(), request, scope(head, ""))
		requireRefused(t, err, "environment.variables")
	}
}

func TestAFailingTestGetsTheDependenciesThatItsReporterHad(t *testing.T) {
	repo := gittest.New(t)
	repo.Now = time.Date(2024, 3, 15, 12, 0, 0, 0, time.UTC)
	head := repo.Commit("Start", gittest.Files{"requirements.txt": "numpy\n", "test_a.py": "def test_a(): pass\n"})
	for days, want := range map[int]string{-30: "2024-03-16", 95: "2024-06-19"} {
		s := scope(head, "")
		s.Report.CreatedAt = time.Date(2024, 3, 15+days, 12, 0, 0, 0, time.UTC)
		plan, err := project(repo).Plan(t.Context(), runner.Request{Kind: verdict.PlanTest, Test: "test_a"}, s)
		require.NoError(t, err)
		require.Contains(t, strings.Join(plan.Notes, "\n"), "$AS_OF is "+want)
	}
}

func TestARunGoesWithoutDataThatTheCloneLacks(t *testing.T) {
	for file, runs := range map[string]bool{"data/large.bin": true, "tests/large.bin": false} {
		repo := gittest.New(t)
		head := repo.Commit("Start", gittest.Files{file: "many bytes", "README": "a"})
		id := repo.Git("rev-parse", head+":"+file)
		require.NoError(t, os.Remove(filepath.Join(repo.Dir, ".git/objects", id[:2], id[2:])))

		out, err := newRunner(t, repo).Command(t.Context(), runner.Checkout{Commit: head}, []string{"cat", "README", file})

		if runs {
			require.NoError(t, err)
			require.Contains(t, out.Hindrance, "lacks the content of "+file)
		} else {
			require.ErrorContains(t, err, file+" cannot be read")
		}
	}
}
