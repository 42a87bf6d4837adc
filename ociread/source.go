package ociread

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// A store serves bytes that nothing has verified yet.
type store interface {
	io.Closer
	// manifest returns the index or manifest that ref names, and what the store
	// says that it is. The digest may be empty, and the size -1, for unknown.
	manifest(ctx context.Context, ref Reference) ([]byte, v1.Descriptor, error)
	blob(ctx context.Context, desc v1.Descriptor) (io.ReadCloser, error)
	tags(ctx context.Context) ([]string, error)
	// referrers lists manifests that may have a digest as their subject.
	referrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error)
}

// A Source is one repository, layout or archive. All that it returns has been
// verified. It is safe for concurrent use.
type Source struct {
	client *Client
	repo   Reference
	store  store
}

// Client returns the client that opened the source.
func (s *Source) Client() *Client { return s.client }

// Local reports whether the source is a folder or a file.
func (s *Source) Local() bool { return s.repo.Local() }

// InventsManifests reports whether the source is a legacy docker save archive.
// That holds no manifests, so each is made up from the config and the layers:
// its digest names those bytes, but is not one that any registry knows.
func (s *Source) InventsManifests() bool {
	_, legacy := s.store.(*saved)
	return legacy
}

// Resolve reads the index or manifest that the tag or digest of ref names.
func (s *Source) Resolve(ctx context.Context, ref Reference) (*Root, error) {
	if ref.Digest != "" {
		if err := checkDigest(ref.Digest); err != nil {
			return nil, err
		}
	}
	raw, want, err := s.store.manifest(ctx, ref)
	if err != nil {
		return nil, err
	}
	if ref.Digest != "" {
		want.Digest = ref.Digest
	}
	doc, err := parseDocument(want, raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ref, err)
	}
	return newRoot(ref, s, doc), nil
}

// Document reads the index or manifest that desc describes.
func (s *Source) Document(ctx context.Context, desc v1.Descriptor) (*Document, error) {
	if err := checkDescriptor(desc); err != nil {
		return nil, err
	}
	if desc.Size > maxManifestSize {
		return nil, &LimitError{What: "manifest " + desc.Digest.String(), Limit: maxManifestSize, Unit: "bytes"}
	}
	if raw, ok := s.trusted(desc); ok {
		return parseDocument(desc, raw)
	}
	raw, _, err := s.store.manifest(ctx, s.repo.WithDigest(desc.Digest))
	if err != nil {
		return nil, err
	}
	return parseDocument(desc, raw)
}

// Referrers lists the manifests that are said to be attached to a digest, by
// the referrers API or else by its fallback tag. Anyone who may push can attach
// one, and only its own subject field says what it is about.
func (s *Source) Referrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	if err := checkDigest(subject); err != nil {
		return nil, err
	}
	found, err := s.store.referrers(ctx, subject)
	if err != nil || len(found) > 0 {
		return found, err
	}
	fallback, err := s.Resolve(ctx, s.repo.WithTag(fmt.Sprintf("%s-%.64s", subject.Algorithm(), subject.Encoded())))
	if is[*NotFoundError](err) || err == nil && fallback.Index == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return slices.Clone(fallback.Index.Manifests), nil
}

// Blob streams a blob as it is stored. Its bytes are unverified until Read
// returns [io.EOF]; if the digest or size is wrong, Read returns an
// [*IntegrityError] instead, then and ever after. So read it to its end, and
// let that error outrank any that the damaged bytes caused first.
//
// Only the source is asked for it: a descriptor's URLs are never followed.
func (s *Source) Blob(ctx context.Context, desc v1.Descriptor) (io.ReadCloser, error) {
	return s.verified(ctx, "blob", desc)
}

// Holds reports whether a registry says that this repository has a blob of
// desc's digest and size. It fetches none of it, and so verifies nothing. On
// false, which a local source always gives, [Source.Blob] has the last word.
func (s *Source) Holds(ctx context.Context, desc v1.Descriptor) bool {
	remote, ok := s.store.(*mirrored)
	return ok && checkDescriptor(desc) == nil && remote.holds(ctx, desc)
}

// ReadBlob returns a whole, verified blob of at most limit bytes.
func (s *Source) ReadBlob(ctx context.Context, desc v1.Descriptor, limit int64) ([]byte, error) {
	return s.readVerified(ctx, "blob", desc, limit)
}

func (s *Source) verified(ctx context.Context, what string, desc v1.Descriptor) (io.ReadCloser, error) {
	if err := checkDescriptor(desc); err != nil {
		return nil, err
	}
	body, err := s.store.blob(ctx, desc)
	if err != nil {
		return nil, err
	}
	return &verifier{ReadCloser: body, ctx: ctx, what: what, want: desc, digester: desc.Digest.Algorithm().Digester()}, nil
}

func (s *Source) readVerified(ctx context.Context, what string, desc v1.Descriptor, limit int64) ([]byte, error) {
	if desc.Size > limit {
		return nil, &LimitError{What: what + " " + desc.Digest.String(), Limit: limit, Unit: "bytes"}
	}
	body, err := s.verified(ctx, what, desc)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// missingBlob is the error of every store for content that it lacks.
func missingBlob(repo Reference, desc v1.Descriptor) error {
	advice := "the image names content that its source does not hold; push or copy it again"
	if len(desc.URLs) > 0 {
		advice = "it is a foreign layer, and the addresses that an image gives are never followed"
	}
	return &NotFoundError{What: fmt.Sprintf("blob %s of %s", desc.Digest, repo), Advice: advice}
}
