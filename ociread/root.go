package ociread

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// Annotations that builders put on the children of an index.
const (
	annotationReferenceType = "vnd.docker.reference.type"
	annotationZstdCopy      = "io.github.containers.compression.zstd"
)

// A Root is the index or lone manifest that a reference named. Two roots with
// one digest hold the same bytes throughout. It is safe for concurrent use.
type Root struct {
	Reference Reference
	Source    *Source
	Document
}

// A Child is one platform's manifest, not yet read.
type Child struct {
	// Platform is normalized, as by [NormalizePlatform].
	Platform string
	v1.Descriptor

	// image is set if it had to be opened to learn its platform.
	image *Image
}

func newRoot(ref Reference, source *Source, doc *Document) *Root {
	return &Root{Reference: ref, Source: source, Document: *doc}
}

// IndexDigest returns the root's digest if it is an index, or else "".
func (r *Root) IndexDigest() digest.Digest {
	if r.Index == nil {
		return ""
	}
	return r.Descriptor.Digest
}

// Platforms lists the images beneath the root, through nested indexes and
// without attestations. It reads a manifest and its config only where no index
// states their platform.
func (r *Root) Platforms(ctx context.Context) ([]Child, error) {
	children, err := r.children(ctx, "")
	if err != nil {
		return nil, err
	}
	return r.identify(ctx, children)
}

// Select returns the child for a platform, reading as little as it can. The
// platform "" means [DefaultPlatform], except that a manifest that was named by
// its digest is taken as it is. The error may be a [*PlatformError].
func (r *Root) Select(ctx context.Context, platform string) (Child, error) {
	want, err := r.wanted(platform)
	if err != nil {
		return Child{}, err
	}
	children, err := r.children(ctx, want)
	if err != nil {
		return Child{}, err
	}
	if !slices.ContainsFunc(children, func(c Child) bool { return c.Platform == want && want != "" }) {
		if children, err = r.Platforms(ctx); err != nil {
			return Child{}, err
		}
	}
	if r.Index == nil {
		return children[0], r.checkPlatform(children[0].Platform, want)
	}
	return r.choose(children, want)
}

// Image selects a platform as [Root.Select] does, and opens its image. Only the
// config says which platform a lone manifest is for, and Image does not wait
// for it: that [*PlatformError] comes from [Image.Config].
func (r *Root) Image(ctx context.Context, platform string) (*Image, error) {
	if r.Index == nil {
		want, err := r.wanted(platform)
		if err != nil {
			return nil, err
		}
		return newImage(ctx, r, &r.Document, "", want)
	}
	child, err := r.Select(ctx, platform)
	if err != nil {
		return nil, err
	}
	return r.Open(ctx, child)
}

// Open reads the manifest of a child of this root.
func (r *Root) Open(ctx context.Context, child Child) (*Image, error) {
	if child.image != nil {
		return child.image, nil
	}
	doc, err := r.manifestOf(ctx, child)
	if err != nil {
		return nil, err
	}
	return newImage(ctx, r, doc, child.Platform, "")
}

func (r *Root) manifestOf(ctx context.Context, child Child) (*Document, error) {
	if r.Index == nil {
		return &r.Document, nil
	}
	doc, err := r.Source.Document(ctx, child.Descriptor)
	if err == nil && doc.Manifest == nil {
		return nil, fmt.Errorf("%s: %s is listed as a manifest, but is an index", r.Reference, child.Digest)
	}
	return doc, err
}

// Attestations lists the manifests in which BuildKit attests to the images of
// an index. The annotation "vnd.docker.reference.digest" says to which.
func (r *Root) Attestations(ctx context.Context) ([]v1.Descriptor, error) {
	leaves, err := r.leaves(ctx, "")
	return slices.DeleteFunc(leaves, func(d v1.Descriptor) bool {
		return d.Annotations[annotationReferenceType] != "attestation-manifest"
	}), err
}

// wanted returns the normalized platform to look for, or "" for any.
func (r *Root) wanted(platform string) (string, error) {
	if platform == "" && r.Index == nil && r.Reference.Digest != "" {
		return "", nil
	}
	return NormalizePlatform(cmp.Or(platform, DefaultPlatform))
}

// checkPlatform accepts a lone image for the wanted platform, or for none.
func (r *Root) checkPlatform(have, want string) error {
	if want == "" || have == "" || have == want || isVariantOf(have, want) {
		return nil
	}
	return &PlatformError{Reference: r.Reference, Wanted: want, Offered: []string{have}}
}

