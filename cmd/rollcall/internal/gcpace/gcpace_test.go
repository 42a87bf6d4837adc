package gcpace

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestThePaceFollowsTheHeap(t *testing.T) {
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC is set")
	}
	wantPercent := func(least, most uint64) {
		t.Helper()
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			metrics.Read(sample)
			if percent := sample[0].Value.Uint64(); least <= percent && percent <= most {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Errorf("GOGC stays at %d", sample[0].Value.Uint64())
	}
	large := make([]byte, 2*room)
	wantPercent(45, 50)
	runtime.KeepAlive(large)
	wantPercent(100, 100)
}
