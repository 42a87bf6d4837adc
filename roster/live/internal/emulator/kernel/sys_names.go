package kernel

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// The descriptor and the flags of the calls that end in "at".
const (
	atWorkingDir = 1<<32 - 100
	atNoFollow   = 0x100
	atRemoveDir  = 0x200
	atFollow     = 0x400
	atEmptyPath  = 0x1000
	// atEntry is ours, for a name to make or remove: not even a slash has it followed.
	atEntry = 1 << 32
)

func (t *thread) walk(from *overlay.Node, path string, follow bool) overlay.Place {
	at, err := t.k.files.Walk(from, path, follow)
	check(err)
	return at
}

// place resolves a path whose last element need not exist.
func (t *thread) place(dir, address, flags word) overlay.Place {
	path, from := t.loadPath(address), t.cwd
	if uint32(dir) != atWorkingDir && (path == "" || path[0] != '/') {
		from = t.file(dir).node
	}
	if path == "" && flags&atEmptyPath != 0 {
		return overlay.Place{Node: from}
	}
	if trimmed := strings.TrimRight(path, "/"); flags&atEntry != 0 && trimmed != "" {
		at := t.walk(from, trimmed, false)
		at.Slashed = trimmed != path
		return at
	}
	return t.walk(from, path, flags&atNoFollow == 0)
}

func (t *thread) node(dir, path, flags word) *overlay.Node {
	node := t.place(dir, path, flags&^atEntry).Node
	failIf(node == nil, errno.ENOENT)
	return node
}

// link gives node a name that must be free.
func (t *thread) link(at overlay.Place, node *overlay.Node) {
	failIf(at.Node != nil, errno.EEXIST)
	failIf(at.Dir.Links == 0 || at.Slashed && node.Type != overlay.Directory, errno.ENOENT)
	at.Dir.Link(at.Name, node)
	at.Dir.Modified = t.k.wallClock()
}

func (t *thread) unlink(at overlay.Place) {
	at.Dir.Unlink(at.Name)
	at.Dir.Modified = t.k.wallClock()
}

func (t *thread) create(at overlay.Place, kind overlay.Type, mode word) *overlay.Node {
	node := t.k.files.NewNode(kind, uint32(mode)&^t.umask)
	node.UID, node.GID = t.uid, t.gid
	node.Accessed, node.Modified = t.k.wallClock(), t.k.wallClock()
	t.link(at, node)
	return node
}

func (t *thread) openat(dir, path, flags, mode word) word {
	flags = word(uint32(flags))
	failIf(flags&openTemporary != 0, errno.EOPNOTSUPP)
	exclusive := flags&(openCreate|openExclusive) == openCreate|openExclusive
	at := t.place(dir, path, when(flags&t.k.abi.noFollow != 0 || exclusive, word(atNoFollow)))
	failIf(at.Slashed && flags&openCreate != 0, errno.EISDIR)
	if at.Node == nil && flags&openCreate != 0 || exclusive {
		at.Node = t.create(at, overlay.Regular, mode)
	}
	failIf(at.Node == nil, errno.ENOENT)
	f := &file{node: at.Node, flags: flags &^ (openCreate | openExclusive | openTruncate | openCloseOnExec)}
	switch kind := f.node.Type; {
	case flags&t.k.abi.directory != 0 && kind != overlay.Directory:
		fail(errno.ENOTDIR)
	case flags&openPath != 0:
	case kind == overlay.Symlink:
		fail(errno.ELOOP)
	case kind == overlay.Directory:
		failIf(f.writable() || flags&openCreate != 0, errno.EISDIR)
	case kind != overlay.Regular:
		f.stream = t.openStream(f)
	case flags&openTruncate != 0:
		t.truncate(f.node, 0)
	}
	return t.install(f, 0, flags&openCloseOnExec != 0)
}

// openStream opens a device, a named pipe, or another pipe by its name in /proc.
func (t *thread) openStream(f *file) stream {
	switch s := f.node.Special.(type) {
	case *device:
		return s
	case *endpoint:
		return newEndpoint(s.in, s.out)
	case *channel:
		return t.openNamedPipe(s, f)
	}
	panic(errno.ENXIO)
}

// openNamedPipe waits for the other end to be opened.
func (t *thread) openNamedPipe(c *channel, f *file) stream {
	nonblocking := f.flags&openNonblocking != 0
	failIf(nonblocking && !f.readable() && c.readers == 0, errno.ENXIO)
	var in, out *channel
	if f.readable() {
		in = c
	}
	if f.writable() {
		out = c
	}
	end := newEndpoint(in, out)
	c.changes++
	before := c.changes
	met := func() bool { return nonblocking || c.readers > 0 && c.writers > 0 || c.changes != before }
	if failure := attempt(func() { t.wait(met, never, errno.ERESTARTSYS) }); failure != 0 {
		end.close()
		fail(failure)
	}
	return end
}

func (t *thread) memfdCreate(_, flags word) word {
	const closeOnExec = 1
	t.k.pool.Budget.Spend(fileSize) // a mapping may keep it once it is closed
	return t.install(&file{node: t.k.files.NewNode(overlay.Regular, 0o777), flags: openReadWrite}, 0, flags&closeOnExec != 0)
}

