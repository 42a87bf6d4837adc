package tarwalk

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/rollcall/rollcall/tarwalk/internal/index"
)

// leadsNowhere holds the errors that are about a path, and not about a layer.
var leadsNowhere = []error{fs.ErrNotExist, fs.ErrInvalid, syscall.ENOENT, syscall.ENOTDIR, syscall.ELOOP, syscall.ENAMETOOLONG}

// A view is the layers of an FS from floor up to but without height. No merged
// tree is ever built: a lookup asks each layer's own, from the top, until one answers.
type view struct {
	fsys          *FS
	floor, height int
	// peek passes over the layers that are still unread.
	peek bool
}

// A part is what one layer has under a name.
type part struct {
	tree  *index.Index
	layer int32
	node  index.Node
}

func (p part) isFolder() bool           { return p.tree.Mode(p.node).IsDir() }
func (p part) is(flag index.Flags) bool { return p.tree.Has(p.node, flag) }

// A stack is the parts of one name that show, from the top. Only a folder has
// more than one. They are found as they are asked for, since each may cost a layer.
type stack struct {
	view   view
	parent *stack // nil for the root
	name   string
	parts  []part
	asked  int // of the parent's parts, or for the root of the layers
	ended  bool
}

func (v view) root() *stack { return &stack{view: v} }

func (s *stack) child(name string) *stack { return &stack{view: s.view, parent: s, name: name} }

// part returns the nth part from the top, if there are that many.
func (s *stack) part(n int) (part, bool, error) {
	for n >= len(s.parts) && !s.ended {
		p, found, err := s.ask()
		if err != nil {
			return part{}, false, err
		}
		s.asked++
		if !found {
			continue
		}
		if p.isFolder() || len(s.parts) == 0 && !p.is(index.Whiteout) {
			s.parts = append(s.parts, p)
		}
		s.ended = !p.isFolder() || p.is(index.Opaque)
	}
	if n >= len(s.parts) {
		return part{}, false, nil
	}
	return s.parts[n], true, nil
}

// ask looks for the name one layer further down.
func (s *stack) ask() (p part, found bool, err error) {
	if s.parent != nil {
		if p, found, err = s.parent.part(s.asked); !found {
			s.ended = err == nil
			return p, false, err
		}
		p.node, found = p.tree.Child(p.node, s.name)
		return p, found, nil
	}
	layer := s.view.height - 1 - s.asked
	s.ended = layer < s.view.floor
	if s.ended || s.view.peek && s.view.fsys.slots[layer].read.Load() == nil {
		return p, false, nil
	}
	u, err := s.view.fsys.layer(layer)
	if err != nil {
		return p, false, err
	}
	return part{&u.index, int32(layer), index.Root}, true, nil
}

// resolve finds a path as Linux would, with the image as its root. It counts in
// links those that it passes.
func (v view) resolve(rest string, follow bool, links *int) (*stack, *Entry, error) {
	root := v.root()
	at := root
	for more := true; more; {
		var name string
		name, rest, more = strings.Cut(rest, "/")
		if name == ".." && at != root {
			at = at.parent
		}
		if name == "" || name == "." || name == ".." {
			continue
		}
		next := at.child(name)
		top, found, err := next.part(0)
		if err != nil {
			return nil, nil, err
		} else if !found {
			return nil, nil, fs.ErrNotExist
		} else if top.isFolder() {
			at = next
			continue
		}
		entry, err := v.describe(top, links)
		isLink := err == nil && entry.mode&fs.ModeSymlink != 0
		switch {
		case err != nil || !more && (!isLink || !follow):
			return next, entry, err
		case !isLink:
			return nil, nil, syscall.ENOTDIR
		case entry.Link == "":
			return nil, nil, fs.ErrNotExist
		}
		*links++
		if *links > index.MaxLinks {
			return nil, nil, syscall.ELOOP
		}
		if path.IsAbs(entry.Link) {
			at = root
		}
		if more {
			rest = "/" + rest
		}
		rest, more = entry.Link+rest, true
	}
	entry, err := at.describeFolder()
	return at, entry, err
}

// describeFolder takes the attributes of an implied folder from a lower layer
// that states them. They are not worth reading a layer for.
func (s *stack) describeFolder() (*Entry, error) {
	allRead := s.view.fsys.unread.Load() == 0
	entry := &Entry{name: ".", mode: fs.ModeDir | 0o755}
	if s.parent == nil && !allRead {
		return entry, nil
	}
	for n := 0; n == 0 || allRead; n++ {
		p, found, err := s.part(n)
		if !found {
			return entry, err
		}
		if n == 0 || !p.is(index.Implied) {
			entry = s.view.newEntry(p)
		}
		if !p.is(index.Implied) {
			break
		}
	}
	return entry, nil
}

// describe looks beneath a layer for the target of a hard link that it lacks.
// If there is none the entry stays irregular, and cannot be opened.
func (v view) describe(p part, links *int) (*Entry, error) {
	entry := v.newEntry(p)
	if !p.is(index.Foreign) {
		return entry, nil
	}
	*links++
	if *links > index.MaxLinks {
		return entry, nil
	}
	v.height = int(p.layer)
	_, target, err := v.resolve(entry.HardLink, false, links)
	if slices.Contains(leadsNowhere, err) || err == nil && target.IsDir() {
		return entry, nil
	} else if err != nil {
		return nil, err
	}
	target.name, target.Layer, target.Digest = entry.name, entry.Layer, entry.Digest
	if target.mode.IsRegular() {
		target.HardLink = entry.HardLink
	}
	return target, nil
}

// list returns what a folder holds, in order of name.
func (s *stack) list() ([]*Entry, error) {
	if ctx := s.view.fsys.ctx; ctx.Err() != nil {
		return nil, context.Cause(ctx) // which ends a long walk
	}
	tops, err := s.tops()
	entries := make([]*Entry, 0, len(tops))
	for _, top := range tops {
		var entry *Entry
		switch {
		case top.is(index.Whiteout):
			continue
		case top.is(index.Implied):
			entry, err = s.child(top.tree.Name(top.node)).describeFolder()
		default:
			entry, err = s.view.describe(top, new(int))
		}
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// tops returns the topmost part of each name in a folder, in order of name.
func (s *stack) tops() ([]part, error) {
	var parts []part
	for n := 0; ; n++ {
		folder, found, err := s.part(n)
		if err != nil {
			return nil, err
		} else if !found {
			break
		}
		for node, end := folder.tree.Children(folder.node); node < end; node++ {
			parts = append(parts, part{folder.tree, folder.layer, node})
		}
	}
	if len(s.parts) < 2 {
		return parts, nil
	}
	byName := func(p, q part) int { return index.Compare(*p.tree, p.node, *q.tree, q.node) }
	slices.SortFunc(parts, func(p, q part) int { return cmp.Or(byName(p, q), cmp.Compare(q.layer, p.layer)) })
	return slices.CompactFunc(parts, func(p, q part) bool { return byName(p, q) == 0 }), nil
}
