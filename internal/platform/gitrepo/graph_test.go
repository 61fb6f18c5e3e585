package gitrepo

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/commitgraph"
	"github.com/stretchr/testify/require"
)

// manyQuestions is enough to load a history and its changes.
const manyQuestions = 100

var tangledFiles = []string{"a", "b", "dir/c", "dir/d"}

// tangled makes a history with several roots, merges of up to three parents,
// renames, and clocks that are equal or wrong. It returns the folder and the commits.
func tangled(t testing.TB, random *rand.Rand, commits int) (dir string, hashes []string) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	var script strings.Builder
	for n := 1; n <= commits; n++ {
		when := 1_000_000 + n/2*10
		if random.IntN(8) == 0 {
			when += random.IntN(600) - 300
		}
		message := fmt.Sprintf("Step %d\n\n%s", n, []string{"Fixes #12", "REVERT that", "naïve"}[random.IntN(3)])
		fmt.Fprintf(&script, "commit refs/tags/t%d\nmark :%d\ncommitter t <t@example.com> %d +0000\ndata %d\n%s\n", n, n, when, len(message), message)
		for i, word := range []string{"from", "merge", "merge"} {
			if n == 1 || random.IntN(20) >= []int{19, 7, 3}[i] {
				break
			}
			fmt.Fprintf(&script, "%s :%d\n", word, max(1, n-1-random.IntN(6)))
		}
		for range random.IntN(3) {
			name, content := tangledFiles[random.IntN(len(tangledFiles))], strings.Repeat("a needle\n", random.IntN(3))+"hay\n"
			if random.IntN(4) == 0 {
				fmt.Fprintf(&script, "D %s\n", name)
			} else {
				fmt.Fprintf(&script, "M %s inline %s\ndata %d\n%s\n", []string{"100644", "100644", "100755"}[random.IntN(3)], name, len(content), content)
			}
		}
	}
	for n := 1; n <= commits; n++ {
		fmt.Fprintf(&script, "get-mark :%d\n", n)
	}
	dir = t.TempDir()
	require.NoError(t, Create(t.Context(), dir, nil))
	cmd := command(t.Context(), "--git-dir", dir, "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(script.String())
	out, err := output(t.Context(), cmd)
	require.NoError(t, err)
	return dir, strings.Fields(string(out))
}

// openTwice returns a Repo that asks git every time, and one with all of hashes in memory.
func openTwice(t testing.TB, dir string, hashes []string) (slow, fast *Repo) {
	slow, err := Open(t.Context(), dir)
	require.NoError(t, err)
	slow.shallowCommits = "so it never has a graph"
	fast, err = Open(t.Context(), dir)
	require.NoError(t, err)
	// One process reads half of the history, and the next adds the rest to what that one kept.
	cache := t.TempDir()
	first, err := Open(t.Context(), dir)
	require.NoError(t, err)
	first.KeepHistoryIn(cache)
	for range manyQuestions {
		first.graphOf(t.Context(), hashes[:len(hashes)/2]...)
	}
	fast.KeepHistoryIn(cache)
	require.True(t, fast.graphOf(t.Context(), hashes...).HasChanges())
	return slow, fast
}

func randomQuery(random *rand.Rand, hashes []string) LogQuery {
	some := func(of []string, n int) (picked []string) {
		for range n {
			picked = append(picked, of[random.IntN(len(of))])
		}
		return picked
	}
	q := LogQuery{
		From: some(hashes[len(hashes)/2:], 1+random.IntN(5)/4), Not: some(hashes, random.IntN(3)),
		Paths: some(tangledFiles, random.IntN(3)), FirstParent: random.IntN(6) == 0, Max: random.IntN(3) * random.IntN(4),
	}
	switch random.IntN(8) {
	case 0:
		q.Message = some([]string{"revert", "#12", "step 1", "ï", "absent"}, 2)
	case 1:
		q.Before = time.Unix(1_000_000+int64(random.IntN(5*len(hashes))), 0)
	case 2, 3:
		q.Text = "needle\n"
	case 4:
		q.Paths = append(q.Paths, some([]string{"dir", "never", "./a"}, random.IntN(2))...)
	}
	return q
}

