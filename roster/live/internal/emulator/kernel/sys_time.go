package kernel

import (
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// A timeValue is a timespec or a timeval, whose fractions differ in their unit.
type timeValue struct{ Seconds, Fraction int64 }

func timeValueOf(d, unit time.Duration) timeValue {
	return timeValue{int64(d / time.Second), int64(d % time.Second / unit)}
}

func (t *thread) loadDuration(address word, unit time.Duration) time.Duration {
	v := timeValue{int64(t.load(address, 8)), int64(t.load(address+8, 8))}
	failIf(v.Seconds < 0 || v.Fraction < 0 || v.Fraction >= int64(time.Second/unit), errno.EINVAL)
	return time.Duration(min(v.Seconds, int64(never/time.Second)+1))*time.Second + time.Duration(v.Fraction)*unit
}

// deadlineAfter reads a timespec, where null means to wait for ever.
func (t *thread) deadlineAfter(address word) time.Duration {
	if address == 0 {
		return never
	}
	return t.k.Now() + t.loadDuration(address, time.Nanosecond)
}

// deadlineAt is like deadlineAfter, for a reading of a clock.
func (t *thread) deadlineAt(clock, address word) time.Duration {
	if address == 0 {
		return never
	}
	return t.deadlineAfter(address) - t.k.readClock(clock)
}

// deadlineIn takes milliseconds, where a negative number means to wait for ever.
func (t *thread) deadlineIn(milliseconds word) time.Duration {
	if int32(milliseconds) < 0 {
		return never
	}
	return t.k.Now() + time.Duration(int32(milliseconds))*time.Millisecond
}

const (
	clockRealtime  = 0
	clockMonotonic = 1
	timeIsAbsolute = 1
)

func (k *Kernel) readClock(clock word) time.Duration {
	const processTime, threadTime, coarseRealtime, realtimeAlarm, atomic = 2, 3, 5, 8, 11
	switch id := int32(clock); {
	case id == clockRealtime || id == coarseRealtime || id == realtimeAlarm || id == atomic:
		return time.Duration(k.wallClock())
	case id == processTime || id == threadTime || id < 0:
		return k.busy()
	case id > atomic:
		fail(errno.EINVAL)
	}
	return uptimeAtBoot + k.Now()
}

func (t *thread) clockGettime(clock, result word) word {
	v := timeValueOf(t.k.readClock(clock), time.Nanosecond)
	t.copyOut(result, []int64{v.Seconds, v.Fraction})
	return 0
}

func (t *thread) clockGetres(clock, result word) word {
	t.k.readClock(clock)
	t.offer(result, timeValue{Fraction: 1})
	return 0
}

func (t *thread) gettimeofday(result, zone word) word {
	t.offer(result, timeValueOf(t.k.readClock(clockRealtime), time.Microsecond))
	return t.zero(zone, 8)
}

func (t *thread) time(result word) word {
	seconds := word(t.k.readClock(clockRealtime) / time.Second)
	t.offer(result, seconds)
	return seconds
}

func (t *thread) clockNanosleep(clock, flags, wanted, left word) word {
	failIf(wanted == 0, errno.EFAULT)
	deadline := t.deadlineAfter(wanted)
	if flags&timeIsAbsolute != 0 {
		deadline, left = t.deadlineAt(clock, wanted), 0
	}
	t.sleep(func() bool { return t.deliverable() != 0 }, deadline)
	if t.k.Now() < deadline {
		t.offer(left, timeValueOf(deadline-t.k.Now(), time.Nanosecond))
		fail(errno.EINTR)
	}
	return 0
}

func (t *thread) setAlarm(seconds word) word {
	at := never
	if uint32(seconds) != 0 {
		at = t.k.Now() + time.Duration(uint32(seconds))*time.Second
	}
	return word((t.k.setTimer(&t.alarm, at, 0) + time.Second - 1) / time.Second)
}

// rearm sets a timer from an interval and a first value, which is counted from base.
func (t *thread) rearm(which *timer, setting, old word, unit, base time.Duration) word {
	interval, first := t.loadDuration(setting, unit), t.loadDuration(setting+16, unit)
	at, oldInterval := never, which.interval
	if first != 0 {
		at = base + first
	}
	left := t.k.setTimer(which, at, interval)
	t.offer(old, []timeValue{timeValueOf(oldInterval, unit), timeValueOf(left, unit)})
	return 0
}

func (t *thread) setitimer(which, setting, old word) word {
	if uint32(which) != 0 {
		halt.Unsupported("timers of processor time")
	}
	return t.rearm(&t.alarm, setting, old, time.Microsecond, t.k.Now())
}

// A timerStream counts the firings of its timer.
type timerStream struct {
	counter
	timer timer
	clock word
	k     *Kernel
}

func (s *timerStream) close() { s.k.setTimer(&s.timer, never, 0) }

func (t *thread) timerfdCreate(clock, flags word) word {
	s := &timerStream{clock: clock, k: t.k}
	s.timer.fire = func() { s.add(1) }
	return t.installStream(s, 0, openReadOnly|flags&streamFlags)
}

func (t *thread) timerfdSettime(fd, flags, setting, old word) word {
	s := streamOf[*timerStream](t, fd, errno.EINVAL)
	base := t.k.Now()
	if flags&timeIsAbsolute != 0 {
		base -= t.k.readClock(s.clock)
	}
	s.value = 0
	return t.rearm(&s.timer, setting, old, time.Nanosecond, base)
}

func ticks(d time.Duration) word { return word(d / (time.Second / ticksPerSecond)) }

func (t *thread) times(result word) word {
	t.offer(result, [4]word{ticks(t.k.busy())})
	return ticks(t.k.readClock(clockMonotonic))
}

// resourceUsage is a struct rusage.
type resourceUsage struct {
	User, System timeValue
	_            [14]word
}

func (t *thread) getrusage(_, result word) word {
	t.copyOut(result, resourceUsage{User: timeValueOf(t.k.busy(), time.Microsecond)})
	return 0
}
