package contractfile

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzAnAcceptedContractCanBeWrittenAgain(f *testing.F) {
	f.Add(Example, false)
	f.Add(`{"claim": "a \ud83d\ude00", "evidence": ["a.go:1-2"], "criteria": [{"id": "a", "must": "b", "check": {"file": "a.go", "holds": "c"}}]}`, false)
	f.Add("---\nbase: main\n---\n# It works\n\n## Wave 1\n\n- [ ] The tests pass: `go test ./...`\n  - and more\n- [x] `a.go` exists\n", true)
	f.Fuzz(func(t *testing.T, text string, markdown bool) {
		name := "contract.yaml"
		if markdown {
			name = "contract.md"
		}
		contract, err := Parse(name, strings.NewReader(text))
		if err != nil {
			require.Contains(t, err.Error(), name)
			return
		}
		written, err := Format(contract, "")
		require.NoError(t, err)
		again, err := Parse("again.yaml", bytes.NewReader(written))
		require.NoError(t, err)
		before, _ := json.Marshal(contract)
		after, _ := json.Marshal(again)
		require.JSONEq(t, string(before), string(after))
	})
}
