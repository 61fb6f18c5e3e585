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

// A smallReport is a line of testdata/reports.jsonl: a model-written report on a
// repository of a few files, which nothing there gives cause to dismiss.
type smallReport struct {
	ID      string
	Commits []struct {
		Files gittest.Files
		Tag   string
	}
	Number int
	Issues json.RawMessage
	// Check is a jq filter that is true of a verdict that is as Expected.
	Expected, Check string
	// Unmet is set where skeptic falls short of Check, and must still not dismiss.
	Unmet bool
}

func TestSmallReportsWithNoModel(t *testing.T) {
	t.Parallel()
	lines, err := os.ReadFile("testdata/reports.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(lines)) {
		var report smallReport
		require.NoError(t, json.Unmarshal([]byte(line), &report))
		t.Run(report.ID, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			for i, commit := range report.Commits {
				w.repo.Commit(fmt.Sprint("Change ", i+1), commit.Files)
				if commit.Tag != "" {
					w.repo.Git("tag", commit.Tag)
				}
			}

			got := w.run("issue", strconv.Itoa(report.Number), "-R", "example/project", "-C", w.repo.Dir,
				"--from", w.file("issues.json", string(report.Issues)),
				"--fail-on", "duplicate,already-fixed,by-design,not-reproduced", "--jq", report.Check)

			switch {
			case !report.Unmet:
				require.Equal(t, "true\n", got.exits(0).stdout, report.Expected)
			case got.code == 2:
				require.Contains(t, got.stderr, "has no title")
			default:
				got.exits(0)
			}
		})
	}
}
