package kernel

import (
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// A futexKey is a word of a process's memory, or of a file that processes share.
type futexKey struct {
	owner  any
	offset word
}

type futexWaiter struct {
	key   futexKey
	bits  uint32
	woken bool
}

// Operations of futex.
const (
	futexWait           = 0
	futexWake           = 1
	futexRequeue        = 3
	futexCompareRequeue = 4
	futexLockPriority   = 6
	futexUnlockPriority = 7
	futexWaitBits       = 9
	futexWakeBits       = 10
	futexPrivate        = 128
	futexRealtime       = 256

	anyWaiter = ^uint32(0)
)

func (t *thread) futexAt(address word) futexKey {
	if r, _ := t.memory().Find(address); r.Shared {
		return futexKey{r.File, r.Offset + address - r.Start}
	}
	return futexKey{t.image, address}
}

func (t *thread) futex(address, operation, value, timeout, other, extra word) word {
	key := t.futexAt(address)
	switch command := uint32(operation) &^ (futexPrivate | futexRealtime); command {
	case futexWait, futexWaitBits:
		waiter, deadline := &futexWaiter{key: key, bits: anyWaiter}, t.deadlineAfter(timeout)
		if command == futexWaitBits {
			waiter.bits = uint32(extra)
			deadline = t.deadlineAt(when(operation&futexRealtime == 0, word(clockMonotonic)), timeout)
		}
		failIf(t.load(address, 4) != word(uint32(value)), errno.EAGAIN)
		t.k.futexes = append(t.k.futexes, waiter)
		defer func() { t.k.futexes = slices.DeleteFunc(t.k.futexes, func(w *futexWaiter) bool { return w == waiter }) }()
		interrupted := errno.ERESTARTSYS
		if timeout != 0 {
			interrupted = errno.EINTR
		}
		failIf(!t.wait(func() bool { return waiter.woken }, deadline, interrupted), errno.ETIMEDOUT)
	case futexWake:
		return t.k.wake(key, value, anyWaiter)
	case futexWakeBits:
		return t.k.wake(key, value, uint32(extra))
	case futexRequeue, futexCompareRequeue:
		failIf(command == futexCompareRequeue && t.load(address, 4) != word(uint32(extra)), errno.EAGAIN)
		woken := t.k.wake(key, value, anyWaiter)
		return woken + t.k.eachWaiter(key, timeout, anyWaiter, func(w *futexWaiter) { w.key = t.futexAt(other) })
	case futexLockPriority, futexUnlockPriority:
		fail(errno.ENOSYS) // as a kernel without priority inheritance, which libc asks about first
	default:
		halt.Unsupported("futex operation %d", command)
	}
	return 0
}

func (k *Kernel) wake(key futexKey, most word, bits uint32) word {
	return k.eachWaiter(key, most, bits, func(w *futexWaiter) { w.woken = true })
}

func (k *Kernel) eachWaiter(key futexKey, most word, bits uint32, do func(*futexWaiter)) (count word) {
	k.pool.Work += int64(len(k.futexes))
	for _, w := range k.futexes {
		if count < word(uint32(most)) && !w.woken && w.key == key && w.bits&bits != 0 {
			do(w)
			count++
		}
	}
	return count
}
