package tarwalk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Query selects the paths of a listing.
type Query struct {
	// Path is a folder, whose contents are listed, or a file. If the image has no
	// such path it may be a pattern, whose matches are listed: *, ?, [a-z] and {a,b}
	// are as in a shell, and ** is any number of folders. A pattern without a slash
	// matches names at any depth.
	Path string
	// Depth, unless 0, is how many levels to go beneath the folder, or beneath the
	// one that the pattern starts with.
	Depth int
}

// An Item is one line of a listing.
type Item struct {
	// Path starts with a slash.
	Path string
	// Entry is the file that is there, or that was deleted.
	Entry *Entry
	// Change is empty in the merged tree. Otherwise it is what Layer did.
	Change ChangeKind
	Layer  int
}

// A Listing ends at its first error, which is [fs.ErrNotExist] if the query names
// nothing.
type Listing = iter.Seq2[Item, error]

// A scope is what lies beneath top and, if there is a pattern, matches it.
type scope struct {
	top, pattern string
	depth        int
}

// level returns how far name lies beneath the top, and the rest of its path.
func (s scope) level(name string) (level int, rest string, inside bool) {
	rest, found := strings.CutPrefix(name, strings.TrimSuffix(s.top, "/"))
	return strings.Count(rest, "/"), strings.TrimPrefix(rest, "/"), found && (rest == "" || rest[0] == '/')
}

func (s scope) holds(name string) bool {
	level, rest, inside := s.level(name)
	return inside && (s.depth == 0 || level <= s.depth) && (s.pattern == "" || rest != "" && doublestar.MatchUnvalidated(s.pattern, rest))
}

// scopes reads a query as a path, and then as a pattern if it may be one.
func (f *FS) scopes(q Query) []scope {
	literal := scope{top: path.Join("/", q.Path), depth: q.Depth}
	if _, err := f.Lstat(Name(literal.top)); err == nil || !strings.ContainsAny(q.Path, "*?[{") {
		return []scope{literal}
	}
	glob := scope{top: "/", pattern: "**/" + q.Path, depth: q.Depth}
	if strings.Contains(q.Path, "/") {
		glob.top, glob.pattern = doublestar.SplitPattern(literal.top)
	}
	return []scope{literal, glob}
}

func (s scope) notFound() error {
	if !doublestar.ValidatePattern(s.pattern) {
		return fmt.Errorf("%s: %w", path.Join(s.top, s.pattern), path.ErrBadPattern)
	}
	return pathError("list", path.Join(s.top, s.pattern), fs.ErrNotExist)
}

// List yields paths of the merged filesystem, in the order of a walk. It follows
// links on the way to the folder, and none beneath.
func (f *FS) List(q Query) Listing {
	return func(yield func(Item, error) bool) {
		scopes := f.scopes(q)
		s := scopes[len(scopes)-1]
		top, entry, err := f.find("list", Name(s.top), true)
		if s.pattern == "" && (err != nil || !entry.IsDir()) {
			_, entry, err = f.find("list", Name(s.top), false)
			yield(Item{Path: s.top, Entry: entry}, err)
			return
		}
		found := s.pattern == ""
		if err == nil && entry.IsDir() {
			err = s.walk(top, strings.TrimSuffix(s.top, "/"), 1, func(item Item) bool {
				found = true
				return yield(item, nil)
			})
		}
		if err == nil && !found {
			err = s.notFound()
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(Item{}, err)
		}
	}
}

func (s scope) walk(folder *stack, name string, level int, yield func(Item) bool) error {
	entries, err := folder.list()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		item := Item{Path: name + "/" + entry.name, Entry: entry}
		if (s.pattern == "" || s.holds(item.Path)) && !yield(item) {
			return errStopped
		}
		if entry.IsDir() && level != s.depth {
			if err := s.walk(folder.child(entry.name), item.Path, level+1, yield); err != nil {
				return err
			}
		}
	}
	return nil
}

// ListLayer yields the [FS.Changes] of one layer that the query selects.
func (f *FS) ListLayer(layer int, q Query) Listing {
	return f.listChanges(layer, layer, q)
}

// History yields what every layer did to the paths that the query selects, by
// path and then from the base up.
func (f *FS) History(q Query) Listing {
	return sorted(f.listChanges(0, len(f.slots)-1, q), func(a, b Item) int { return strings.Compare(a.Path, b.Path) })
}

func (f *FS) listChanges(first, last int, q Query) Listing {
	return func(yield func(Item, error) bool) {
		if err := f.Load(); err != nil {
			yield(Item{}, err)
			return
		}
		given := f.scopes(q)
		scopes := f.throughLinks(given)
		// A layer may know a path that the image lacks, and leave alone one that it has.
		_, missing := f.Lstat(Name(q.Path))
		for layer := first; layer <= last; layer++ {
			for change, err := range f.Changes(layer) {
				if err == nil && !slices.ContainsFunc(scopes, func(s scope) bool { return s.holds(change.Path) }) {
					continue
				}
				missing = nil
				if !yield(Item{change.Path, cmp.Or(change.New, change.Old), change.Kind, layer}, err) || err != nil {
					return
				}
			}
		}
		if missing != nil {
			yield(Item{}, given[len(given)-1].notFound())
		}
	}
}

// throughLinks adds where each top leads, and where it lies if only its folder
// is still there. Layers record their changes under those names.
func (f *FS) throughLinks(scopes []scope) []scope {
	all := slices.Clone(scopes)
	for _, s := range scopes {
		for folder, rest := s.top, ""; folder != "/"; folder, rest = path.Dir(folder), path.Join(path.Base(folder), rest) {
			if resolved, err := f.RealPath(Name(folder)); err == nil {
				all = append(all, scope{path.Join("/", resolved, rest), s.pattern, s.depth})
			}
		}
	}
	return slices.Compact(all)
}

// BySize yields a listing largest first.
func BySize(listing Listing) Listing {
	return sorted(listing, func(a, b Item) int { return cmp.Compare(b.Entry.size, a.Entry.size) })
}

func sorted(listing Listing, compare func(a, b Item) int) Listing {
	return func(yield func(Item, error) bool) {
		var items []Item
		for item, err := range listing {
			if err != nil {
				yield(Item{}, err)
				return
			}
			items = append(items, item)
		}
		// Sorting positions keeps equal items in order, at less cost than a stable sort.
		order := make([]int, len(items))
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(items[i], items[j]), i-j) })
		for _, i := range order {
			if !yield(items[i], nil) {
				return
			}
		}
	}
}
