package recipe

import (
	"context"
	_ "embed" // for the scripts in c/
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/sandbox"
	"github.com/skeptic/skeptic/internal/scratch/environment"
)

// The recipes for C and C++ download nothing, and use this machine's compiler and libraries.
var (
	cmakeRecipe = forC(Builtin{
		Name:       "cmake",
		Manifests:  []string{cmakeLists},
		Programs:   []string{"cmake", "ctest"},
		Toolchains: []*environment.Toolchain{&cmakeToolchain},
		// CTest's own line, or GoogleTest's where one of CTest's tests runs many cases.
		passed:     `^ *\d+/\d+ Test +#\d+: NAME \.* +Passed |^\d+: \[       OK \] NAME \(`,
		failed:     `^ *\d+/\d+ Test +#\d+: NAME \.*[\w ]*\*\*\*(Failed|Exception)|^\d+: \[  FAILED  \] NAME \(`,
		died:       `^\d+: \[ RUN      \] NAME$`,
		Summary:    "cmake and its build, then one test with ctest",
		makeScript: cmakeScript,
	})
	autotoolsRecipe = forC(Builtin{
		Name:       "autotools",
		Manifests:  []string{"configure.ac", "configure.in"},
		Programs:   []string{"autoreconf", "./configure"},
		Toolchains: []*environment.Toolchain{&autotoolsToolchain},
		passed:     automakePassed,
		failed:     automakeFailed,
		Summary:    "autoreconf, configure and make, then make check with one test",
		makeScript: autotoolsScript,
	})
	makeRecipe = forC(Builtin{
		Name:       "make",
		Manifests:  makefiles,
		passed:     automakePassed,
		failed:     automakeFailed,
		Summary:    "make, then one test program or target",
		makeScript: makeScript,
	})
)

const (
	cmakeLists     = "CMakeLists.txt"
	automakePassed = `^PASS: (\S*/)?NAME(\.\w+)?( \d+( .*)?)?$`
	automakeFailed = `^(FAIL|ERROR): (\S*/)?NAME(\.\w+)?( .*)?$`
)

var (
	makefiles   = []string{"GNUmakefile", "makefile", "Makefile"}
	cExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"}

	cmakeToolchain     = environment.Toolchain{Name: "cmake", Program: "cmake", Probe: `"$p" --version | head -n 1`, Lasting: true, Conda: []string{"cmake"}}
	autotoolsToolchain = environment.Toolchain{
		Name: "autotools", Program: "autoreconf", Probe: `command -v automake >/dev/null && command -v libtoolize >/dev/null && "$p" --version | head -n 1`, Lasting: true,
		Conda: []string{"autoconf", "automake", "libtool", "pkg-config"},
	}

	//go:embed c/skeptic_c.sh
	cTester string
	//go:embed c/reproduction.cmake
	cmakeReproduction string
)

func forC(b Builtin) Builtin {
	b.extensions, b.tests, b.yieldsToConfig, b.ubiquitous = cExtensions, cTests, true, true
	b.TestFile, b.testName = cTestFile, regexp.MustCompile(`^\w[\w./-]{0,199}$`)
	b.Guide = "one file tests/NAME.c (or .cpp) with its own main and no test framework, which prints why it fails and exits 1. " +
		"It is linked with the project's libraries. The test's name is NAME"
	return b
}

var (
	cTestFile   = regexp.MustCompile(`(?i)((^|/)(unit_?)?(test(s|ing|suite)?|check)/([\w.-]+/)*[\w.-]+|(^|/)(test|check)[\w-]*|[_-](unit)?tests?)\.(c|cc|cpp|cxx)$`)
	cMain       = regexp.MustCompile(`\bmain\s*\(`)
	googleTest  = regexp.MustCompile(`(?m)^\s*TEST(?:_F)?\(\s*(\w+)\s*,\s*(\w+)\s*\)`)
	cmakeTest   = regexp.MustCompile(`(?im)^\s*add_test\s*\(\s*(?:NAME\s+)?"?([\w./-]+)"?\s+[^\s)]`)
	automakeSet = regexp.MustCompile(`(?m)^\s*TESTS\s*\+?=((?:.*\\\n)*.*)`)
	makeTarget  = regexp.MustCompile(`(?m)^((?:[\w-]*[_-])?(?:test|check)[\w-]*)\s*:(?:[^=]|$)`)
)

func listsCTests(file string) bool {
	name := path.Base(file)
	return name == cmakeLists || name == "Makefile.am" || slices.Contains(makefiles, name)
}

// cTests lists the tests that a build file names, or a source file's GoogleTest cases. A
// test program with none of those is one test, named as its file is.
func cTests(file, text string) (names []string) {
	each := func(pattern *regexp.Regexp, name func(match []string) []string) {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			names = append(names, name(match)...)
		}
	}
	words := func(match []string) []string { return strings.Fields(match[1]) }
	switch base := path.Base(file); {
	case base == cmakeLists:
		each(cmakeTest, words)
	case base == "Makefile.am":
		each(automakeSet, words)
	case slices.Contains(makefiles, base):
		each(makeTarget, words)
	case cTestFile.MatchString(file):
		if each(googleTest, func(match []string) []string { return []string{match[1] + "." + match[2]} }); len(names) == 0 && cMain.MatchString(text) {
			names = []string{strings.TrimSuffix(base, path.Ext(base))}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "NAME" })
}

