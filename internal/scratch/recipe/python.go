package recipe

import (
	"cmp"
	"context"
	_ "embed" // for the scripts in python/
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
	"github.com/skeptic/skeptic/internal/scratch/recipe/requirements"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// Python is the recipe for Python projects, tested with pytest.
var Python = Builtin{
	Name:       "python",
	Manifests:  []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"},
	extensions: []string{".py"},
	Programs:   []string{"python", "python3", "pytest"},
	Toolchains: []*environment.Toolchain{&pythonToolchain, &uvToolchain},
	TestFile:   regexp.MustCompile(`(^|/)(test_\w*|\w+_test|tests)\.py$`),
	testName:   regexp.MustCompile(`^test\w{0,199}$`),
	definition: `^\s*(async )?def NAME\(`,
	passed:     `^PASSED \S+::NAME(\[.*\])?$`,
	failed:     `^(FAIL(ED)?|SUBFAIL\S*.*) \S+::NAME(\[| |$)`,
	Summary:    "uv pip install of the dependencies, then of the project, then pytest",
	Guide:      "a file test_NAME.py beside the project's tests, with def test_name(), for pytest",
	makeScript: pythonScript,

	needsNoManifest: true,
	listsTools:      true,
	takesPackages:   true,
}

var pythonToolchain = environment.Toolchain{
	Name: "python", Program: "python3", Folders: []string{`"$PYENV_ROOT"/versions/*`, `"$ASDF_DATA_DIR"/installs/python/*`, `"$MISE_DATA_DIR"/installs/python/*`, "/usr"},
	Probe: `"$p" -IS -c 'import sys; print("%d.%d.%d" % sys.version_info[:3]); print(sys.base_prefix)'`,
	// uv serves none older.
	Releases: releases("3.6 2016-12-23", "3.7 2018-06-27", "3.8 2019-10-14", "3.9 2020-10-05", "3.10 2021-10-04", "3.11 2022-10-24",
		"3.12 2023-10-02", "3.13 2024-10-07", "3.14 2025-10-07"),
	Conda: []string{"python"},
}

var uvToolchain = environment.Toolchain{
	Name: "uv", Program: "uv", Probe: `"$p" --version`, Lasting: true,
	Install: [][]string{{"sh", "-c", `python3 -I -m venv pip && pip/bin/pip install -q --only-binary=:all: --target "$UV_ROOT" uv`}},
	Conda:   []string{"uv"},
}

var (
	//go:embed python/skeptic_python.py
	pythonInstaller string
	//go:embed python/skeptic_select.py
	pytestSelector string
)

func pythonScript(ctx context.Context, src Source, t Target) (Setup, error) {
	project, declared, err := readPython(ctx, src, t.dir)
	if err != nil {
		return Setup{}, err
	}
	root := path.Join(sandbox.Work, TreeDir, t.dir)
	s := NewSetup("a Python project", t, "PATH="+deps+"/venv/bin:"+pythonToolchain.Root()+"/bin:$PATH", "PYTHONPATH="+root+":"+root+"/src")
	s.need(t, &pythonToolchain, declared, src)
	if s.Toolchains[0].NewerThan(src.Dated.Time) {
		project = project.Unpinned()
	}
	s.Sources, s.Lists, s.Installs = project.Sources, pythonLists(project, t), true
	packaged := holds(src.Tree, t.dir, "pyproject.toml", "setup.py")
	switch {
	case len(t.declared.Fetch) == 0:
		s.addPythonEnvironment(src, t, packaged)
	case packaged: // the config's fetch has installed what the build needs
		s.Env = append(s.Env, "PIP_DISABLE_PIP_VERSION_CHECK=1", "SETUPTOOLS_SCM_PRETEND_VERSION=0.0.1")
		s.add(verdict.StageBuild, "python", "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "-e", ".").Optional = t.Test != ""
	}
	if t.Test != "" {
		test := s.add(verdict.StageTest, "python", "-m", "pytest", "-rfEsp", "--tb=short", "-p", "skeptic_select", "--only-test="+t.Test, t.inProject())
		test.Env = []string{"PYTHONPATH=" + cmp.Or(t.declared.Env["PYTHONPATH"], root+":"+root+"/src") + ":" + deps + "/plugins"}
	} else if !packaged {
		s.add(verdict.StageBuild, "python", "-m", "compileall", "-q", ".")
	}
	return s, nil
}

func (s *Setup) addPythonEnvironment(src Source, t Target, packaged bool) {
	s.need(t, &uvToolchain, environment.Declared{Min: "0.5"}, src)
	s.Notes = append(s.Notes, "skeptic_python.py is part of skeptic. It has uv install the plain names and versions that the tree's manifests list. "+
		"What has no wheel is only unpacked by download, and built by install. build installs the project itself.")
	uv := uvToolchain.Root() + "/bin/uv"
	// With -I and outside the tree, no file of the project can stand in for a module.
	add := func(stage verdict.Stage, args ...string) *verdict.Command {
		c := s.add(stage, slices.Concat([]string{pythonToolchain.Root() + "/bin/python3", "-I", "skeptic_python.py", string(stage)}, args)...)
		c.Dir = DepsDir
		return c
	}
	add(verdict.StageDownload, uv, environment.Dependencies, environment.AsOf)
	add(verdict.StageInstall, uv, environment.Dependencies)
	add(verdict.StageLink, environment.Dependencies)
	// This fails where a requirement was left out, so that a test that lacks it is not blamed.
	leftOut := s.add(verdict.StageLink, "sh", "-c", `! cat "$0" 2>/dev/null`, environment.Dependencies+"/left-out.txt")
	leftOut.Dir, leftOut.Optional = DepsDir, true
	if packaged {
		build := s.add(verdict.StageBuild, "python", "-I", deps+"/skeptic_python.py", "build", uv, environment.Dependencies, environment.Tag)
		build.Optional, s.BuildsFirst = t.Test != "", len(t.declared.Build)+len(t.declared.Generate) == 0
	}
}

func pythonLists(p requirements.Project, t Target) map[string]string {
	run := slices.Concat(p.Run, t.Pins.Packages)
	if len(t.declared.Build) > 0 { // the config's build knows of no separate tools
		run = slices.Concat(run, p.Build, []string{"wheel"})
	}
	lines := func(list []string) string { return strings.Join(list, "\n") }
	return map[string]string{
		"skeptic_python.py": pythonInstaller, "plugins/skeptic_select.py": pytestSelector,
		"requirements-run.txt": lines(run), "requirements-test.txt": lines(p.Test), "requirements-build.txt": lines(p.Build),
		"constraints.txt": lines(p.Locked), "own.txt": lines(p.Own), "members.txt": lines(p.Members),
		// Stored plans, and the fetches of configs, read this one.
		"requirements.txt": lines(slices.Concat(p.Run, p.Build)),
	}
}

var pythonBound = regexp.MustCompile(`([<>=~!]=?)\s*(\d+)(?:\.(\d+))?(\.\d+)?`)

func readPython(ctx context.Context, src Source, dir string) (p requirements.Project, d environment.Declared, err error) {
	tree := requirements.Tree{Read: func(name string) (text string) {
		if err == nil {
			text, err = src.Read(ctx, name)
		}
		return text
	}}
	for _, entry := range src.Entries {
		if strings.Contains(entry.Path, "requirements") || testfiles.IsManifest(entry.Path) {
			tree.Paths = append(tree.Paths, entry.Path)
		}
	}
	if p = requirements.Read(tree, dir); err != nil {
		return p, d, err
	}
	d = pythonBounds(p.Python)
	pinned, err := src.pinnedVersion(ctx, dir, "python", ".python-version")
	tested, testedErr := src.testedVersions(ctx, `python([-_.]version)?s?`)
	d.Pinned, d.Tested = cmp.Or(pinned, d.Pinned), slices.Concat(tested, p.Tested)
	return p, d, cmp.Or(err, testedErr)
}

// pythonBounds reads a range such as ">=3.8,<4".
func pythonBounds(versions string) (d environment.Declared) {
	for _, bound := range pythonBound.FindAllStringSubmatch(versions, -1) {
		minor, _ := strconv.Atoi(bound[3]) // 0 if there is none
		series, next := fmt.Sprintf("%s.%d", bound[2], minor), fmt.Sprintf("%s.%d", bound[2], minor+1)
		switch bound[1] {
		case "!=":
		case "<":
			d.Below = series + bound[4]
		case "<=":
			d.Below = next
		case "==":
			d.Min, d.Pinned = series, series
		default:
			d.Min = series + bound[4]
		}
	}
	return d
}

// NeedsOnlyPython reports whether a command has nothing to install.
func NeedsOnlyPython(src Source, args []string) bool {
	return args[0] == "python3" && !slices.Contains(args, "pytest") &&
		!slices.ContainsFunc(src.Entries, func(e gitrepo.Entry) bool { return testfiles.IsManifest(e.Path) })
}
