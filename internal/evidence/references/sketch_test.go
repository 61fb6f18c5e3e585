package references

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASketchNeverRulesOutWhatItsTextHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("abA1_ .\né")), 1, 300, -1).Draw(t, "text")
		from := rapid.IntRange(0, len(text)-1).Draw(t, "from")
		s := newSketch([]byte(text))
		require.True(t, s.mayHold(gramsOf(text[from:min(from+9, len(text))], false)))
		for _, name := range identifier.FindAllString(text, -1) {
			if len(wordIndexes(text, name)) > 0 {
				require.True(t, s.mayHold(gramsOf(name, true)), name)
			}
		}
	})
}

func TestASketchRulesOutWhatItsTextLacks(t *testing.T) {
	s := newSketch([]byte(strings.Repeat("def reopen(pools):\n", 100)))
	require.False(t, s.mayHold(gramsOf("open", true)))
	require.False(t, s.mayHold(gramsOf("is full", false)))
}
