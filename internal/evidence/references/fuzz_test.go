package references

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

func FuzzALinkIsOnALineOfItsPage(f *testing.F) {
	f.Add("[a](docs/a%20b.md#c) ![b][r]\n\n[r]: <../b.png>\n<a href=\"c.md\">c</a>\n")
	f.Add("`a <b.rst>`_\n\n.. include:: c.rst\n:doc:`d`\nlink:e.adoc[e]\n")
	f.Fuzz(func(t *testing.T, page string) {
		for _, name := range []string{"a.md", "a.rst", "a.adoc", "a.html"} {
			for _, l := range linksOf(name, []byte(page)) {
				require.Equal(t, strings.TrimSpace(l.text), l.text, name)
				require.LessOrEqual(t, l.line, len(gitrepo.Lines([]byte(page))), name)
			}
		}
	})
}
