// Package overlay is a guest's tree of files. It starts as an image's, which it
// only reads, and keeps every change in memory.
package overlay

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/memory"
)

// A Type is the S_IFMT part of a mode.
type Type uint32

// The types of node.
const (
	Pipe      Type = 0o010000
	Device    Type = 0o020000
	Directory Type = 0o040000
	Regular   Type = 0o100000
	Symlink   Type = 0o120000
	Socket    Type = 0o140000
)

// nodeSize is what a node or a further name for it costs the host.
const nodeSize = 320

// A Node is a file of any type.
type Node struct {
	Type Type
	// Permissions holds the low twelve bits of a mode.
	Permissions uint32
	UID, GID    uint32
	Inode       uint64
	Links       uint32
	// The times are in nanoseconds since 1970. Reading does not change Accessed.
	Accessed, Modified int64

	// Target is where a symbolic link points.
	Target string
	// Stands, if set, is where a link leads instead, as in /proc/self/fd.
	Stands *Node
	// Refresh, if set, brings the node up to date each time that it is looked up.
	Refresh func(*Node)
	// Special is the kernel's, for a device, a pipe or a socket.
	Special any

	tree *Tree
	// parent and name are those that the node was last given.
	parent *Node
	name   string
	// lower is the node's name in the image, until its entries or content are read.
	lower    string
	size     int64
	children map[string]*Node
	content  *memory.File
}

// A Tree is a filesystem. Its files all start as the property of one user.
type Tree struct {
	Root *Node

	image     fs.FS
	pool      *memory.Pool
	uid, gid  uint32
	lastInode uint64
}

// New returns a tree that starts as image, which should be an [fs.ReadLinkFS].
func New(image fs.FS, pool *memory.Pool, uid, gid uint32) *Tree {
	t := &Tree{image: image, pool: pool, uid: uid, gid: gid}
	t.Root = t.NewNode(Directory, 0o755)
	t.Root.parent, t.Root.lower, t.Root.Links = t.Root, ".", 1
	return t
}

// NewNode returns an empty node that has no name yet.
func (t *Tree) NewNode(kind Type, permissions uint32) *Node {
	t.lastInode++
	return &Node{Type: kind, Permissions: permissions & 0o7777, UID: t.uid, GID: t.gid, Inode: t.lastInode, tree: t}
}

// entries reads a folder from the image when it is first needed.
func (n *Node) entries() map[string]*Node {
	if n.children != nil {
		return n.children
	}
	n.children = map[string]*Node{}
	if n.lower == "" {
		return n.children
	}
	for _, entry := range must(fs.ReadDir(n.tree.image, n.lower)) {
		info := must(entry.Info())
		child := n.tree.NewNode(Regular, uint32(info.Mode().Perm()))
		child.lower, child.size = path.Join(n.lower, entry.Name()), info.Size()
		if !info.ModTime().IsZero() {
			child.Modified = info.ModTime().UnixNano()
		}
		switch info.Mode().Type() {
		case fs.ModeDir:
			child.Type = Directory
		case fs.ModeSymlink:
			child.Type, child.Target = Symlink, must(fs.ReadLink(n.tree.image, child.lower))
		}
		n.tree.pool.Budget.Spend(int64(len(child.lower) + len(child.Target)))
		n.Link(entry.Name(), child)
	}
	return n.children
}

// must stops the machine if the image fails, since the guest would take that for
// a fact about its files.
func must[T any](value T, err error) T {
	if err != nil {
		halt.With(err)
	}
	return value
}

// Child returns an entry of a folder, or nil.
func (n *Node) Child(name string) *Node {
	switch name {
	case ".":
		return n
	case "..":
		return n.parent
	}
	child := n.entries()[name]
	if child != nil && child.Refresh != nil {
		child.Refresh(child)
	}
	return child
}

// Names lists a folder in order.
func (n *Node) Names() []string {
	const workPerName = 200
	n.tree.pool.Work += int64(len(n.entries())) * workPerName
	return slices.Sorted(maps.Keys(n.entries()))
}

// IsEmpty reports whether a folder has no entries.
func (n *Node) IsEmpty() bool { return len(n.entries()) == 0 }

// Link gives child a name in a folder, in place of any that had it.
func (n *Node) Link(name string, child *Node) *Node {
	n.Unlink(name)
	n.tree.pool.Budget.Spend(nodeSize + int64(len(name)))
	n.children[name] = child
	child.parent, child.name = n, name
	child.Links++
	return child
}

// Unlink removes a name from a folder, if it is there.
func (n *Node) Unlink(name string) {
	if child := n.entries()[name]; child != nil {
		n.tree.pool.Budget.Refund(nodeSize + int64(len(name)))
		child.Links--
		delete(n.children, name)
	}
}

// Path returns the absolute path that the node last had, or "" if it never had one.
func (n *Node) Path() string {
	if n.parent == nil {
		return ""
	}
	var names []string
	for ; n.parent != n; n = n.parent {
		names = append(names, n.name)
		n.tree.pool.Work += int64(len(n.name)) + workPerStep
	}
	slices.Reverse(names)
	return "/" + path.Join(names...)
}

// Contains reports whether other is n or lies beneath it.
func (n *Node) Contains(other *Node) bool {
	for other != n && other.parent != other {
		other = other.parent
		n.tree.pool.Work += workPerStep
	}
	return other == n
}

// Size returns what stat reports.
func (n *Node) Size() int64 {
	switch {
	case n.Type == Symlink:
		return int64(len(n.Target))
	case n.Type == Directory:
		return memory.PageSize
	case n.content != nil:
		return n.content.Size()
	}
	return n.size
}

// Content returns the bytes of a regular file.
func (n *Node) Content() *memory.File {
	if n.content != nil {
		return n.content
	}
	var base io.ReaderAt
	if n.lower != "" {
		// The file stays open for as long as the machine, and holds no resource of its own.
		base, _ = must(n.tree.image.Open(n.lower)).(io.ReaderAt)
		if base == nil {
			n.tree.pool.Budget.Spend(n.size)
			base = bytes.NewReader(must(fs.ReadFile(n.tree.image, n.lower)))
		}
	}
	n.content = n.tree.pool.NewFile(base, n.size)
	return n.content
}

// SetContent makes a regular file hold data, which is not copied.
func (n *Node) SetContent(data []byte) {
	n.content = n.tree.pool.NewFile(bytes.NewReader(data), int64(len(data)))
}