func TestHistoryInMemoryAnswersAsGitDoes(t *testing.T) {
	const histories, questions = 3, 120
	inMemory := 0
	for seed := range uint64(histories) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(seed, 1))
		dir, hashes := tangled(t, random, 80)
		slow, fast := openTwice(t, dir, hashes)
		for i := range questions {
			q := randomQuery(random, hashes)
			same := func(ask func(*Repo) (any, error)) {
				want, err := ask(slow)
				require.NoError(t, err)
				got, err := ask(fast)
				require.NoError(t, err)
				require.Equal(t, want, got, "seed %d: %+v", seed, q)
			}
			same(func(r *Repo) (any, error) { return r.Log(ctx, q) })
			if _, ok, _ := fast.graphOf(ctx).Log(ctx, commitgraph.Query(q)); ok {
				inMemory++
			}
			if len(q.Not) > 0 && i%3 == 0 {
				same(func(r *Repo) (any, error) { return r.Tree(ctx, q.Not[0]) })
				same(func(r *Repo) (any, error) { return r.Count(ctx, q.Not[0], q.From[0]) })
				same(func(r *Repo) (any, error) { return r.IsAncestor(ctx, q.Not[0], q.From[0]) })
				same(func(r *Repo) (any, error) { return r.MergedBy(ctx, q.Not[0], q.From[0]) })
			}
			if i%12 == 0 {
				same(func(r *Repo) (any, error) { return r.Touches(ctx, q.From[0], 10) })
				same(func(r *Repo) (any, error) { return seenFrom(t, r, q.From[0]), nil })
			}
		}
	}
	require.Greater(t, inMemory, histories*questions/2)
}

// seenFrom returns the visible tags, the merged tags, and the paths that each ancestor changed.
func seenFrom(t *testing.T, r *Repo, commit string) []any {
	view, err := r.At(t.Context(), commit)
	require.NoError(t, err)
	merged, err := view.TagsIn(t.Context())
	require.NoError(t, err)
	commits, err := r.Log(t.Context(), LogQuery{From: []string{commit}})
	require.NoError(t, err)
	changed := make([][]string, len(commits))
	require.NoError(t, r.DiffLines(t.Context(), commits, false, func(i int, path string) { changed[i] = append(changed[i], path) }))
	return []any{view.Tags, merged, changed}
}

func TestAKeptHistoryServesTheNextProcessUnlessItIsDamaged(t *testing.T) {
	ctx, cache := t.Context(), t.TempDir()
	dir, hashes := tangled(t, rand.New(rand.NewPCG(1, 1)), 20)
	open := func() *Repo {
		r, err := Open(ctx, dir)
		require.NoError(t, err)
		r.KeepHistoryIn(cache)
		return r
	}
	first := open()
	require.Nil(t, first.graphOf(ctx, hashes...), "one question is not worth a graph")
	first.graph.Walked(50_000)
	require.NotNil(t, first.graphOf(ctx, hashes...), "a long walk is")

	next := open()
	require.NotNil(t, next.graphOf(ctx, hashes...))
	_, err := next.Commit(ctx, strings.Repeat("1", len(hashes[0])))
	require.ErrorIs(t, err, ErrNotFound)

	data, err := os.ReadFile(first.graph.File)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(first.graph.File, bytes.Replace(data, []byte("Step"), []byte("Stop"), 1), 0o600))
	require.Nil(t, open().graphOf(ctx, hashes...))
}

func TestAShallowCloneThatIsDeepenedShowsItsNewHistory(t *testing.T) {
	ctx, origin, dir := t.Context(), t.TempDir(), t.TempDir()
	git := func(args ...string) {
		cmd := command(ctx, append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=file")
		_, err := output(ctx, cmd)
		require.NoError(t, err)
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	git("init", "-q", origin)
	git("-C", origin, "commit", "-q", "--allow-empty", "-m", "first")
	git("-C", origin, "commit", "-q", "--allow-empty", "-m", "second")
	git("clone", "-q", "--depth=1", "file://"+origin, dir)
	repo, err := Open(ctx, dir)
	require.NoError(t, err)
	head, err := repo.Resolve(ctx, "HEAD")
	require.NoError(t, err)
	_, err = repo.At(ctx, head)
	require.NoError(t, err)
	for range manyQuestions {
		repo.graphOf(ctx, head)
	}

	git("-C", dir, "fetch", "-q", "--unshallow")
	commits, err := repo.Log(ctx, LogQuery{From: []string{head}})
	require.NoError(t, err)
	require.Len(t, commits, 2)
}

func BenchmarkLogOfFilesSinceACommit(b *testing.B) {
	dir, hashes := tangled(b, rand.New(rand.NewPCG(1, 1)), 2000)
	slow, fast := openTwice(b, dir, hashes)
	q := LogQuery{From: hashes[len(hashes)-5:], Not: hashes[:1], Paths: tangledFiles[:3], Max: 30}
	for name, repo := range map[string]*Repo{"git": slow, "memory": fast} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := repo.Log(b.Context(), q)
				require.NoError(b, err)
			}
		})
	}
}
