package kernel

import (
	"errors"
	"io"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

const (
	// maxTransfer bounds the host's buffer. A longer call takes several rounds.
	maxTransfer = 256 << 10
	maxFileSize = 1 << 40
	// bytesPerInstruction is the cost of copying.
	bytesPerInstruction = 4
)

// A span is a struct iovec.
type span struct{ Address, Length word }

// A buffer is the guest's side of a transfer.
type buffer []span

func (t *thread) loadBuffer(address, count word) buffer {
	const maxSpans = 1024
	failIf(uint32(count) > maxSpans, errno.EINVAL)
	b := make(buffer, uint32(count))
	t.k.pool.Work += int64(len(b)) * 50
	t.copyIn(address, b)
	return b
}

// size returns the length of the buffer, up to that of one round.
func (b buffer) size() (total word) {
	for _, s := range b {
		total = min(total+min(s.Length, maxTransfer), maxTransfer)
	}
	return total
}

// advance consumes the start of the buffer for data, and has move copy each part.
func (b buffer) advance(data []byte, move func(address word, part []byte) error) {
	for i := range b {
		part := data[:min(word(len(data)), b[i].Length)]
		check(move(b[i].Address, part))
		b[i] = span{b[i].Address + word(len(part)), b[i].Length - word(len(part))}
		data = data[len(part):]
	}
}

// room returns a scratch slice for one round of a transfer.
func (t *thread) room(size word) []byte {
	if word(cap(t.scratch)) < size {
		t.scratch = make([]byte, size)
	}
	return t.scratch[:size]
}

// retry repeats an operation on a stream until it does not give EAGAIN.
func (t *thread) retry(f *file, awaited events, dontWait bool, operation func() (int, error)) int {
	for {
		n, err := operation()
		if !errors.Is(err, errno.EAGAIN) || dontWait || f.flags&openNonblocking != 0 {
			check(err)
			return n
		}
		t.wait(func() bool {
			ready, _ := f.poll()
			return ready&(awaited|alwaysTold) != 0 || f.users == 0
		}, never, errno.ERESTARTSYS)
		failIf(f.users == 0, errno.EBADF)
	}
}

// receive reads into b. offset is the file's own, unless the call gave another.
func (t *thread) receive(f *file, b buffer, offset *int64, dontWait bool) (total word) {
	failIf(!f.readable(), errno.EBADF)
	failIf(f.node.Type == overlay.Directory, errno.EISDIR)
	for b.size() > 0 {
		data := t.room(b.size())
		if f.stream != nil {
			data = data[:t.retry(f, canRead, dontWait, func() (int, error) { return f.stream.read(data) })]
		} else {
			n, _ := f.node.Content().ReadAt(data, *offset)
			data = data[:n]
			*offset += int64(n)
		}
		b.advance(data, t.memory().Write)
		total += word(len(data))
		t.spendOnCopy(len(data))
		if f.stream != nil || len(data) == 0 {
			break
		}
	}
	return total
}

// spendOnCopy also gives up the processor in a long transfer.
func (t *thread) spendOnCopy(size int) {
	t.k.pool.Work += int64(size / bytesPerInstruction)
	if size == maxTransfer {
		t.pause()
	}
}

// transmit writes all of b, unless the stream stops taking it after some.
func (t *thread) transmit(f *file, b buffer, offset *int64, flags word) (total word) {
	failIf(!f.writable(), errno.EBADF)
	failure := attempt(func() {
		for b.size() > 0 {
			data := t.room(b.size())
			b.advance(data, t.memory().Read)
			for rest := data; len(rest) > 0; {
				n := t.put(f, rest, offset, flags&messageDontWait != 0)
				rest = rest[n:]
				total += word(n)
			}
			t.spendOnCopy(len(data))
		}
	})
	if failure == errno.EPIPE && flags&messageNoSignal == 0 {
		t.post(&t.own, t.signalFrom(fromUser, sigPipe))
	}
	failIf(failure != 0 && total == 0, failure)
	return total
}

// put writes at least a part of data.
func (t *thread) put(f *file, data []byte, offset *int64, dontWait bool) int {
	if f.stream != nil {
		n := t.retry(f, canWrite, dontWait, func() (int, error) { return f.stream.write(data) })
		t.k.written.Spend(int64(n))
		return n
	}
	if f.flags&openAppend != 0 {
		*offset = f.node.Size()
	}
	failIf(*offset > maxFileSize, errno.EFBIG)
	t.k.written.Spend(int64(len(data)))
	f.node.Content().Write(data, *offset)
	f.node.Modified = t.k.wallClock()
	*offset += int64(len(data))
	return len(data)
}

func (t *thread) readInto(fd word, b buffer) word {
	f := t.file(fd)
	return t.receive(f, b, &f.offset, false)
}

func (t *thread) writeFrom(fd word, b buffer) word {
	f := t.file(fd)
	return t.transmit(f, b, &f.offset, 0)
}

// position checks the offset of a call that gives its own.
func (t *thread) position(fd, offset word) *int64 {
	failIf(int64(offset) < 0, errno.EINVAL)
	failIf(!t.file(fd).seekable(), errno.ESPIPE)
	return new(int64(offset))
}

func (f *file) seekable() bool { return f.stream == nil || f.node.Type == overlay.Device }

func (t *thread) read(fd, address, size word) word  { return t.readInto(fd, buffer{{address, size}}) }
func (t *thread) write(fd, address, size word) word { return t.writeFrom(fd, buffer{{address, size}}) }
func (t *thread) readv(fd, spans, count word) word  { return t.readInto(fd, t.loadBuffer(spans, count)) }
func (t *thread) writev(fd, spans, count word) word {
	return t.writeFrom(fd, t.loadBuffer(spans, count))
}

func (t *thread) pread(fd, address, size, offset word) word {
	return t.receive(t.file(fd), buffer{{address, size}}, t.position(fd, offset), false)
}

func (t *thread) pwrite(fd, address, size, offset word) word {
	return t.transmit(t.file(fd), buffer{{address, size}}, t.position(fd, offset), 0)
}

func (t *thread) preadv(fd, spans, count, offset word) word {
	return t.receive(t.file(fd), t.loadBuffer(spans, count), t.position(fd, offset), false)
}

func (t *thread) pwritev(fd, spans, count, offset word) word {
	return t.transmit(t.file(fd), t.loadBuffer(spans, count), t.position(fd, offset), 0)
}

func (t *thread) sendfile(to, from, offsetAddress, size word) word {
	source, target := t.file(from), t.file(to)
	failIf(!source.readable() || !target.writable(), errno.EBADF)
	failIf(source.node.Type != overlay.Regular, errno.EINVAL)
	offset := &source.offset
	if offsetAddress != 0 {
		offset = t.position(from, t.load(offsetAddress, 8))
	}
	data := t.room(min(size, maxTransfer))
	n, _ := source.node.Content().ReadAt(data, *offset)
	t.k.pool.Work += int64(n / bytesPerInstruction)
	if n > 0 {
		n = t.put(target, data[:n], &target.offset, false)
	}
	*offset += int64(n)
	t.offer(offsetAddress, *offset)
	return word(n)
}

func (t *thread) lseek(fd, offset, whence word) word {
	f := t.file(fd)
	failIf(!f.seekable(), errno.ESPIPE)
	failIf(uint32(whence) > io.SeekEnd, errno.EINVAL)
	position := [3]int64{0, f.offset, f.node.Size()}[uint32(whence)] + int64(offset)
	failIf(position < 0, errno.EINVAL)
	f.offset = position
	return word(position)
}
