package reader

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

func use(t *testing.T, tools *Toolset, name, arguments string) string {
	for _, tool := range tools.Tools() {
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
		{"search", `{"text": "needle"}`, line(20), line(19)},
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
