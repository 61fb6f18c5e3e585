package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

// behaviour is how a fake model answers.
type behaviour = func(model.Request) modeltest.Response

// byJob answers the jobs named in special ways, and the others as [honest] does.
func byJob(special map[string]behaviour) behaviour {
	return func(req model.Request) modeltest.Response {
		if handle, ok := special[job(req)]; ok {
			return handle(req)
		}
		return honest(req)
	}
}

func always(response modeltest.Response) behaviour {
	return func(model.Request) modeltest.Response { return response }
}

// afterReading opens stats.go before it gives its response.
func afterReading(response modeltest.Response) behaviour {
	return func(req model.Request) modeltest.Response {
		if !hasRead(req) {
			return modeltest.Call("read", obj{"path": "stats.go"})
		}
		return response
	}
}

// requestsOf returns the requests that belong to one job.
func requestsOf(server *modeltest.Server, name string) []modeltest.Exchange {
	return slices.DeleteFunc(server.Requests(), func(e modeltest.Exchange) bool { return job(e.Request) != name })
}

// stall is an honest model that leaves one job unanswered after it has read,
// until it is released.
type stall struct {
	job               string
	reached, released chan struct{}
	reach, release    func()
}

func stallAt(t testing.TB, job string) *stall {
	s := &stall{job: job, reached: make(chan struct{}), released: make(chan struct{})}
	s.reach, s.release = sync.OnceFunc(func() { close(s.reached) }), sync.OnceFunc(func() { close(s.released) })
	t.Cleanup(s.release)
	return s
}

func (s *stall) answer(req model.Request) modeltest.Response {
	if job(req) == s.job && hasRead(req) {
		s.reach()
		<-s.released
	}
	return honest(req)
}

// holds waits until p is stalled, and returns it.
func (s *stall) holds(p *process) *process {
	p.t.Helper()
	select {
	case <-s.reached:
	case <-p.done:
		require.FailNow(p.t, "the command ended before it reached the job "+s.job, p.stderr.String())
	}
	return p
}

// interrupt is Ctrl-C.
func (p *process) interrupt() result {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(os.Interrupt))
	return p.wait()
}

// meanCommand commits the fixture, and returns the command that verifies its issue.
func (w *world) meanCommand(flags ...string) []string {
	w.commitMean()
	return append([]string{"issue", "--from", w.file("issue.json", meanIssue)}, flags...)
}

func (w *world) listRuns() []runs.Run {
	w.t.Helper()
	return decode[[]runs.Run](w.run("runs", "--json").exits(0))
}

// theRun waits until the list of runs, which lags, shows the only one.
func (w *world) theRun() runs.Run {
	w.t.Helper()
	var runs []runs.Run
	eventually(w.t, "the run is listed", func() bool {
		runs = w.listRuns()
		return len(runs) > 0
	})
	require.Len(w.t, runs, 1)
	return runs[0]
}

// startServe runs `skeptic serve`, and returns it with its server's address.
func (w *world) startServe() (*process, string) {
	w.t.Helper()
	p := w.start("serve", "--ui-port", "0")
	p.says("Serving until")
	return p, strings.Fields(p.printed("Temporal server: "))[0]
}

// says waits until p has written text to its standard error.
func (p *process) says(text string) {
	p.t.Helper()
	eventually(p.t, "the command says "+text, func() bool {
		select {
		case <-p.done:
			require.Contains(p.t, p.stderr.String(), text)
		default:
		}
		return strings.Contains(p.stderr.String(), text)
	})
}

// filesUnder returns the content of every regular file below dir, by path.
func filesUnder(t testing.TB, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(content)
		return err
	}))
	return files
}

func (w *world) storedVerdicts() []string {
	w.t.Helper()
	paths, err := filepath.Glob(filepath.Join(w.home, "store", "verdicts", "*"))
	require.NoError(w.t, err)
	return paths
}
