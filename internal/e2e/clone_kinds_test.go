package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/gitrepo/gittest"
)

// intoClone moves the world into a clone of its repository.
func (w *world) intoClone(options ...string) {
	dir := filepath.Join(w.t.TempDir(), "clone")
	w.repo.Git("config", "uploadpack.allowFilter", "true")
	w.repo.Git(append([]string{"clone", "-q", "file://" + w.repo.Dir, dir}, options...)...)
	w.repo.Dir = dir
}

func TestAPartialCloneIsRefusedWithTheRemedy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commitMean()
	w.repo.Commit("Guard the division", gittest.Files{"stats.go": meanFixed})
	w.intoClone("--filter=blob:none")
	issue := w.file("issue.json", meanIssue)

	refusal := w.run("issue", "7", "--from", issue).exits(2).stderr

	require.Contains(t, refusal, "partial clone")
	for remedy := range strings.SplitSeq(strings.Split(refusal, "`")[1], ";") {
		w.repo.Git(strings.Fields(remedy)[1:]...)
	}
	w.run("issue", "7", "--from", issue).exits(0)
}
