package engine

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTheHeapIsRoomyWhenSmallAndTightWhenLarge(t *testing.T) {
	for live, goal := range map[int64]float64{40: 176, 250: 450, 1000: 1500} {
		percent, limit := pace(live << 20)
		require.InEpsilon(t, goal, min(float64(live)*(1+float64(percent)/100), float64(limit>>20)), 0.01, "%d MiB", live)
	}
}

func TestTheCollectorIsPacedAgainAfterACollection(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	paceCollector()
	debug.SetGCPercent(99)
	require.Eventually(t, func() bool {
		runtime.GC()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(percent)
		return percent[0].Value.Uint64() >= 100
	}, time.Minute, 10*time.Millisecond)
}
