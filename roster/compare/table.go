package compare

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

// A Table is the rosters of several images, and the steps between them.
type Table struct {
	Format int `json:"format"`
	// Repository is set if the rows are its tags, and Tags is then how many it has.
	Repository string `json:"repository,omitempty"`
	Tags       int    `json:"tags,omitempty"`
	Rows       []*Row `json:"rows"`
	// Dropped lists each time that a tool which had been listed was gone.
	Dropped []Drop `json:"dropped"`
	// Complete is set if every roster is, so that Dropped lacks nothing.
	Complete bool `json:"complete"`
}

// A Row is one image. Its roster is absent if it could not be read.
type Row struct {
	// Tag is the whole reference where a tag would not tell the rows apart.
	Tag string `json:"tag"`
	*roster.Roster
	// SameAs is the first row with this digest, if that is another.
	SameAs string `json:"sameAs,omitempty"`
	// Since is the row that this one was compared with. The first has none.
	Since string `json:"since,omitempty"`
	// Added and Removed name the tools that this step put on or took off the
	// default list, and Changed the others whose definitions differ.
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
	// Breaking is that of Difference, and never nil.
	Breaking []roster.Break `json:"breaking"`
	// Difference is the whole step, optional tools included.
	Difference *roster.Difference `json:"difference,omitempty"`
	Error      string             `json:"error,omitempty"`
	Err        error              `json:"-"`

	source string
	// alias is set for a tag that may be only a second name for a release.
	alias bool
}

// A Drop is a tool that left the default list.
type Drop struct {
	Tool string `json:"tool"`
	// In is the first row known to lack it, and BackIn the next to have it.
	In     string `json:"in"`
	BackIn string `json:"backIn,omitempty"`
}

// A Selection narrows the rows of a table. The zero value keeps them all.
type Selection struct {
	// Match keeps the tags that match any of its patterns, as in [path.Match].
	Match []string
	// Last keeps that many of them, from the end.
	Last int
}

// rowsAtOnce overlaps round trips, and bounds the memory of the readers.
const rowsAtOnce = 12

