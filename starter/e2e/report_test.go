package e2e

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/ui/report"
)

func TestReportsASweep(t *testing.T) {
	t.Parallel()
	const (
		deadLink = `{"number": 1, "title": "Dead link in the README", "body": "The link to docs/guide.md in README.md is broken."}`
		formula  = `{"number": 2, "title": "=1+1 </script><b>bold</b> \u202e", "body": "It is slow."}`
		late     = `{"number": 3, "title": "It sometimes hangs"}`
	)
	w := newWorld(t)
	require.Contains(t, w.run("report").exits(2).stderr, "skeptic backlog")
	w.commitMean()
	first := w.repo.Commit("Add the README", gittest.Files{"README.md": "See the [guide](docs/guide.md).\n"})
	w.run("backlog", "--from", w.file("issues.jsonl", deadLink+"\n"+formula), "--limit", "2").exits(0) // other flags, another id
	earlier := decode[report.Summary](w.run("report", "--json").exits(0))
	require.Nil(t, earlier.Previous)
	w.repo.Commit("Add a licence", gittest.Files{"LICENSE": "Free.\n"})
	w.run("backlog", "--from", w.file("issues.jsonl", deadLink+"\n"+formula+"\n"+late)).exits(0)

	engine := filepath.Join(w.home, "engine")
	require.DirExists(t, engine)
	require.NoError(t, os.RemoveAll(engine))
	dir := t.TempDir()
	saved := func(name string, flags ...string) string {
		path := filepath.Join(dir, name)
		require.Empty(t, w.run(append([]string{"report", "-o", path}, flags...)...).exits(0).stdout)
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(content)
	}

	latest := decode[report.Summary](w.run("report", "--json").exits(0))
	require.Equal(t, earlier.Run, latest.Previous.Run)
	top := latest.Issues[0]
	require.Equal(t, []any{1, report.ActionFix, verdict.StatusCarried, first}, []any{top.Issue, top.Action, top.Status, top.Commit})
	require.Equal(t, "3\n", w.run("report", "--jq", `.issues[] | select(.change == "new") | .issue`).exits(0).stdout)
	require.Equal(t, "2\n", w.run("report", earlier.Run, "--jq", ".issues | length").exits(0).stdout)
	require.Equal(t, []string{latest.Run, earlier.Run}, strings.Fields(w.run("__complete", "report", "").exits(0).stdout)[:2])

	summary := w.run("report").exits(0).stdout
	require.Contains(t, summary, "carried from "+verdict.Short(first))
	require.Equal(t, summary, saved("summary.md"))

	page := saved("report.HTML")
	require.Equal(t, page, w.run("report", "--format", "html").exits(0).stdout)
	require.Contains(t, page, `&lt;/script&gt;&lt;b&gt;bold&lt;/b&gt;`)
	require.NotContains(t, page+summary, "\u202e")
	require.NotContains(t, page, "<b>bold")

	sheet := saved("report.csv")
	require.Equal(t, sheet, saved("report.dat", "--format", "csv"))
	rows, err := csv.NewReader(strings.NewReader(sheet)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 4)
	require.Equal(t, []string{"2", `'=1+1 </script><b>bold</b>`}, rows[3][:2])
	require.Contains(t, saved("report.json"), `"run": "`+latest.Run)

	for want, args := range map[string][]string{
		"no format ends in .xlsx":     {"-o", filepath.Join(dir, "report.xlsx")},
		"there is no folder":          {"-o", filepath.Join(dir, "missing", "report.html")},
		"choose from text, html, csv": {"--format", "pdf"},
		"backlog-nothing":             {"backlog-nothing", "-o", filepath.Join(dir, "report.csv")},
		"other/project":               {"-R", "other/project"},
		"--jq":                        {"--jq", ".run | keys", "-o", filepath.Join(dir, "report.csv")},
	} {
		require.Contains(t, w.run(append([]string{"report"}, args...)...).exits(2).stderr, want)
	}
	kept, err := os.ReadFile(filepath.Join(dir, "report.csv"))
	require.NoError(t, err)
	require.Equal(t, sheet, string(kept))
	require.NoDirExists(t, engine)
}

func TestADamagedVerdictCostsOnlyItsIssue(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commitMean()
	issues := `{"number": 1, "title": "It is slow", "state": "closed"}` + "\n" + `{"number": 2, "title": "It sometimes hangs"}`
	sweep := []string{"backlog", "--from", w.file("issues.jsonl", issues), "--state", "all", "--json"}
	damaged := w.run(sweep...).exits(0).swept()[2].Run
	require.NoError(t, os.Truncate(filepath.Join(w.home, "store", storekey.Result(damaged)), 40))
	rows := func() string {
		return w.run("report", "--jq", `.issues[] | "\(.issue) \(.state) \(.status) \(.action)"`).exits(0).stdout
	}

	require.Equal(t, "2 null failed retry\n1 closed verified none\n", rows())
	w.run(sweep...).exits(0)
	require.Equal(t, "2 null verified investigate\n1 closed carried none\n", rows())
	require.Equal(t, 2, w.run("show", damaged, "--json").exits(0).record().Issue)
}
