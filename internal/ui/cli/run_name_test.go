package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

func TestAnIssueStandsForItsLatestRun(t *testing.T) {
	folder := filepath.Join(newHome(t), "store")
	bucket, err := store.Open(t.Context(), folder)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, bucket.Close()) })
	day := gittest.Start
	snapshot := func(run string, number int) {
		day = day.Add(24 * time.Hour)
		require.NoError(t, bucket.PutJSON(t.Context(), storekey.Issue(run, number), verdict.Issue{Number: number}))
		require.NoError(t, os.Chtimes(filepath.Join(folder, storekey.Issue(run, number)), day, day))
	}
	verified := func(repo string, number int, commit string) string {
		c, err := activities.Case{Source: verdict.Source{Repo: repo, Commit: commit}}.Identify(verdict.Issue{Number: number})
		require.NoError(t, err)
		record := confirmedBy(commit)
		record.Run = c.Run
		require.NoError(t, bucket.PutJSON(t.Context(), storekey.Result(c.Run), record))
		snapshot(c.Run, number)
		return c.Run + "\n"
	}
	shown := func(args ...string) string {
		return exits(t, exitOK, "", append([]string{"show", "--jq", ".run"}, args...)...)
	}

	verified("acme/widget", 4, "aaaaaaa1")
	verified("acme/widget", 4, "ccccccc1")
	latest := verified("acme/widget", 4, "bbbbbbb1")
	duplicate := verified("acme/widget", 44, "bbbbbbb1")
	snapshot(duplicate[:len(duplicate)-1], 4)
	require.Equal(t, latest, shown("4"))
	require.Equal(t, latest, shown("#4"))
	require.Contains(t, exits(t, exitUsage, "", "show", "5"), "has not been verified")

	theirs := verified("other/tool", 4, "ddddddd1")
	require.Contains(t, exits(t, exitUsage, "", "show", "4"), "several repositories")
	require.Equal(t, theirs, shown("other/tool#4"))
	require.Equal(t, latest, shown("https://github.com/acme/widget/issues/4"))
	require.Equal(t, latest, shown("4", "-R", "acme/widget"))

	clone := gittest.New(t)
	clone.Commit("Start", nil)
	t.Chdir(clone.Dir)
	require.Contains(t, exits(t, exitUsage, "", "show", "44"), "none in this repository")
	clone.Git("remote", "add", "origin", "https://github.com/acme/widget.git")
	require.Equal(t, latest, shown("4"))
}
