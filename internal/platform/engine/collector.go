package engine

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. That is too little for a short command, which
// gets heapRoom more. It is too much for a long sweep, whose heap stays within heapAim for as
// long as that leaves leastGrowth percent.
const (
	heapRoom    = 96 << 20
	heapAim     = 460 << 20
	leastGrowth = 25
)

func growthPercent(live int64) int {
	live = max(live, 16<<20)
	return int(max(100*min(live+heapRoom, heapAim-live)/live, leastGrowth))
}

// paceCollector applies that rule now and after each collection, unless GOGC is set.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(int64(live[0].Value.Uint64())))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
