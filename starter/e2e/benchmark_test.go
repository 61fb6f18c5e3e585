package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// BenchmarkIssue times whole processes: one issue with no model and a warm cache,
// in turn with the floor in testdata/floor.
//
//	go test ./starter/e2e -run '^$' -bench Issue -benchtime 10x
//
// It makes a repository of 1,500 files. For a real one, set SKEPTIC_BENCH_REPO to
// a clone and SKEPTIC_BENCH_ISSUE to a file with one issue, both as absolute paths.
func BenchmarkIssue(b *testing.B) {
	w := newWorld(b)
	repo, issue := os.Getenv("SKEPTIC_BENCH_REPO"), os.Getenv("SKEPTIC_BENCH_ISSUE")
	require.Equal(b, repo == "", issue == "", "set both SKEPTIC_BENCH_REPO and SKEPTIC_BENCH_ISSUE, or neither")
	if repo == "" {
		repo, issue = w.repo.Dir, w.generateProject()
	}
	floorBinary, err := build("starter/e2e/testdata/floor")
	require.NoError(b, err)
	floorDir := b.TempDir()
	round := func(floor, skeptic *cost) {
		floor.add(b, exec.CommandContext(b.Context(), floorBinary, floorDir))
		skeptic.add(b, w.command("issue", "--fresh", "--from", issue, "-C", repo))
	}
	round(&cost{}, &cost{}) // makes both databases and the cache

	var floor, skeptic cost
	for b.Loop() {
		round(&floor, &skeptic)
	}
	b.ReportMetric(0, "ns/op") // it would be the sum of both
	b.ReportMetric(skeptic.time.Seconds()/floor.time.Seconds(), "x-floor")
	b.ReportMetric(skeptic.time.Seconds()/float64(b.N), "s/issue")
	b.ReportMetric(floor.time.Seconds()/float64(b.N), "s/floor")
	b.ReportMetric(float64(skeptic.peakBytes)/1e6, "peak-MB")
	b.ReportMetric(float64(floor.peakBytes)/1e6, "floor-peak-MB")
}

// cost is the total time and the peak resident memory of some processes.
type cost struct {
	time time.Duration
	// processor includes the time of git.
	processor time.Duration
	peakBytes int64
}

func (c *cost) add(b *testing.B, cmd *exec.Cmd) {
	started := time.Now()
	startProcess(b, cmd).wait().exits(0)
	c.time += time.Since(started)
	c.processor += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage)
	require.True(b, ok)
	unit := int64(1024)
	if runtime.GOOS == "darwin" {
		unit = 1
	}
	c.peakBytes = max(c.peakBytes, usage.Maxrss*unit)
}

// generateProject commits 1,500 files of some 200 lines in 50 steps, the fixture
// among them, and returns the path of an issue that refers to it in several ways.
func (w *world) generateProject() string {
	nouns := strings.Fields("order user cache queue token route frame batch index lease shard quota event")
	verbs := strings.Fields("Load Save Parse Merge Split Check Render Count Sort Flush Retry")
	for step := range 50 {
		files := gittest.Files{}
		for n := step * 30; n < (step+1)*30; n++ {
			var source strings.Builder
			fmt.Fprintf(&source, "package part%d\n", step)
			for f := range 24 {
				noun, verb := nouns[(n+f)%len(nouns)], verbs[(n*f)%len(verbs)]
				fmt.Fprintf(&source, "\n// %[1]s%[3]d handles a %[2]s list.\nfunc %[1]s%[3]d(%[2]ss []int) error {\n\tif len(%[2]ss) == %[4]d {\n"+
					"\t\treturn errors.New(\"bad %[2]s %[3]d\")\n\t}\n\treturn nil\n}\n", verb, noun, n*24+f, f)
			}
			files[fmt.Sprintf("part%d/%s%d.go", step, nouns[n%len(nouns)], n)] = source.String()
		}
		w.repo.Commit(fmt.Sprintf("Add part %d", step), files)
		if step == 25 {
			w.commitMean()
		}
	}
	w.repo.Git("repack", "-adq")
	return w.file("issue.json", marshal(w.t, obj{"number": 7, "title": meanSymptom, "body": "On v1.0.0, `stats.Mean` fails after \"bad order 0\" " +
		"from part0/order0.go:\n\n```\npanic: runtime error: integer divide by zero\n\ngoroutine 1 [running]:\nexample.com/stats.Mean(...)\n" +
		"\t/src/stats/stats.go:9 +0x1d\n```\n\nstats.go:9 has `return total / len(xs)`.\n"}))
}