// Table reads the tags of one repository in version order, or else several
// images or saved rosters in the order given. Tags that share a digest are read
// once. An image that cannot be read has a row that says why.
func (c *Comparer) Table(ctx context.Context, sources []string, selection Selection) (*Table, error) {
	t, err := c.list(ctx, sources)
	if err != nil {
		return nil, err
	}
	if err := t.keep(selection); err != nil {
		return nil, err
	}
	var reads sync.Map // by digest
	each(len(t.Rows), rowsAtOnce, func(i int) {
		row := t.Rows[i]
		row.Roster, row.Err = c.readRow(ctx, row.source, &reads)
		if row.Err != nil {
			row.Roster, row.Error = roster.New(roster.Static), row.Err.Error()
			row.Image.Reference = extract.Name(row.source)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t.step()
	t.findDrops()
	return t, nil
}

// list returns a table whose rows are not yet read.
func (c *Comparer) list(ctx context.Context, sources []string) (*Table, error) {
	t := &Table{Format: roster.Format}
	refs := make([]ociread.Reference, len(sources))
	tags, oneRepository := map[string]bool{}, true
	for i, source := range sources {
		if extract.KindOf(source) == extract.Image {
			var err error
			if refs[i], err = ociread.ParseReference(source); err != nil {
				return nil, err
			}
		}
		oneRepository = oneRepository && refs[i].Tag != "" && !tags[refs[i].Tag] && refs[i].Repository() == refs[0].Repository()
		tags[refs[i].Tag] = true
	}
	if len(refs) != 1 || refs[0].Location == "" || refs[0].Tag != "" || refs[0].Digest != "" {
		for i, source := range sources {
			row := &Row{Tag: extract.Name(source), source: source}
			if oneRepository {
				row.Tag = refs[i].Tag
			}
			t.Rows = append(t.Rows, row)
		}
		return t, nil
	}

	names, err := c.Client.Tags(ctx, refs[0])
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, &ociread.Error{Err: fmt.Errorf("%s has no tags", sources[0]), Advice: "name its images by digest"}
	}
	SortTags(names)
	t.Repository, t.Tags = sources[0], len(names)
	for _, tag := range names {
		t.Rows = append(t.Rows, &Row{Tag: tag, source: refs[0].WithTag(tag).String(), alias: len(keyOf(tag).numbers) < 3})
	}
	return t, nil
}

func (t *Table) keep(selection Selection) error {
	for _, pattern := range selection.Match {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	if all := len(t.Rows); len(selection.Match) > 0 && all > 0 {
		newest := t.Rows[all-1].Tag
		t.Rows = slices.DeleteFunc(t.Rows, func(row *Row) bool {
			return !slices.ContainsFunc(selection.Match, func(pattern string) bool {
				matches, _ := path.Match(pattern, row.Tag)
				return matches
			})
		})
		if len(t.Rows) == 0 {
			return &ociread.Error{
				Err:    fmt.Errorf("no tag matches %q", selection.Match[0]),
				Advice: fmt.Sprintf("a pattern must match a whole tag, as '1.*' does; the last of the %d is %s", all, newest),
			}
		}
	}
	if selection.Last > 0 {
		t.Rows = t.Rows[max(0, len(t.Rows)-selection.Last):]
	}
	return nil
}

func (c *Comparer) readRow(ctx context.Context, source string, reads *sync.Map) (*roster.Roster, error) {
	opened, err := c.Reader.Open(ctx, source, c.Options)
	if err != nil {
		return nil, err
	}
	read := sync.OnceValues(func() (*roster.Roster, error) {
		servers, err := opened.Read(ctx, c.Platform, c.Options)
		if err != nil {
			return nil, err
		}
		return servers[0].Roster, nil
	})
	if opened.Root == nil {
		return read()
	}
	shared, _ := reads.LoadOrStore(opened.Root.Reference.Repository()+"@"+opened.Root.Descriptor.Digest.String(), read)
	result, err := shared.(func() (*roster.Roster, error))()
	if err != nil {
		return nil, err
	}
	own := *result
	own.Image.Reference = opened.Root.Reference.String()
	return &own, nil
}

// Digest returns that of the row's index, or of its manifest where there is no index.
func (r *Row) Digest() string {
	return cmp.Or(r.Image.IndexDigest, r.Image.ManifestDigest)
}

// Layer returns the uppermost layer that declares one of the row's tools.
func (r *Row) Layer() (layer roster.Layer, ok bool) {
	declaring := map[string]bool{}
	for _, tool := range slices.Concat(r.Tools, r.OptionalTools, r.PossibleTools) {
		declaring[tool.Source.Layer] = true
	}
	for _, layer := range slices.Backward(r.Image.Layers) {
		if declaring[layer.Digest] {
			return layer, true
		}
	}
	return roster.Layer{}, false
}

// step compares each row with the last one before it that has a roster. A
// complete row looks past partial ones, which would hide what it added or
// removed. A tag such as "stable" that names an earlier release is no step back.
func (t *Table) step() {
	first := map[string]string{}
	var previous, complete *Row
	for _, row := range t.Rows {
		row.Added, row.Removed, row.Changed, row.Breaking = []string{}, []string{}, []string{}, []roster.Break{}
		row.SameAs = first[row.Digest()]
		if row.SameAs == "" && row.Digest() != "" {
			first[row.Digest()] = row.Tag
		}
		row.alias = row.alias && row.SameAs != ""
		if row.alias || row.Status == roster.Absent {
			continue
		}
		if row.Status == roster.Complete {
			previous, complete = cmp.Or(complete, previous), row
		}
		if previous != nil {
			row.compareWith(previous)
		}
		previous = row
	}
}

func (r *Row) compareWith(previous *Row) {
	r.Since, r.Difference = previous.Tag, diffRosters(previous.Roster, r.Roster)
	if r.Digest() != "" && r.Digest() == previous.Digest() {
		r.Difference.Unknown = nil // the same bytes hide no change
	}
	r.Added, r.Removed, r.Breaking = r.Difference.Gained(), r.Difference.Lost(), r.Difference.Breaking
	for _, tool := range r.Difference.Changed {
		_, added := slices.BinarySearch(r.Added, tool.Name)
		if _, removed := slices.BinarySearch(r.Removed, tool.Name); !added && !removed {
			r.Changed = append(r.Changed, tool.Name)
		}
	}
}

// findDrops looks past single steps, which prove no removal across a partial roster.
func (t *Table) findDrops() {
	t.Dropped, t.Complete = []Drop{}, true
	var listed []string
	gone := map[string]int{} // to an index of Dropped
	for _, row := range t.Rows {
		t.Complete = t.Complete && row.Status == roster.Complete
		if row.alias {
			continue
		}
		names := slices.Sorted(slices.Values(roster.Names(row.Tools)))
		for _, name := range names {
			if i, was := gone[name]; was {
				t.Dropped[i].BackIn = row.Tag
				delete(gone, name)
			}
		}
		if row.Status != roster.Complete {
			names = slices.Sorted(slices.Values(append(names, listed...)))
		}
		for _, name := range listed {
			if _, still := slices.BinarySearch(names, name); !still {
				gone[name], t.Dropped = len(t.Dropped), append(t.Dropped, Drop{Tool: name, In: row.Tag})
			}
		}
		listed = slices.Compact(names)
	}
}
