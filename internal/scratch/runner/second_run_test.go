package runner_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

// BenchmarkSecondRun compares an attempt in a cached environment with the bare test
// command, run by hand in a checkout where it has run before. The attempt must fetch
// nothing, and take at most 1.5 times as long plus 3 s. Of-budget is its share of that.
func BenchmarkSecondRun(b *testing.B) {
	b.Run("go", func(b *testing.B) {
		serveDependency(b)
		b.Setenv("GOFLAGS", "-modcacherw")
		b.Setenv("GOMODCACHE", b.TempDir())
		files := gittest.Files{"go.mod": requiresTwo + "// " + rand.Text(), "go.sum": goSum(b), "calc.go": double("*"), "calc_test.go": goTest(checkDouble)}
		secondRun(b, files, "TestDouble", "true", "go test -count=1 -run '^TestDouble$' .")
	})
	b.Run("python", func(b *testing.B) {
		needsRegistries(b)
		venv := filepath.Join(b.TempDir(), "venv")
		files := gittest.Files{
			"pyproject.toml":       "[project]\nname = 'calc'\nversion = '1'\ndependencies = ['numpy']\n",
			"src/calc/__init__.py": "import numpy\nsix = numpy.arange(4).sum()\n", "tests/test_calc.py": "import calc\ndef test_sum(): assert calc.six == 6\n",
		}
		secondRun(b, files, "test_sum", "python3 -m venv "+venv+" && "+venv+"/bin/pip install -q pytest -e .", venv+"/bin/python -m pytest tests/test_calc.py::test_sum")
	})
	b.Run("node", func(b *testing.B) {
		needsRegistries(b)
		files := gittest.Files{"package.json": `{"devDependencies": {"mocha": "10.2.0"}}`, "sum.test.js": "it('adds', () => require('assert').equal(1 + 2, 3))\n"}
		secondRun(b, files, "adds", "npm install --silent", "npx mocha sum.test.js")
	})
	b.Run("rust", func(b *testing.B) {
		needsRegistries(b)
		files := gittest.Files{
			"Cargo.toml": "[package]\nname = 'calc'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\nitoa = '1'\n",
			"src/lib.rs": "#[test]\nfn two() { assert_eq!(itoa::Buffer::new().format(2), \"2\") }\n",
		}
		secondRun(b, files, "two", "true", "cargo test --lib -- --exact two")
	})
}

func secondRun(b *testing.B, files gittest.Files, test, install, bare string) {
	repo := gittest.New(b)
	repo.Now = time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC)
	head := repo.Commit("Start", files)
	byHand := func(command string) {
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir, cmd.Env = repo.Dir, append(os.Environ(), "PYTHONDONTWRITEBYTECODE=")
		out, err := cmd.CombinedOutput()
		require.NoError(b, err, string(out))
	}
	r := newRunner(b, repo)
	plan, err := r.Plan(b.Context(), runner.Request{Kind: verdict.PlanTest, Test: test}, scope(head, ""))
	require.NoError(b, err)
	attempt := func() string {
		a, err := r.Attempt(b.Context(), plan, head)
		require.NoError(b, err)
		require.Equal(b, protocol.Passed, a.Outcome, logOf(r, a))
		return logOf(r, a)
	}
	byHand(install + " && " + bare)
	attempt()

	var alone, attempted time.Duration
	for b.Loop() {
		start := time.Now()
		byHand(bare)
		between := time.Now()
		log := attempt()
		alone, attempted = alone+between.Sub(start), attempted+time.Since(between)
		for _, c := range plan.Scripts[0].Commands {
			require.False(b, c.Network && strings.Contains(log, verdict.CommandLine(c.Args)), log)
		}
	}
	n := float64(b.N)
	share := attempted.Seconds() / (1.5*alone.Seconds() + 3*n)
	b.ReportMetric(alone.Seconds()/n, "s/bare")
	b.ReportMetric(attempted.Seconds()/n, "s/attempt")
	b.ReportMetric(share, "of-budget")
	if share > 1 {
		b.Errorf("an attempt took %v, and the bare command %v", attempted/time.Duration(b.N), alone/time.Duration(b.N))
	}
}
