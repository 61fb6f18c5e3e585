package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/app/doctor"
	"github.com/skeptic/skeptic/internal/app/eval"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/ui/report"
	"github.com/skeptic/skeptic/workflows"
)

var release = flag.Bool("release", false, "write the interface of this commit as the released one")

// names holds the words of each part of the public interface, by that part's name.
type names map[string][]string

// Additions pass. To break something on purpose, take its word out of the file,
// and put the upgrade step in CHANGELOG.md.
func TestTheReleasedInterfaceIsKept(t *testing.T) {
	const path = "testdata/released/interface.txt"
	today := names{}
	today.addCommands()
	today.addFormats(t)
	today.addTemporal()
	today.addTools(t)
	if *release {
		var text strings.Builder
		for _, part := range slices.Sorted(maps.Keys(today)) {
			fmt.Fprintf(&text, "%s: %s\n", part, strings.Join(today[part], " "))
		}
		require.NoError(t, os.WriteFile(path, []byte(text.String()), 0o644))
	}

	released, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NotEmpty(t, released)
	for line := range strings.Lines(string(released)) {
		part, words, _ := strings.Cut(line, ": ")
		assert.Subset(t, today[part], strings.Fields(words), part)
	}
}

func (n names) add(part, format string, args ...any) {
	n[part] = append(n[part], fmt.Sprintf(format, args...))
}

func addWords[T ~string](n names, part string, words ...T) {
	for _, word := range words {
		n.add(part, "%s", word)
	}
}

func (n names) addCommands() {
	for _, cmd := range (&shell{}).rootCommand().Commands() {
		n.add("commands", "%s", cmd.Name())
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			n.add("flags of "+cmd.Name(), "--%s=%s", f.Name, f.DefValue)
			if f.Shorthand != "" {
				n.add("flags of "+cmd.Name(), "-%s=--%s", f.Shorthand, f.Name)
			}
		})
	}
	n.add("exit codes", "ok=%d", exitOK)
	n.add("exit codes", "fail=%d", exitFail)
	n.add("exit codes", "usage=%d", exitUsage)
	n.add("exit codes", "inconclusive=%d", exitInconclusive)
	n.add("exit codes", "could-not-run=%d", exitCouldNotRun)
	n.add("exit codes", "waiting=%d", exitWaiting)
}

func (n names) addFormats(t *testing.T) {
	n.addFields("verdict", "json", reflect.TypeFor[verdict.Record]())
	n.addFields("ratification", "json", reflect.TypeFor[verdict.Ratification]())
	n.addFields("recheck", "json", reflect.TypeFor[verdict.Recheck]())
	n.addFields("report", "json", reflect.TypeOf(report.Summarize(verdict.Report{})))
	n.addFields("dry run", "json", reflect.TypeFor[verdict.Swept]())
	n.addFields("run", "json", reflect.TypeFor[runs.Run]())
	n.addFields("doctor", "json", reflect.TypeFor[doctor.Diagnosis]())
	n.addFields("scorecard", "json", reflect.TypeFor[eval.Scorecard]())
	n.addFields("config", "yaml", reflect.TypeFor[config.Config]())
	n.addFields("contract", "yaml", reflect.TypeFor[verdict.Contract]())

	addWords(n, "verdicts", verdict.Verdicts()...)
	addWords(n, "kinds", verdict.Kinds()...)
	addWords(n, "domains", verdict.Domains()...)
	addWords(n, "lenses", verdict.Lenses()...)
	addWords(n, "outcomes", verdict.Pass, verdict.Fail, verdict.Inconclusive)
	addWords(n, "layers", verdict.Static, verdict.StaticScratch)
	addWords(n, "standings", verdict.Holds, verdict.Moved, verdict.Unavailable, verdict.Stale, verdict.Untrue)
	addWords(n, "statuses", verdict.StatusPending, verdict.StatusVerified, verdict.StatusCarried, verdict.StatusWaiting, verdict.StatusFailed)
	addWords(n, "states of layer 2",
		verdict.Layer2NotNeeded, verdict.Layer2Needed, verdict.Layer2Waiting, verdict.Layer2Denied, verdict.Layer2Expired, verdict.Layer2Ran)

	var table, portuguese strings.Builder
	require.NoError(t, report.CSV(&table, verdict.Report{}))
	for i, column := range strings.Split(strings.Trim(table.String(), "\uFEFF\r\n"), ",") {
		n.add("csv columns", "%d=%s", i+1, column)
	}
	require.NoError(t, render.Portuguese(&portuguese, verdict.Ratification{SuggestedReclassification: "open"}))
	var object map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(portuguese.String()), &object))
	addWords(n, "format pt", slices.Sorted(maps.Keys(object))...)
}

// addFields adds the keys of a type and of all within it, as that tag spells them.
func (n names) addFields(part, tag string, of reflect.Type) {
	for slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Map}, of.Kind()) {
		of = of.Elem()
	}
	if of.Kind() != reflect.Struct || of == reflect.TypeFor[time.Time]() {
		return
	}
	for field := range of.Fields() {
		switch key, _, _ := strings.Cut(field.Tag.Get(tag), ","); {
		case key == "" && field.Anonymous:
			n.addFields(part, tag, field.Type)
		case key != "" && key != "-":
			n.add(tag+" of "+part, "%s=%s", key, field.Type.Kind())
			n.addFields(part+"."+key, tag, field.Type)
		}
	}
}

func (n names) addTemporal() {
	addWords(n, "signals", workflows.ApprovalSignal, workflows.PauseSignal, workflows.ResumeSignal, workflows.CancelSignal)
	addWords(n, "queries", workflows.ProgressQuery)
	addWords(n, "task queues", workflows.TaskQueue, workflows.ScratchQueue(workflows.TaskQueue))
	attributes := workflows.SearchAttributes()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		n.add("search attributes", "%s=%s", name, attributes[name])
	}
	n.addFields("approval", "json", reflect.TypeFor[workflows.Approval]())
	n.addFields("resume", "json", reflect.TypeFor[workflows.Resume]())
	n.addFields("progress", "json", reflect.TypeFor[workflows.Progress]())
	n.addFields("ratify input", "json", reflect.TypeFor[workflows.RatifyInput]())
}

// addTools asks `skeptic mcp` for its tools.
func (n names) addTools(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{"README.md": "A project.\n"})
	useHome(t, t.TempDir())
	requests, toServer := io.Pipe()
	fromServer, replies := io.Pipe()
	served := make(chan int)
	go func() {
		code := Main(t.Context(), []string{"mcp", "-C", repo.Dir, "--base", "main"}, Streams{In: requests, Out: replies, Err: t.Output()}, nil)
		_, _ = requests.Close(), replies.Close() // which never fails
		served <- code
	}()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "agent"}, nil).Connect(t.Context(), &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	require.NoError(t, err)
	for tool, err := range session.Tools(t.Context(), nil) {
		require.NoError(t, err)
		addWords(n, "arguments of the tool "+tool.Name, propertiesOf(t, tool.InputSchema)...)
		addWords(n, "result of the tool "+tool.Name, propertiesOf(t, tool.OutputSchema)...)
	}
	require.NoError(t, session.Close())
	require.Equal(t, exitOK, <-served)
}

func propertiesOf(t *testing.T, schema any) []string {
	encoded, err := json.Marshal(schema)
	require.NoError(t, err)
	var object struct{ Properties map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal(encoded, &object))
	return slices.Sorted(maps.Keys(object.Properties))
}
