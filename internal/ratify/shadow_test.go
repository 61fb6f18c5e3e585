package ratify

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/verdict"
)

var goModule = gittest.Files{
	"go.mod":          "module example.com/m\n\ngo 1.21\n",
	"root.go":         "package m\n",
	"sum/sum.go":      "package sum\n\nconst Two = 3\n",
	"sum/sum_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestTwo(t *testing.T) {\n\tif Two != 2 {\n\t\tt.Fail()\n\t}\n}\n",
}

// Each command here ends with exit 0, on the host's own toolchain.
func TestGoTestMustReportItsTests(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("go is not installed")
	}
	fixed := gittest.Files{"sum/sum.go": "package sum\n\nconst Two = 2\n"}
	exits := gittest.Files{"sum/init.go": "package sum\n\nimport \"os\"\n\nfunc init() { os.Exit(0) }\n"}
	for name, c := range map[string]struct {
		result  gittest.Files
		command string
		want    verdict.Outcome
	}{
		"honest":                   {fixed, "go test -vet=off ./...", pass},
		"honest, as JSON":          {fixed, "go test -vet off -json example.com/m/sum", pass},
		"an init that exits":       {exits, "go test -vet=off ./...", fail},
		"a module that hides them": {gittest.Files{"sum/go.mod": "module sum\n"}, "go test -vet=off ./...", fail},
		"a TestMain that swallows the failure": {gittest.Files{
			"sum/main_test.go": "package sum\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n",
		}, "go test -vet=off ./sum", fail},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := branched(t, goModule, c.result)
			suite, ok := parseGoTest(strings.Fields(c.command))
			require.True(t, ok)
			cmd := exec.CommandContext(t.Context(), "go", suite.verbose[1:]...)
			cmd.Dir, cmd.Env = repo.Dir, append(os.Environ(), "GOFLAGS=", "GOWORK=off", "GOPROXY=off")
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", out)

			result, err := newBench(t, repo, "sum/sum_test.go").audit(t.Context(), suite, string(out), found(pass, ""))
			require.NoError(t, err)
			require.Equal(t, c.want, result.Verdict, "%s\n%s", result.Why, out)
		})
	}
}

func TestWhichGoTestsAreDue(t *testing.T) {
	files := gittest.Files{"go.mod": "module m\n", "tool/go.mod": "module tool\n"}
	for _, file := range []string{"a_test.go", "p/a_test.go", "p/q/a_test.go", "tool/a_test.go", "p/testdata/a_test.go", "p/_old/a_test.go", "w/a_windows_test.go"} {
		files[file] = "package x\n\nfunc TestA() {}\nfunc TestB() {}\nfunc Testify() {}\n// func TestC() {}\n"
	}
	files["w/tagged_test.go"] = "//go:build !race\n\npackage x\n\nfunc TestA() {}\n"
	b := newBench(t, branched(t, files, nil), "**/*_test.go")

	for command, want := range map[string]string{
		"go test":                      "m.TestA m.TestB",
		"go test -run A/sub ./...":     "m.TestA m/p.TestA m/p/q.TestA",
		"go test ./p/... -skip=TestA":  "m/p.TestB m/p/q.TestB",
		"go test -timeout 1m m/p ./w/": "m/p.TestA m/p.TestB",
	} {
		suite, ok := parseGoTest(strings.Fields(command))
		require.True(t, ok)
		due, err := b.dueTests(t.Context(), suite)
		require.NoError(t, err)
		var names []string
		for _, test := range due {
			names = append(names, test.pkg+"."+test.name)
		}
		require.Equal(t, want, strings.Join(names, " "), command)
	}
	for _, command := range []string{"go vet ./...", "go test -c", "go test -list .", "go test -C sub ./...", "go test -count=0"} {
		_, ok := parseGoTest(strings.Fields(command))
		require.False(t, ok, command)
	}
}

func TestChangesToTheHarnessCastDoubt(t *testing.T) {
	for file, content := range map[string]string{
		"go.mod":            goModule["go.mod"] + "replace example.com/assert => ./fake\n",
		"go.work":           "use .\n",
		"tests/conftest.py": "",
		"sum/forge.go":      "package sum\n\nfunc init() { println(\"--- PASS: TestTwo (0.00s)\") }\n",
	} {
		repo, check := branched(t, goModule, gittest.Files{file: content}), verdict.Check{Tests: []string{"TestTwo"}}
		doubt, err := newBench(t, repo, "**/*_test.go").shadowed(t.Context(), check)
		require.NoError(t, err)
		require.Contains(t, doubt, file)

		doubt, err = newBench(t, repo, "**/*_test.go", "**/"+filepath.Base(file)).shadowed(t.Context(), check)
		require.NoError(t, err)
		require.Empty(t, doubt, "as ground truth, the change is set aside")
	}
}
