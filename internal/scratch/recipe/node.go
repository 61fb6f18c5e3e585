package recipe

import (
	"cmp"
	"context"
	_ "embed" // for the script in node/
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

var nodeRecipe = Builtin{
	Name:       "node",
	Manifests:  []string{"package.json"},
	extensions: []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"},
	Programs:   []string{"node", "npm", "npx", "pnpm", "yarn"},
	Toolchains: []*environment.Toolchain{&nodeToolchain, &npmToolchain},
	TestFile:   regexp.MustCompile(`(\.(test|spec)|(^|/)(tests?|__tests__)/([\w-]+/)*[\w-]+)\.[cm]?[jt]sx?$`),
	testName:   regexp.MustCompile(`^\w(?:'\w|[\w .,:;!?()<>=+*/&|@%\[\]-]){0,199}$`),
	definition: "\\b(test|it)\\(\\s*['\"`]NAME['\"`]",
	// TAP from node, mocha and vitest, or jest's marks. A skipped test has "# SKIP" after its name.
	passed:   `^\s*(ok \d+ (.* )?NAME( # time=\S+)?|✓ NAME( \([\d.]+ ?m?s\))?)$`,
	failed:   `^\s*(not ok \d+ (.* )?NAME( # time=\S+)?|✕ NAME( \([\d.]+ ?m?s\))?)$`,
	withheld: []string{".npmrc"},
	Summary:  "an install by npm, pnpm or Yarn, then npm run build or one test with vitest, jest, mocha or node --test",
	Guide: "a file NAME.test.js (or .ts) beside the project's tests and importing as they do, with test('name', ...) or it('name', ...) for the runner that " +
		"package.json lists: vitest, jest or mocha, else node:test. The name has only letters, digits, spaces and _ . , -",
	makeScript: nodeScript,

	listsTools:    true,
	takesPackages: true,
}

var nodeToolchain = environment.Toolchain{
	Name: "node", Program: "node", Folders: []string{`"$ASDF_DATA_DIR"/installs/nodejs/*`, `"$MISE_DATA_DIR"/installs/node/*`, `"$VOLTA_HOME"/tools/image/node/*`, "/usr"},
	Probe: `"$p" -p 'process.version + "\n" + path.resolve(process.execPath, "../..")'`,
	Releases: releases("10 2018-04-24", "12 2019-04-23", "14 2020-04-21", "16 2021-04-20", "18 2022-04-19", "20 2023-04-18", "22 2024-04-24",
		"24 2025-05-06", "26 2026-05-05"),
	Conda: []string{"nodejs"},
}

// npmToolchain downloads. The npm of an old Node knows neither workspaces nor newer lockfiles.
var npmToolchain = environment.Toolchain{Name: "npm", Program: "npm", Probe: `"$p" --version`, Conda: []string{"nodejs"}}

//go:embed node/skeptic_node.js
var nodeSteps string

func nodeScript(ctx context.Context, src Source, t Target) (Setup, error) {
	w, err := readNodeWorkspace(ctx, src, t.dir)
	if err != nil {
		return Setup{}, err
	}
	manager, err := w.manager(ctx, src)
	if err != nil {
		return Setup{}, err
	}
	runner := w.runner(t.dir)
	declared, err := w.declaredNode(ctx, src, t.dir)
	if declared.Min = environment.Newest(declared.Min, manager.oldestNode()); t.Test != "" && runner.kind == nodeTest {
		declared.Min = environment.Newest(declared.Min, "18.15")
	}
	search := []string{nodeToolchain.Root() + "/bin", environment.Dependencies + "/manager/node_modules/.bin", "$PATH"}
	s := NewSetup("a Node package", t, "PATH="+strings.Join(search, ":"), "CI=true", "npm_config_update_notifier=false", "npm_config_cache="+deps+"/npm",
		"YARN_NODE_LINKER=node-modules", "pnpm_config_verify_deps_before_run=false")
	s.need(t, &nodeToolchain, declared, src)
	s.need(t, &npmToolchain, environment.Declared{Min: "9"}, src)
	s.Notes = append(s.Notes, "skeptic_node.js is part of skeptic. download installs with the manager that the lockfile names, and scripts off. "+
		"install runs the dependencies' own scripts. build runs a package's build script, unless the test needs only sources. "+
		"test gives the runner a pattern for that name alone.")
	s.Files = w.files(src, manager)
	s.Lists = map[string]string{
		"skeptic_node.js": nodeSteps, "manager.txt": manager.String(), "packages.txt": strings.Join(t.Pins.Packages, "\n"),
	}
	if err := cmp.Or(err, w.addSettings(ctx, src, s.Lists)); err != nil {
		return Setup{}, err
	}

	step := func(stage verdict.Stage, dir string, args ...string) *verdict.Command {
		c := s.add(stage, slices.Concat([]string{"node", deps + "/skeptic_node.js", string(stage)}, args)...)
		c.Dir = path.Join(TreeDir, dir)
		return c
	}
	step(verdict.StageDownload, w.root, environment.Dependencies, environment.AsOf, npmToolchain.Root())
	step(verdict.StageInstall, w.root, environment.Dependencies)
	step(verdict.StageLink, w.root, environment.Dependencies)
	for _, dir := range w.builds(t.dir, t.Test != "") {
		for _, scripts := range []map[string]string{w.packages[dir].Scripts, w.packages[w.root].Scripts} {
			s.Installs = s.Installs || strings.Contains(scripts["prepare"]+scripts["postinstall"]+scripts["prepublish"], "build")
		}
		if dir == t.dir && t.Test != "" {
			step(verdict.StageBuild, dir, t.inProject()).Optional = true
			continue
		}
		build := s.add(verdict.StageBuild, "npm", "run", "build")
		build.Dir, build.Optional = path.Join(TreeDir, dir), t.Test != ""
	}
	if t.Test != "" {
		file := strings.TrimPrefix(t.File, runner.dir+"/")
		test := step(verdict.StageTest, runner.dir, append([]string{file, t.Test}, runner.command(src, file)...)...)
		bin := func(dir string) string { return path.Join(sandbox.Work, TreeDir, dir, "node_modules/.bin") }
		test.Env = slices.Concat(runner.env, []string{"PATH=" + strings.Join(slices.Compact([]string{bin(runner.dir), bin(w.root), "$PATH"}), ":")})
	}
	return s, nil
}

var nodeBound = regexp.MustCompile(`(?:^|\|\|)\s*(?:>=?|[=^~])?\s*v?(\d[\d.]*)`)

func (w nodeWorkspace) declaredNode(ctx context.Context, src Source, dir string) (d environment.Declared, err error) {
	for _, bound := range nodeBound.FindAllStringSubmatch(cmp.Or(w.packages[dir].Engines.Node, w.packages[w.root].Engines.Node), -1) {
		if version := environment.VersionIn(bound[1]); d.Min == "" || environment.Newest(version, d.Min) == d.Min {
			d.Min = version
		}
	}
	pinned, err := src.pinnedVersion(ctx, dir, "node|nodejs", ".nvmrc", ".node-version")
	tested, testedErr := src.testedVersions(ctx, `node([-_]?(js|version))?s?`)
	d.Pinned, d.Tested = cmp.Or(pinned, environment.VersionIn(w.packages[w.root].Volta.Node)), tested
	return d, cmp.Or(err, testedErr)
}
