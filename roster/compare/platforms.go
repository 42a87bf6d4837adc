package compare

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

func (c *Comparer) onePlatform() bool {
	return c.Platform != "" && c.Platform != extract.AllPlatforms
}

// An offer is one side of a diff, by platform: the manifests of an image, or
// rosters that are already read.
type offer struct {
	Side
	root     *ociread.Root
	children map[string]ociread.Child
	rosters  map[string]*roster.Roster
}

func (c *Comparer) open(ctx context.Context, source string) (*offer, error) {
	opened, err := c.Reader.Open(ctx, source, c.Options)
	if err != nil {
		return nil, err
	}
	root := opened.Root
	o := &offer{Side: Side{Reference: opened.Name}, root: root, children: map[string]ociread.Child{}, rosters: map[string]*roster.Roster{}}
	if root == nil {
		servers, err := opened.Read(ctx, cmp.Or(c.Platform, extract.AllPlatforms), c.Options)
		for _, r := range extract.RostersOf(servers) {
			o.rosters[r.Image.Platform], o.Digest = r, cmp.Or(r.Image.IndexDigest, r.Image.ManifestDigest)
		}
		return o, err
	}
	o.Digest = root.Descriptor.Digest.String()
	children, err := root.Platforms(ctx)
	if err != nil {
		return nil, err
	}
	if c.onePlatform() {
		child, err := root.Select(ctx, c.Platform)
		if err != nil {
			return nil, err
		}
		if child.Platform, err = ociread.NormalizePlatform(c.Platform); err != nil {
			return nil, err
		}
		// A lone manifest is selected whatever it is for, and checked when it is read.
		if root.Index == nil && children[0].Platform != child.Platform {
			return nil, &ociread.PlatformError{Reference: root.Reference, Wanted: child.Platform, Offered: []string{children[0].Platform}}
		}
		children = []ociread.Child{child}
	}
	for _, child := range children {
		// An index may offer one platform twice, as for versions of Windows.
		name := child.Platform
		for n := 2; o.has(name); n++ {
			name = fmt.Sprintf("%s #%d", child.Platform, n)
		}
		o.children[name] = child
	}
	return o, nil
}

func (o *offer) has(platform string) bool {
	_, ok := o.children[platform]
	return ok || o.rosters[platform] != nil
}

func (o *offer) platforms() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(o.children)), maps.Keys(o.rosters))))
}

func (o *offer) manifest(platform string) string {
	if r := o.rosters[platform]; r != nil {
		return r.Image.ManifestDigest
	}
	return o.children[platform].Digest.String()
}

// adopt files the roster of a hosted server, which is for no platform in
// particular, under one that the other side has.
func (o *offer) adopt(other *offer) {
	if r, offered := o.rosters[""], other.platforms(); r != nil && len(offered) > 0 {
		platform := offered[0]
		if other.has(ociread.DefaultPlatform) {
			platform = ociread.DefaultPlatform
		}
		o.rosters = map[string]*roster.Roster{platform: r}
	}
}

// pairPlatforms does not hold it against a saved roster that it lacks a
// platform, since it says nothing of those that were not asked for.
func (d *Diff) pairPlatforms(before, after *offer) error {
	before.adopt(after)
	after.adopt(before)
	d.Platforms = []*PlatformDiff{}
	for _, platform := range before.platforms() {
		if after.has(platform) {
			d.Platforms = append(d.Platforms, &PlatformDiff{Platform: platform, OldManifest: before.manifest(platform), NewManifest: after.manifest(platform)})
		} else if after.root != nil {
			d.RemovedPlatforms = append(d.RemovedPlatforms, platform)
		}
	}
	for _, platform := range after.platforms() {
		if !before.has(platform) && before.root != nil {
			d.AddedPlatforms = append(d.AddedPlatforms, platform)
		}
	}
	if len(d.Platforms)+len(d.AddedPlatforms)+len(d.RemovedPlatforms) == 0 {
		return fmt.Errorf("%s and %s have no platform in common", d.Old.Reference, d.New.Reference)
	}
	return nil
}
