package tarwalk

import (
	"bytes"
	"errors"
	"iter"
)

// A ChangeKind says what became of a path.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "added"
	Changed ChangeKind = "changed"
	Deleted ChangeKind = "deleted"
)

// A Change is a difference at one path. All that an added or deleted folder
// holds has a change of its own.
type Change struct {
	Kind ChangeKind
	// Path starts with a slash.
	Path string
	// Old is nil for what was added, and New for what was deleted.
	Old, New *Entry
}

// Changes yields what a layer does to those beneath it, in the order of a walk.
// A file that it writes again counts as changed, whatever the bytes. An error
// ends the sequence.
func (f *FS) Changes(layer int) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		_, err := f.At(layer)
		if err == nil {
			// Implied folders have their true attributes only once all is read.
			err = f.Load()
		}
		rewritten := func(_, new *Entry) (bool, error) { return new.Layer == layer, nil }
		differ{yield, rewritten, layer}.run(view{fsys: f, height: layer}, view{fsys: f, height: layer + 1}, err)
	}
}

// Diff yields the paths at which two filesystems differ in type, mode, owner,
// link target or bytes, in the order of a walk. Times do not count. An error
// ends the sequence.
func Diff(old, new *FS) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		loaded := make(chan error)
		go func() { loaded <- old.Load() }()
		err := errors.Join(new.Load(), <-loaded)
		buffer := make([]byte, 2*chunkSize)
		differs := func(a, b *Entry) (bool, error) { return bytesDiffer(old, a, new, b, buffer) }
		differ{yield, differs, 0}.run(old.view, new.view, err)
	}
}

func bytesDiffer(old *FS, a *Entry, new *FS, b *Entry, buffer []byte) (bool, error) {
	if !a.mode.IsRegular() || old.slots[a.holder].Digest == new.slots[b.holder].Digest && a.offset == b.offset {
		return false, nil
	}
	for at := int64(0); at < a.size; at += chunkSize {
		n := min(a.size-at, chunkSize)
		p, q := buffer[:n], buffer[n:2*n]
		if err := errors.Join(old.fill(a.holder, p, a.offset+at), new.fill(b.holder, q, b.offset+at)); err != nil {
			return false, err
		}
		if !bytes.Equal(p, q) {
			return true, nil
		}
	}
	return false, nil
}

type differ struct {
	yield func(Change, error) bool
	// differs judges two files, not folders, that have the same attributes.
	differs func(old, new *Entry) (bool, error)
	// shared counts the lowest layers, which both sides are known to have.
	shared int
}

var errStopped = errors.New("the caller has seen enough")

func (d differ) run(old, new view, err error) {
	if err == nil {
		err = d.folders("", old.root(), new.root())
	}
	if err != nil && !errors.Is(err, errStopped) {
		d.yield(Change{}, err)
	}
}

// folders compares the folders at a path. Either may be nil.
func (d differ) folders(path string, old, new *stack) error {
	if old != nil && new != nil {
		if top, _, err := new.part(0); err != nil || int(top.layer) < d.shared {
			return err
		}
	}
	olds, oldErr := listed(old)
	news, newErr := listed(new)
	if err := errors.Join(oldErr, newErr); err != nil {
		return err
	}
	for len(olds) > 0 || len(news) > 0 {
		var change Change
		switch {
		case len(news) == 0 || len(olds) > 0 && olds[0].name < news[0].name:
			change, olds = Change{Deleted, path + "/" + olds[0].name, olds[0], nil}, olds[1:]
		case len(olds) == 0 || news[0].name < olds[0].name:
			change, news = Change{Added, path + "/" + news[0].name, nil, news[0]}, news[1:]
		default:
			change, olds, news = Change{Changed, path + "/" + news[0].name, olds[0], news[0]}, olds[1:], news[1:]
		}
		if err := d.report(change); err != nil {
			return err
		}
		if old, new := within(old, change.Old), within(new, change.New); old != nil || new != nil {
			if err := d.folders(change.Path, old, new); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d differ) report(change Change) error {
	if a, b := change.Old, change.New; change.Kind == Changed &&
		a.mode == b.mode && a.UID == b.UID && a.GID == b.GID && a.size == b.size && a.Link == b.Link {
		if a.IsDir() {
			return nil
		}
		if differs, err := d.differs(a, b); !differs {
			return err
		}
	}
	if !d.yield(change, nil) {
		return errStopped
	}
	return nil
}

func listed(folder *stack) ([]*Entry, error) {
	if folder == nil {
		return nil, nil
	}
	return folder.list()
}

// within returns the folder that entry describes, if it does describe one.
func within(parent *stack, entry *Entry) *stack {
	if entry == nil || !entry.IsDir() {
		return nil
	}
	return parent.child(entry.name)
}
