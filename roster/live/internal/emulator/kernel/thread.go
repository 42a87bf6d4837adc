package kernel

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

// timeSlice, in instructions, is short enough for Ctrl-C to be prompt even if
// each of them faults.
const timeSlice = 200_000

// A thread is a coroutine, so that a system call can wait in the middle of its code.
type thread struct {
	*process
	cpu  engine.CPU
	id   int32
	name string

	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool
	// ready is nil unless the thread waits, for it or until deadline.
	ready    func() bool
	deadline time.Duration
	exited   bool

	// clearOnExit is the address of the ID that is zeroed, to wake a join.
	clearOnExit uint64
	scratch     []byte
	threadSignals
}

var errStopped = errors.New("the thread was stopped")

func (p *process) newThread(id int32, state engine.State) *thread {
	p.k.threadCount.Spend(1)
	t := &thread{process: p, id: id, cpu: engine.CPU{State: state}}
	t.next, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.yield = yield
		if err := halt.Catch(t.run); err != nil && !errors.Is(err, errStopped) {
			p.k.ended = err
		}
	})
	p.threads = append(p.threads, t)
	p.k.threads = append(p.k.threads, t)
	return t
}

func (k *Kernel) newID() int32 {
	k.lastID++
	return k.lastID
}

func (t *thread) canRun() bool {
	return t.ready == nil || t.ready() || t.k.Now() >= t.deadline
}

func (t *thread) resume() {
	t.cpu.Fuel = timeSlice
	t.next()
}

// pause lets the other threads have their turns.
func (t *thread) pause() {
	if !t.yield(struct{}{}) {
		halt.With(errStopped)
	}
}

func (t *thread) run() {
	for t.deliverSignals(); !t.exited; t.deliverSignals() {
		if t.cpu.Fuel <= 0 {
			t.pause()
			continue
		}
		fuel := t.cpu.Fuel
		t.cpu.Code, t.cpu.Ticks = t.image.code, int64(t.k.Now())*instructionsPerNanosecond+fuel
		err := t.cpu.Run()
		t.k.executed += fuel - t.cpu.Fuel
		t.k.work.Spend(fuel - t.cpu.Fuel)
		if err != nil {
			t.trap(err)
		}
		t.cpu.Fuel -= t.k.pool.Work
		t.k.account()
	}
}

// trap handles what stopped the processor.
func (t *thread) trap(err error) {
	const trapWork = 500
	t.k.pool.Work += trapWork
	fault, isFault := errors.AsType[*memory.Fault](err)
	switch {
	case errors.Is(err, engine.ErrSystemCall):
		t.systemCall()
	case isFault && fault.PastEnd:
		t.force(faultInfo(sigBus, 2, fault.Address))
	case isFault && fault.Mapped:
		t.force(faultInfo(sigSegv, 2, fault.Address))
	case isFault:
		t.force(faultInfo(sigSegv, 1, fault.Address))
	case errors.Is(err, engine.ErrIllegal):
		t.force(faultInfo(sigIll, 2, t.cpu.PC))
	case errors.Is(err, engine.ErrDivide):
		t.force(faultInfo(sigFpe, 1, t.cpu.PC))
	case errors.Is(err, engine.ErrBreakpoint):
		t.force(faultInfo(sigTrap, 1, t.cpu.PC))
	default:
		halt.With(err)
	}
}

// sleep waits until ready holds or the deadline has come, whatever signals arrive.
func (t *thread) sleep(ready func() bool, deadline time.Duration) {
	t.ready, t.deadline = ready, deadline
	for !t.canRun() {
		t.pause()
	}
	t.ready = nil
}

// wait reports whether ready held by the deadline. If a signal comes first, the
// system call fails with interrupted.
func (t *thread) wait(ready func() bool, deadline time.Duration, interrupted errno.Errno) bool {
	t.sleep(func() bool { return ready() || t.deliverable() != 0 }, deadline)
	if ready() {
		return true
	}
	failIf(t.k.Now() < deadline, interrupted)
	return false
}

// end removes the thread from its process, and from the scheduler.
func (t *thread) end() {
	is := func(other *thread) bool { return other == t }
	t.threads = slices.DeleteFunc(t.threads, is)
	t.k.threads = slices.DeleteFunc(t.k.threads, is)
	t.k.threadCount.Refund(1)
	t.exited = true
	if t != t.k.current {
		t.stop()
	}
}
