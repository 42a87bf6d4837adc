package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

// A Verdict is how two images relate.
type Verdict string

// The verdicts.
const (
	Identical     Verdict = "identical"      // the same bytes
	SameInterface Verdict = "same-interface" // other bytes, and the same definitions
	Unknown       Verdict = "unknown"        // no change is proven, and one may be unseen
	Changed       Verdict = "changed"        // a definition, or the set of platforms, differs
)

func worse(a, b Verdict) Verdict {
	order := []Verdict{Identical, SameInterface, Unknown, Changed}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// A Diff is how two images differ.
type Diff struct {
	Format  int     `json:"format"`
	Verdict Verdict `json:"verdict"`
	// BytesDiffer is false for identical images, and where a side has no digest.
	BytesDiffer bool `json:"bytesDiffer"`
	Old         Side `json:"old"`
	New         Side `json:"new"`
	// Difference joins those of all platforms.
	*roster.Difference
	AddedPlatforms   []string `json:"addedPlatforms"`
	RemovedPlatforms []string `json:"removedPlatforms"`
	// Platforms are those that both sides offer.
	Platforms []*PlatformDiff `json:"platforms"`
}

// A Side names one of the two images.
type Side struct {
	Reference string `json:"reference"`
	// Digest is that of the index, or of the manifest where there is no index.
	Digest string `json:"digest,omitempty"`
}

// A PlatformDiff is how two images differ on one platform.
type PlatformDiff struct {
	Platform    string  `json:"platform"`
	Verdict     Verdict `json:"verdict"`
	OldManifest string  `json:"oldManifest,omitempty"`
	NewManifest string  `json:"newManifest,omitempty"`
	// OldReading, NewReading and Difference are nil where equal digests made it needless to read anything.
	OldReading *Reading           `json:"oldReading,omitempty"`
	NewReading *Reading           `json:"newReading,omitempty"`
	Difference *roster.Difference `json:"difference,omitempty"`
	// Rebuild is set where the launch and all that the server could load were found
	// to be the same, so that what was not read of it is the same too.
	Rebuild bool          `json:"rebuild,omitempty"`
	Layers  []LayerChange `json:"layers,omitempty"`
	// Config has fields such as "entrypoint", "user" and "env.PATH".
	Config []roster.Change `json:"config,omitempty"`
	Files  []FileChange    `json:"files,omitzero"`
	// Folders sum up those that hold too many of the Files to show.
	Folders []FolderChange `json:"folders,omitempty"`

	// Old and New are the rosters, if they were read.
	Old, New *roster.Roster `json:"-"`
}

// A Reading says how a roster was read, and what limits it.
type Reading struct {
	Reading     roster.Reading `json:"reading"`
	Status      roster.Status  `json:"status"`
	Gaps        []roster.Gap   `json:"gaps,omitempty"`
	Assumptions []string       `json:"assumptions,omitempty"`
	Hint        string         `json:"hint,omitempty"`
}

func readingOf(r *roster.Roster) *Reading {
	return &Reading{r.Reading, r.Status, r.Gaps, r.Assumptions, r.Hint}
}

// Diff compares two images or saved rosters on every platform that both offer.
// Where their digests are equal, it reads no layer. With files set, it also
// lists the files that differ.
func (c *Comparer) Diff(ctx context.Context, oldSource, newSource string, files bool) (*Diff, error) {
	before, after, err := both(oldSource, newSource, func(source string) (*offer, error) { return c.open(ctx, source) })
	if err != nil {
		return nil, err
	}
	if files && (before.root == nil || after.root == nil) {
		return nil, errors.New("files can be compared only between two images")
	}
	d := &Diff{
		Format: roster.Format, Verdict: Identical, Old: before.Side, New: after.Side,
		AddedPlatforms: []string{}, RemovedPlatforms: []string{},
	}
	if err := d.pairPlatforms(before, after); err != nil {
		return nil, err
	}
	failures := make([]error, len(d.Platforms))
	each(len(d.Platforms), platformsAtOnce, func(i int) {
		failures[i] = c.diffPlatform(ctx, d.Platforms[i], before, after, files)
	})
	if err := extract.Gravest(failures...); err != nil {
		return nil, err
	}

	// An index holds more than its images, such as attestations.
	whole := before.root != nil && after.root != nil && !c.onePlatform()
	d.BytesDiffer = whole && d.Old.Digest != d.New.Digest
	if d.BytesDiffer {
		d.Verdict = SameInterface
	}
	if len(d.AddedPlatforms)+len(d.RemovedPlatforms) > 0 {
		d.Verdict = Changed
	}
	for _, p := range d.Platforms {
		d.Verdict = worse(d.Verdict, p.Verdict)
		d.BytesDiffer = d.BytesDiffer || p.OldManifest != "" && p.NewManifest != "" && p.OldManifest != p.NewManifest
	}
	d.Difference = join(d.Platforms)
	for _, platform := range d.RemovedPlatforms {
		d.Breaking = append(d.Breaking, roster.Break{Field: FieldPlatform, Reason: platform + " was removed"})
	}
	return d, nil
}

// FieldPlatform is the field of the break that a lost platform is. It has no tool.
const FieldPlatform = "platform"

const platformsAtOnce = 2 // of two images each

// A reading is one side on one platform. A saved roster has no image.
type reading struct {
	*roster.Roster
	image *ociread.Image
}

func (c *Comparer) read(ctx context.Context, platform string, before, after *offer, how roster.Reading) (was, is reading, err error) {
	opts := c.Options
	opts.Reading = how
	return both(before, after, func(o *offer) (r reading, err error) {
		if o.root == nil {
			return reading{Roster: o.rosters[platform]}, nil
		}
		if r.image, err = o.root.Open(ctx, o.children[platform]); err == nil {
			r.Roster, err = c.Reader.Read(ctx, r.image, opts)
		}
		if err != nil {
			err = fmt.Errorf("%s, %s: %w", o.Reference, platform, err)
		}
		return r, err
	})
}

func (c *Comparer) diffPlatform(ctx context.Context, p *PlatformDiff, before, after *offer, files bool) error {
	p.Verdict = Identical
	images := before.root != nil && after.root != nil
	if p.sameBytes() && images {
		return nil
	}
	was, is, err := c.read(ctx, p.Platform, before, after, cmp.Or(c.Options.Reading, roster.Static))
	if err != nil {
		return err
	}
	p.compare(was.Roster, is.Roster)
	if was.Image.Layers != nil && is.Image.Layers != nil {
		p.Layers = diffLayers(was.Image.Layers, is.Image.Layers)
	}
	if images {
		if err := c.diffImages(ctx, p, was.image, is.image, files); err != nil {
			return err
		}
	}
	// A saved static roster is best held against another static one.
	runnable := func(r reading) bool { return r.image != nil || r.Reading != roster.Static }
	if c.Options.Reading == "" && runnable(was) && runnable(is) && !c.settled(p) {
		return c.emulate(ctx, p, before, after)
	}
	return nil
}

// settled reports whether running the servers could add nothing that is asked for.
func (c *Comparer) settled(p *PlatformDiff) bool {
	// As after a change of SDK, such a doubt may hide any change to any tool.
	aboutEverySchema := func(d roster.Doubt) bool { return d.Tool == "" && d.Part == roster.PartSchema }
	doubts := p.Difference.Unknown
	return len(doubts) == 0 ||
		p.complete() && p.Verdict == Changed && !slices.ContainsFunc(doubts, aboutEverySchema) && c.FailOn.judge(p.Difference) != Undecided
}

func (c *Comparer) emulate(ctx context.Context, p *PlatformDiff, before, after *offer) error {
	was, is, err := c.read(ctx, p.Platform, before, after, roster.Emulated)
	if err != nil {
		return err
	}
	first := *p
	p.compare(was.Roster, is.Roster)
	// If a server gave no answer, the source of both may have proven more.
	unanswered := was.Reading == roster.Static || is.Reading == roster.Static
	if unanswered && first.Verdict == Changed && (first.complete() || p.Verdict != Changed) {
		first.OldReading.Gaps, first.OldReading.Hint = was.Gaps, was.Hint
		first.NewReading.Gaps, first.NewReading.Hint = is.Gaps, is.Hint
		*p = first
	}
	return nil
}

func (p *PlatformDiff) complete() bool {
	return p.Old.Status == roster.Complete && p.New.Status == roster.Complete
}

func (p *PlatformDiff) sameBytes() bool {
	return p.OldManifest == p.NewManifest && p.OldManifest != ""
}

// compare gives the verdict on two rosters.
func (p *PlatformDiff) compare(was, is *roster.Roster) {
	p.Old, p.New, p.Difference = was, is, diffRosters(was, is)
	p.OldReading, p.NewReading = readingOf(was), readingOf(is)
	if p.sameBytes() || p.Rebuild {
		p.Difference.Unknown = nil
	}
	switch {
	case p.Difference.Differs():
		p.Verdict = Changed
	case !p.Difference.Same():
		p.Verdict = Unknown
	case p.sameBytes():
		p.Verdict = Identical
	default:
		p.Verdict = SameInterface
	}
}

// diffRosters is [roster.Diff] for a verdict on the whole interface, for which
// what a comparison leaves out is a doubt.
func diffRosters(was, is *roster.Roster) *roster.Difference {
	d := roster.Diff(was, is)
	doubt := func(reason string) {
		d.Unknown = append(d.Unknown, roster.Doubt{Part: roster.PartSchema, Reason: reason})
	}
	switch oldIsStatic, newIsStatic := was.Reading == roster.Static, is.Reading == roster.Static; {
	case was.Status == roster.Absent || is.Status == roster.Absent:
	case oldIsStatic != newIsStatic:
		doubt("one roster was read from source, and the other was served")
	case oldIsStatic && was.Scheme == is.Scheme && (was.Server.Libraries == nil) != (is.Server.Libraries == nil):
		doubt("only one of the servers is built on a known SDK")
	}
	return d
}

// join returns every change that any platform has. Of a tool that changed on
// several, it gives the first one's changes.
func join(platforms []*PlatformDiff) *roster.Difference {
	all := roster.NewDifference()
	for _, p := range platforms {
		d := p.Difference
		if d == nil {
			continue
		}
		all.Added, all.Removed, all.Changed = append(all.Added, d.Added...), append(all.Removed, d.Removed...), append(all.Changed, d.Changed...)
		all.Instructions, all.Scope = cmp.Or(all.Instructions, d.Instructions), cmp.Or(all.Scope, d.Scope)
		for name, tool := range d.Definitions {
			if _, ok := all.Definitions[name]; !ok {
				all.Definitions[name] = tool
			}
		}
		all.Breaking, all.Unknown = append(all.Breaking, d.Breaking...), append(all.Unknown, d.Unknown...)
	}
	all.Breaking, all.Unknown = distinct(all.Breaking), distinct(all.Unknown)
	slices.Sort(all.Added)
	slices.Sort(all.Removed)
	slices.SortStableFunc(all.Changed, func(a, b roster.ToolChange) int { return cmp.Compare(a.Name, b.Name) })
	all.Added, all.Removed = slices.Compact(all.Added), slices.Compact(all.Removed)
	all.Changed = slices.CompactFunc(all.Changed, func(a, b roster.ToolChange) bool { return a.Name == b.Name })
	return all
}

// distinct keeps the first of equal items.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}
