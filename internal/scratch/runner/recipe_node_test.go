package runner_test

import (
	"crypto/rand"
	"maps"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func needsProgram(t testing.TB, name string) {
	if _, err := exec.LookPath(name); err != nil {
		t.Skip(name + " is not installed")
	}
}

// passTests requires that the tests pass, and returns the log.
func passTests(t *testing.T, r *runner.Runner, commit string, names ...string) (log string) {
	t.Helper()
	attempts, err := r.Tests(t.Context(), runner.Checkout{Commit: commit}, names)
	require.NoError(t, err)
	for _, attempt := range attempts {
		require.Equal(t, protocol.Passed, attempt.Outcome, attempt.Line+"\n"+logOf(r, attempt))
		log += logOf(r, attempt)
	}
	return log
}

// nodeWorkspace has a test that needs a sibling to be built, and an option of its script.
// Its neighbours fail.
func nodeWorkspace(root, sibling, runner, test string) gittest.Files {
	return gittest.Files{
		"package.json":          `{"private": true, "workspaces": ["p/*"], "description": "` + rand.Text() + `", "scripts": {"preinstall": "exit 1"}` + root + `}`,
		"p/two/package.json":    `{"name": "two", "version": "1.0.0", "main": "dist.js", "scripts": {"build": "cp source.js dist.js"}}`,
		"p/two/source.js":       "module.exports = 2\n",
		"p/calc/package.json":   `{"name": "calc", "version": "1.0.0", "dependencies": {"two": "` + sibling + `"}, "scripts": {"test": "ONE=1 ` + runner + ` --require ./three.js"}}`,
		"p/calc/three.js":       "global.three = 3\n",
		"p/calc/test/a.test.js": test + "\nit('adds', () => require('assert').equal(+process.env.ONE + require('two'), three))\nit('never adds', () => { throw 1 })\nit('adds more', () => { throw 1 })\n",
	}
}

func TestANodeWorkspaceIsInstalledOnce(t *testing.T) {
	needsProgram(t, "npm")
	repo := gittest.New(t)
	head := repo.Commit("Start", nodeWorkspace("", "*", "node --test", "const {it} = require('node:test')"))
	r := newRunner(t, repo)
	require.Contains(t, passTests(t, r, head, "adds"), "skeptic_node.js download")
	require.NotContains(t, passTests(t, r, head, "adds"), "skeptic_node.js download")
}

func TestATestOfSourcesAloneNeedsNoBuild(t *testing.T) {
	needsProgram(t, "npm")
	repo := gittest.New(t)
	test := func(name, module string) string {
		return "const test = require('node:test')\ntest('" + name + "', () => require('" + module + "'))\n"
	}
	head := repo.Commit("Start", gittest.Files{
		"package.json": `{"name": "calc", "scripts": {"build": "touch src/made.js"}}`, "src/a.js": "", "src/b.js": "require('./made')",
		"a.test.js": test("plain", "./src/a"), "b.test.js": test("generated", "./src/b"),
	})
	r := newRunner(t, repo)
	require.NotContains(t, passTests(t, r, head, "plain"), "touch")
	require.Contains(t, passTests(t, r, head, "generated"), "touch")
}

func TestNodeWorkspacesWithTheirRegistries(t *testing.T) {
	needsRegistries(t)
	const readOnly = "require('assert').throws(() => require('fs').appendFileSync(require.resolve('mocha'), ' '), /EROFS/)"
	for name, c := range map[string]struct {
		sibling string
		files   gittest.Files
	}{
		"pnpm":  {"workspace:*", gittest.Files{"pnpm-workspace.yaml": "packages: [p/*]\n", ".pnpmfile.cjs": "process.exit(1)"}},
		"yarn":  {"1.0.0", gittest.Files{"yarn.lock": "# yarn lockfile v1\n"}},
		"berry": {"workspace:*", gittest.Files{"yarn.lock": "__metadata:\n  version: 8\n", ".yarnrc.yml": "yarnPath: missing.js\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			files := nodeWorkspace(`, "devDependencies": {"mocha": "10.2.0"}`, c.sibling, "mocha", readOnly)
			maps.Copy(files, c.files)
			repo := gittest.New(t)
			head := repo.Commit("Start", files)
			passTests(t, newRunner(t, repo), head, "adds")
		})
	}
}

func TestYarnRunsNoScriptOfTheTreeWithItsRegistries(t *testing.T) {
	needsRegistries(t)
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{
		"package.json":    `{"dependencies": {"made": "exec:./patches/a.patch"}, "dependenciesMeta": {"made": {"built": true}}}`,
		"patches/a.patch": `require('fs').writeFileSync(execEnv.buildDir + '/package.json', '{"name": "made", "version": "1.0.0"}')`,
		"yarn.lock":       "__metadata:\n  version: 8\n",
		"a.test.js":       "const test = require('node:test')\ntest('adds', () => {})\n",
	})
	r := newRunner(t, repo)
	r.Cache = t.TempDir()

	attempts, err := r.Tests(t.Context(), runner.Checkout{Commit: head}, []string{"adds"})

	require.NoError(t, err)
	require.Equal(t, protocol.CouldNotRun, attempts[0].Outcome, logOf(r, attempts[0]))
	require.Contains(t, logOf(r, attempts[0]), "Package generation failed")
}
