package kernel

import (
	"math"
	"slices"
	"time"
)

const (
	// instructionsPerNanosecond is about a real processor's pace, so that a
	// program's own time-outs mean what they were meant to.
	instructionsPerNanosecond = 4
	// bootTime is when every guest starts: 2026-01-01, in nanoseconds since 1970.
	bootTime = 1767225600 * time.Second
	// uptimeAtBoot keeps the monotonic clock from 0, which programs take for unset.
	uptimeAtBoot   = time.Hour
	ticksPerSecond = 100
	// never is a deadline that leaves room for arithmetic.
	never = time.Duration(math.MaxInt64 / 4)
)

// Now returns the virtual time since the start.
func (k *Kernel) Now() time.Duration { return k.busy() + k.slept }

func (k *Kernel) busy() time.Duration { return time.Duration(k.work.Used / instructionsPerNanosecond) }

func (k *Kernel) wallClock() int64 { return int64(bootTime + k.Now()) }

// A timer calls fire at a time, and then at each interval unless that is 0.
type timer struct {
	at, interval time.Duration
	fire         func()
}

// setTimer arms t, or disarms it if at is never. It returns the time that was left.
func (k *Kernel) setTimer(t *timer, at, interval time.Duration) (left time.Duration) {
	k.pool.Work += int64(len(k.timers))
	if i := slices.Index(k.timers, t); i >= 0 {
		left = max(t.at-k.Now(), time.Microsecond)
		k.timers = slices.Delete(k.timers, i, i+1)
	}
	t.at, t.interval = at, interval
	if at < never {
		k.timers = append(k.timers, t)
	}
	return left
}

func (k *Kernel) fireTimers() {
	k.timers = slices.DeleteFunc(k.timers, func(t *timer) bool {
		if t.at > k.Now() {
			return false
		}
		t.fire()
		t.at += t.interval
		return t.interval == 0
	})
}

// nextDeadline returns when something will next happen, if every thread waits.
func (k *Kernel) nextDeadline() time.Duration {
	next := never
	for _, t := range k.threads {
		next = min(next, t.deadline)
	}
	for _, t := range k.timers {
		next = min(next, t.at)
	}
	return next
}
