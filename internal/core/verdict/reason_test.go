package verdict_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	v "github.com/skeptic/skeptic/internal/core/verdict"
)

func TestOldRecordsGainTheirReason(t *testing.T) {
	const why = "it takes a skeptic, and no model is set; set SKEPTIC_MODEL or SKEPTIC_PANEL"
	var loaded v.Ratification
	require.NoError(t, json.Unmarshal([]byte(`{"criteria": [
		{"id": "old", "basis": "none", "why": "`+why+`"},
		{"id": "reworded", "basis": "none", "why": "no model", "reason": "no-panel"},
		{"id": "said by a skeptic", "basis": "skeptics", "why": "`+why+`"},
		{"id": "other cause", "basis": "none", "why": "cited evidence is missing"}]}`), &loaded))
	var reasons []v.Reason
	for _, c := range loaded.Criteria {
		reasons = append(reasons, c.Reason)
	}
	require.Equal(t, []v.Reason{v.NoPanel, v.NoPanel, "", ""}, reasons)
}
