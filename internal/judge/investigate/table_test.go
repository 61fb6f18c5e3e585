package investigate_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/judge/investigate"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestRereadDropsWhatAVerdictCouldNotShow(t *testing.T) {
	t.Parallel()
	// JSON would turn this name into another. Some file systems refuse it, so it
	// is only ever in the index.
	const latin1 = "caf\xe9.go"
	repo := gittest.New(t)
	repo.Commit("Add Mean", mean(unguarded))
	repo.Git("update-index", "--add", "--cacheinfo", strings.Join([]string{"100644", repo.Git("rev-parse", "HEAD:mean.go"), latin1}, ","))
	repo.Git("commit", "-q", "-m", "Copy Mean")
	row := func(path string, line int) verdict.Claim {
		return verdict.Claim{Result: verdict.True, Evidence: []verdict.Evidence{{Type: verdict.EvidenceQuote, Path: path, Line: line, Quote: unguarded}}}
	}

	rows, err := investigate.Reread(t.Context(), cite.Source{View: repo.View("HEAD")}, []verdict.Claim{row("mean.go", 4), row("mean.go", 3), row(latin1, 4)})

	require.NoError(t, err)
	require.True(t, rows[0].Decided())
	for _, dropped := range rows[1:] {
		requireUnproven(t, dropped)
		require.Empty(t, dropped.Evidence)
	}
}
