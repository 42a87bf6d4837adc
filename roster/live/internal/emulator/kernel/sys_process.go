package kernel

import (
	"cmp"
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
)

// Flags of clone.
const (
	cloneExitSignal    = 0xff
	cloneMemory        = 0x100
	cloneFilesystem    = 0x200
	cloneDescriptors   = 0x400
	cloneHandlers      = 0x800
	clonePIDFD         = 0x1000
	cloneVfork         = 0x4000
	cloneThread        = 0x10000
	cloneSemaphores    = 0x40000
	cloneSetTLS        = 0x80000
	cloneSetIDInParent = 0x100000
	cloneClearID       = 0x200000
	cloneDetached      = 0x400000
	cloneSetIDInChild  = 0x1000000
	cloneNamespaces    = 0x7e020000

	cloneOptions = cloneSemaphores | cloneSetTLS | cloneSetIDInParent | cloneClearID | cloneDetached | cloneSetIDInChild
)

func (t *thread) clone(flags, stack, idInParent, tls, idInChild word) word {
	if t.k.abi.legacy {
		tls, idInChild = idInChild, tls
	}
	failIf(flags&cloneNamespaces != 0, errno.EPERM)
	failIf(flags&clonePIDFD != 0, errno.EINVAL)
	arch, state := t.k.config.Architecture, t.cpu.State
	state.R[arch.Result] = 0
	state.R[arch.Stack] = cmp.Or(stack, state.R[arch.Stack])
	if flags&cloneSetTLS != 0 {
		state.R[arch.Thread] = tls
	}
	var child *thread
	switch uint32(flags &^ cloneOptions) {
	case cloneThread | cloneMemory | cloneFilesystem | cloneDescriptors | cloneHandlers:
		child = t.newThread(t.k.newID(), state)
	case sigChld, sigChld | cloneVfork, sigChld | cloneVfork | cloneMemory:
		p := t.fork(flags&cloneMemory != 0)
		p.borrowing = flags&cloneVfork != 0
		child = p.newThread(p.pid, state)
		child.altStack = t.altStack
	default:
		halt.Unsupported("clone with the flags %#x", flags)
	}
	child.name, child.blocked = t.name, t.blocked
	child.clearOnExit = when(flags&cloneClearID != 0, idInChild)
	// Linux ignores a bad address in either.
	_ = t.memory().Store(when(flags&cloneSetIDInParent != 0, idInParent), 4, word(child.id))
	_ = child.memory().Store(when(flags&cloneSetIDInChild != 0, idInChild), 4, word(child.id))
	id := child.id
	if flags&cloneVfork != 0 {
		t.sleep(func() bool { return !child.borrowing }, never)
	}
	return word(id)
}

func (p *process) fork(sharesMemory bool) *process {
	child := p.k.newProcess(p, p.inherited)
	child.image = p.image
	if !sharesMemory {
		child.image = p.k.newImage(p.memory().Fork(), p.image.program)
	}
	child.image.users++
	child.descriptors = slices.Clone(p.descriptors)
	p.k.pool.Work += int64(len(p.descriptors))
	for _, d := range child.descriptors {
		if d.file != nil {
			d.file.users++
		}
	}
	return child
}

func (t *thread) exitThread(code word) word {
	if len(t.threads) == 1 {
		return t.exitGroup(code)
	}
	if t.clearOnExit != 0 && t.memory().Store(t.clearOnExit, 4, 0) == nil {
		t.k.wake(t.futexAt(t.clearOnExit), 1, anyWaiter)
	}
	t.end()
	return 0
}

func (t *thread) exitGroup(code word) word {
	t.exit(uint32(code&0xff) << 8)
	return 0
}

// Options of wait4 and waitid.
const (
	waitNoHang = 1
	waitNoReap = 0x1000000
)

