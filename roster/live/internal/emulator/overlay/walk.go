package overlay

import (
	"strings"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
)

// Linux's limits.
const (
	maxLinks = 40
	maxName  = 255
)

// workPerStep is the cost of one element of a path, in instructions.
const workPerStep = 30

// A Place is a name in a folder, with the node that has it, if any does.
type Place struct {
	Dir  *Node
	Name string
	Node *Node
	// Slashed is set if the path, or a link's target, ended so that it must name a folder.
	Slashed bool
}

// Walk resolves a path from a folder. The last element need not exist, and is
// followed if it is a link and follow is set. No path leads out of the tree.
func (t *Tree) Walk(from *Node, path string, follow bool) (Place, error) {
	links := 0
	return t.walk(from, path, follow, &links)
}

func (t *Tree) walk(from *Node, path string, follow bool, links *int) (Place, error) {
	if path == "" {
		return Place{}, errno.ENOENT
	}
	if path[0] == '/' {
		from = t.Root
	}
	at := Place{Dir: from, Name: ".", Node: from}
	for rest := strings.TrimLeft(path, "/"); rest != ""; rest = strings.TrimLeft(rest, "/") {
		name, after, beneath := strings.Cut(rest, "/")
		t.pool.Work += workPerStep
		switch {
		case at.Node == nil:
			return Place{}, errno.ENOENT
		case at.Node.Type != Directory:
			return Place{}, errno.ENOTDIR
		case len(name) > maxName:
			return Place{}, errno.ENAMETOOLONG
		}
		at, rest = Place{Dir: at.Node, Name: name, Node: at.Node.Child(name)}, after
		if at.Node == nil || at.Node.Type != Symlink || !follow && !beneath {
			continue
		}
		var err error
		if at, err = t.follow(at, links); err != nil {
			return Place{}, err
		}
	}
	at.Slashed = at.Slashed || strings.HasSuffix(path, "/")
	if at.Slashed && at.Node != nil && at.Node.Type != Directory {
		return Place{}, errno.ENOTDIR
	}
	return at, nil
}

func (t *Tree) follow(link Place, links *int) (Place, error) {
	*links++
	switch {
	case *links > maxLinks:
		return Place{}, errno.ELOOP
	case link.Node.Stands != nil:
		return Place{Dir: link.Dir, Name: link.Name, Node: link.Node.Stands}, nil
	}
	return t.walk(link.Dir, link.Node.Target, true, links)
}

// MakeAll returns the folder at an absolute path. It makes the folders on the way,
// in place of anything else that is there.
func (t *Tree) MakeAll(path string) *Node {
	dir := t.Root
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		at, err := t.Walk(dir, name, true)
		if err != nil || at.Node == nil || at.Node.Type != Directory {
			at.Node = dir.Link(name, t.NewNode(Directory, 0o755))
		}
		dir = at.Node
	}
	return dir
}
