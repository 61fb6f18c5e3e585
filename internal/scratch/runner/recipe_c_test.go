package runner_test

import (
	"maps"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
	"github.com/skeptic/skeptic/internal/scratch/testreport"
)

func needPrograms(t *testing.T, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not installed", program)
		}
	}
}

// expectTests runs existing tests as a contract does, and checks the outcome of each.
func expectTests(t *testing.T, r *runner.Runner, commit string, want map[string]protocol.AttemptOutcome) {
	t.Helper()
	var names []string
	for name := range want {
		names = append(names, name)
	}
	attempts, err := r.Tests(t.Context(), runner.Checkout{Commit: commit}, names)
	require.NoError(t, err)
	for i, name := range names {
		require.Equal(t, want[name], attempts[i].Outcome, "%s: %s\n%s", name, attempts[i].Line, logOf(r, attempts[i]))
	}
}

// cProject commits a library whose header is in a submodule, and test programs for it. The
// name of the one that fails starts with that of the one that passes.
func cProject(t *testing.T, build gittest.Files) (*runner.Runner, string) {
	header, repo := gittest.New(t), gittest.New(t)
	header.Commit("Start", gittest.Files{"two.h": "#define TWO 2\n"})
	files := gittest.Files{
		"calc.c": "#include \"third/two.h\"\nint two(void) { return TWO; }\n", "package.json": "{}", "requirements.txt": "sphinx\n",
		"tests/adds.c":       "int two(void);\nint main(void) { return two() != 2; }\n",
		"tests/adds_wrong.c": "int two(void);\nint main(void) { return two() != 3; }\n",
		"tests/skips.c":      "int main(void) { return 77; }\n",
	}
	maps.Copy(files, build)
	repo.Commit("Start", files)
	repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", header.Dir, "third")
	repo.Git("commit", "-qm", "Add the header")
	return newRunner(t, repo), repo.Git("rev-parse", "HEAD")
}

func TestTheRecipesForC(t *testing.T) {
	for name, c := range map[string]struct {
		programs []string
		build    gittest.Files
		more     map[string]protocol.AttemptOutcome
		// command runs all tests with a runner that names them.
		command string
	}{
		"cmake": {
			programs: []string{"cmake"}, command: "cmake -B b -DCALC_BUILD_TESTS=ON && make -C b && cd b && ctest",
			build: gittest.Files{"CMakeLists.txt": `cmake_minimum_required(VERSION 3.10)
				project(calc C)
				option(CALC_BUILD_TESTS "" OFF)
				add_library(calc calc.c)
				if(CALC_BUILD_TESTS)
				  enable_testing()
				  add_subdirectory(tests)
				endif()`,
				"tests/CMakeLists.txt": `foreach(name adds adds_wrong skips)
				  add_executable(${name} ${name}.c)
				  target_link_libraries(${name} calc)
				  add_test(NAME ${name} COMMAND ${name})
				endforeach()
				add_test(NAME calc.again COMMAND adds)
				set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 77)`},
			more: map[string]protocol.AttemptOutcome{"calc.again": protocol.Passed},
		},
		"autotools": {
			programs: []string{"autoreconf", "automake", "libtoolize"}, command: "autoreconf -i && ./configure && make check",
			build: gittest.Files{
				"configure.ac":      "AC_INIT([calc],[1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\nAC_PROG_RANLIB\nAC_CONFIG_FILES([Makefile tests/Makefile])\nAC_OUTPUT\n",
				"Makefile.am":       "SUBDIRS = . tests\nnoinst_LIBRARIES = libcalc.a\nlibcalc_a_SOURCES = calc.c\n",
				"tests/Makefile.am": "LDADD = ../libcalc.a\ncheck_PROGRAMS = adds adds_wrong skips\nTESTS = $(check_PROGRAMS)\n",
			},
		},
		"make": {
			build: gittest.Files{"Makefile": "all: calc.o\ntests/%: tests/%.c calc.o\n\t$(CC) -o $@ $^\ncheck: tests/adds\n\ttests/adds\ntests:\n"},
			more:  map[string]protocol.AttemptOutcome{"check": protocol.Passed, "tests": protocol.DidNotBuild},
		},
	} {
		t.Run(name, func(t *testing.T) {
			needPrograms(t, append(c.programs, "cc", "make")...)
			r, head := cProject(t, c.build)
			want := map[string]protocol.AttemptOutcome{"adds": protocol.Passed, "adds_wrong": protocol.FailedOtherwise, "skips": protocol.DidNotBuild}
			maps.Copy(want, c.more)
			expectTests(t, r, head, want)
			expect(t, r, head, runner.Request{Kind: verdict.PlanBuild}, protocol.Passed)
			const source = "#include <stdio.h>\nint two(void);\nint main(void) { printf(\"two gives %d\\n\", two()); return 1; }\n"
			expect(t, r, head, reproduction("tests/fresh.c", "fresh", "two gives 2", source), protocol.FailedAsClaimed)
			if c.command != "" {
				out, err := r.Command(t.Context(), runner.Checkout{Commit: head}, []string{"sh", "-c", c.command})
				require.NoError(t, err)
				for test, outcome := range map[string]testreport.Outcome{"adds": testreport.Passed, "adds_wrong": testreport.Failed, "skips": testreport.Skipped} {
					require.Equal(t, outcome, out.Report.Outcome(testreport.ID{Name: test}), out.Text)
				}
			}
		})
	}
}

func TestOneGoogleTestCaseRunsAlone(t *testing.T) {
	needPrograms(t, "cmake", "c++", "make")
	if exec.Command("sh", "-c", "echo '#include <gtest/gtest.h>' | c++ -E -x c++ - >/dev/null").Run() != nil {
		t.Skip("GoogleTest is not installed")
	}
	repo := gittest.New(t)
	head := repo.Commit("Start", gittest.Files{
		"CMakeLists.txt": "cmake_minimum_required(VERSION 3.10)\nproject(calc CXX)\nenable_testing()\nadd_executable(cases calc_test.cc)\n" +
			"target_link_libraries(cases gtest_main gtest pthread)\nadd_test(NAME everything COMMAND cases)\n" +
			"add_test(NAME Calc.Off COMMAND cases --gtest_filter=Calc.Off)\n",
		"calc_test.cc": "#include <gtest/gtest.h>\nTEST(Calc, Adds) {}\nTEST(Calc, AddsWrong) { FAIL(); }\nTEST(Calc, Skips) { GTEST_SKIP(); }\n",
	})
	expectTests(t, newRunner(t, repo), head, map[string]protocol.AttemptOutcome{
		"Calc.Adds": protocol.Passed, "Calc.AddsWrong": protocol.FailedOtherwise, "Calc.Skips": protocol.DidNotBuild, "Calc.Off": protocol.DidNotBuild,
	})
}
