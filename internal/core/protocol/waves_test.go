package protocol

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestAWaveKeepsTheLastingChecksBeforeIt(t *testing.T) {
	named := &verdict.Check{Run: verdict.Invocation{Name: "unit"}}
	c := verdict.Contract{Commands: map[string][]string{"unit": {"make", "test"}}, Criteria: []verdict.Criterion{
		{ID: "always", Check: &verdict.Check{File: "README"}},
		{ID: "file", Wave: "one", Check: &verdict.Check{File: "a"}}, {ID: "read", Wave: "one"},
		{ID: "new", Wave: "one", Check: &verdict.Check{NewTests: true}}, {ID: "unit-1", Wave: "one", Check: named},
		{ID: "unit-2", Wave: "two", Check: named}, {ID: "later", Wave: "three"},
	}}

	var ids []string
	for _, k := range ForWave(c, "two", []verdict.Criterion{{ID: "always", Check: &verdict.Check{File: "other"}}}).Criteria {
		ids = append(ids, k.ID)
	}

	require.Equal(t, []string{"always", "unit-2", "always-2", "file"}, ids)
}
