package reader

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

func use(t *testing.T, tools *Toolset, name, arguments string) string {
	for _, tool := range append(tools.Tools(), tools.IssueTool()) {
		if tool.spec.Name == name {
			text, err := tool.run(t.Context(), arguments)
			require.NoError(t, err)
			return text
		}
	}
	require.FailNow(t, "no tool "+name)
	return ""
}

func TestTheReadLogHoldsWhatWasShownAndNoMore(t *testing.T) {
	repo := gittest.New(t)
	filler := strings.Repeat("filler\n", 19)
	repo.Commit("Start", gittest.Files{"a.txt": filler + "old\n"})
	head := repo.Commit("Change", gittest.Files{"a.txt": filler + "needle\n"})
	line := func(n int) verdict.Evidence {
		return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: head, Path: "a.txt", Line: n}
	}
	absent := func(quote string) verdict.Evidence {
		return verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: head, Quote: quote}
	}
	for _, c := range []struct {
		tool, arguments string
		shown, unseen   verdict.Evidence
	}{
		{"read", `{"path": "./a.txt", "from": 2, "to": 3}`, line(3), line(4)},
		{"search", `{"text": "needle"}`, line(17), line(16)},
		{"search", `{"text": "needle", "context": 0}`, line(20), line(19)},
		{"search", `{"text": "needle", "no_tests": true}`, line(20), absent("needle")},
		{"search", `{"text": "thread"}`, absent("thread"), absent("other")},
		{"diff", `{"commit": "HEAD"}`, line(20), line(1)},
	} {
		tools := NewToolset(cite.Source{View: repo.View(head)}, Session{Context: 8_000})
		use(t, tools, c.tool, c.arguments)
		require.True(t, tools.ReadLog.Reopened(c.shown, 0), c.arguments)
		require.False(t, tools.ReadLog.Reopened(c.unseen, 0), c.arguments)
	}
}

func TestToolsReachNothingBeyondVisibleHistory(t *testing.T) {
	repo := gittest.New(t)
	checked := repo.Commit("Start", gittest.Files{"a.txt": "now\n"})
	later := repo.Commit("Later", gittest.Files{"a.txt": "the future\n"})
	tools := NewToolset(cite.Source{View: repo.View(checked)}, Session{Context: 8_000})

	for _, call := range [][2]string{
		{"read", `{"path": "a.txt", "at": "` + later + `"}`}, {"read", `{"path": "a.txt", "at": "main"}`}, {"read", `{"path": ".git/config"}`},
		{"diff", `{"commit": "` + later + `"}`}, {"log", `{"at": "--all"}`}, {"search", `{"text": "now", "path": "typo"}`},
	} {
		require.Contains(t, use(t, tools, call[0], call[1]), "not found", call)
	}
}

func TestOpenStartsNearTheQuoteOfWhatIsStored(t *testing.T) {
	kept, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	log := []byte(strings.Repeat("noise\n", 500) + "panic: boom\n")
	run := verdict.Evidence{Type: verdict.EvidenceRun, Log: "logs/a.log", SHA256: store.Hash(log), Quote: "panic: boom"}
	tools := NewToolset(cite.Source{Stored: kept.Get}, Session{Context: 8_000})
	open := func(content []byte) string {
		require.NoError(t, kept.Put(t.Context(), run.Log, content))
		text, err := tools.Open(t.Context(), run, 0, 0)
		require.NoError(t, err)
		return text
	}

	require.NotContains(t, open([]byte("replaced\n")), "replaced")
	require.False(t, tools.ReadLog.Reopened(run, 0))
	require.Contains(t, open(log), "501|panic: boom")
	require.True(t, tools.ReadLog.Reopened(run, 0))
}

