package gcpace

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestThePaceFollowsTheHeap(t *testing.T) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		t.Skip("the pace is set from outside")
	}
	want := func(metric string, least, most uint64) {
		t.Helper()
		sample := []metrics.Sample{{Name: metric}}
		for range 1000 {
			runtime.GC()
			metrics.Read(sample)
			if value := sample[0].Value.Uint64(); least <= value && value <= most {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
		t.Errorf("%s stays at %d", metric, sample[0].Value.Uint64())
	}
	want("/gc/gogc:percent", 100, 100)
	untouched := make([]byte, ceiling)
	want("/gc/gomemlimit:bytes", ceiling*5/4, highest)
	runtime.KeepAlive(untouched)
	want("/gc/gomemlimit:bytes", ceiling, ceiling)
}