func (r *Root) choose(children []Child, want string) (Child, error) {
	var exact, variants []Child
	var offered []string
	for _, child := range children {
		if child.Platform == want {
			exact = append(exact, child)
		} else if isVariantOf(child.Platform, want) {
			variants = append(variants, child)
		}
		if child.Platform != "" && !slices.Contains(offered, child.Platform) {
			offered = append(offered, child.Platform)
		}
	}
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(exact) > 1:
		// Runtimes choose among these by rules of their own, so any guess of ours
		// could vouch for an image that is not the one that runs.
		var digests []string
		for _, child := range exact {
			digests = append(digests, child.Digest.String())
		}
		return Child{}, &Error{
			Err:    fmt.Errorf("%s has %d different %s images", r.Reference, len(exact), want),
			Advice: "they are " + enumerate(digests) + "; name one by its digest",
		}
	case len(variants) == 1:
		return variants[0], nil
	}
	return Child{}, &PlatformError{Reference: r.Reference, Wanted: want, Offered: offered}
}

// children lists the leaves that may be images, each once, with the platform
// that its index states.
func (r *Root) children(ctx context.Context, want string) ([]Child, error) {
	if r.Index == nil {
		return []Child{{Descriptor: r.Descriptor}}, nil
	}
	leaves, err := r.leaves(ctx, want)
	if err != nil {
		return nil, err
	}
	var children, zstdCopies []Child
	for _, leaf := range leaves {
		child := Child{Platform: statedPlatform(leaf), Descriptor: leaf}
		switch {
		case child.Platform == "unknown/unknown" || leaf.Annotations[annotationReferenceType] != "":
		case leaf.ArtifactType != "" && !isConfigType(leaf.ArtifactType):
		case leaf.Annotations[annotationZstdCopy] == "true":
			zstdCopies = append(zstdCopies, child)
		case !slices.ContainsFunc(children, func(c Child) bool { return c.Platform == child.Platform && c.Digest == child.Digest }):
			children = append(children, child)
		}
	}
	// Podman lists a platform twice, the second time recompressed.
	for _, child := range zstdCopies {
		if !slices.ContainsFunc(children, func(c Child) bool { return c.Platform == child.Platform }) {
			children = append(children, child)
		}
	}
	return children, nil
}

func statedPlatform(desc v1.Descriptor) string {
	if desc.Platform == nil {
		return ""
	}
	return platformName(*desc.Platform)
}

// leaves lists the manifests beneath the root in order. Unless want is "", it
// leaves unread the nested indexes that are for another platform.
func (r *Root) leaves(ctx context.Context, want string) ([]v1.Descriptor, error) {
	var leaves []v1.Descriptor
	entries := 0
	var walk func(index *v1.Index, depth int) error
	walk = func(index *v1.Index, depth int) error {
		if index == nil {
			return fmt.Errorf("%s: a manifest is listed as an index", r.Reference)
		}
		if entries += len(index.Manifests); entries > maxChildren {
			return &LimitError{What: "the index of " + r.Reference.String(), Limit: maxChildren, Unit: "entries"}
		}
		for _, desc := range index.Manifests {
			switch stated := statedPlatform(desc); {
			case isManifestType(desc.MediaType) || desc.MediaType == "":
				leaves = append(leaves, desc)
			case !isIndexType(desc.MediaType): // the spec says to pass over unknown types
			case want != "" && stated != "" && stated != want:
			case depth == maxIndexDepth:
				return &LimitError{What: "the nesting of " + r.Reference.String(), Limit: maxIndexDepth, Unit: "indexes"}
			default:
				nested, err := r.Source.Document(ctx, desc)
				if err == nil {
					err = walk(nested.Index, depth+1)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	}
	if r.Index == nil {
		return nil, nil
	}
	err := walk(r.Index, 1)
	return leaves, err
}

// identify fills in unstated platforms from configs, and drops the children of
// an index that turn out not to be images.
func (r *Root) identify(ctx context.Context, children []Child) ([]Child, error) {
	var images []Child
	for _, child := range children {
		if child.Platform == "" {
			doc, err := r.manifestOf(ctx, child)
			if err != nil {
				return nil, err
			}
			if r.Index != nil && (!isConfigType(doc.Manifest.Config.MediaType) || isAttachment(doc.Manifest)) {
				continue
			}
			if child.image, err = newImage(ctx, r, doc, "", ""); err != nil {
				return nil, err
			}
			if child.Platform, err = child.image.Platform(ctx); err != nil {
				return nil, err
			}
		}
		images = append(images, child)
	}
	return images, nil
}
