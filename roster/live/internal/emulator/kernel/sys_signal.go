package kernel

import (
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
)

func (t *thread) sigaction(number, action, old word) word {
	signal := int32(number)
	failIf(signal < 1 || signal > signalCount || action != 0 && setOf(signal)&unblockable != 0, errno.EINVAL)
	before := t.actions[signal]
	if action != 0 {
		t.copyIn(action, &t.actions[signal])
	}
	t.offer(old, before)
	return 0
}

func (t *thread) loadSignals(address word) signalSet {
	return signalSet(t.load(address, 8)) &^ unblockable
}

func (t *thread) sigprocmask(how, set, old word) word {
	before := t.blocked
	if set != 0 {
		failIf(uint32(how) > 2, errno.EINVAL)
		given := t.loadSignals(set)
		// The ways are to block, to unblock and to replace.
		t.blocked = [3]signalSet{before | given, before &^ given, given}[uint32(how)]
	}
	t.offer(old, uint64(before))
	return 0
}

func (t *thread) sigreturn() word {
	arch := t.k.config.Architecture
	mask, err := arch.LeaveHandler(&t.cpu)
	if err != nil {
		t.exit(sigSegv)
	}
	t.blocked = signalSet(mask) &^ unblockable
	return t.cpu.R[arch.Result]
}

func (t *thread) sigpending(set word) word {
	t.copyOut(set, (t.own.set|t.pending.set)&t.blocked)
	return 0
}

// maskWhileWaiting replaces the mask until the call returns, unless set is null.
func (t *thread) maskWhileWaiting(set word) {
	if set != 0 {
		t.restore = new(t.blocked)
		t.blocked = t.loadSignals(set)
	}
}

func (t *thread) sigsuspend(set word) word {
	t.maskWhileWaiting(set)
	t.wait(func() bool { return false }, never, errno.EINTR)
	return 0
}

func (t *thread) sigtimedwait(set, info, timeout word) word {
	wanted := t.loadSignals(set)
	arrived := func() signalSet { return (t.own.set | t.pending.set) & wanted }
	failIf(!t.wait(func() bool { return arrived() != 0 }, t.deadlineAfter(timeout), errno.EINTR), errno.EAGAIN)
	taken := t.takeSignal(arrived())
	t.offer(info, taken)
	return word(taken.Number)
}

func (t *thread) sigaltstack(stack, old word) word {
	before := t.currentAltStack()
	if stack != 0 {
		var s signalStack
		t.copyIn(stack, &s)
		failIf(before.Flags == stackInUse, errno.EPERM)
		t.altStack = signalStack{Base: s.Base, Size: when(s.Flags&stackDisabled == 0, s.Size)}
	}
	t.offer(old, before)
	return 0
}

func (t *thread) signalFrom(code int32, number word) signalInfo {
	failIf(uint32(number) > signalCount, errno.EINVAL)
	return signalInfo{Number: int32(number), Code: code, Subject: t.identity()}
}

func (t *thread) kill(pid, number word) word {
	info, found := t.signalFrom(fromUser, number), false
	for _, p := range t.k.processes {
		spared := int32(pid) == -1 && (p == t.process || p.parent == nil)
		if spared || !p.isNamed(int32(pid), t.process) {
			continue
		}
		found = true
		if info.Number != 0 {
			p.send(info)
		}
	}
	failIf(!found, errno.ESRCH)
	return 0
}

func (t *thread) tkill(id, number word) word {
	info := t.signalFrom(fromTkill, number)
	i := slices.IndexFunc(t.k.threads, func(other *thread) bool { return other.id == int32(id) })
	failIf(i < 0, errno.ESRCH)
	if target := t.k.threads[i]; info.Number != 0 {
		target.post(&target.own, info)
	}
	return 0
}
