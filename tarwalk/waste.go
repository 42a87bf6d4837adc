package tarwalk

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Waste describes the files that a layer stores and a later one deletes or
// replaces. Every pull fetches them, and no container sees them. Bytes that a
// hard link still leads to are not wasted.
type Waste struct {
	// Stored counts the bytes of the regular files of all layers, and Bytes those
	// of them that are wasted.
	Stored, Bytes int64
	// Layers holds the wasted bytes that each layer stores, from the base up.
	Layers []int64
	// Files are largest first.
	Files []WastedFile

	fsys *FS
	lost map[ContentID]WastedFile
}

// A WastedFile is one version of a file.
type WastedFile struct {
	// Path starts with a slash. Of several hard links, it is the last to go.
	Path string
	Size int64
	// Layer stores the bytes, and By is the layer that hides them.
	Layer, By int
	// Kind is Deleted or Changed.
	Kind ChangeKind
}

// Waste reads every layer, and needs only its names.
func (f *FS) Waste() (*Waste, error) {
	w := &Waste{Layers: make([]int64, len(f.slots)), fsys: f, lost: map[ContentID]WastedFile{}}
	names := map[ContentID]int32{} // how many lead to each content
	for layer := range f.slots {
		for change, err := range f.Changes(layer) {
			if err != nil {
				return nil, err
			}
			if id := contentOf(change.Old); id != (ContentID{}) {
				names[id]--
				w.lost[id] = WastedFile{change.Path, change.Old.size, change.Old.holder, layer, change.Kind}
			}
			if id := contentOf(change.New); id != (ContentID{}) {
				if _, known := names[id]; !known {
					w.Stored += change.New.size
				}
				names[id]++
			}
		}
	}
	maps.DeleteFunc(w.lost, func(id ContentID, _ WastedFile) bool { return names[id] > 0 })
	w.Files = slices.SortedFunc(maps.Values(w.lost), func(a, b WastedFile) int {
		return cmp.Or(cmp.Compare(b.Size, a.Size), strings.Compare(a.Path, b.Path), cmp.Compare(a.By, b.By))
	})
	for _, file := range w.Files {
		w.Bytes += file.Size
		w.Layers[file.Layer] += file.Size
	}
	return w, nil
}

func contentOf(entry *Entry) ContentID {
	if entry == nil {
		return ContentID{}
	}
	return entry.ContentID()
}

// Usage measures what one layer itself stores, and how much of that is wasted.
// The filesystem must still be open.
func (w *Waste) Usage(layer int) (*DiskUsage, error) {
	if _, err := w.fsys.At(layer); err != nil {
		return nil, err
	}
	return view{fsys: w.fsys, floor: layer, height: layer + 1}.usage(".", w.lost)
}
