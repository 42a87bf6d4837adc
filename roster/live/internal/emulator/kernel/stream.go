package kernel

import (
	"bytes"
	"encoding/binary"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// A stream is an open file that has no offset. Its reads and writes never wait:
// they give EAGAIN, and the caller waits for an event.
type stream interface {
	read(p []byte) (int, error)
	write(p []byte) (int, error)
	// poll returns what is possible now, and a count that grows with each change,
	// for an edge-triggered epoll.
	poll() (ready events, changes uint64)
	close()
}

// events holds the bits of poll and epoll.
type events uint32

const (
	canRead     events = 0x1
	urgent      events = 0x2
	canWrite    events = 0x4
	hasError    events = 0x8
	hungUp      events = 0x10
	notOpen     events = 0x20
	peerHungUp  events = 0x2000
	alwaysTold         = hasError | hungUp
	normalRead  events = 0x40
	normalWrite events = 0x100
)

func (f *file) poll() (ready events, changes uint64) {
	ready = canRead | canWrite
	if f.stream != nil {
		ready, changes = f.stream.poll()
	}
	return ready | when(ready&canRead != 0, normalRead) | when(ready&canWrite != 0, normalWrite), changes
}

// inert is a stream on which nothing ever happens, and the defaults for others.
type inert struct{}

func (inert) read([]byte) (int, error)  { return 0, errno.EAGAIN }
func (inert) write([]byte) (int, error) { return 0, errno.EINVAL }
func (inert) poll() (events, uint64)    { return 0, 0 }
func (inert) close()                    {}

// A device takes all that is written to it, and is always ready.
type device struct {
	inert
	// fill is nil for a device that has nothing to read, and take for one that discards.
	fill, take func(p []byte)
}

var zeroDevice stream = &device{fill: func(p []byte) { clear(p) }}

func (d *device) read(p []byte) (int, error) {
	if d.fill == nil {
		return 0, nil
	}
	d.fill(p)
	return len(p), nil
}

func (d *device) write(p []byte) (int, error) {
	if d.take != nil {
		d.take(p)
	}
	return len(p), nil
}

func (d *device) poll() (events, uint64) { return canRead | canWrite, 0 }

const (
	pipeCapacity = 64 << 10
	// atomicWrite is PIPE_BUF: a write of up to this is never split.
	atomicWrite = 4096
)

// A channel carries bytes one way.
type channel struct {
	data bytes.Buffer
	// packets holds the length of each message, if the channel keeps their bounds.
	packets     []int
	keepsBounds bool
	// readers and writers count the ends that are open.
	readers, writers int
	changes          uint64
	// budget is charged for the buffer, and changed called on each change if it is set.
	budget  *halt.Budget
	charged int64
	changed func()
}

func (k *Kernel) newChannel() *channel { return &channel{budget: &k.pool.Budget} }

func (c *channel) hasRoom() bool {
	return c.data.Len()+atomicWrite <= pipeCapacity && len(c.packets) < pipeCapacity/64
}

func (c *channel) hasData() bool { return c.data.Len() > 0 || len(c.packets) > 0 }

func (c *channel) put(p []byte) {
	c.data.Write(p)
	if c.keepsBounds {
		c.packets = append(c.packets, len(p))
	}
	c.touch()
}

func (c *channel) touch() {
	c.changes++
	if c.readers == 0 {
		c.data, c.packets = bytes.Buffer{}, nil
	}
	held := int64(c.data.Cap() + 8*cap(c.packets))
	c.budget.Spend(held - c.charged)
	c.charged = held
	if c.changed != nil {
		c.changed()
	}
}

// An endpoint is one end of a pipe, which has one channel, or of a connection.
type endpoint struct{ in, out *channel }

func newEndpoint(in, out *channel) *endpoint {
	if in != nil {
		in.readers++
	}
	if out != nil {
		out.writers++
	}
	return &endpoint{in, out}
}

func (k *Kernel) newConnection() (a, b *endpoint) {
	there, back := k.newChannel(), k.newChannel()
	return newEndpoint(back, there), newEndpoint(there, back)
}

// peek returns what the next read could give.
func (e *endpoint) peek() ([]byte, error) {
	switch {
	case e.in == nil:
		return nil, nil
	case len(e.in.packets) > 0:
		return e.in.data.Bytes()[:e.in.packets[0]], nil
	case e.in.data.Len() == 0 && e.in.writers > 0:
		return nil, errno.EAGAIN
	}
	return e.in.data.Bytes(), nil
}

func (e *endpoint) read(p []byte) (int, error) {
	data, err := e.peek()
	if err != nil || e.in == nil {
		return 0, err
	}
	n := copy(p, data)
	if len(e.in.packets) > 0 {
		e.in.packets = e.in.packets[1:]
	} else {
		data = data[:n]
	}
	e.in.data.Next(len(data))
	e.in.changes++
	return n, nil
}

func (e *endpoint) write(p []byte) (int, error) {
	switch {
	case e.out == nil || e.out.readers == 0:
		return 0, errno.EPIPE
	case !e.out.hasRoom():
		return 0, errno.EAGAIN
	case !e.out.keepsBounds:
		p = p[:min(len(p), pipeCapacity-e.out.data.Len())]
	}
	e.out.put(p)
	return len(p), nil
}

func (e *endpoint) poll() (ready events, changes uint64) {
	if in := e.in; in != nil {
		ready |= when(in.hasData(), canRead) | when(in.writers == 0, hungUp)
		changes += in.changes
	}
	if out := e.out; out != nil {
		ready |= when(out.hasRoom(), canWrite) | when(out.readers == 0, hasError)
		changes += out.changes
	}
	return ready, changes
}

func (e *endpoint) buffered() int {
	data, _ := e.peek()
	return len(data)
}

func (e *endpoint) closeReading() {
	if e.in != nil {
		e.in.readers--
		e.in.touch()
		e.in = nil
	}
}

func (e *endpoint) closeWriting() {
	if e.out != nil {
		e.out.writers--
		e.out.touch()
		e.out = nil
	}
}

func (e *endpoint) close() {
	e.closeReading()
	e.closeWriting()
}

func (t *thread) pipe2(fds, flags word) word {
	c := t.k.newChannel()
	return t.installPair(fds, overlay.Pipe, newEndpoint(c, nil), openReadOnly|flags&streamFlags, newEndpoint(nil, c), openWriteOnly|flags&streamFlags)
}

func (t *thread) installPair(fds word, kind overlay.Type, a stream, aFlags word, b stream, bFlags word) word {
	t.copyOut(fds, word(0)) // so that a bad address opens nothing
	t.copyOut(fds, []int32{int32(t.installStream(a, kind, aFlags)), int32(t.installStream(b, kind, bFlags))})
	return 0
}

// A counter is an eventfd.
type counter struct {
	inert
	value, changes uint64
	semaphore      bool
}

func (c *counter) add(n uint64) {
	c.value += n
	c.changes++
}

func (c *counter) read(p []byte) (int, error) {
	switch {
	case len(p) < 8:
		return 0, errno.EINVAL
	case c.value == 0:
		return 0, errno.EAGAIN
	}
	taken := c.value
	if c.semaphore {
		taken = 1
	}
	c.value -= taken
	binary.LittleEndian.PutUint64(p, taken)
	return 8, nil
}

func (c *counter) write(p []byte) (int, error) {
	if len(p) != 8 {
		return 0, errno.EINVAL
	}
	c.add(binary.LittleEndian.Uint64(p))
	return 8, nil
}

func (c *counter) poll() (events, uint64) { return when(c.value > 0, canRead) | canWrite, c.changes }

func (t *thread) eventfd(value, flags word) word {
	const semaphore = 1
	return t.installStream(&counter{value: word(uint32(value)), semaphore: flags&semaphore != 0}, 0, openReadWrite|flags&streamFlags)
}

func (t *thread) inotifyInit(flags word) word {
	return t.installStream(inert{}, 0, openReadOnly|flags&streamFlags)
}

func (t *thread) inotifyAddWatch(fd, path word) word {
	streamOf[inert](t, fd, errno.EINVAL)
	return t.node(atWorkingDir, path, 0).Inode
}
