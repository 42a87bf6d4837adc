package ociread

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// A catalog holds the names of the images in a local source. A name is a bare
// tag, or a repository and a tag.
type catalog struct {
	repo     Reference
	listed   []string // one name for each named image
	byName   map[string][]v1.Descriptor
	byDigest map[digest.Digest]v1.Descriptor
}

// add records an image under each of its names that is not empty.
func (c *catalog) add(desc v1.Descriptor, names ...string) {
	if c.byName == nil {
		c.byName, c.byDigest = map[string][]v1.Descriptor{}, map[digest.Digest]v1.Descriptor{}
	}
	first := cmp.Or(names...)
	if first != "" {
		c.listed = append(c.listed, first)
	}
	if !isAttachmentTag(first) && (first != "" || desc.ArtifactType == "" || isConfigType(desc.ArtifactType)) {
		c.byDigest[desc.Digest] = desc
	}
	for _, name := range names {
		for _, key := range spellings(name) {
			if !slices.ContainsFunc(c.byName[key], func(d v1.Descriptor) bool { return d.Digest == desc.Digest }) {
				c.byName[key] = append(c.byName[key], desc)
			}
		}
	}
}

// spellings returns a name and, if it has a repository, also its canonical form
// and its bare tag, in the order in which they should be looked up.
func spellings(name string) []string {
	if name == "" {
		return nil
	}
	if strings.Contains(name, ":") {
		if ref, err := parseRemote(name); err == nil && ref.Tag != "" {
			return []string{name, ref.Repository() + ":" + ref.Tag, ref.Tag}
		}
	}
	return []string{name}
}

func (c *catalog) find(ref Reference) (v1.Descriptor, error) {
	if ref.Digest != "" {
		if desc, ok := c.byDigest[ref.Digest]; ok {
			return desc, nil
		}
		return v1.Descriptor{Digest: ref.Digest, Size: -1}, nil
	}
	if ref.Tag == "" && len(c.byDigest) == 1 {
		return slices.Collect(maps.Values(c.byDigest))[0], nil
	}
	tag := cmp.Or(ref.Tag, "latest")
	found := c.byName[tag]
	if full, err := parseRemote(tag); found == nil && err == nil {
		found = c.byName[full.Repository()+":"+cmp.Or(full.Tag, "latest")]
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return v1.Descriptor{}, &Error{
			Err:    fmt.Errorf("%s names %d different images", ref.WithTag(tag), len(found)),
			Advice: fmt.Sprintf("give the whole name, or a digest, as in %s", c.repo.WithDigest(found[0].Digest)),
		}
	case ref.Tag == "" && len(c.byDigest) > 1:
		return v1.Descriptor{}, &Error{Err: fmt.Errorf("%s holds %d images", ref, len(c.byDigest)), Advice: c.choices(ref)}
	}
	return v1.Descriptor{}, &NotFoundError{What: "image " + ref.String(), Advice: c.choices(ref)}
}

func (c *catalog) choices(ref Reference) string {
	if tags := slices.DeleteFunc(slices.Clone(c.listed), isAttachmentTag); len(tags) > 0 {
		slices.Sort(tags)
		return tagAdvice(cmp.Or(ref.Tag, "latest"), slices.Compact(tags))
	}
	if digests := slices.Sorted(maps.Keys(c.byDigest)); len(digests) > 0 {
		return fmt.Sprintf("it has no tags; name an image by its digest, as in %s", c.repo.WithDigest(digests[0]))
	}
	return "it holds no images"
}

func (c *catalog) tags(context.Context) ([]string, error) { //nolint:unparam // it is part of the store interface
	return slices.Clone(c.listed), nil
}
