package cli

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/workflows"
)

func TestTheSpinnerTurnsBetweenQueriesUntilTheLineIsCleared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		status := &statusLine{out: &screen, style: markup.Style{Terminal: true, Width: 80}}

		require.NoError(t, status.watcher()(t.Context(), workflows.Progress{Phase: workflows.Reading}))
		time.Sleep(3*time.Second + time.Millisecond)
		status.clear()
		shown := screen.String()
		time.Sleep(time.Minute)

		require.Contains(t, shown, "⠙ reading · 0s")
		require.Contains(t, shown, "⠹ reading · 3s")
		require.Equal(t, shown, screen.String())
	})
}
