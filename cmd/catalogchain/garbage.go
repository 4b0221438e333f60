package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/catalogchain/catalogchain/gateway/wait"
)

// leastGarbage is how far the heap may grow between collections, however small it is. By Go's own
// rule a server that streams rows past a heap of 20 MB would scan it ten times a second.
const leastGarbage = 64 << 20

// paceCollector keeps to leastGarbage until the context ends, unless the operator has set GOGC.
func paceCollector(ctx context.Context) {
	live, percent := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, 100
	for os.Getenv("GOGC") == "" {
		metrics.Read(live)
		// Whole steps, because each change stops the world for a moment.
		if wanted := 100 * min(max(leastGarbage/int(live[0].Value.Uint64()+1), 1), 3); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		if !wait.For(ctx, 250*time.Millisecond) {
			return
		}
	}
}
