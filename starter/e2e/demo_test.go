package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/doctor"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

func verdictsIn(text string) []string {
	var verdicts []string
	for _, match := range regexp.MustCompile(`(?m)^Verdict: (\S+)`).FindAllStringSubmatch(text, -1) {
		verdicts = append(verdicts, match[1])
	}
	return verdicts
}

func TestDemoRunsTheRealWorkflowsWithNoModel(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	w, server := newWorld(t).withModel("unused", honest)

	tour := w.run("demo").exits(0).stdout

	require.Equal(t, []string{"needs-evidence", "confirmed", "needs-evidence", "needs-evidence", "confirmed"}, verdictsIn(tour))
	require.Regexp(t, `(?m)^Next: .*was dead until \w+ \(“Tidy the README”\)`, tour)
	require.Regexp(t, `(?m)^Next: .*neither lib/template.sh nor render_template`, tour)
	require.Contains(t, tour, "stopped at the gate")
	require.Empty(t, server.Requests())

	published, err := os.ReadFile("../../docs/schemas/verdict.schema.json")
	require.NoError(t, err)
	var schema jsonschema.Schema
	require.NoError(t, schema.UnmarshalJSON(published))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	runs := decode[[]runs.Run](w.run("runs", "--json").exits(0))
	require.Len(t, runs, 5)
	for _, run := range runs {
		require.NoError(t, resolved.Validate(decode[any](w.run("show", run.ID, "--json").exits(0))), run.ID)
	}
}

func TestDemoEndsWithTheCommandThatShowsItsVerdictsOnTheReviewPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t).with("SKEPTIC_STORE=" + t.TempDir())
	lines := strings.Split(strings.TrimSpace(w.run("demo").exits(0).stdout), "\n")
	offered := strings.Fields(lines[len(lines)-1])
	require.Equal(t, []string{"SKEPTIC_STORE=", "skeptic", "serve"}, offered[:3])

	b := w.with(offered[0]).openReview(t, offered[3:]...)

	b.click(".opener", "Typo in the usage page")
	b.shows("#code .cited", "recieve")
	b.press("a")
	b.click("#preview", "Publish (1)")
	b.shows("#publish-note", "only a preview")
	require.Equal(t, "true", b.eval(`document.querySelector("#confirm").disabled`))
}

// withOnlyGit leaves git as the only program on the path, so there is no sandbox.
func (w *world) withOnlyGit() *world {
	git, err := exec.LookPath("git")
	require.NoError(w.t, err)
	dir := w.t.TempDir()
	require.NoError(w.t, os.Symlink(git, filepath.Join(dir, "git")))
	return w.with("PATH=" + dir)
}

func TestDemoExplainsItselfWithoutASandbox(t *testing.T) {
	t.Parallel()
	tour := newWorld(t).withOnlyGit().run("demo").exits(0).stdout

	require.Equal(t, "needs-evidence", verdictsIn(tour)[4])
	require.Contains(t, tour, "With a sandbox, this run would have stopped at the gate")
	require.Contains(t, tour, "bubblewrap")
}

func TestDoctorTriesEachPart(t *testing.T) {
	t.Parallel()
	w := newWorld(t).withOnlyGit()
	w.commitMean()
	healths := func(r result) map[string]doctor.Health {
		found := map[string]doctor.Health{}
		for _, d := range decode[[]doctor.Diagnosis](r) {
			found[d.Part] = d.Health
		}
		return found
	}

	require.Equal(t, map[string]doctor.Health{
		"git": doctor.Healthy, "store": doctor.Healthy, "engine": doctor.Healthy, "repository": doctor.Healthy,
		"github": doctor.Limited, "model": doctor.Limited, "sandbox": doctor.Limited,
	}, healths(w.run("doctor", "--json").exits(0)))

	able, _ := w.withModel("able", func(model.Request) modeltest.Response { return answer(obj{"sum": 42}) })
	require.Equal(t, doctor.Healthy, healths(able.run("doctor", "--json").exits(0))["model"])

	locked, _ := w.withModel("locked", func(model.Request) modeltest.Response { return modeltest.BadKey() })
	broken := healths(locked.run("doctor", "--json", "--config", w.file("c.yaml", "no_such_key: 1\n")).exits(4))
	require.Equal(t, []doctor.Health{doctor.Broken, doctor.Broken}, []doctor.Health{broken["model"], broken["repository"]})
}
