package kernel

import (
	"time"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

func (t *thread) fstatat(dir, path, address, flags word) word {
	return t.stat(t.node(dir, path, flags), address)
}

// stat writes the structure as words, two 32-bit fields to some.
func (t *thread) stat(n *overlay.Node, address word) word {
	const deviceNumber = 1
	mode, links := word(n.Type)|word(n.Permissions), word(n.Links)
	size, blocks := word(n.Size()), word(n.Size()+511)/512
	seconds, nanoseconds := word(n.Modified/1e9), word(n.Modified%1e9)
	fields := []word{deviceNumber, n.Inode, mode | links<<32, word(n.UID) | word(n.GID)<<32, 0, 0}
	reserved := 1
	if t.k.abi.legacy {
		fields, reserved = []word{deviceNumber, n.Inode, links, mode | word(n.UID)<<32, word(n.GID), 0}, 3
	}
	fields = append(fields, size, memory.PageSize, blocks, word(n.Accessed/1e9), word(n.Accessed%1e9), seconds, nanoseconds, seconds, nanoseconds)
	t.copyOut(address, append(fields, make([]word, reserved)...))
	return 0
}

func (t *thread) statfs(n *overlay.Node, address word) word {
	const overlayMagic, procMagic, blocks, inodes, maxName = 0x794c7630, 0x9fa0, 16 << 20, 1 << 20, 255
	magic := word(overlayMagic)
	if n.Links > 0 && t.k.proc.Contains(n) {
		magic = procMagic
	}
	t.copyOut(address, [15]word{magic, memory.PageSize, blocks, blocks / 2, blocks / 2, inodes, inodes / 2, 0, maxName, memory.PageSize})
	return 0
}

func (t *thread) faccessat(dir, path, mode, flags word) word {
	const execute = 1
	n := t.node(dir, path, flags)
	failIf(mode&execute != 0 && n.Type != overlay.Directory && n.Permissions&0o111 == 0, errno.EACCES)
	return 0
}

func chmod(n *overlay.Node, mode word) word {
	n.Permissions = uint32(mode) & 0o7777
	return 0
}

func chown(n *overlay.Node, uid, gid word) word {
	if int32(uid) != -1 {
		n.UID = uint32(uid)
	}
	if int32(gid) != -1 {
		n.GID = uint32(gid)
	}
	return 0
}

func (t *thread) utimensat(dir, path, times, flags word) word {
	const now, omit = 1<<30 - 1, 1<<30 - 2
	var n *overlay.Node
	if path == 0 {
		n = t.file(dir).node
	} else {
		n = t.node(dir, path, flags)
	}
	given := [2]timeValue{{Fraction: now}, {Fraction: now}}
	if times != 0 {
		t.copyIn(times, &given)
	}
	for i, field := range []*int64{&n.Accessed, &n.Modified} {
		switch given[i].Fraction {
		case omit:
		case now:
			*field = t.k.wallClock()
		default:
			*field = given[i].Seconds*int64(time.Second) + given[i].Fraction
		}
	}
	return 0
}

func (t *thread) truncate(n *overlay.Node, size word) word {
	failIf(n.Type == overlay.Directory, errno.EISDIR)
	failIf(n.Type != overlay.Regular || int64(size) < 0, errno.EINVAL)
	failIf(size > maxFileSize*8, errno.EFBIG)
	n.Content().Truncate(int64(size))
	n.Modified = t.k.wallClock()
	return 0
}

func (t *thread) ftruncate(fd, size word) word {
	failIf(!t.file(fd).writable(), errno.EINVAL)
	return t.truncate(t.file(fd).node, size)
}

func (t *thread) fallocate(fd, mode, offset, length word) word {
	failIf(uint32(mode) != 0, errno.EOPNOTSUPP)
	return t.ftruncate(fd, max(offset+length, word(t.file(fd).node.Size())))
}

func (t *thread) setUmask(mask word) word {
	old := t.umask
	t.umask = uint32(mask) & 0o777
	return word(old)
}