// newCSetup starts a script in the outermost folder that has one of the manifests, since
// those below it are its parts.
func newCSetup(layout string, src Source, t Target, manifests ...string) (s Setup, top string) {
	top = t.dir
	for dir := t.dir; dir != "."; {
		if dir = path.Dir(dir); holds(src.Tree, dir, manifests...) {
			top = dir
		}
	}
	s = NewSetup(layout, Target{dir: top})
	s.Lists = map[string]string{"skeptic_c.sh": cTester}
	if t.Test != "" {
		s.Notes = []string{"skeptic_c.sh is part of skeptic. It builds as much of the project as it can, and runs the one test."}
	}
	return s, top
}

// addCTest adds the command that builds the project and runs a test with the named tool.
// A file that the tree lacks is a reproduction, of which the project's build knows nothing.
func (s *Setup) addCTest(src Source, t Target, top, tool string) {
	if tool != "cmake" && !src.Has(t.File) {
		tool = "reproduction"
	}
	s.add(verdict.StageTest, "sh", deps+"/skeptic_c.sh", tool, strings.TrimPrefix(t.File, top+"/"), t.Test)
}

// lenient lets a new compiler accept old code, even where warnings are errors.
var lenient = []string{"CFLAGS=-w -fcommon", "CXXFLAGS=-w"}

var (
	cmakeMinimum = regexp.MustCompile(`(?i)cmake_minimum_required\s*\(\s*VERSION\s+(\d+\.\d+)`)
	// testOption matches an option that turns on the project's tests.
	testOption = regexp.MustCompile(`(?im)^\s*(?:cmake_dependent_)?option\s*\(\s*((?:\w+_)?(?:Build|Enable)?(?:UNIT_?)?TEST(?:S|ING)?)\s`)
	notPlain   = regexp.MustCompile(`(?i)(^|_)(NO|DISABLE|SKIP|WITHOUT|INSTALL|FUZZ\w*|PERF\w*|BENCH\w*|CUDA|GPU|INTEGRATION|NETWORK|STRESS)_`)
)

func cmakeScript(ctx context.Context, src Source, t Target) (Setup, error) {
	s, top := newCSetup("a CMake project", src, t, cmakeLists)
	text, err := src.Read(ctx, path.Join(top, cmakeLists))
	if err != nil {
		return Setup{}, err
	}
	declared := environment.Declared{Min: "3.19"} // for reproduction.cmake
	if match := cmakeMinimum.FindStringSubmatch(text); match != nil {
		declared.Min = environment.Newest(declared.Min, match[1])
	}
	s.need(t, &cmakeToolchain, declared, src)
	const build = sandbox.Work + "/build"
	// CMake 4 refuses a project that is older than its policies.
	s.Env = append(s.Env, "PATH="+cmakeToolchain.Root()+"/bin:$PATH", "CMAKE_POLICY_VERSION_MINIMUM=3.5")
	configure := []string{"cmake", "-S", ".", "-B", build, "--no-warn-unused-cli", "-Wno-dev", "-Wno-deprecated", "-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=ALWAYS"}
	switch {
	case t.Test == "":
		s.add(verdict.StageBuild, configure...)
		s.add(verdict.StageBuild, "sh", "-c", `cmake --build "$0" -j "$(getconf _NPROCESSORS_ONLN)"`, build)
		return s, nil
	case src.Has(t.File):
		configure = append(configure, "-DBUILD_TESTING=ON", "-UCMAKE_PROJECT_INCLUDE")
		for _, match := range testOption.FindAllStringSubmatch(text, -1) {
			if option := "-D" + match[1] + "=ON"; !notPlain.MatchString(match[1]) && !slices.Contains(configure, option) {
				configure = append(configure, option)
			}
		}
	default:
		configure = append(configure, "-DCMAKE_PROJECT_INCLUDE="+deps+"/reproduction.cmake", "-DSKEPTIC_REPRODUCTION="+path.Join(sandbox.Work, TreeDir, t.File))
	}
	s.Lists["reproduction.cmake"] = cmakeReproduction
	s.add(verdict.StageBuild, configure...).Env = lenient
	s.addCTest(src, t, top, "cmake")
	s.Commands[len(s.Commands)-1].Env = []string{"BUILD=" + build}
	return s, nil
}

func autotoolsScript(_ context.Context, src Source, t Target) (Setup, error) {
	s, top := newCSetup("an autotools project", src, t)
	s.need(t, &autotoolsToolchain, environment.Declared{}, src)
	s.Env = append(s.Env, "PATH="+autotoolsToolchain.Root()+"/bin:$PATH")
	// A tree that has its configure can do without a new one.
	s.add(verdict.StageBuild, "sh", "-c", "[ -f config.status ] || autoreconf -fi || [ -f configure ]")
	configure := s.add(verdict.StageBuild, "sh", "-c", "[ -f config.status ] || sh ./configure")
	if t.Test == "" {
		s.add(verdict.StageBuild, parallelMake...)
		return s, nil
	}
	configure.Env = lenient
	s.addCTest(src, t, top, "automake")
	return s, nil
}

var parallelMake = []string{"sh", "-c", `make -j "$(getconf _NPROCESSORS_ONLN)"`}

func makeScript(_ context.Context, src Source, t Target) (Setup, error) {
	s, top := newCSetup("a Make project", src, t, makefiles...)
	if t.Test == "" {
		s.add(verdict.StageBuild, "make") // a Makefile written by hand may not be fit for -j
	} else {
		s.addCTest(src, t, top, "make")
	}
	return s, nil
}
