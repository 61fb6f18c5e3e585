package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	_ "github.com/skeptic/skeptic/internal/ui/cli" // so that a change to the product is not answered from the test cache
)

// patience only ends a test that hangs. Nothing asserts on time.
const patience = 5 * time.Minute

// patienceOf leaves benchmarks, and tests at full size, to go test's own timeout.
func patienceOf(t testing.TB) time.Duration {
	if _, benchmark := t.(*testing.B); benchmark || os.Getenv("SKEPTIC_TEST_KILLS") != "" {
		return 24 * time.Hour
	}
	return patience
}

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "skeptic-e2e-"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(buildDir) }()
	m.Run()
}

func build(main string) (string, error) {
	path := filepath.Join(buildDir, filepath.Base(main))
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "../../"+main).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", main, err, out)
	}
	return path, nil
}

var skepticBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("SKEPTIC_E2E_BINARY"); path != "" {
		return path, nil
	}
	return build("starter")
})

// world is one user's machine: a state folder, a repository and an environment
// that holds nothing of the real one.
type world struct {
	t    testing.TB
	home string
	repo *gittest.Repo
	// env is added to every command's; a later entry wins.
	env []string
}

func newWorld(t testing.TB) *world {
	t.Helper()
	w := &world{t: t, home: t.TempDir(), repo: gittest.New(t)}
	w.env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "SKEPTIC_HOME=" + w.home,
		// Should a test forget its fake, the request still goes to no real host.
		"GH_HOST=github.localhost", "GH_CONFIG_DIR=" + t.TempDir(), "AWS_EC2_METADATA_DISABLED=true",
	}
	return w
}

// with returns the same world with more variables set.
func (w *world) with(env ...string) *world {
	other := *w
	other.env = append(append([]string{}, w.env...), env...)
	return &other
}

// withModel returns the same world with a fake model, and that fake.
func (w *world) withModel(name string, handler func(model.Request) modeltest.Response) (*world, *modeltest.Server) {
	server := modeltest.New(w.t, handler)
	return w.with("SKEPTIC_MODEL="+name, "OPENAI_BASE_URL="+server.URL(), "OPENAI_API_KEY=sk-key-of-"+name), server
}

// file writes a file outside the repository and returns its path.
func (w *world) file(name, content string) string {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), name)
	require.NoError(w.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// output is safe to read while a process writes to it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

type process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

// command prepares skeptic to run in the repository.
func (w *world) command(args ...string) *exec.Cmd {
	w.t.Helper()
	binary, err := skepticBinary()
	require.NoError(w.t, err)
	ctx, cancel := context.WithTimeout(w.t.Context(), patienceOf(w.t))
	w.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Env = w.repo.Dir, w.env
	return cmd
}

// start runs skeptic in the background. It is killed when the test ends.
func (w *world) start(args ...string) *process {
	w.t.Helper()
	return startProcess(w.t, w.command(args...))
}

func startProcess(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // the exit code is read from the process's state
		close(p.done)
	}()
	t.Cleanup(p.kill)
	return p
}

func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended
	<-p.done
}

func (p *process) wait() result {
	<-p.done
	return result{p.t, p.cmd.ProcessState.ExitCode(), p.stdout.String(), p.stderr.String()}
}

type result struct {
	t              testing.TB
	code           int
	stdout, stderr string
}

func (w *world) run(args ...string) result {
	w.t.Helper()
	return w.start(args...).wait()
}

// exits asserts the exit code.
func (r result) exits(code int) result {
	r.t.Helper()
	require.Equal(r.t, code, r.code, "stdout:\n%s\nstderr:\n%s", r.stdout, r.stderr)
	return r
}

// record decodes the verdict that --json printed.
func (r result) record() verdict.Record {
	r.t.Helper()
	return decode[verdict.Record](r)
}

func decode[T any](r result) T {
	r.t.Helper()
	var value T
	require.NoError(r.t, json.Unmarshal([]byte(r.stdout), &value), "stdout:\n%s\nstderr:\n%s", r.stdout, r.stderr)
	return value
}

// eventually waits for something that a background process will bring about.
func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
