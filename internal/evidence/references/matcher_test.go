package references

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestGrepFindsTheBestLineOfTheProductsCode(t *testing.T) {
	tree := files{
		"a.py":            "x = reopen()\ny = open_all(pools)\n",
		"b.py":            "class Queue:\n    def drain(self):\n        pass\n",
		"c.py":            "class Pool:\r\n    def drain(self):\r\n        raise E('la file est déjà pleine: %d' % n)\r\n",
		"tests/test_a.py": "def only_tested():\n",
		"video.ts":        "\x00\x01 only_binary\n",
		"z[1].py":         "\uFEFFdef open_all(pools):\n",
	}
	for i := range 40 { // enough to be read in bulk
		tree[fmt.Sprintf("more/%d.py", i)] = fmt.Sprintln("x =", i)
	}
	r := gittest.New(t)
	view, project := r.View(r.Commit("start", tree)), history.NewProject(repo)
	want := map[*matcher]string{
		symbolMatcher(project, "", "open_all"):       "z[1].py:1",
		symbolMatcher(project, "Pool", "drain"):      "c.py:2",
		messageMatcher("la file est déjà pleine: 3"): "c.py:3",
		symbolMatcher(project, "other", "drain"):     ":0",
		symbolMatcher(project, "", "open"):           ":0",
		symbolMatcher(project, "", "only_tested"):    ":0",
		symbolMatcher(project, "", "only_binary"):    ":0",
	}
	require.NoError(t, grep(t.Context(), view.Repo, view.Tree.Entries, slices.Collect(maps.Keys(want))))
	for m, place := range want {
		require.Equal(t, place, fmt.Sprintf("%s:%d", m.best.path, m.best.line), m.needles)
	}
}

func TestGrepPassesOverFilesThatAPartialCloneLacks(t *testing.T) {
	r := gittest.New(t)
	old := r.Commit("start", files{"q.go": broken})
	r.Commit("fix", files{"q.go": fixed})
	r.Git("config", "uploadpack.allowFilter", "true")
	dir := t.TempDir()
	r.Git("clone", "-q", "--filter=blob:none", "file://"+r.Dir, dir)
	clone, err := gitrepo.Open(t.Context(), dir)
	require.NoError(t, err)
	tree, err := clone.Tree(t.Context(), old)
	require.NoError(t, err)
	m := symbolMatcher(history.NewProject(repo), "", "Pop")
	require.NoError(t, grep(t.Context(), clone, tree.Entries, []*matcher{m}))
	require.Zero(t, m.best)
}
