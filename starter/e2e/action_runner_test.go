package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

const actionDir = projectRoot + "/.github/actions/skeptic"

// actionFile is an action.yml.
type actionFile struct {
	Name, Description string
	Inputs            map[string]struct {
		Description, Default string
		Required             bool
	}
	Outputs map[string]struct{ Description, Value string }
	Runs    struct {
		Using string
		Steps []actionStep
	}
}

type actionStep struct {
	ID, If, Uses, Shell, Run string
	Dir                      string `yaml:"working-directory"`
	With, Env                map[string]string
}

// actionRunner stands in for GitHub's runner, its cache and the project's releases.
type actionRunner struct {
	*world
	// github holds the values of that context.
	github map[string]string
	// temp is emptied before each job. Tools comes first on PATH, and there sudo only takes notes.
	temp, tools, server string
	saved               []savedCache
	checksums           atomic.Pointer[string]
	downloads           atomic.Int32
}

type savedCache struct{ key, paths, dir string }

func newActionRunner(w *world) *actionRunner {
	w.t.Helper()
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			w.t.Skip(program + " is not installed")
		}
	}
	r := &actionRunner{world: w, temp: w.t.TempDir(), tools: w.t.TempDir(), github: map[string]string{
		"action_repository": "acme/skeptic", "action_ref": "v1.2.3", "event.issue.number": "", "token": "",
	}}
	r.tool("sudo", `echo "$*" >> "$0.log"`)
	r.tool("sysctl", "echo 1")
	archive := releaseArchive(w.t)
	r.checksums.Store(new(fmt.Sprintf("%x  skeptic_linux_amd64.tar.gz\n", sha256.Sum256(archive))))
	releases := http.NewServeMux()
	releases.HandleFunc("/acme/skeptic/releases/download/v1.2.3/checksums.txt", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, *r.checksums.Load()) })
	releases.HandleFunc("/acme/skeptic/releases/download/v1.2.3/skeptic_linux_amd64.tar.gz", func(w http.ResponseWriter, _ *http.Request) {
		r.downloads.Add(1)
		_, _ = w.Write(archive)
	})
	server := httptest.NewServer(releases)
	w.t.Cleanup(server.Close)
	r.server = server.URL
	return r
}

