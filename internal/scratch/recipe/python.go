package recipe

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

// Python is the recipe for Python projects, tested with pytest.
var Python = Builtin{
	Name:       "python",
	Manifests:  []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"},
	extensions: []string{".py"},
	Programs:   []string{"python", "python3", "pytest"},
	TestFile:   regexp.MustCompile(`(^|/)(test_\w*|\w+_test|tests)\.py$`),
	testName:   regexp.MustCompile(`^test\w{0,199}$`),
	definition: `^\s*(async )?def NAME\(`,
	passed:     `^PASSED \S+::NAME(\[.*\])?$`,
	failed:     `^(FAILED|SUBFAIL\S*.*) \S+::NAME(\[| |$)`,
	Summary:    "pip install of wheels, then pip install of the project or pytest",
	Guide:      "a file test_NAME.py beside the project's tests, with def test_name(), for pytest",
	makeScript: pythonScript,

	needsNoManifest: true,
	listsTools:      true,
}

func pythonScript(ctx context.Context, src Source, t Target) (Setup, error) {
	needed, wanted, err := pythonRequirements(ctx, src, t.dir)
	root := path.Join(sandbox.Work, TreeDir, t.dir)
	s := NewSetup("a Python project", t, "PATH="+deps+"/venv/bin:$PATH", "PYTHONPATH="+root+":"+root+"/src",
		"PIP_DISABLE_PIP_VERSION_CHECK=1", "SETUPTOOLS_SCM_PRETEND_VERSION=0.0.1")
	s.Lists = map[string]string{"requirements.txt": strings.Join(needed, "\n"), "requirements-test.txt": strings.Join(wanted, "\n")}
	s.Notes = []string{"The requirements files hold the plain names and versions in the tree's manifests. Only wheels are installed, " +
		"since building anything else runs its code."}
	// With -I and outside the tree, no file of the project can stand in for venv or pip.
	s.add(verdict.StageFetch, "python3", "-I", "-m", "venv", deps+"/venv").Dir = DepsDir
	install := []string{"python", "-I", "-m", "pip", "install", "-q", "--only-binary=:all:", "-r", "requirements.txt"}
	tools := []string{"pytest", "setuptools", "wheel", "editables"}
	pins, lockErr := lockedVersions(ctx, src, t.dir)
	if err = cmp.Or(err, lockErr); len(pins) > 0 {
		s.Lists["constraints.txt"] = strings.Join(pins, "\n")
		locked := s.add(verdict.StageFetch, slices.Concat(install, []string{"-r", "requirements-test.txt", "-c", "constraints.txt"}, tools)...)
		locked.Dir, locked.Optional = DepsDir, true // a locked version may have no wheel for this Python
	}
	s.add(verdict.StageFetch, slices.Concat(install, tools)...).Dir = DepsDir
	extras := s.add(verdict.StageFetch, append(install, "-r", "requirements-test.txt")...)
	extras.Dir, extras.Optional = DepsDir, true
	if holds(src.Tree, t.dir, "pyproject.toml", "setup.py") {
		s.add(verdict.StageBuild, "python", "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "-e", ".").Optional = t.Test != ""
	} else if t.Test == "" {
		s.add(verdict.StageBuild, "python", "-m", "compileall", "-q", ".")
	}
	if t.Test != "" {
		s.add(verdict.StageTest, "python", "-m", "pytest", "-rA", "--tb=short", "-p", "no:cacheprovider", "-k", t.Test, t.inProject())
	}
	return s, err
}

// NeedsOnlyPython reports whether a command has nothing to install.
func NeedsOnlyPython(src Source, args []string) bool {
	return args[0] == "python3" && !slices.Contains(args, "pytest") &&
		!slices.ContainsFunc(src.Entries, func(e gitrepo.Entry) bool { return testfiles.IsManifest(e.Path) })
}

var (
	// plainRequirement admits no option, path, address or archive.
	plainRequirement = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*(\[[\w, .-]*\])? *(\(?[<>=!~][\w<>=!~.*+, ]*\)?)? *(;[\w<>=!~.'" ()-]*)?$`)
	archiveName      = regexp.MustCompile(`(?i)\.(whl|zip|tar|gz|tgz|bz2|tbz|xz|txz|lz|tlz|lzma)\b`)
	testGroup        = regexp.MustCompile(`^(test|tests|testing)$`)
	setupPyRequires  = regexp.MustCompile(`(?is)(?:install|setup)_requires\s*=\s*\[((?:[^\[\]]|\[[^\[\]]*\])*)\]`)
	setupCfgRequires = regexp.MustCompile(`(?m)^(?:install|setup)_requires\s*=(.*(?:\n[ \t]+.*)*)`)
	pythonString     = regexp.MustCompile(`"([^"\n]*)"|'([^'\n]*)'`)
)

// pythonRequirements returns the dependencies of the project (needed) and those of its
// tests (wanted). It does not run setup.py.
func pythonRequirements(ctx context.Context, src Source, dir string) (needed, wanted []string, err error) {
	read := func(name string) (text string) {
		if err == nil {
			text, err = src.Read(ctx, path.Join(dir, name))
		}
		return text
	}
	needed, wanted = pyprojectRequirements(read("pyproject.toml"))
	for _, list := range setupPyRequires.FindAllStringSubmatch(read("setup.py"), -1) {
		for _, quoted := range pythonString.FindAllStringSubmatch(list[1], -1) {
			needed = append(needed, quoted[1]+quoted[2])
		}
	}
	for _, list := range setupCfgRequires.FindAllStringSubmatch(read("setup.cfg"), -1) {
		needed = append(needed, strings.Split(list[1], "\n")...)
	}
	needed = append(needed, strings.Split(read("requirements.txt"), "\n")...)
	for _, name := range []string{"requirements-test.txt", "test-requirements.txt", "requirements-dev.txt", "requirements/test.txt", "requirements/tests.txt", "tests/requirements.txt"} {
		wanted = append(wanted, strings.Split(read(name), "\n")...)
	}
	return plainRequirements(needed), plainRequirements(wanted), err
}

func pyprojectRequirements(text string) (needed, wanted []string) {
	var file struct {
		Build   struct{ Requires []string } `toml:"build-system"`
		Project struct {
			Dependencies []string
			Optional     map[string][]string `toml:"optional-dependencies"`
		}
		Groups map[string][]any `toml:"dependency-groups"` // names, and tables that include other groups
		Tool   struct {
			Poetry struct{ Dependencies map[string]toml.Primitive }
		}
	}
	_, _ = toml.Decode(text, &file) // a broken manifest is for the build to report
	delete(file.Tool.Poetry.Dependencies, "python")
	needed = slices.Concat(file.Build.Requires, file.Project.Dependencies, slices.Sorted(maps.Keys(file.Tool.Poetry.Dependencies)))
	for name, list := range file.Project.Optional {
		if testGroup.MatchString(name) {
			wanted = append(wanted, list...)
		}
	}
	for name, list := range file.Groups {
		for _, item := range list {
			if requirement, ok := item.(string); ok && testGroup.MatchString(name) {
				wanted = append(wanted, requirement)
			}
		}
	}
	return needed, wanted
}

// lockedVersions returns the project's lockfile as constraints for pip.
func lockedVersions(ctx context.Context, src Source, dir string) ([]string, error) {
	pins := map[string]string{}
	for _, name := range []string{"uv.lock", "poetry.lock", "pdm.lock"} {
		text, err := src.Read(ctx, path.Join(dir, name))
		if err != nil {
			return nil, err
		}
		var lock struct {
			Package []struct{ Name, Version string }
		}
		_, _ = toml.Decode(text, &lock) // a broken lockfile locks nothing
		for _, locked := range lock.Package {
			relation := "=="
			if pins[locked.Name] != "" { // each Python has its own version, and the newest comes last
				relation = "<="
			}
			if locked.Version != "" {
				pins[locked.Name] = locked.Name + relation + locked.Version
			}
		}
	}
	return plainRequirements(slices.Collect(maps.Values(pins))), nil
}

func plainRequirements(lines []string) (plain []string) {
	for _, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		line, _, _ = strings.Cut(line, " --hash")
		if line = strings.Trim(line, " \t\r\\\uFEFF"); plainRequirement.MatchString(line) && !archiveName.MatchString(line) {
			plain = append(plain, line)
		}
	}
	slices.Sort(plain)
	return slices.Compact(plain)
}
