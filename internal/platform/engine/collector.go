package engine

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Between collections the heap may grow by heapRoom and heapShare percent of what is live.
// Go's own rule lets it double, which is too little for a short command and too much for
// a long sweep.
const (
	heapRoom  = 128 << 20
	heapShare = 25
)

func growthPercent(live uint64) int { return heapShare + int(100*heapRoom/max(live, 16<<20)) }

// paceCollector applies that rule now and after each collection, unless GOGC is set.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*int), func(struct{}) { paceCollector() }, struct{}{})
}
