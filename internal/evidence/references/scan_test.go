package references

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

func TestAScanFindsWhatReadingEveryFileWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(of ...string) string { return of[random.IntN(len(of))] }
	name := func() string { return pick("open", "Open", "open_all", "reopen", "Pool", "x9_") + pick("", "s", "2") }
	message := func() string {
		return pick("cannot", "a", "won't", "échec", "I") + " " + pick("open", "à", "b", "'quote'") + " " + pick("the pool", "it: twice", "élan vital") + " 12345678"
	}
	line := func() string {
		if random.IntN(3) == 0 {
			return fmt.Sprintf(pick(`fail("%s")`, "raise E(`%s`)", `// "%s"`, "\t\"%s\""), message())
		}
		return pick("", "\uFEFF", "  ", "def ", "\tasync def ", "func (p *Pool) ", "class ", "int **", "#define ", "# define\t", "  public static int ",
			"var ", "x = ", "é", "// ", "  macro_rules! ", "  (struct  *") + name() + pick("(a)", " = 1", ":\r", "é")
	}
	r := gittest.New(t)
	var commits []string
	for range 3 {
		written := files{}
		for range 20 {
			var content strings.Builder
			for range 1 + random.IntN(4) {
				content.WriteString(line() + "\n")
			}
			for range 1 + random.IntN(2) {
				written[pick("", "Pool/", "tests/", "src/")+pick("a", "b", "c")+pick(".py", ".h", ".go", ".txt")] = content.String()
			}
		}
		commits = append(commits, r.Commit("change", written))
	}
	view, found := r.View("HEAD"), 0
	for range 600 {
		tree, err := view.Repo.Tree(t.Context(), pick(commits...))
		require.NoError(t, err)
		owner, symbol, said := pick("", "", "Pool", "widget", "other"), name(), message()
		probes := func() []*matcher {
			return []*matcher{symbolProbe(history.NewProject(repo), owner, symbol), messageProbe(said)}
		}
		got, want := probes(), probes()
		require.NoError(t, scan(t.Context(), view, tree.Entries, got))
		all := subset.Of(tree.Entries, func(e gitrepo.Entry) bool { return history.ProductCode(e.Path) })
		for i, p := range want {
			require.NoError(t, eachFile(t.Context(), view.Repo, all, p.read))
			require.Equal(t, p.best, got[i].best, "%s.%s or %q", owner, symbol, said)
			found += min(p.best.score, 1)
		}
	}
	require.Greater(t, found, 300)
}

func TestTheQuickTestPassesEveryDeclaration(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	pieces := append(strings.Fields("* ** ( ) = # define var public private protected int x é"), declarers...)
	declarations := 0
	for range 20000 {
		before := ""
		for range 1 + random.IntN(4) {
			before += []string{"", "", " ", "\t"}[random.IntN(4)] + pieces[random.IntN(len(pieces))] + []string{"", " ", " ", "\f"}[random.IntN(4)]
		}
		if declaring.MatchString(before) {
			declarations++
			require.True(t, mayDeclare(before), "%q", before)
		}
	}
	require.Greater(t, declarations, 1000)
}
