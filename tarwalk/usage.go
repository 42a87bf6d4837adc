package tarwalk

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A DiskUsage is the room that a file or a folder takes. Only the bytes of regular
// files count, and those of hard links once, under the first name in a walk.
type DiskUsage struct {
	Name string
	Size int64
	// Wasted is the part of Size that a later layer deletes or replaces.
	Wasted int64
	// Files counts all at or beneath it that is not a folder.
	Files int
	IsDir bool
	// Children are largest first.
	Children []*DiskUsage
}

// Usage measures what a name leads to in the merged filesystem.
func (f *FS) Usage(name string) (*DiskUsage, error) {
	if err := f.Load(); err != nil {
		return nil, err
	}
	return f.usage(name, nil)
}

func (v view) usage(name string, wasted map[ContentID]WastedFile) (*DiskUsage, error) {
	at, entry, err := v.find("usage", name, true)
	if err != nil {
		return nil, err
	}
	return meter{wasted, map[ContentID]bool{}}.measure(at, entry)
}

type meter struct {
	wasted map[ContentID]WastedFile
	seen   map[ContentID]bool
}

// measure needs the stack only of a folder.
func (m meter) measure(folder *stack, entry *Entry) (*DiskUsage, error) {
	u := &DiskUsage{Name: entry.name, IsDir: entry.IsDir()}
	if !u.IsDir {
		u.Files = 1
		if id := entry.ContentID(); id != (ContentID{}) && !m.seen[id] {
			u.Size, u.Wasted, m.seen[id] = entry.size, m.wasted[id].Size, true
		}
		return u, nil
	}
	entries, err := folder.list()
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		child, err := m.measure(within(folder, entry), entry)
		if err != nil {
			return nil, err
		}
		u.Size += child.Size
		u.Wasted += child.Wasted
		u.Files += child.Files
		u.Children = append(u.Children, child)
	}
	slices.SortFunc(u.Children, func(a, b *DiskUsage) int { return cmp.Or(cmp.Compare(b.Size, a.Size), strings.Compare(a.Name, b.Name)) })
	return u, nil
}

// Largest lists what is up to depth levels beneath u, or at any depth if that is
// 0, largest first. Each is named by its path beneath top. A file lists itself.
func (u *DiskUsage) Largest(top string, depth int) []DiskUsage {
	if !u.IsDir {
		return []DiskUsage{{Name: top, Size: u.Size, Wasted: u.Wasted, Files: u.Files}}
	}
	all := u.appendBeneath(nil, top, depth)
	slices.SortStableFunc(all, func(a, b DiskUsage) int { return cmp.Compare(b.Size, a.Size) })
	return all
}

func (u *DiskUsage) appendBeneath(all []DiskUsage, top string, depth int) []DiskUsage {
	for _, child := range u.Children {
		named := *child
		named.Name = path.Join(top, child.Name)
		all = append(all, named)
		if depth != 1 {
			all = child.appendBeneath(all, named.Name, depth-1)
		}
	}
	return all
}
