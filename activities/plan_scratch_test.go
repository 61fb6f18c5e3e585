package activities

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAWorkerRunsOnTheHostOnlyIfItMay(t *testing.T) {
	_, err := new(Activities).caseRunner(t.Context(), Case{NoSandbox: true}, nil, true)
	require.ErrorContains(t, err, "runs nothing without a sandbox")
}
