// Package gcpace sets the pace of garbage collection, unless GOGC or GOMEMLIMIT
// does. Import it for that effect.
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

// The process stays under ceiling for as long as what is in use allows. The budget
// of readings leaves no honest need to pass highest.
const ceiling, highest = 640 << 20, 1100 << 20

func init() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	usual := debug.SetGCPercent(400)
	afterCollection(func() {
		debug.SetGCPercent(usual)
		limit()
	})
}

// limit leaves the heap room to grow by a quarter, since a limit near what is in use
// would have the collector run without pause.
func limit() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetMemoryLimit(min(max(ceiling, int64(live[0].Value.Uint64())*5/4), highest))
	afterCollection(limit)
}

func afterCollection(f func()) {
	runtime.AddCleanup(new(*int), func(f func()) { f() }, f)
}
