package kernel

import (
	"bytes"
	"debug/elf"
	"errors"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

// A word is an argument or the result of a system call.
type word = uint64

// An abi holds what differs between architectures in the calls themselves.
type abi struct {
	calls map[word]*call
	// legacy marks x86-64, which has its own stat, epoll_event and order for clone.
	legacy bool
	// These are flags of open.
	directory, noFollow word
}

func newABI(machine elf.Machine) *abi {
	a := &abi{calls: map[word]*call{}, directory: 0o40000, noFollow: 0o100000}
	if machine == elf.EM_X86_64 {
		a.legacy, a.directory, a.noFollow = true, 0o200000, 0o400000
	}
	for _, c := range calls() {
		if a.legacy {
			a.calls[c.amd64] = &c
		} else if c.arm64 != none {
			a.calls[c.arm64] = &c
		}
	}
	return a
}

// fail ends the current system call with an error. It unwinds, as does a bad
// pointer or descriptor, since nearly every line of a call can fail and none has
// anything to add.
func fail(e errno.Errno) { panic(e) }

func failIf(cond bool, e errno.Errno) {
	if cond {
		fail(e)
	}
}

// check fails with err, which is an errno or a fault.
func check(err error) {
	if e, ok := errors.AsType[errno.Errno](err); ok {
		fail(e)
	}
	failIf(err != nil, errno.EFAULT)
}

// attempt returns what f failed with, or 0.
func attempt(f func()) (failure errno.Errno) {
	defer func() {
		cause := recover()
		var ok bool
		failure, ok = cause.(errno.Errno)
		if !ok && cause != nil {
			panic(cause)
		}
	}()
	f()
	return 0
}

func (t *thread) systemCall() {
	arch := t.k.config.Architecture
	number := t.cpu.R[arch.Number]
	c := t.k.abi.calls[number]
	if c == nil {
		halt.Unsupported("system call %d", number)
	}
	var a [6]word
	for i, r := range arch.Arguments {
		a[i] = t.cpu.R[r]
	}
	t.cpu.PC += arch.SystemCallLength
	var result word
	failure := attempt(func() { result = t.invoke(c.handler, a) })
	switch {
	case failure == errno.ERESTARTSYS && t.restarts():
		t.cpu.PC -= arch.SystemCallLength
		return
	case failure == errno.ERESTARTSYS:
		failure = errno.EINTR
	}
	if failure != 0 {
		result = word(-failure)
	}
	t.cpu.R[arch.Result] = result
}

// invoke lets each handler name the arguments that it takes.
func (t *thread) invoke(handler any, a [6]word) word {
	switch f := handler.(type) {
	case errno.Errno:
		fail(f)
	case func(*thread) word:
		return f(t)
	case func(*thread, word) word:
		return f(t, a[0])
	case func(*thread, word, word) word:
		return f(t, a[0], a[1])
	case func(*thread, word, word, word) word:
		return f(t, a[0], a[1], a[2])
	case func(*thread, word, word, word, word) word:
		return f(t, a[0], a[1], a[2], a[3])
	case func(*thread, word, word, word, word, word) word:
		return f(t, a[0], a[1], a[2], a[3], a[4])
	}
	return handler.(func(*thread, word, word, word, word, word, word) word)(t, a[0], a[1], a[2], a[3], a[4], a[5])
}

func (p *process) memory() *memory.Space { return p.image.code.Space() }

// copyIn and copyOut move a C structure.
func (p *process) copyIn(address word, data any)  { check(p.memory().Decode(address, data)) }
func (p *process) copyOut(address word, data any) { check(p.memory().Encode(address, data)) }

// offer is copyOut to an address that may be null.
func (p *process) offer(address word, data any) {
	if address != 0 {
		p.copyOut(address, data)
	}
}

func (p *process) load(address, size word) word {
	value, err := p.memory().Load(address, size)
	check(err)
	return value
}

// loadBytes must be given a size that was bounded.
func (p *process) loadBytes(address, size word) []byte {
	data := make([]byte, size)
	check(p.memory().Read(address, data))
	return data
}

// storeBytes writes as much of data as room allows, and returns how much that was.
func (p *process) storeBytes(address, room word, data []byte) word {
	data = data[:min(room, word(len(data)))]
	check(p.memory().Write(address, data))
	return word(len(data))
}

func (p *process) loadString(address word, limit int, tooLong errno.Errno) string {
	var text []byte
	for {
		window, err := p.memory().Readable(address+word(len(text)), memory.PageSize)
		check(err)
		part, _, ended := bytes.Cut(window, []byte{0})
		text = append(text, part...)
		p.k.pool.Work += int64(len(part))
		failIf(len(text) >= limit, tooLong)
		if ended {
			return string(text)
		}
	}
}

const maxPath = 4096

func (p *process) loadPath(address word) string {
	return p.loadString(address, maxPath, errno.ENAMETOOLONG)
}

// when returns bits if cond holds, and else none.
func when[T ~uint32 | ~uint64 | ~int](cond bool, bits T) T {
	if cond {
		return bits
	}
	return 0
}
