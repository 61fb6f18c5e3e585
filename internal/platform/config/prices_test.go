package config

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPricesGiveACostAndChangeNoRun(t *testing.T) {
	c, err := Parse(FileName, strings.NewReader("prices:\n  a: {input: 2, cached_input: 0.5, output: 10}\n  b: {input: 2, output: 10}\n"))
	require.NoError(t, err)
	require.InDelta(t, 2+1.5+10, c.Prices["a"].Of(4e6, 3e6, 1e6), 1e-9)
	require.InDelta(t, 8+10, c.Prices["b"].Of(4e6, 3e6, 1e6), 1e-9)

	priced, err := json.Marshal(c)
	require.NoError(t, err)
	plain, err := json.Marshal(Config{})
	require.NoError(t, err)
	require.Equal(t, plain, priced, "a run's id holds the digest of this")

	for price, want := range map[string]string{
		"{input: 2}":                "needs both input and output",
		"":                          "needs both input and output",
		"{input: -1, output: 1}":    "prices.a.input: must be 0 or",
		"{input: 1, output: .nan}":  "output",
		"{input: $2.50, output: 1}": "input",
	} {
		_, err := Parse(FileName, strings.NewReader("prices:\n  a: "+price+"\n"))
		require.ErrorContains(t, err, want, price)
	}
}