// awaitChild returns a child that has ended, or nil if it may not wait for one.
func (t *thread) awaitChild(pid int32, options word) *process {
	named := func(p *process) bool { return p.parent == t.process && p.isNamed(pid, t.process) }
	ended := func(p *process) bool { return named(p) && p.image == nil }
	settled := func() bool {
		t.k.pool.Work += int64(len(t.k.processes))
		return slices.ContainsFunc(t.k.processes, ended) || !slices.ContainsFunc(t.k.processes, named)
	}
	if options&waitNoHang != 0 && !settled() {
		return nil
	}
	t.wait(settled, never, errno.ERESTARTSYS)
	i := slices.IndexFunc(t.k.processes, ended)
	failIf(i < 0, errno.ECHILD)
	child := t.k.processes[i]
	if options&waitNoReap == 0 {
		child.reap()
	}
	return child
}

func (t *thread) wait4(pid, status, options, usage word) word {
	child := t.awaitChild(int32(pid), options)
	if child == nil {
		return 0
	}
	t.offer(status, child.status)
	t.offer(usage, resourceUsage{})
	return word(child.pid)
}

func (t *thread) waitid(kind, id, info, options, usage word) word {
	failIf(uint32(kind) > 2, errno.EINVAL)
	var result signalInfo
	// The kinds are all children, one, and a group.
	if child := t.awaitChild([3]int32{-1, int32(id), -int32(id)}[uint32(kind)], options); child != nil {
		result = child.childInfo()
	}
	t.offer(info, result)
	t.offer(usage, resourceUsage{})
	return 0
}

func (t *thread) setTIDAddress(address word) word {
	t.clearOnExit = address
	return word(t.id)
}

func (t *thread) archPrctl(request, address word) word {
	const setFS, getFS, setGS = 0x1002, 0x1003, 0x1001
	pointer := &t.cpu.R[t.k.config.Architecture.Thread]
	switch request {
	case setFS:
		*pointer = address
	case getFS:
		t.copyOut(address, *pointer)
	case setGS:
		halt.Unsupported("the GS segment")
	default:
		fail(errno.EINVAL)
	}
	return 0
}

// prctl answers the rest as a kernel that predates them.
func (t *thread) prctl(request, argument word) word {
	const (
		setDeathSignal, getDumpable, setDumpable, setKeepCaps, setName, getName = 1, 3, 4, 8, 15, 16
		setTimerSlack, setSubreaper, setNoNewPrivileges, setNoHugePages         = 29, 36, 38, 41
	)
	switch uint32(request) {
	case setName:
		t.name = t.loadPath(argument)
	case getName:
		var name [16]byte
		copy(name[:15], t.name)
		t.copyOut(argument, name)
	case getDumpable:
		return 1
	case setDeathSignal, setDumpable, setKeepCaps, setTimerSlack, setSubreaper, setNoNewPrivileges, setNoHugePages:
	default:
		fail(errno.EINVAL)
	}
	return 0
}

func (t *thread) schedYield() word {
	t.cpu.Fuel = 0
	return 0
}

func (t *thread) setpgid(pid, group word) word {
	p := t.find(pid)
	p.group = cmp.Or(int32(group), p.pid)
	return 0
}

func (t *thread) setsid() word {
	failIf(t.group == t.pid, errno.EPERM)
	t.group, t.session = t.pid, t.pid
	return word(t.pid)
}

func (t *thread) getuid() word { return word(t.uid) }
func (t *thread) getgid() word { return word(t.gid) }

func (t *thread) getIDs(id uint32, addresses ...word) word {
	for _, address := range addresses {
		t.copyOut(address, id)
	}
	return 0
}

// setID lets a container that started as root change its IDs freely.
func (t *thread) setID(id *uint32, to word) word {
	if int32(to) != -1 {
		failIf(t.k.config.UID != 0 && uint32(to) != *id, errno.EPERM)
		*id = uint32(to)
	}
	return 0
}

// capget reports no capabilities, in the one version of its structures.
func (t *thread) capget(header, data word) word {
	const version, size = 0x20080522, 24
	if t.load(header, 4) != version {
		t.copyOut(header, uint32(version))
		failIf(data != 0, errno.EINVAL)
	}
	return t.zero(data, size)
}
