package config

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAConfigIsReadOrItsFaultNamed(f *testing.F) {
	f.Add("max_tokens: 30000\ncritical:\n  money: [billing/**]\nmaintainers: [ana]\n")
	f.Add("commands: {test: &t [go, test], again: *t}\nprices: {m: {input: 1.5, output: 2}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse("the.yaml", strings.NewReader(text))
		if err != nil {
			require.Contains(t, err.Error(), "the.yaml")
			return
		}
		_, err = json.Marshal(parsed)
		require.NoError(t, err, "a run's id is a digest of its config")
	})
}
