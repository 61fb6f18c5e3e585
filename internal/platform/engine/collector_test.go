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
	for live, goal := range map[int64]float64{40: 176, 300: 460, 1000: 1250} {
		require.InEpsilon(t, goal, float64(live)*(1+float64(growthPercent(live<<20))/100), 0.01, "%d MiB", live)
	}
}

func TestTheCollectorIsPacedAgainAfterACollection(t *testing.T) {
	t.Setenv("GOGC", "")
	paceCollector()
	debug.SetGCPercent(leastGrowth - 1)
	require.Eventually(t, func() bool {
		runtime.GC()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(percent)
		return percent[0].Value.Uint64() >= leastGrowth
	}, time.Minute, 10*time.Millisecond)
}
