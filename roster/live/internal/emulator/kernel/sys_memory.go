package kernel

import (
	"bytes"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// Flags of mmap.
const (
	mapShared         = 0x1
	mapPrivate        = 0x2
	mapFixed          = 0x10
	mapAnonymous      = 0x20
	mapLow            = 0x40
	mapHuge           = 0x40000
	mapFixedNoReplace = 0x100000
)

const anyProtection = memory.Read | memory.Write | memory.Execute

// pageRange checks a range that must start on a page, and returns its end.
func pageRange(start, length word) word {
	failIf(start%memory.PageSize != 0, errno.EINVAL)
	failIf(start > memory.Top || length > memory.Top-start, errno.ENOMEM)
	return start + memory.RoundUp(length)
}

func (t *thread) mappedRange(start, length word) word {
	end := pageRange(start, length)
	failIf(!t.memory().IsMapped(start, end), errno.ENOMEM)
	return end
}

// freeRange returns the hint if it is free, and else the highest range below top that is.
func (t *thread) freeRange(hint, size, top word) word {
	if t.memory().IsFree(hint, hint+size) {
		return hint
	}
	start, ok := t.memory().FindFree(size, top)
	failIf(!ok, errno.ENOMEM)
	return start
}

func (t *thread) mmap(start, length, protection, flags, fd, offset word) word {
	failIf(length == 0 || flags&(mapShared|mapPrivate) == 0 || offset%memory.PageSize != 0 || offset > maxFileSize, errno.EINVAL)
	failIf(flags&mapHuge != 0, errno.ENOMEM)
	size := pageRange(0, length)
	r := memory.Region{Protection: memory.Protection(protection) & anyProtection, Shared: flags&mapShared != 0}
	if flags&mapAnonymous == 0 && t.file(fd).stream != zeroDevice {
		f := t.file(fd)
		failIf(f.node.Type != overlay.Regular, errno.ENODEV)
		failIf(!f.readable() || r.Shared && r.Protection&memory.Write != 0 && !f.writable(), errno.EACCES)
		r.File, r.Offset, r.Name = f.node.Content(), offset, f.node.Path()
	} else if r.Shared {
		r.File = t.k.pool.NewFile(nil, int64(size))
	}
	switch {
	case flags&(mapFixed|mapFixedNoReplace) != 0:
		end := pageRange(start, size)
		failIf(start < memory.Bottom, errno.EPERM)
		failIf(flags&mapFixed == 0 && !t.memory().IsFree(start, end), errno.EEXIST)
	case flags&mapLow != 0 && t.k.abi.legacy:
		start = t.freeRange(0, size, 1<<31)
	default:
		start = t.freeRange(memory.RoundDown(start), size, mappingsTop)
	}
	r.Start, r.End = start, start+size
	t.memory().Map(r)
	return start
}

func (t *thread) munmap(start, length word) word {
	failIf(length == 0, errno.EINVAL)
	t.memory().Unmap(start, pageRange(start, length))
	return 0
}

func (t *thread) mprotect(start, length, protection word) word {
	if end := t.mappedRange(start, length); start < end {
		t.memory().Protect(start, end, memory.Protection(protection)&anyProtection)
	}
	return 0
}

func (t *thread) mremap(start, oldLength, newLength, flags word) word {
	const mayMove = 1
	failIf(flags&^mayMove != 0 || oldLength == 0 || newLength == 0, errno.EINVAL)
	end, size := pageRange(start, oldLength), pageRange(0, newLength)
	r, found := t.memory().Find(start)
	failIf(!found || r.End < end, errno.EFAULT)
	switch {
	case start+size <= end:
		t.memory().Unmap(start+size, end)
	case t.memory().IsFree(end, start+size):
		r.Start, r.End, r.Offset = end, start+size, when(r.File != nil, r.Offset+end-start)
		t.memory().Map(r)
	default:
		failIf(flags&mayMove == 0, errno.ENOMEM)
		moved := t.freeRange(0, size, mappingsTop)
		t.memory().Move(start, end, moved, moved+size)
		return moved
	}
	return start
}

func (t *thread) madvise(start, length, advice word) word {
	const dontNeed, free, remove, wipeOnFork, keepOnFork, cold, newest = 4, 8, 9, 18, 19, 20, 21
	end := t.mappedRange(start, length)
	failIf(advice == remove || advice == wipeOnFork || advice == keepOnFork || advice > newest, errno.EINVAL)
	if (advice == dontNeed || advice == free) && start < end {
		t.memory().Discard(start, end)
	}
	return 0
}

func (t *thread) msync(start, length word) word {
	t.mappedRange(start, length)
	return 0
}

func (t *thread) mincore(start, length, vector word) word {
	pages := (t.mappedRange(start, length) - start) / memory.PageSize
	failIf(pages > maxTransfer, errno.EAGAIN)
	t.k.pool.Work += int64(pages)
	t.copyOut(vector, bytes.Repeat([]byte{1}, int(pages)))
	return 0
}

// brk returns the old end if it cannot set the new.
func (t *thread) brk(end word) word {
	old, wanted := memory.RoundUp(t.image.breakEnd), memory.RoundUp(end)
	switch {
	case end < t.image.breakStart || end > memory.Top || wanted > old && !t.memory().IsFree(old, wanted):
		return t.image.breakEnd
	case wanted > old:
		t.memory().Map(memory.Region{Start: old, End: wanted, Protection: memory.Read | memory.Write, Name: "[heap]"})
	default:
		t.memory().Unmap(wanted, old)
	}
	t.image.breakEnd = end
	return end
}

// membarrier offers every command, as one processor has nothing to order.
func membarrier(_ *thread, command word) word { return when(command == 0, word(0x7f)) }
