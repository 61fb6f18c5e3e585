package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// releasedStore was written by the first release; see TestRecordStore in starter/e2e.
const releasedStore = "testdata/released/store"

// useHome keeps a command from the state and the models of whoever runs the tests.
func useHome(t *testing.T, home string) {
	t.Setenv("SKEPTIC_HOME", home)
	for _, name := range []string{"SKEPTIC_STORE", "SKEPTIC_MODEL", "SKEPTIC_PANEL", "TEMPORAL_ADDRESS"} {
		t.Setenv(name, "")
	}
}

func useReleasedStore(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(home, "store"), os.DirFS(releasedStore)))
	useHome(t, home)
}

// printed runs a command that needs no engine, and returns its output.
func printed(t *testing.T, args ...string) []byte {
	t.Helper()
	var out, log strings.Builder
	require.Equal(t, exitOK, Main(t.Context(), args, Streams{Out: &out, Err: &log}, nil), log.String())
	return []byte(out.String())
}

// eachReleased calls check with the name, less .json, and the content of each file that matches.
func eachReleased(t *testing.T, pattern string, check func(name string, data []byte)) {
	paths, err := filepath.Glob(filepath.Join(releasedStore, pattern))
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		check(strings.TrimSuffix(filepath.Base(path), ".json"), data)
	}
}

func parsed[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal(data, &value))
	return value
}

// requireKept asserts that now has every value of then, in its place.
func requireKept(t *testing.T, place string, then, now json.RawMessage) {
	t.Helper()
	require.NotEmpty(t, now, "%s is gone", place)
	switch then[0] {
	case '{':
		fields := parsed[map[string]json.RawMessage](t, now)
		for key, value := range parsed[map[string]json.RawMessage](t, then) {
			requireKept(t, place+"."+key, value, fields[key])
		}
	case '[':
		before, items := parsed[[]json.RawMessage](t, then), parsed[[]json.RawMessage](t, now)
		require.GreaterOrEqual(t, len(items), len(before), place)
		for i, item := range before {
			requireKept(t, fmt.Sprintf("%s[%d]", place, i), item, items[i])
		}
	default:
		require.JSONEq(t, string(then), string(now), place)
	}
}

func requireDecodesWhole[T any](t *testing.T, pattern string) {
	eachReleased(t, pattern, func(name string, data []byte) {
		again, err := json.Marshal(parsed[T](t, data))
		require.NoError(t, err)
		requireKept(t, name, data, again)
	})
}

func TestReleasedVerdictsAreShownWhole(t *testing.T) {
	useReleasedStore(t)
	eachReleased(t, "verdicts/*", func(run string, data []byte) {
		requireKept(t, run, data, printed(t, "show", run, "--json"))
		require.Contains(t, string(printed(t, "show", run)), parsed[struct{ Verdict string }](t, data).Verdict)
	})
}

func TestReleasedSweepsAreReportedWhole(t *testing.T) {
	useReleasedStore(t)
	type issue struct {
		Issue                       int
		Title, Run, Status, Verdict string
	}
	type sweep struct {
		Run, Commit, State string
		Issues             []issue
	}
	eachReleased(t, "sweeps/*/*", func(name string, data []byte) {
		then, now := parsed[sweep](t, data), parsed[sweep](t, printed(t, "report", name, "--json"))
		require.NotEmpty(t, then.Issues)
		require.ElementsMatch(t, then.Issues, now.Issues)
		then.Issues, now.Issues = nil, nil
		require.Equal(t, then, now)
		require.Contains(t, string(printed(t, "report", name, "--format", "html")), "Mean panics on an empty list")
	})
}

func TestReleasedVerdictsAreInTheQueueAndTakeADecision(t *testing.T) {
	useReleasedStore(t)
	clone := filepath.Join(t.TempDir(), "002") // the name of the repository that they are of
	gittest.New(t).Git("init", "--quiet", clone)

	printed(t, "accept", "1", "-C", clone)

	require.Equal(t, "publish\n", string(printed(t, "report", "--all", "-C", clone, "--jq", ".issues[] | select(.issue == 1) | .action")))
}

func TestWhatAReleasedRunInFlightReadsDecodesWhole(t *testing.T) {
	requireDecodesWhole[verdict.Issue](t, "snapshots/*")
	requireDecodesWhole[config.Config](t, "configs/*")
	requireDecodesWhole[verdict.Record](t, "parked/*")
}

// `skeptic approve` answers with the digest of the plan that it read.
func TestAReleasedPlanKeepsItsDigest(t *testing.T) {
	eachReleased(t, "parked/*", func(_ string, data []byte) {
		layer2 := parsed[verdict.Record](t, data).Layer2
		require.Equal(t, layer2.PlanDigest, layer2.Plan.Digest(), "a new field of a plan must be omitted when it is empty")
	})
}
