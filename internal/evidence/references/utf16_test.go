package references

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
)

// inEachEncoding runs test with a function that saves a text as an editor on Windows may.
func inEachEncoding(t *testing.T, test func(t *testing.T, save func(string) string)) {
	t.Helper()
	for name, form := range map[string]encoding.Encoding{
		"UTF-8":    unicode.UTF8,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(text string) string {
				saved, err := form.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
				require.NoError(t, err)
				return saved
			})
		})
	}
}

func TestRowsFindCodeInUTF16(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, save func(string) string) {
		const pool = "class Pool:\n    def drain_all(self):\n        raise E('la file est déjà pleine: %d' % n)\n"
		r := gittest.New(t)
		r.Git("tag", "v1.0.0", r.Commit("start", files{"old.py": pool}))
		r.Git("rm", "-q", "old.py")
		view := r.View(r.Commit("move", files{"pool.py": save(pool)}))
		report := read("fails", "On v1.0.0 I call `Pool.drain_all()`.\n\n```\nError: la file est déjà pleine: 3\n```")
		rows, err := Rows(t.Context(), view, repo, report, resolve(t, view, report))
		require.NoError(t, err)
		var hows []string
		for _, claim := range rows[:len(rows)-1] {
			requireCited(t, view, claim)
			hows = append(hows, claim.How)
		}
		require.Equal(t, []string{"the message is written at pool.py:3", "drain_all is defined at pool.py:2"}, hows)
	})
}

func TestCodeThatAUTF16FileMentionsIsNotCalledInvented(t *testing.T) {
	inEachEncoding(t, func(t *testing.T, save func(string) string) {
		for script, invented := range map[string]bool{"build\n": true, "run flush_cache\n": false, "run FLUSH_CACHE\n": false, "write cache.py\n": false} {
			r := gittest.New(t)
			r.Git("tag", "v1.0.0", r.Commit("start", files{"widget/pool.py": "pass\n", "build.ps1": save(script)}))
			view, report := r.View("HEAD"), read("Crash", "On v1.0.0, `flush_cache()` in widget/cache.py crashes.")
			fact, err := TreeFact(t.Context(), view, repo, report, resolve(t, view, report))
			require.NoError(t, err)
			require.Equal(t, invented, fact != nil, script)
		}
	})
}
