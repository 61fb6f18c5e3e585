package markup_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render/rendertest"
)

func FuzzTextStaysTextInMarkdown(f *testing.F) {
	rendertest.Seeded(0, func(text string) { f.Add(text) })
	f.Fuzz(func(t *testing.T, text string) {
		for _, line := range []string{markup.Markdown(text), markup.CodeSpan(markup.Plain(text))} {
			require.NotContains(t, line, "\n")
			rendertest.RequireInert(t, line)
		}
	})
}
