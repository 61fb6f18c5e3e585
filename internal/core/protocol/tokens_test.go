package protocol

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestStepsThatRunSideBySideShareThreeFifths(t *testing.T) {
	claims, search := Tokens(13_000).ForChecks([]verdict.Claim{{Core: true}, {Symptom: true}, {}})

	require.Equal(t, []int{3000, 1800, 600}, claims)
	require.Equal(t, 1200, search)
}
