package e2e

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github/githubtest"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
)

// varied gives every third of [meanReports] another verdict, so that a mix-up shows.
func varied(req model.Request) modeltest.Response {
	if job(req) == "check" && ticketOf(req)%3 == 0 {
		return answer(obj{"result": "unproven", "how": "Ticket " + strconv.Itoa(ticketOf(req)) + " lacks its input.", "evidence": []obj{}})
	}
	return honest(req)
}

// flaky fails one request in twenty, in each way by turns.
func flaky(good behaviour) behaviour {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	faults := []modeltest.Response{modeltest.RateLimit(time.Second), modeltest.ServerError(500), modeltest.ServerError(503), modeltest.Hang(), {Drop: true}}
	return func(req model.Request) modeltest.Response {
		mu.Lock()
		n := random.IntN(20 * len(faults))
		mu.Unlock()
		if n < len(faults) {
			return faults[n]
		}
		return good(req)
	}
}

// TestKillsAndFaultsChangeNoVerdict kills a small sweep twice. With
// SKEPTIC_TEST_KILLS=10 it kills one of 500 issues ten times, and lets a request to
// GitHub hang for its whole minute.
func TestKillsAndFaultsChangeNoVerdict(t *testing.T) {
	t.Parallel()
	kills, err := strconv.Atoi(cmp.Or(os.Getenv("SKEPTIC_TEST_KILLS"), "2"))
	require.NoError(t, err)
	n := 5 * kills * kills
	w, hub := onGitHub(t, meanReports(n)...)
	command := []string{"backlog", "--json", "--concurrency", "16"}
	// One server answers both sweeps, since its address is part of each run's id.
	var faulty atomic.Bool
	failing := flaky(varied)
	w, server := w.withModel("careful", func(req model.Request) modeltest.Response {
		if faulty.Load() {
			return failing(req)
		}
		return varied(req)
	})
	want := w.with("SKEPTIC_HOME=" + t.TempDir()).run(command...).exits(0).swept()
	require.Len(t, want, n)
	require.NotEqual(t, want[1].Verdict, want[3].Verdict)

	faulty.Store(true)
	w = w.with("SKEPTIC_MODEL_TIMEOUT=5s")
	answered := len(server.Requests())
	faults := []githubtest.Fault{
		githubtest.Status(http.StatusBadGateway), githubtest.Status(http.StatusTooManyRequests), githubtest.SecondaryLimit(time.Second), githubtest.Disconnect,
	}
	if kills > 2 {
		faults = append(faults, githubtest.Hang)
	} else {
		faults[1] = githubtest.PrimaryLimit(time.Second) // a bare 429 is waited out for a minute
	}
	for _, fault := range faults {
		hub.Fail("", 1, fault)
		hub.Fail("", 1, nil)
	}
	asked := len(hub.Requests())

	random := rand.New(rand.NewPCG(3, 4))
	for kill := range kills {
		// One falls in the sync, and the others at some request in each part of the sweep.
		at := (kill-1)*n/kills*5 + random.IntN(n/kills*5)
		p := w.start(command...)
		eventually(t, "it is time to kill", func() bool {
			require.Nil(t, p.ended(), p.stderr.String())
			return kill == 0 && len(hub.Requests()) > asked+1 || kill > 0 && len(server.Requests()) > answered+at
		})
		time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		p.kill()
	}
	out := w.run(command...).exits(0)

	require.Equal(t, want, out.swept())
	require.Len(t, verdictFiles(w), n)
	requireNoWrites(t, hub)
}

// ended returns the state of a process that has exited, or nil.
func (p *process) ended() *os.ProcessState {
	select {
	case <-p.done:
		return p.cmd.ProcessState
	default:
		return nil
	}
}

// verdictFiles leaves out the drafts that a kill cut short.
func verdictFiles(w *world) (paths []string) {
	for _, path := range w.storedVerdicts() {
		if filepath.Ext(path) == ".json" {
			paths = append(paths, path)
		}
	}
	return paths
}

// fullDisk fills a small disk while a sweep runs on it, and then frees it.
const fullDisk = `skeptic=$1 out=$2; shift 2
"$skeptic" "$@" >/dev/null 2>"$out/full.err" & sweep=$!
until [ "$(ls "$DISK"/store/verdicts 2>/dev/null | wc -l)" -ge 3 ]; do kill -0 $sweep || exit 9; sleep 0.05; done
cat /dev/zero >"$DISK/filler" 2>/dev/null
wait $sweep; echo $? >"$out/full.code"
mkdir "$out/before" && cp "$DISK"/store/verdicts/*.json "$out/before"
"$skeptic" "$@" >/dev/null 2>"$out/again.err"
rm "$DISK/filler"
"$skeptic" "$@" && cp -r "$DISK/store/verdicts" "$out/after"`

func TestAFullDiskIsAClearErrorAndLosesNothing(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		t.Skip("a small disk takes bubblewrap")
	}
	for variable, below := range map[string]string{"SKEPTIC_HOME": "", "SKEPTIC_STORE": "/store"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			const n = 16
			disk, out := t.TempDir(), t.TempDir()
			w, _ := newWorld(t).with("DISK="+disk, variable+"="+disk+below).withModel("careful", slowly(50*time.Millisecond))
			cmd := w.command(w.backlogCommand(n, "--concurrency", "2")...)
			cmd.Args = append([]string{
				bwrap, "--die-with-parent", "--unshare-pid", "--dev-bind", "/", "/", "--proc", "/proc", "--size", "100000000", "--tmpfs", disk,
				"sh", "-c", fullDisk, "sh", cmd.Path, out,
			}, cmd.Args[1:]...)
			cmd.Path = bwrap

			records := startProcess(t, cmd).wait().exits(0).swept()

			left := filesUnder(t, out)
			require.Equal(t, "4\n", left["full.code"])
			require.Regexp(t, `disk.* is full.*free some space`, left["full.err"])
			require.Regexp(t, `disk.* is full.*free some space`, left["again.err"])
			for name, content := range filesUnder(t, filepath.Join(out, "before")) {
				require.Equal(t, content, left["after/"+name])
			}
			require.Len(t, records, n)
			for _, record := range records {
				require.Equal(t, verdict.Confirmed, record.Verdict)
			}
		})
	}
}
