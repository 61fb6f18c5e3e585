package recipe

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

var nodeRecipe = Builtin{
	Name:       "node",
	Manifests:  []string{"package.json"},
	extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
	Programs:   []string{"node", "npm", "npx"},
	TestFile:   regexp.MustCompile(`(\.(test|spec)|(^|/)(tests?|__tests__)/([\w-]+/)*[\w-]+)\.[cm]?[jt]sx?$`),
	testName:   regexp.MustCompile(`^\w[\w .,-]{0,199}$`),
	definition: "\\b(test|it)\\(\\s*['\"`]NAME['\"`]",
	// TAP from node, mocha and vitest, or jest's marks. A skipped test has "# SKIP" after its name.
	passed:   `^\s*(ok \d+ (.* )?NAME( # time=\S+)?|✓ NAME( \(\d+ m?s\))?)$`,
	failed:   `^\s*(not ok \d+ (.* )?NAME( # time=\S+)?|✕ NAME( \(\d+ m?s\))?)$`,
	withheld: []string{".npmrc"},
	Summary:  "npm install --ignore-scripts, then npm run build or one test with vitest, jest, mocha or node --test",
	Guide: "a file NAME.test.js (or .ts) beside the project's tests, with test('name', ...) or it('name', ...) for the runner that " +
		"package.json lists: vitest, jest or mocha, else node:test. The name has only letters, digits, spaces and _ . , -",
	makeScript: nodeScript,
	listsTools: true,
}

type packageJSON struct {
	Scripts         map[string]string `json:"scripts"`
	DevDependencies map[string]string `json:"devDependencies"`
}

func readPackage(ctx context.Context, src Source, dir string) (manifest packageJSON, err error) {
	text, err := src.Read(ctx, path.Join(dir, "package.json"))
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &manifest) // a broken manifest is for npm to report
	return manifest, err
}

func nodeScript(ctx context.Context, src Source, t Target) (Setup, error) {
	own, err := readPackage(ctx, src, t.dir)
	if err != nil {
		return Setup{}, err
	}
	top, err := readPackage(ctx, src, ".")
	if err != nil {
		return Setup{}, err
	}
	s := NewSetup("a Node package", t, "CI=true", "npm_config_update_notifier=false", "npm_config_cache="+deps+"/npm")
	// npm runs the prepare script of a git dependency even with --ignore-scripts.
	s.add(verdict.StageFetch, "npm", "install", "--ignore-scripts", "--git=false", "--no-audit", "--no-fund")
	if own.Scripts["build"] != "" {
		s.add(verdict.StageBuild, "npm", "run", "build").Optional = t.Test != ""
	}
	if t.Test == "" {
		return s, nil
	}
	uses := func(runner string) bool { return own.DevDependencies[runner]+top.DevDependencies[runner] != "" }
	name, file := "(^| )"+regexp.QuoteMeta(t.Test)+"$", t.inProject()
	npx := func(args ...string) []string { return append([]string{"npx", "--offline", "--no", "--"}, args...) }
	args := []string{"node", "--test", "--test-reporter=tap", "--test-name-pattern=" + name, file}
	switch {
	case uses("vitest"):
		args = npx("vitest", "run", "--reporter=tap-flat", "-t", name, file)
	case uses("jest"):
		args = npx("jest", "--verbose", "--coverage=false", "-t", name, "--runTestsByPath", file)
	case uses("mocha"):
		args = npx("mocha", "--reporter=tap", "--exit", "--grep", name, file)
	}
	s.add(verdict.StageTest, args...)
	return s, nil
}
