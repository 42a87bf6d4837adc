package kernel

import (
	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// Flags of open.
const (
	openReadOnly    = 0
	openWriteOnly   = 1
	openReadWrite   = 2
	openAccess      = 3
	openCreate      = 0o100
	openExclusive   = 0o200
	openTruncate    = 0o1000
	openAppend      = 0o2000
	openNonblocking = 0o4000
	openCloseOnExec = 0o2000000
	openPath        = 0o10000000
	openTemporary   = 0o20000000

	// streamFlags are those that the calls which make a stream all take.
	streamFlags = openNonblocking | openCloseOnExec
)

const (
	maxDescriptors = 4096
	// fileSize is what an open file costs the host, besides any buffers.
	fileSize = 1024
)

// A file is an open file description, which several descriptors may share.
type file struct {
	node *overlay.Node
	// stream is nil for a regular file or a folder.
	stream stream
	flags  word
	offset int64
	// names is a folder's listing, as it was when reading began.
	names []string
	users int
	// charged is what the file has taken of the memory budget.
	charged int64
}

type descriptor struct {
	file        *file
	closeOnExec bool
}

func (f *file) readable() bool { return f.flags&openAccess != openWriteOnly && f.flags&openPath == 0 }
func (f *file) writable() bool { return f.flags&openAccess != openReadOnly && f.flags&openPath == 0 }

// charge counts memory that is held until the file is closed.
func (k *Kernel) charge(f *file, size int64) {
	k.pool.Budget.Spend(size)
	f.charged += size
}

// lookUp returns nil for a descriptor that is not open.
func (p *process) lookUp(fd word) *file {
	if int64(uint32(fd)) >= int64(len(p.descriptors)) {
		return nil
	}
	return p.descriptors[uint32(fd)].file
}

func (p *process) file(fd word) *file {
	f := p.lookUp(fd)
	failIf(f == nil, errno.EBADF)
	return f
}

// streamOf returns a descriptor's stream, which must be of one type.
func streamOf[S stream](t *thread, fd word, otherwise errno.Errno) S {
	s, ok := t.file(fd).stream.(S)
	failIf(!ok, otherwise)
	return s
}

// install gives f the first free descriptor from lowest up.
func (p *process) install(f *file, lowest word, closeOnExec bool) word {
	fd := lowest
	for p.lookUp(fd) != nil {
		fd++
	}
	p.k.pool.Work += int64(fd)
	failIf(fd >= maxDescriptors, errno.EMFILE)
	p.installAt(f, fd, closeOnExec)
	return fd
}

func (p *process) installAt(f *file, fd word, closeOnExec bool) {
	if f.users == 0 {
		p.k.charge(f, fileSize)
	}
	f.users++
	for word(len(p.descriptors)) <= fd {
		p.descriptors = append(p.descriptors, descriptor{})
	}
	p.drop(int(fd))
	p.descriptors[fd] = descriptor{f, closeOnExec}
}

// installStream opens a stream that has no name.
func (p *process) installStream(s stream, kind overlay.Type, flags word) word {
	node := p.k.files.NewNode(kind, 0o600)
	node.Special = s
	return p.install(&file{node: node, stream: s, flags: flags &^ openCloseOnExec}, 0, flags&openCloseOnExec != 0)
}

// drop closes a descriptor, if it is open.
func (p *process) drop(fd int) {
	f := p.descriptors[fd].file
	if f == nil {
		return
	}
	p.descriptors[fd] = descriptor{}
	f.users--
	if f.users > 0 {
		return
	}
	p.k.pool.Budget.Refund(f.charged)
	if f.stream != nil {
		f.stream.close()
	}
}

func (t *thread) close(fd word) word {
	t.file(fd)
	t.drop(int(uint32(fd)))
	return 0
}

func (t *thread) closeRange(first, last, flags word) word {
	const onlyMark = 4
	t.k.pool.Work += int64(len(t.descriptors))
	for fd := range t.descriptors {
		switch {
		case uint32(fd) < uint32(first) || uint32(fd) > uint32(last):
		case flags&onlyMark != 0:
			t.descriptors[fd].closeOnExec = true
		default:
			t.drop(fd)
		}
	}
	return 0
}

func (t *thread) dup2(old, fd word) word {
	if t.file(old) != nil && uint32(old) == uint32(fd) {
		return fd
	}
	return t.dup3(old, fd, 0)
}

func (t *thread) dup3(old, fd, flags word) word {
	fd = word(uint32(fd))
	failIf(word(uint32(old)) == fd, errno.EINVAL)
	failIf(fd >= maxDescriptors, errno.EBADF)
	t.installAt(t.file(old), fd, flags&openCloseOnExec != 0)
	return fd
}

// Commands of fcntl.
const (
	fcntlDuplicate            = 0
	fcntlGetDescriptor        = 1
	fcntlSetDescriptor        = 2
	fcntlGetFlags             = 3
	fcntlSetFlags             = 4
	fcntlGetLock              = 5
	fcntlSetLock              = 6
	fcntlWaitLock             = 7
	fcntlGetOwnLock           = 36
	fcntlSetOwnLock           = 37
	fcntlWaitOwnLock          = 38
	fcntlDuplicateCloseOnExec = 1030
	fcntlSetPipeSize          = 1031
	fcntlGetPipeSize          = 1032
)

func (t *thread) fcntl(fd, command, argument word) word {
	f := t.file(fd)
	d := &t.descriptors[uint32(fd)]
	switch command := uint32(command); command {
	case fcntlDuplicate, fcntlDuplicateCloseOnExec:
		failIf(uint32(argument) >= maxDescriptors, errno.EINVAL)
		return t.install(f, word(uint32(argument)), command != fcntlDuplicate)
	case fcntlGetDescriptor:
		return when(d.closeOnExec, word(1))
	case fcntlSetDescriptor:
		d.closeOnExec = argument&1 != 0
	case fcntlGetFlags:
		return f.flags
	case fcntlSetFlags:
		const settable = openAppend | openNonblocking
		f.flags = f.flags&^settable | argument&settable
	case fcntlGetLock, fcntlGetOwnLock:
		const unlocked = 2
		t.copyOut(argument, uint16(unlocked))
	case fcntlSetLock, fcntlWaitLock, fcntlSetOwnLock, fcntlWaitOwnLock:
	case fcntlSetPipeSize, fcntlGetPipeSize:
		return pipeCapacity
	default:
		halt.Unsupported("fcntl command %d", command)
	}
	return 0
}

func (t *thread) ioctl(fd, request, argument word) word {
	const bytesToRead, setNonblocking, keepOnExec, closeOnExec = 0x541b, 0x5421, 0x5450, 0x5451
	f := t.file(fd)
	switch request := uint32(request); request {
	case bytesToRead:
		size := f.node.Size() - f.offset
		if s, ok := f.stream.(interface{ buffered() int }); ok {
			size = int64(s.buffered())
		}
		t.copyOut(argument, int32(size))
	case setNonblocking:
		f.flags = f.flags&^openNonblocking | when(t.load(argument, 4) != 0, word(openNonblocking))
	case keepOnExec, closeOnExec:
		t.descriptors[uint32(fd)].closeOnExec = request == closeOnExec
	default:
		fail(errno.ENOTTY)
	}
	return 0
}
