// Package gcpace sets the pace of garbage collection, unless GOGC does. Import it
// for that effect.
//
// The libraries that the command links allocate 3 MB as they initialize, and Go
// first collects at 4. So every run, however short, would pay for a collection
// that frees next to nothing, and the first is put off to 16 MB. This is a package
// of its own because those libraries initialize before package main.
//
// Later, Go lets a heap double between collections, which would double the budget
// of memory that readings keep to. So a large heap is given less room.
package gcpace

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// room is how far a heap may grow between collections, if it is larger than that.
	room = 160 << 20
	// leastPercent keeps the cost of collecting in proportion to the work.
	leastPercent = 25
)

func init() {
	if os.Getenv("GOGC") == "" {
		pace(400)
	}
}

// pace holds until the next collection.
func pace(percent int) {
	debug.SetGCPercent(percent)
	runtime.AddCleanup(new(*int), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		pace(max(leastPercent, int(100*room/max(room, live[0].Value.Uint64()))))
	}, struct{}{})
}
