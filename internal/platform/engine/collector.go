package engine

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. That is too little for a short command, which
// gets heapRoom more. It is too much for a long sweep, so Go's memory as a whole stays within
// memoryAim, for as long as that leaves half the live heap's size to spare.
const (
	heapRoom  = 96 << 20
	memoryAim = 450 << 20
)

func pace(live int64) (growthPercent int, limit int64) {
	live = max(live, 16<<20)
	return int(100 * (live + heapRoom) / live), max(memoryAim, live+live/2)
}

// paceCollector applies that rule now and after each collection, unless GOGC or GOMEMLIMIT is set.
func paceCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent, limit := pace(int64(live[0].Value.Uint64()))
	debug.SetGCPercent(percent)
	debug.SetMemoryLimit(limit)
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
