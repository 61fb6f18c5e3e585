package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// A fault is a line of testdata/faults.jsonl: a model-written report on a repository of a
// few files, which nothing there gives cause to dismiss.
type fault struct {
	ID      string
	Commits []struct {
		Files gittest.Files
		Tag   string
	}
	// The input is Issue with Others, or else issue Number of File.
	Issue  json.RawMessage
	Others []json.RawMessage
	File   struct{ Name, Text string }
	Number int
	// Check is a jq filter that is true of a verdict that is as Expected.
	Expected, Check string
}

func readFault(t *testing.T, line string) (f fault) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(line), &f))
	if f.Issue != nil {
		var issue struct{ Number int }
		require.NoError(t, json.Unmarshal(f.Issue, &issue))
		list, err := json.Marshal(append([]json.RawMessage{f.Issue}, f.Others...))
		require.NoError(t, err)
		f.Number, f.File.Name, f.File.Text = issue.Number, "issues.json", string(list)
	}
	return f
}

func TestSmallReportsWithNoModel(t *testing.T) {
	t.Parallel()
	lines, err := os.ReadFile("testdata/faults.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(lines)) {
		f := readFault(t, line)
		t.Run(f.ID, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			// One report names a commit by its hash, which depends on the author.
			w.repo.Name, w.repo.Email = "Example", "dev@example.com"
			for i, commit := range f.Commits {
				w.repo.Commit(fmt.Sprint("Change ", i+1), commit.Files)
				if commit.Tag != "" {
					w.repo.Git("tag", commit.Tag)
				}
			}

			got := w.run("issue", strconv.Itoa(f.Number), "-R", "example/project", "-C", w.repo.Dir,
				"--from", w.file(f.File.Name, f.File.Text),
				"--fail-on", "duplicate,already-fixed,by-design,not-reproduced", "--jq", f.Check)

			require.Equal(t, "true\n", got.exits(0).stdout, f.Expected)
		})
	}
}
