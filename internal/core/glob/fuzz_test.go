package glob

import (
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAPatternReachesWhatItSelects(f *testing.F) {
	f.Add("src/**/*.{go,[ch]}", "src/a/b.go")
	f.Add("{/docs/,*.md}", "docs/a.txt")
	f.Add("app/[id]/*.js", "app/i/page.js")
	f.Fuzz(func(t *testing.T, pattern, file string) {
		list := List{pattern}
		if _, err := list.Check(); err != nil || !filepath.IsLocal(file) || path.Clean(file) != file || len(pattern) > 100 {
			return
		}
		if list.Match(file) && path.Dir(file) != "." {
			require.True(t, Reaches(pattern, path.Dir(file)))
		}
	})
}