func (t *thread) getdents(fd, address, size word) word {
	f := t.file(fd)
	failIf(f.node.Type != overlay.Directory, errno.ENOTDIR)
	failIf(!f.readable(), errno.EBADF)
	if f.offset == 0 || f.names == nil {
		before := len(f.names)
		f.names = slices.Concat([]string{".", ".."}, f.node.Names())
		t.k.charge(f, 16*int64(len(f.names)-before))
	}
	var records []byte
	for ; f.offset < int64(len(f.names)); f.offset++ {
		name := f.names[f.offset]
		child := f.node.Child(name)
		if child == nil {
			continue
		}
		const headerSize = 19
		length := (headerSize + len(name) + 8) &^ 7
		if word(len(records)+length) > min(word(uint32(size)), maxTransfer) {
			failIf(len(records) == 0, errno.EINVAL)
			break
		}
		records = binary.LittleEndian.AppendUint64(records, child.Inode)
		records = binary.LittleEndian.AppendUint64(records, word(f.offset+1))
		records = binary.LittleEndian.AppendUint16(records, uint16(length))
		records = append(records, byte(child.Type>>12))
		records = append(records, name...)
		records = append(records, make([]byte, length-headerSize-len(name))...)
	}
	t.k.pool.Work += int64(len(records))
	return t.storeBytes(address, size, records)
}

func (t *thread) getcwd(address, size word) word {
	failIf(t.cwd.Links == 0, errno.ENOENT)
	path := []byte(t.cwd.Path() + "\x00")
	failIf(word(len(path)) > size, errno.ERANGE)
	return t.storeBytes(address, size, path)
}

func (t *thread) chdir(node *overlay.Node) word {
	failIf(node.Type != overlay.Directory, errno.ENOTDIR)
	t.cwd = node
	return 0
}

func (t *thread) mkdirat(dir, path, mode word) word {
	t.create(t.place(dir, path, atEntry), overlay.Directory, mode)
	return 0
}

func (t *thread) mknodat(dir, path, mode word) word {
	kind := cmp.Or(overlay.Type(mode)&0o170000, overlay.Regular)
	failIf(kind != overlay.Regular && kind != overlay.Pipe, errno.EPERM)
	t.create(t.place(dir, path, atEntry), kind, mode).Special = t.k.newChannel()
	return 0
}

// entry resolves a path to a name that can be removed or replaced.
func (t *thread) entry(dir, path word) overlay.Place {
	at := t.place(dir, path, atEntry)
	failIf(at.Slashed && at.Node != nil && at.Node.Type != overlay.Directory, errno.ENOTDIR)
	failIf(at.Name == "." || at.Name == ".." || at.Node != nil && at.Dir.Child(at.Name) != at.Node, errno.EINVAL)
	return at
}

// checkRemovable fails unless node is a file, or else an empty folder, as asked.
func checkRemovable(node *overlay.Node, asFolder bool) {
	isFolder := node.Type == overlay.Directory
	failIf(isFolder && !asFolder, errno.EISDIR)
	failIf(!isFolder && asFolder, errno.ENOTDIR)
	failIf(isFolder && !node.IsEmpty(), errno.ENOTEMPTY)
}

func (t *thread) unlinkat(dir, path, flags word) word {
	if flags&atRemoveDir == 0 {
		checkRemovable(t.node(dir, path, atNoFollow), false)
	}
	at := t.entry(dir, path)
	failIf(at.Node == nil, errno.ENOENT)
	checkRemovable(at.Node, flags&atRemoveDir != 0)
	t.unlink(at)
	return 0
}

func (t *thread) renameat(fromDir, fromPath, toDir, toPath, flags word) word {
	const noReplace = 1
	failIf(uint32(flags)&^noReplace != 0, errno.EINVAL)
	from, to := t.entry(fromDir, fromPath), t.entry(toDir, toPath)
	failIf(from.Node == nil, errno.ENOENT)
	failIf(to.Slashed && from.Node.Type != overlay.Directory, errno.ENOTDIR)
	failIf(from.Node.Contains(to.Dir), errno.EINVAL)
	if to.Node == from.Node {
		return 0
	}
	if to.Node != nil && flags&noReplace == 0 {
		checkRemovable(to.Node, from.Node.Type == overlay.Directory)
		to.Node = nil
	}
	t.link(to, from.Node)
	t.unlink(from)
	return 0
}

func (t *thread) linkat(fromDir, fromPath, toDir, toPath, flags word) word {
	node := t.node(fromDir, fromPath, flags&atEmptyPath|when(flags&atFollow == 0, word(atNoFollow)))
	failIf(node.Type == overlay.Directory, errno.EPERM)
	t.link(t.place(toDir, toPath, atEntry), node)
	return 0
}

func (t *thread) symlinkat(targetAddress, dir, path word) word {
	target := t.loadPath(targetAddress)
	failIf(target == "", errno.ENOENT)
	t.k.pool.Budget.Spend(int64(len(target)))
	node := t.create(t.place(dir, path, atEntry), overlay.Symlink, 0)
	node.Target, node.Permissions = target, 0o777
	return 0
}

func (t *thread) readlinkat(dir, path, address, size word) word {
	node := t.node(dir, path, atNoFollow|when(uint32(dir) != atWorkingDir, word(atEmptyPath)))
	failIf(node.Type != overlay.Symlink || int32(size) <= 0, errno.EINVAL)
	return t.storeBytes(address, word(uint32(size)), []byte(node.Target))
}
