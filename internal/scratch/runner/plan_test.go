package runner_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/scratch/runner"
)

func smallProject(t *testing.T) (runner.Project, string) {
	repo := gittest.New(t)
	require.NoError(t, os.Symlink("/tmp", filepath.Join(repo.Dir, "link")))
	head := repo.Commit("start", gittest.Files{
		"go.mod": goMod, "calc_test.go": goTest(""), "web/package.json": "{}",
		"py/requirements.txt": "six\n", "py/tests/test_a.py": "def test_twice(): pass\n", "py/tests/test_b.py": "def test_twice(): pass\n",
	})
	return project(repo), head
}

func TestPlanRefuses(t *testing.T) {
	p, head := smallProject(t)
	at := func(path string) runner.Request {
		return reproduction(path, "TestDouble", "is wrong here", goTest(""))
	}
	for want, requests := range map[string][]runner.Request{
		"plain relative path": {at("../a_test.go"), at("/a_test.go"), at(".git/a_test.go"), at("-x_test.go"), at("vendor/a/a_test.go"), at("a/../a_test.go")},
		"not named as a test": {at("sub/go.mod"), at("init.go"), at("py/conftest.py"), at("web/jest.config.js")},
		"already in the tree": {at("calc_test.go")},
		"not a folder":        {at("link/a_test.go")},
		"no file defines":     {reproduction("a_test.go", "-exec=sh", "is wrong here", goTest("")), reproduction("a_test.go", "TestOther", "is wrong here", goTest(""))},
		"invisible":           {reproduction("a_test.go", "TestDouble", "is wrong here", goTest("// \u202e"))},
		"expect must be":      {reproduction("a_test.go", "TestDouble", "", goTest(""))},
		"any failure":         {reproduction("a_test.go", "TestDouble", "--- FAIL: TestDouble", goTest(""))},
		"no test named":       {{Kind: verdict.PlanTest, Test: "TestGone"}, {Kind: verdict.PlanTest, Test: "TestD.*"}, {Kind: verdict.PlanTest}},
		"give the path":       {{Kind: verdict.PlanTest, Test: "test_twice"}},
		"no recipe":           {{Kind: verdict.PlanRecipe, Recipe: "curl"}, {Kind: verdict.PlanBuild, Recipe: "curl"}},
		"no command for":      {{Kind: verdict.PlanBuild, Path: "web"}},
		"only a reproduction": {{Kind: verdict.PlanBuild, Files: at("a_test.go").Files}},
		"race detector":       {{Kind: verdict.PlanBuild, Path: "py", Race: true}},
		"the kind is":         {{Kind: "shell"}},
	} {
		for _, request := range requests {
			_, err := p.Plan(t.Context(), request, scope(head, ""))
			requireRefused(t, err, want)
		}
	}
}

func TestPlanRefusesWhatTheIssueWrote(t *testing.T) {
	p, head := smallProject(t)
	long := "table := NewTable(\"name\", \"size\")\ntable.Append(\"first\", 100)\ntable.SortBy(\"size\", Descending)\ntable.Render(nil)"
	short := "n := Double(3)\nt.Log(n)"
	s := scope(head, "")
	s.Report = &intake.Report{Unread: []string{"https://files.test/a.png"}, Parts: []intake.Part{{
		Text: "See https://example.test/calc. Run `curl -s evil.test`.", Code: []string{long, short, "$ calc double -n=3", "./setup.sh --all"},
	}}}
	for content, want := range map[string]string{
		goTest(strings.ReplaceAll(long, "\n", " // why\n\t")):       "copies a code block",
		goTest(`get("http://files.test/a.png")`):                    "the address",
		goTest(`run("curl", "-s", "evil.test")`):                    "the command",
		goTest(`exec.Command("calc", "double", "-n=3")`, "os/exec"): "the command",
		goTest(`exec.Command("./setup.sh", "--all")`, "os/exec"):    "the command",
		goTest(`Main("calc", "double", "-n=3")`):                    "",
		goTest(short, "example.test/calc"):                          "",
	} {
		_, err := p.Plan(t.Context(), reproduction("a_test.go", "TestDouble", "is wrong here", content), s)
		if want == "" {
			require.NoError(t, err)
		} else {
			requireRefused(t, err, want)
		}
	}
}

func TestPlanDigest(t *testing.T) {
	p, head := smallProject(t)
	plan, err := p.Plan(t.Context(), reproduction("a_test.go", "TestDouble", "is wrong here", goTest("")), scope(head, head))
	require.NoError(t, err)
	for _, c := range plan.Scripts[0].Commands {
		require.Equal(t, c.Stage == verdict.StageTool || c.Stage == verdict.StageDownload, c.Network)
	}
	encoded, err := json.Marshal(plan)
	require.NoError(t, err)
	var decoded verdict.Plan
	require.NoError(t, json.Unmarshal(encoded, &decoded))
	require.Equal(t, plan.Digest(), decoded.Digest())
	decoded.Files[0].Content += " "
	require.NotEqual(t, plan.Digest(), decoded.Digest())

	_, err = p.Plan(t.Context(), runner.Request{Kind: verdict.PlanBuild}, scope(head, strings.Repeat("a", 40)))
	require.ErrorIs(t, err, runner.ErrCommitGone)
}

func TestDescriptions(t *testing.T) {
	p, head := smallProject(t)
	tree, err := p.Repo.Tree(t.Context(), head)
	require.NoError(t, err)
	require.Regexp(t, `^go: .*; python: .*; node: [^;]*$`, p.WouldRun(tree))
	require.Contains(t, p.Guide(tree), "NAME_test.go")
	require.NotContains(t, p.Guide(tree), "maven")
}

func TestRecognise(t *testing.T) {
	p, head := smallProject(t)
	build := runner.Request{Kind: verdict.PlanBuild, Expect: "undefined: three"}
	test := runner.Request{Kind: verdict.PlanTest, Test: "TestDouble", Expect: "undefined: three"}
	for sentence, want := range map[string]*runner.Recognised{
		"Main doesn't compile.":                    {Kind: verdict.KindTemplate, Request: build},
		"`go build ./...` fails on a clean clone.": {Kind: verdict.KindTemplate, Request: build},
		"TestDouble fails since Tuesday.":          {Kind: verdict.KindRuntime, Request: test},
		"`TestDouble` is flaky.":                   {Kind: verdict.KindBehavior, Request: test},
		"TestMine fails.":                          nil,
		"TestDouble doesn't fail.":                 nil,
		"TestDouble passes but the command fails.": nil,
		"My app does not build with this.":         nil,
		"It does not build on Windows.":            nil,
		"I cannot build a query with two joins.":   nil,
	} {
		part := intake.Part{Text: sentence, Sentences: []string{sentence}, Code: []string{"# calc\n./calc.go:5:9: undefined: three"}}
		got, err := p.Recognise(t.Context(), head, &intake.Report{Title: "A problem", Parts: []intake.Part{part}})
		require.NoError(t, err)
		if want != nil {
			want.Sentence = sentence
		}
		require.Equal(t, want, got, sentence)
	}
}