func TestEachToolSaysWhenItCuts(t *testing.T) {
	repo := gittest.New(t)
	files := gittest.Files{"a.go": numbered("needle", 1, 11), "b.go": "needle\n", "long.txt": strings.Repeat("x\n", 500)}
	for n := range maxEntries + 2 {
		files[fmt.Sprintf("many/%03d", n)] = "hay\n"
	}
	repo.Commit("Start\n\n"+strings.Repeat("word ", 500), files)
	tools := toolsAt(repo)
	tools.Source.Issues = map[int]intake.Report{
		1: intake.Read(verdict.Issue{Title: "Long", Body: strings.Repeat("word ", 1000), State: "closed", StateReason: "not_planned"}, intake.Options{}),
	}
	for _, c := range [][3]string{
		{"read", `{"path": "long.txt", "to": 500}`, "400|x\n[Cut. Read on from line 401.]"},
		{"search", `{"text": "needle"}`, "10|needle 10\n== b.go\n1|needle\n[Cut. Narrow the text or the path. More matches in: a.go]"},
		{"search", `{"text": "hay"}`, "many/054 and 147 more]"},
		{"list", `{"path": "many"}`, "199\n[Cut: 2 more."},
		{"diff", `{"commit": "HEAD", "path": "b.go"}`, "[message cut]"},
		{"issue", `{"number": 1}`, "[Cut: part of this thread"},
		{"issue", `{"number": 1}`, "State: closed (not_planned)"},
	} {
		require.Contains(t, use(t, tools, c[0], c[1]), c[2])
	}
	require.NotContains(t, use(t, tools, "search", `{"text": "needle", "path": "a.go"}`), "Cut")
}

func TestSearchShowsProductSourceFirstWithItsContext(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{
		"README.md": "needle\n", "a_test.go": "needle\nthread\n", "z.go": "one\ntwo\n\tneedle\n\tneedle\nfive\nsix\n", ".env": "NAME=1\nPASSWORD=hunter2\n",
	})
	tools := toolsAt(repo)

	require.Equal(t, "== z.go\n3|needle\n4|needle\n== a_test.go\n1|needle\n== README.md\n1|needle\n", use(t, tools, "search", `{"text": "needle", "context": 0}`))
	require.Equal(t, "== z.go\n2|two\n3|\tneedle\n4|\tneedle\n5|five\n== README.md\n1|needle\n", use(t, tools, "search", `{"text": "needle", "context": 1, "no_tests": true}`))
	require.Equal(t, "No line outside the tests holds it.", use(t, tools, "search", `{"text": "thread", "no_tests": true}`))
	require.Contains(t, use(t, tools, "search", `{"text": "NAME"}`), "2|PASSWORD=[secret withheld]")
}

func TestLogSearchesEveryFileAndSaysHowFarItGot(t *testing.T) {
	repo := gittest.New(t)
	var hashes []string
	for n := range 5 {
		hashes = append(hashes, repo.Commit(fmt.Sprint("Step ", n), gittest.Files{fmt.Sprint("f", n): "needle\n"}))
	}
	tools := toolsAt(repo)
	require.Equal(t, 5, strings.Count(use(t, tools, "log", `{}`), "Step"))
	require.Equal(t, 3, strings.Count(use(t, tools, "log", `{"text": "needle", "since": "HEAD~3"}`), "Step"))

	log, query := tools.Source.View.Repo.Log, gitrepo.LogQuery{From: hashes[4:], Text: "needle", Max: 10}
	whole, err := log(t.Context(), query)
	require.NoError(t, err)
	found, _, err := logInSteps(t.Context(), log, query, 2)
	require.NoError(t, err)
	require.Equal(t, whole, found)

	found, reached, err := logInSteps(t.Context(), func(ctx context.Context, q gitrepo.LogQuery) ([]gitrepo.Commit, error) {
		if q.From[0] != hashes[4] {
			return nil, context.DeadlineExceeded
		}
		return log(ctx, q)
	}, query, 2)
	require.Equal(t, whole[:2], found)
	require.Contains(t, unfinished(err, reached), "only the commits after "+hashes[2][:10]+" (2024-01-03): it took too long")
}
