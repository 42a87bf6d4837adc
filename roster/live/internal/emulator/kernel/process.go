package kernel

import (
	"maps"
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// A process is a group of threads, and what they share.
type process struct {
	k       *Kernel
	pid     int32
	parent  *process
	threads []*thread
	inherited

	// image is nil once the process has ended, with status as wait4 gives it.
	image  *image
	status uint32
	// borrowing is set while a child of vfork runs in its parent's memory.
	borrowing   bool
	descriptors []descriptor
	pending     pendingSignals
	alarm       timer
	procDir     *overlay.Node
}

// inherited is what a child gets a plain copy of.
type inherited struct {
	group, session int32
	uid, gid       uint32
	cwd            *overlay.Node
	umask          uint32
	actions        [signalCount + 1]signalAction
	limits         map[word]resourceLimit
}

func (k *Kernel) newProcess(parent *process, from inherited) *process {
	k.processCount.Spend(1)
	p := &process{k: k, pid: k.newID(), parent: parent, inherited: from}
	p.limits = maps.Clone(p.limits)
	p.alarm.fire = func() { p.send(signalInfo{Number: sigAlrm, Code: fromKernel}) }
	k.processes = append(k.processes, p)
	p.addProcFiles()
	return p
}

func (p *process) parentID() int32 {
	if p.parent == nil {
		return 0
	}
	return p.parent.pid
}

// find returns the process with an ID, where 0 stands for p.
func (p *process) find(pid word) *process {
	if int32(pid) == 0 {
		return p
	}
	i := slices.IndexFunc(p.k.processes, func(other *process) bool { return other.pid == int32(pid) })
	failIf(i < 0, errno.ESRCH)
	return p.k.processes[i]
}

// isNamed reports whether p is among those that kill or wait4 names with pid.
func (p *process) isNamed(pid int32, caller *process) bool {
	switch {
	case pid > 0:
		return p.pid == pid
	case pid == 0:
		return p.group == caller.group
	}
	return pid == -1 || p.group == -pid
}

// exit ends every thread. The machine ends with its first process, as a container does.
func (p *process) exit(status uint32) {
	for len(p.threads) > 0 {
		p.threads[0].end()
	}
	for fd := range p.descriptors {
		p.drop(fd)
	}
	p.k.setTimer(&p.alarm, never, 0)
	p.leaveImage()
	p.status = status
	p.removeProcFiles()
	if p.parent == nil {
		p.k.ended = &ExitError{Code: int(status >> 8), Signal: int(status & 0x7f)}
		return
	}
	for _, other := range p.k.processes {
		if other.parent == p {
			other.parent = p.k.processes[0]
		}
	}
	p.parent.send(p.childInfo())
	const noZombies = 2
	if action := p.parent.actions[sigChld]; action.Handler == ignoreSignal || action.Flags&noZombies != 0 {
		p.reap()
	}
}

func (p *process) reap() {
	p.k.processes = slices.DeleteFunc(p.k.processes, func(other *process) bool { return other == p })
	p.k.processCount.Refund(1)
}

// childInfo describes the end of p to its parent.
func (p *process) childInfo() signalInfo {
	const exited, killed = 1, 2
	info := signalInfo{Number: sigChld, Code: exited, Subject: p.identity(), Status: p.status >> 8}
	if signal := p.status & 0x7f; signal != 0 {
		info.Code, info.Status = killed, signal
	}
	return info
}

// identity is the pid and the uid, as a signal carries them.
func (p *process) identity() word { return word(p.pid) | word(p.uid)<<32 }
