package kernel

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
)

// pollWork is the cost of looking at one descriptor, in instructions.
const pollWork = 20

// A pollEntry is a struct pollfd.
type pollEntry struct {
	FD            int32
	Wanted, Ready uint16
}

// awaitAny fills in what is ready, once something is or the deadline has come.
func (t *thread) awaitAny(entries []pollEntry, deadline time.Duration) (count word) {
	t.wait(func() bool {
		count = 0
		t.k.pool.Work += int64(len(entries)) * pollWork
		for i, e := range entries {
			ready := when(e.FD >= 0, notOpen)
			if f := t.lookUp(word(e.FD)); f != nil {
				ready, _ = f.poll()
			}
			entries[i].Ready = uint16(ready & (events(e.Wanted) | alwaysTold | notOpen))
			count += when(entries[i].Ready != 0, word(1))
		}
		return count > 0
	}, deadline, errno.EINTR)
	return count
}

func (t *thread) pollUntil(address, count word, deadline time.Duration) word {
	failIf(uint32(count) > maxDescriptors, errno.EINVAL)
	entries := make([]pollEntry, uint32(count))
	t.copyIn(address, entries)
	ready := t.awaitAny(entries, deadline)
	t.copyOut(address, entries)
	return ready
}

func (t *thread) poll(address, count, milliseconds word) word {
	return t.pollUntil(address, count, t.deadlineIn(milliseconds))
}

func (t *thread) ppoll(address, count, timeout, mask word) word {
	t.maskWhileWaiting(mask)
	return t.pollUntil(address, count, t.deadlineAfter(timeout))
}

// selectUntil takes the addresses of the sets for reading, writing and exceptions.
func (t *thread) selectUntil(count word, addresses [3]word, timeout word, unit time.Duration) (total word) {
	failIf(int32(count) < 0, errno.EINVAL)
	count = min(word(uint32(count)), maxDescriptors)
	deadline := never
	if timeout != 0 {
		deadline = t.k.Now() + t.loadDuration(timeout, unit)
	}
	kinds := [3]events{canRead | alwaysTold, canWrite | hasError, urgent}
	var entries []pollEntry
	var sets [3][]byte
	for kind, address := range addresses {
		sets[kind] = t.loadBytes(address, when(address != 0, (count+63)/64*8))
		for fd := range min(count, 8*word(len(sets[kind]))) {
			if sets[kind][fd/8]>>(fd%8)&1 != 0 {
				t.file(fd)
				entries = append(entries, pollEntry{FD: int32(fd), Wanted: uint16(kinds[kind])})
			}
		}
		clear(sets[kind])
	}
	t.k.pool.Work += int64(count)
	t.awaitAny(entries, deadline)
	for _, e := range entries {
		if e.Ready&e.Wanted != 0 {
			sets[slices.Index(kinds[:], events(e.Wanted))][e.FD/8] |= 1 << (e.FD % 8)
			total++
		}
	}
	for kind, address := range addresses {
		t.offer(address, sets[kind])
	}
	t.offer(timeout, timeValueOf(max(0, deadline-t.k.Now()), unit))
	return total
}

func (t *thread) selectLegacy(count, reading, writing, exceptions, timeout word) word {
	return t.selectUntil(count, [3]word{reading, writing, exceptions}, timeout, time.Microsecond)
}

func (t *thread) pselect(count, reading, writing, exceptions, timeout, mask word) word {
	if mask != 0 {
		t.maskWhileWaiting(t.load(mask, 8))
	}
	return t.selectUntil(count, [3]word{reading, writing, exceptions}, timeout, time.Nanosecond)
}

const (
	epollOnce          events = 1 << 30
	epollEdgeTriggered events = 1 << 31
)

type epoll struct {
	inert
	k       *Kernel
	watches []*watch
	// depth counts the polls of it that are under way, to end a cycle of epolls.
	depth int
}

type watch struct {
	file   *file
	fd     uint32
	wanted events
	data   word
	// told is set once the changes in seen have been reported.
	told bool
	seen uint64
}

// due returns the events that are to be reported.
func (w *watch) due() (events, uint64) {
	ready, changes := w.file.poll()
	if w.file.users == 0 || w.told && (w.wanted&epollOnce != 0 || w.wanted&epollEdgeTriggered != 0 && changes == w.seen) {
		return 0, changes
	}
	return ready & (w.wanted | alwaysTold), changes
}

func (e *epoll) poll() (ready events, changes uint64) {
	if e.depth > 0 {
		return 0, 0
	}
	e.depth++
	defer func() { e.depth-- }()
	e.k.work.Spend(int64(len(e.watches)) * pollWork)
	for _, w := range e.watches {
		due, count := w.due()
		ready |= when(due != 0, canRead)
		changes += count
	}
	return ready, changes
}

func (t *thread) epollCreate(flags word) word {
	return t.installStream(&epoll{k: t.k}, 0, openReadWrite|flags&openCloseOnExec)
}

// epollDataOffset is that of an epoll_event's data, which x86-64 does not align.
func (t *thread) epollDataOffset() word { return 8 - when(t.k.abi.legacy, word(4)) }

func (t *thread) epollControl(epollFD, operation, fd, event word) word {
	const add, remove, modify, watchSize = 1, 2, 3, 64
	e, f := streamOf[*epoll](t, epollFD, errno.EINVAL), t.file(fd)
	failIf(f.seekable(), errno.EPERM)
	failIf(f.stream == stream(e), errno.EINVAL)
	t.k.pool.Work += int64(len(e.watches)) * pollWork
	before := cap(e.watches)
	e.watches = slices.DeleteFunc(e.watches, func(w *watch) bool { return w.file.users == 0 })
	i := slices.IndexFunc(e.watches, func(w *watch) bool { return w.file == f && w.fd == uint32(fd) })
	described := func() *watch {
		return &watch{file: f, fd: uint32(fd), wanted: events(t.load(event, 4)), data: t.load(event+t.epollDataOffset(), 8)}
	}
	switch operation := uint32(operation); {
	case operation == add:
		failIf(i >= 0, errno.EEXIST)
		e.watches = append(e.watches, described())
		t.k.charge(t.file(epollFD), int64(cap(e.watches)-before)*watchSize)
	case i < 0:
		fail(errno.ENOENT)
	case operation == remove:
		e.watches = slices.Delete(e.watches, i, i+1)
	case operation == modify:
		e.watches[i] = described()
	default:
		fail(errno.EINVAL)
	}
	return 0
}

func (t *thread) epollWait(fd, address, room, milliseconds, mask word) word {
	e := streamOf[*epoll](t, fd, errno.EINVAL)
	failIf(int32(room) <= 0, errno.EINVAL)
	t.maskWhileWaiting(mask)
	t.wait(func() bool {
		ready, _ := e.poll()
		return ready != 0
	}, t.deadlineIn(milliseconds), errno.EINTR)
	var records []byte
	var told, rest []*watch
	for _, w := range e.watches {
		due, changes := w.due()
		if due == 0 || len(told) == int(int32(room)) {
			rest = append(rest, w)
			continue
		}
		w.told, w.seen = true, changes
		told = append(told, w)
		records = binary.LittleEndian.AppendUint64(records, word(due))[:len(records)+int(t.epollDataOffset())]
		records = binary.LittleEndian.AppendUint64(records, w.data)
	}
	// Those that were told of go last, so that a small buffer starves none.
	copy(e.watches, append(rest, told...))
	t.copyOut(address, records)
	return word(len(told))
}
