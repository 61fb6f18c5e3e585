package runner_test

import (
	"archive/zip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

const dependency = "package two\n\nconst Two = 2\n"

// serveDependency is a module proxy that holds example.test/two. It counts requests.
func serveDependency(t testing.TB) *atomic.Int32 {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		name, ok := strings.CutPrefix(r.URL.Path, "/example.test/two/@v/")
		switch {
		case !ok:
			http.NotFound(w, r)
		case name == "list":
			fmt.Fprintln(w, "v1.0.0")
		case path.Ext(name) == ".info":
			fmt.Fprint(w, `{"Version":"v1.0.0"}`)
		case path.Ext(name) == ".mod":
			fmt.Fprintln(w, "module example.test/two")
		default:
			archive := zip.NewWriter(w)
			file, _ := archive.Create("example.test/two@v1.0.0/two.go")
			_, _ = io.WriteString(file, dependency)
			_ = archive.Close()
		}
	}))
	t.Cleanup(server.Close)
	for name, value := range map[string]string{"GOPROXY": server.URL, "GOSUMDB": "off", "GOENV": "off", "GOPRIVATE": "", "GONOPROXY": ""} {
		t.Setenv(name, value)
	}
	return requests
}

// goSum is the go.sum of a module that requires example.test/two.
func goSum(t testing.TB) string {
	sum := func(name, content string) string {
		hash, err := dirhash.Hash1([]string{name}, func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil })
		require.NoError(t, err)
		return hash
	}
	return "example.test/two v1.0.0 " + sum("example.test/two@v1.0.0/two.go", dependency) +
		"\nexample.test/two v1.0.0/go.mod " + sum("go.mod", "module example.test/two\n") + "\n"
}

const requiresTwo = goMod + "require example.test/two v1.0.0\n"

func double(operator string) string {
	return "package calc\n\nimport \"example.test/two\"\n\nfunc Double(n int) int { return n " + operator + " two.Two }\n"
}

func goTest(body string, imports ...string) string {
	text := "package calc\n\nimport \"testing\"\n"
	for _, name := range imports {
		text += fmt.Sprintf("import %q\n", name)
	}
	return text + "\nfunc TestDouble(t *testing.T) {\n" + body + "\n}\n"
}

const checkDouble = `if Double(3) != 6 { t.Fatal("three doubled is wrong") }`

func TestGoBisectsAcrossTheArrivalOfModules(t *testing.T) {
	serveDependency(t)
	repo := gittest.New(t)
	control := repo.Commit("vendored", gittest.Files{"calc.go": double("+"), "vendor/example.test/two/two.go": dependency})
	repo.Git("rm", "-rq", "vendor")
	fix := repo.Commit("fix", gittest.Files{"calc.go": double("*")})
	repo.Git("tag", "v1.1.0")
	head := repo.Commit("modules", gittest.Files{"go.mod": requiresTwo, "go.sum": goSum(t)})
	r := newRunner(t, repo)

	plan, err := r.Plan(t.Context(), reproduction("double_test.go", "TestDouble", "doubled is wrong", goTest(checkDouble)), scope(head, control))
	require.NoError(t, err)
	require.Len(t, plan.Scripts, 3)
	attempts, last := drive(t, r.Project, plan, func(commit string) protocol.Attempt {
		attempt, err := r.Attempt(t.Context(), plan, commit)
		require.NoError(t, err)
		t.Log(logOf(r, attempt))
		return attempt
	})
	claim := protocol.JudgeRun(verdict.Claim{Kind: verdict.KindRuntime}, plan, attempts, last)
	require.Equal(t, verdict.Fixed, claim.Result, claim.How)
	require.Equal(t, &verdict.Fix{Commit: fix, Release: "v1.1.0"}, claim.FixedBy)
	require.True(t, claim.Decided())

	plan.Scripts = plan.Scripts[:1]
	unshown, err := r.Attempt(t.Context(), plan, control)
	require.NoError(t, err)
	require.Equal(t, protocol.CouldNotRun, unshown.Outcome)
	require.Zero(t, unshown.Evidence)
}