func (r *actionRunner) tool(name, script string) {
	require.NoError(r.t, os.WriteFile(filepath.Join(r.tools, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

// launcher is a script that starts the skeptic under test, which would be slow to compress.
func launcher(t testing.TB) string {
	binary, err := skepticBinary()
	require.NoError(t, err)
	binary, err = filepath.Abs(binary)
	require.NoError(t, err)
	return fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", binary)
}

func releaseArchive(t testing.TB) []byte {
	var archive bytes.Buffer
	compressed := gzip.NewWriter(&archive)
	files, script := tar.NewWriter(compressed), launcher(t)
	require.NoError(t, files.WriteHeader(&tar.Header{Name: "skeptic", Mode: 0o755, Size: int64(len(script))}))
	_, err := files.Write([]byte(script))
	require.NoError(t, err)
	require.NoError(t, files.Close())
	require.NoError(t, compressed.Close())
	return archive.Bytes()
}

// actionJob is one use of the Action. Its code is that of the step that failed.
type actionJob struct {
	result
	summary string
	outputs map[string]string
	// values holds what expressions can name.
	values map[string]string
}

var actionExpression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

// expand fails on a name that does not exist, which GitHub would take for empty. A step that
// has begun may leave an output unset.
func (j *actionJob) expand(text string) string {
	return actionExpression.ReplaceAllStringFunc(text, func(expression string) string {
		name := actionExpression.FindStringSubmatch(expression)[1]
		step, _, _ := strings.Cut(name, ".outputs.")
		require.Contains(j.t, j.values, step)
		return j.values[name]
	})
}

// holds evaluates the conditions that the Action uses: always(), and != joined by &&.
func (j *actionJob) holds(condition string) bool {
	holds := j.code == 0 || strings.HasPrefix(condition, "always()")
	for term := range strings.SplitSeq(condition, " && ") {
		if term != "" && term != "always()" {
			name, text, ok := strings.Cut(term, " != ")
			require.True(j.t, ok, "unknown condition %q", term)
			holds = holds && "'"+j.expand("${{ "+name+" }}")+"'" != text
		}
	}
	return holds
}

// use runs the Action's steps in a new job, which has nothing of earlier ones but the cache.
func (r *actionRunner) use(inputs map[string]string, env ...string) *actionJob {
	r.t.Helper()
	text, err := os.ReadFile(actionDir + "/action.yml")
	require.NoError(r.t, err)
	var action actionFile
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	require.NoError(r.t, decoder.Decode(&action))
	require.NoError(r.t, os.RemoveAll(r.temp))
	require.NoError(r.t, os.Mkdir(r.temp, 0o700))

	j := &actionJob{result: result{t: r.t}, values: map[string]string{}, outputs: map[string]string{}}
	for name, value := range r.github {
		j.values["github."+name] = value
	}
	require.Subset(r.t, slices.Collect(maps.Keys(action.Inputs)), slices.Collect(maps.Keys(inputs)))
	for name, input := range action.Inputs {
		value, given := inputs[name]
		if !given {
			value = j.expand(input.Default)
		}
		j.values["inputs."+name] = value
	}
	for _, step := range action.Runs.Steps {
		j.values["steps."+step.ID] = ""
		switch {
		case !j.holds(step.If):
		case step.Uses != "":
			r.cacheStep(j, step)
		default:
			r.scriptStep(j, step, env)
		}
	}
	for name, output := range action.Outputs {
		j.outputs[name] = j.expand(output.Value)
	}
	return j
}

func (r *actionRunner) scriptStep(j *actionJob, step actionStep, env []string) {
	require.Equal(r.t, "bash", step.Shell)
	require.NotContains(r.t, step.Run, "${{", "an input must not become part of a script")
	dir, err := filepath.Abs(actionDir)
	require.NoError(r.t, err)
	outputs, summary := r.file("outputs", ""), r.file("summary", "")
	cmd := exec.CommandContext(r.t.Context(), "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
	cmd.Dir = filepath.Join(r.repo.Dir, j.expand(step.Dir))
	cmd.Env = slices.Concat(r.env, []string{
		"PATH=" + r.tools + ":" + os.Getenv("PATH"), "RUNNER_TEMP=" + r.temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "RUNNER_ENVIRONMENT=github-hosted",
		"GITHUB_ACTION_PATH=" + dir, "GITHUB_OUTPUT=" + outputs, "GITHUB_STEP_SUMMARY=" + summary, "GITHUB_SERVER_URL=" + r.server,
		"GITHUB_RUN_ID=" + strconv.Itoa(len(r.saved)), "GITHUB_RUN_ATTEMPT=1", "GITHUB_BASE_REF=",
	}, env)
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+j.expand(value))
	}
	ran := startProcess(r.t, cmd).wait()
	j.code, j.stdout, j.stderr = ran.code, j.stdout+ran.stdout, j.stderr+ran.stderr
	j.summary += filesUnder(r.t, filepath.Dir(summary))["summary"]
	for line := range strings.Lines(filesUnder(r.t, filepath.Dir(outputs))["outputs"]) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		j.values["steps."+step.ID+".outputs."+name] = value
	}
}

// cacheStep does as actions/cache does: a key is saved once, and serves only the same paths.
func (r *actionRunner) cacheStep(j *actionJob, step actionStep) {
	key, paths, prefix := j.expand(step.With["key"]), j.expand(step.With["path"]), j.expand(step.With["restore-keys"])
	if step.Uses == "actions/cache/save@v4" {
		require.False(r.t, slices.ContainsFunc(r.saved, func(c savedCache) bool { return c.key == key }), "%s is saved twice", key)
		saved := savedCache{key, paths, r.t.TempDir()}
		for _, path := range strings.Fields(paths) {
			if _, err := os.Stat(path); err == nil {
				require.NoError(r.t, os.CopyFS(filepath.Join(saved.dir, strings.TrimPrefix(path, r.temp)), os.DirFS(path)))
			}
		}
		r.saved = append(r.saved, saved)
		return
	}
	require.Equal(r.t, "actions/cache/restore@v4", step.Uses)
	for _, saved := range slices.Backward(r.saved) {
		if saved.paths == paths && (saved.key == key || prefix != "" && strings.HasPrefix(saved.key, prefix)) {
			require.NoError(r.t, os.CopyFS(r.temp, os.DirFS(saved.dir)))
			j.values["steps."+step.ID+".outputs.cache-hit"] = strconv.FormatBool(saved.key == key)
			return
		}
	}
}
