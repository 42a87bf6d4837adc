package kernel

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/engine"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// Signal numbers.
const (
	sigIll   = 4
	sigTrap  = 5
	sigBus   = 7
	sigFpe   = 8
	sigKill  = 9
	sigSegv  = 11
	sigPipe  = 13
	sigAlrm  = 14
	sigChld  = 17
	sigCont  = 18
	sigStop  = 19
	sigTtou  = 22
	sigUrg   = 23
	sigWinch = 28

	signalCount = 64
)

// A signalSet has a bit for each signal, from 1.
type signalSet uint64

func setOf(signal int32) signalSet { return 1 << (signal - 1) }

func (s signalSet) first() int32 { return int32(bits.TrailingZeros64(uint64(s))) + 1 }

const (
	unblockable      signalSet = 1<<(sigKill-1) | 1<<(sigStop-1)
	ignoredByDefault signalSet = 1<<(sigChld-1) | 1<<(sigCont-1) | 1<<(sigUrg-1) | 1<<(sigWinch-1)
)

// A signalAction is Linux's struct sigaction.
type signalAction struct {
	Handler, Flags, Restorer word
	Mask                     signalSet
}

// Handlers and flags of an action.
const (
	defaultSignal = 0
	ignoreSignal  = 1

	actionRestorer = 0x4000000
	actionOnStack  = 0x8000000
	actionRestart  = 0x10000000
	actionNoDefer  = 0x40000000
	actionOnce     = 0x80000000
)

// A signalInfo is a siginfo_t.
type signalInfo struct {
	Number, _, Code, _ int32
	// Subject is the address of a fault, or the identity of a process.
	Subject word
	Status  uint32
	_       [100]byte
}

// Values of Code.
const (
	fromUser   = 0
	fromKernel = 0x80
	fromTkill  = -6
)

func faultInfo(signal, code int32, address word) signalInfo {
	return signalInfo{Number: signal, Code: code, Subject: address}
}

// pendingSignals holds at most one of each number, even of the real-time ones.
type pendingSignals struct {
	set   signalSet
	infos []signalInfo
}

func (p *pendingSignals) add(info signalInfo) {
	if p.set&setOf(info.Number) == 0 {
		p.set |= setOf(info.Number)
		p.infos = append(p.infos, info)
	}
}

func (p *pendingSignals) take(signal int32) (info signalInfo, found bool) {
	i := slices.IndexFunc(p.infos, func(info signalInfo) bool { return info.Number == signal })
	if i >= 0 {
		info = p.infos[i]
		p.infos = slices.Delete(p.infos, i, i+1)
		p.set &^= setOf(signal)
	}
	return info, i >= 0
}

// A signalStack is a stack_t.
type signalStack struct{ Base, Flags, Size word }

type threadSignals struct {
	own      pendingSignals
	blocked  signalSet
	altStack signalStack
	// restore, unless nil, is the mask that a waiting call has put aside.
	restore *signalSet
}

func (p *process) ignores(signal int32) bool {
	handler := p.actions[signal].Handler
	return handler == ignoreSignal || handler == defaultSignal && ignoredByDefault&setOf(signal) != 0
}

// send gives a signal to whichever thread will take it.
func (p *process) send(info signalInfo) {
	if p.image != nil {
		p.threads[0].post(&p.pending, info)
	}
}

func (t *thread) post(queue *pendingSignals, info signalInfo) {
	if !t.ignores(info.Number) || t.blocked&setOf(info.Number) != 0 {
		queue.add(info)
	}
}

// force gives the thread a signal that it cannot put off.
func (t *thread) force(info signalInfo) {
	if t.blocked&setOf(info.Number) != 0 || t.actions[info.Number].Handler <= ignoreSignal {
		t.exit(uint32(info.Number))
		return
	}
	t.callHandler(info)
}

func (t *thread) deliverable() signalSet { return (t.own.set | t.pending.set) &^ t.blocked }

func (t *thread) takeSignal(among signalSet) signalInfo {
	info, found := t.own.take(among.first())
	if !found {
		info, _ = t.pending.take(among.first())
	}
	return info
}

// restarts reports whether a call that the next signal has interrupted is made again.
func (t *thread) restarts() bool {
	action := t.actions[t.deliverable().first()]
	return action.Handler <= ignoreSignal || action.Flags&actionRestart != 0
}

func (t *thread) deliverSignals() {
	for !t.exited && t.deliverable() != 0 {
		switch info := t.takeSignal(t.deliverable()); {
		case t.ignores(info.Number):
		case t.actions[info.Number].Handler != defaultSignal:
			t.callHandler(info)
		case sigStop <= info.Number && info.Number <= sigTtou:
			halt.Unsupported("stopping a process with signal %d", info.Number)
		default:
			t.exit(uint32(info.Number))
		}
	}
	if t.restore != nil {
		t.blocked, t.restore = *t.restore, nil
	}
}

// currentAltStack returns what sigaltstack reports.
func (t *thread) currentAltStack() signalStack {
	s := t.altStack
	inUse := t.cpu.R[t.k.config.Architecture.Stack]-s.Base-1 < s.Size
	s.Flags = when(inUse, word(stackInUse)) | when(s.Size == 0, word(stackDisabled))
	return s
}

const stackInUse, stackDisabled = 1, 2

func (t *thread) callHandler(info signalInfo) {
	action, stack := t.actions[info.Number], t.currentAltStack()
	signal := engine.Signal{
		Number:   word(info.Number),
		Handler:  action.Handler,
		Restorer: cmp.Or(when(action.Flags&actionRestorer != 0, action.Restorer), signalReturnPage),
		Stack:    when(action.Flags&actionOnStack != 0 && stack.Flags == 0, stack.Base+stack.Size),
		AltStack: [3]word{stack.Base, stack.Flags, stack.Size},
		Mask:     word(*cmp.Or(t.restore, &t.blocked)),
		Address:  when(info.Number == sigSegv || info.Number == sigBus, info.Subject),
	}
	_, _ = binary.Encode(signal.Info[:], binary.LittleEndian, info) // the sizes agree
	const frameWork = 5000
	t.k.pool.Work += frameWork
	t.cpu.Code, t.restore = t.image.code, nil
	if t.k.config.Architecture.EnterHandler(&t.cpu, signal) != nil {
		t.exit(sigSegv)
		return
	}
	t.blocked |= (action.Mask | when(action.Flags&actionNoDefer == 0, setOf(info.Number))) &^ unblockable
	if action.Flags&actionOnce != 0 {
		t.actions[info.Number] = signalAction{}
	}
}
