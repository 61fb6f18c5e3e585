package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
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

func criterionVerdicts(r verdict.Ratification) (all []verdict.Outcome) {
	for _, criterion := range r.Criteria {
		all = append(all, criterion.Verdict)
	}
	return all
}

func TestWhatACloneLacksIsNamedAndJudgedOnceFetched(t *testing.T) {
	t.Parallel()
	sandboxtest.New(t)
	w, lib := newWorld(t), gittest.New(t)
	lib.Commit("Start", gittest.Files{"answer": "42\n"})
	w.repo.Git("-c", "protocol.file.allow=always", "submodule", "add", "-q", lib.Dir, "lib")
	w.repo.Commit("Start", gittest.Files{".gitattributes": gittest.InLFS, "prices.dat": gittest.Pointer("old price\n")})
	w.intoClone()
	w.work(gittest.Files{"README": "Usage\n"})
	contract := w.file("contract.yaml", `criteria:
  - {id: run, must: It runs, check: {run: [grep, "42", lib/answer]}}
  - {id: file, must: It is there, check: {file: lib/answer, holds: "42"}}
  - {id: lacks, must: It is gone, check: {file: prices.dat, lacks: old price}}
  - {id: count, must: None is left, check: {count: {files: "*.dat", lines: old price, max: 0}}}
`)

	r := w.ratifies(3, contract)
	require.Equal(t, slices.Repeat([]verdict.Outcome{verdict.Inconclusive}, 4), criterionVerdicts(r))
	require.Contains(t, r.Criteria[0].Why, "lacks the submodule lib")

	w.repo.Git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init")
	w.repo.Write(gittest.LFSObject("old price\n"))
	require.Equal(t, []verdict.Outcome{verdict.Pass, verdict.Pass, verdict.Fail, verdict.Fail}, criterionVerdicts(w.ratifies(1, contract)))
}

func TestANestedRepositoryIsNotPassedUnread(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.repo.Commit("Start", gittest.Files{"README": "Usage\n"})
	w.repo.Git("init", "-q", "tools")
	w.repo.Write(gittest.Files{"tools/key.pem": "key\n"})
	contract := w.file("contract.yaml", `criteria: [{id: keys, must: No key is added, check: {count: {files: "**/*.pem", max: 0}}}]`)

	require.Contains(t, w.ratifies(3, contract, "--worktree").Criteria[0].Why, "nested repository tools")
}