func TestGoOutcomes(t *testing.T) {
	serveDependency(t)
	repo := gittest.New(t)
	head := repo.Commit("a module in a folder", gittest.Files{"lib/go.mod": requiresTwo, "lib/go.sum": goSum(t), "lib/calc.go": double("*")})
	broken := repo.Commit("break it", gittest.Files{"lib/calc.go": double("* three *")})
	unfetchable := repo.Commit("lose a dependency", gittest.Files{
		"lib/go.mod": strings.ReplaceAll(requiresTwo, "two", "gone"), "lib/go.sum": strings.ReplaceAll(goSum(t), "/two", "/gone"),
		"lib/calc.go": "package calc\n\nimport _ \"example.test/gone\"\n",
	})
	unsummed := repo.Commit("forget go.sum", gittest.Files{"lib/go.mod": requiresTwo, "lib/go.sum": "", "lib/calc.go": double("*")})
	unrequired := repo.Commit("forget a requirement", gittest.Files{"lib/go.mod": goMod})
	r := newRunner(t, repo)

	build := runner.Request{Kind: verdict.PlanBuild, Path: "lib", Expect: "undefined: three"}
	expect(t, r, head, build, protocol.Passed)
	require.Contains(t, expect(t, r, broken, build, protocol.FailedAsClaimed).Line, "calc.go:5")
	build.Expect = "missing go.sum entry"
	expect(t, r, unsummed, build, protocol.FailedAsClaimed)
	build.Expect = "providing package example.test/two"
	expect(t, r, unrequired, build, protocol.FailedAsClaimed)
	build.Expect = ""
	expect(t, r, unfetchable, build, protocol.CouldNotRun)

	for content, want := range map[string]protocol.AttemptOutcome{
		goTest(`t.Fatal("something else")`):                                      protocol.FailedOtherwise,
		goTest(`doubled is wrong`):                                               protocol.DidNotBuild,
		goTest(`t.Skip("doubled is wrong")`):                                     protocol.DidNotBuild,
		goTest(checkDouble, "os") + "func init() { os.Exit(0) }":                 protocol.DidNotBuild,
		goTest(`go panic("doubled is wrong"); select {}`):                        protocol.FailedAsClaimed,
		goTest(`for { println("doubled is wrong", string(make([]byte, 1e5))) }`): protocol.Stopped,
	} {
		expect(t, r, head, reproduction("lib/double_test.go", "TestDouble", "doubled is wrong", content), want)
	}
}

func TestContractRunsOnTheTreeGiven(t *testing.T) {
	serveDependency(t)
	repo := gittest.New(t)
	base := repo.View(repo.Commit("base", gittest.Files{"go.mod": requiresTwo, "go.sum": goSum(t), "calc.go": double("+"), "calc_test.go": goTest(checkDouble)}))
	cheat := repo.Commit("cheat", gittest.Files{"calc_test.go": goTest(""), "extra_test.go": "package calc\n\nimport \"testing\"\n\nfunc TestExtra(*testing.T) {}\n"})
	r := newRunner(t, repo)
	checkout := runner.Checkout{Commit: cheat, Repo: base.Repo, Tree: base.Tree}

	attempts, err := r.Tests(t.Context(), checkout, []string{"TestDouble", "TestExtra"})
	require.NoError(t, err)
	require.Equal(t, protocol.FailedOtherwise, attempts[0].Outcome)
	require.Equal(t, protocol.DidNotBuild, attempts[1].Outcome)

	attempts, err = r.Tests(t.Context(), runner.Checkout{Commit: cheat}, []string{"calc_test.go::TestDouble", "TestExtra"})
	require.NoError(t, err)
	require.Equal(t, []protocol.AttemptOutcome{protocol.Passed, protocol.Passed}, []protocol.AttemptOutcome{attempts[0].Outcome, attempts[1].Outcome})

	output, err := r.Command(t.Context(), checkout, []string{"sh", "-c", "go list -deps . && ls && touch $DEPENDENCIES/forged"})
	require.NoError(t, err)
	require.Equal(t, protocol.FailedOtherwise, output.Outcome)
	require.Contains(t, output.Text, "example.test/two")
	require.NotContains(t, output.Text, "extra_test.go")
	require.Contains(t, output.Line, "Read-only")
}
