package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/issuefile"
	"github.com/skeptic/skeptic/internal/platform/github"
)

const (
	benchConcurrency = "16"
	floorRuns        = 500
)

// BenchmarkBacklog times whole processes: the floor, then for each size a first
// sweep with no model and an empty SKEPTIC_HOME, and the same sweep again.
//
//	SKEPTIC_BENCH_REPO=CLONE SKEPTIC_BENCH_ISSUES=issues.jsonl SKEPTIC_BENCH_SIZES=1000,10000 \
//	  go test ./starter/e2e -run '^$' -bench Backlog -benchtime 1x -timeout 2h
//
// The paths must be absolute. The issues keep their dates, are numbered afresh, and are
// repeated if there are too few. With neither path it makes a repository and an issue of its own.
func BenchmarkBacklog(b *testing.B) {
	w := newWorld(b)
	repo, file := os.Getenv("SKEPTIC_BENCH_REPO"), os.Getenv("SKEPTIC_BENCH_ISSUES")
	require.Equal(b, repo == "", file == "", "set both SKEPTIC_BENCH_REPO and SKEPTIC_BENCH_ISSUES, or neither")
	if repo == "" {
		repo, file = w.repo.Dir, w.generateProject()
	}
	texts := readIssues(b, file)
	floorBinary, err := build("starter/e2e/testdata/floor")
	require.NoError(b, err)
	var floor cost
	floor.add(b, exec.CommandContext(b.Context(), floorBinary, b.TempDir(), strconv.Itoa(floorRuns), benchConcurrency))
	floorRate := floorRuns / floor.time.Seconds()

	var firstRate float64
	for size := range strings.SplitSeq(cmp.Or(os.Getenv("SKEPTIC_BENCH_SIZES"), "1000"), ",") {
		b.Run(size, func(b *testing.B) {
			n, err := strconv.Atoi(size)
			require.NoError(b, err)
			w := newWorld(b)
			command := []string{"backlog", "--concurrency", benchConcurrency, "-C", repo, "--from", w.issuesFile(repeat(texts, n))}
			var first, again cost
			first.add(b, w.command(command...))
			again.add(b, w.command(command...))
			require.Len(b, w.storedVerdicts(), n)
			w.startServe()

			rate := float64(n) / first.time.Seconds()
			firstRate = cmp.Or(firstRate, rate)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rate, "issues/s")
			b.ReportMetric(first.processor.Seconds()/float64(n), "cpu-s/issue")
			b.ReportMetric(floor.processor.Seconds()/floorRuns, "cpu-s/floor")
			b.ReportMetric(floorRate, "floor/s")
			b.ReportMetric(rate/floorRate, "of-floor")
			b.ReportMetric(firstRate/rate, "x-time/issue")
			b.ReportMetric(first.time.Seconds()/again.time.Seconds(), "x-faster-unchanged")
			b.ReportMetric(float64(max(first.peakBytes, again.peakBytes))/1e6, "peak-MB")
			b.ReportMetric(float64(slices.Max(w.historyLengths())), "longest-history")
		})
	}
}

// BenchmarkWindow compares 16 issues at a time with one, under a model that takes
// two seconds a call.
//
//	go test ./starter/e2e -run '^$' -bench Window -benchtime 1x -timeout 1h
func BenchmarkWindow(b *testing.B) {
	const n = 48
	took := func(concurrency string) float64 {
		w, _ := newWorld(b).withModel("careful", slowly(2*time.Second))
		var c cost
		c.add(b, w.command(w.backlogCommand(n, "--concurrency", concurrency)...))
		require.Len(b, w.storedVerdicts(), n)
		return c.time.Seconds()
	}
	many, one := took(benchConcurrency), took("1")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(one/many, "x-faster")
	b.ReportMetric(many, "s/16-at-a-time")
	b.ReportMetric(one, "s/1-at-a-time")
}

func readIssues(t testing.TB, path string) (issues []verdict.Issue) {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	require.NoError(t, issuefile.EachIssue(path, file, func(issue github.Saved) error {
		issues = append(issues, issue.Issue)
		return nil
	}))
	return issues
}

// repeat returns n open issues with those texts and dates, in turn. As on GitHub, their
// numbers follow their dates.
func repeat(texts []verdict.Issue, n int) []verdict.Issue {
	issues := make([]verdict.Issue, n)
	for i := range issues {
		text := texts[i%len(texts)]
		issues[i] = verdict.Issue{Title: text.Title, Body: text.Body, CreatedAt: text.CreatedAt, State: "open"}
	}
	slices.SortStableFunc(issues, func(a, b verdict.Issue) int { return a.CreatedAt.Compare(b.CreatedAt) })
	for i := range issues {
		issues[i].Number = i + 1
	}
	return issues
}

// historyLengths returns the events of each ended run.
func (w *world) historyLengths() (lengths []int64) {
	engine := w.dialEngine()
	for request := (&workflowservice.ListWorkflowExecutionsRequest{PageSize: 1000}); ; {
		page, err := engine.ListWorkflow(w.t.Context(), request)
		require.NoError(w.t, err)
		for _, info := range page.GetExecutions() {
			lengths = append(lengths, info.GetHistoryLength())
		}
		if request.NextPageToken = page.GetNextPageToken(); len(request.NextPageToken) == 0 {
			return lengths
		}
	}
}
