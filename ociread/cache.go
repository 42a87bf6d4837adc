package ociread

import (
	"context"
	"net/http"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// A Cache keeps the manifests and configs of registries between runs. It may
// lose or damage any entry: each is checked against its digest when it is used.
// It must be safe for concurrent use.
type Cache interface {
	Get(key digest.Digest) ([]byte, bool)
	Put(key digest.Digest, data []byte)
}

// noCache is a [Cache] that keeps nothing.
type noCache struct{}

func (noCache) Get(digest.Digest) ([]byte, bool) { return nil, false }
func (noCache) Put(digest.Digest, []byte)        {}

// contentKey is not the digest itself, or a registry could choose a key that
// another user of the cache has.
func contentKey(d digest.Digest) digest.Digest {
	return digest.FromString("content " + d.String())
}

func cached(cache Cache, d digest.Digest) ([]byte, bool) {
	if checkDigest(d) != nil {
		return nil, false
	}
	data, ok := cache.Get(contentKey(d))
	return data, ok && d.Algorithm().FromBytes(data) == d
}

func keep(cache Cache, data []byte) {
	cache.Put(contentKey(digest.FromBytes(data)), data)
}

// The cache notes each tag and digest that was fetched, since a HEAD for any
// other would only add a round trip. The note says whether the GET was counted.
const (
	noteFree    = "free"
	noteMetered = "metered"
)

func (r *registry) noteKey(id string) digest.Digest {
	return digest.FromString("fetched " + r.auth.repo.Name() + " " + id)
}

func (r *registry) keepManifest(id string, got reply) {
	note := noteFree
	if isMetered(got.header) {
		note = noteMetered
	}
	keep(r.host.opts.Cache, got.body)
	r.host.opts.Cache.Put(r.noteKey(id), []byte(note))
}

// cachedManifest returns the manifest that the registry says id names now.
// Docker Hub counts each GET of a manifest as a pull, and no HEAD.
func (r *registry) cachedManifest(ctx context.Context, id string) ([]byte, v1.Descriptor, bool) {
	note, fetched := r.host.opts.Cache.Get(r.noteKey(id))
	if !fetched || !r.host.opts.TrustCache && string(note) != noteMetered {
		return nil, v1.Descriptor{}, false
	}
	resp, err := r.do(ctx, http.MethodHead, r.url("manifests", id), http.Header{"Accept": {acceptManifests}})
	if err != nil {
		return nil, v1.Descriptor{}, false // the GET will say why
	}
	discard(resp)
	r.host.health.succeed()
	desc := v1.Descriptor{
		MediaType: resp.Header.Get("Content-Type"),
		Digest:    digest.Digest(resp.Header.Get("Docker-Content-Digest")),
		Size:      resp.ContentLength,
	}
	raw, ok := cached(r.host.opts.Cache, desc.Digest)
	return raw, desc, ok && (desc.Size < 0 || desc.Size == int64(len(raw)))
}

// trusted returns content that a verified parent names, if the cache may stand
// in for the registry.
func (s *Source) trusted(desc v1.Descriptor) ([]byte, bool) {
	if s.Local() || !s.client.opts.TrustCache {
		return nil, false
	}
	data, ok := cached(s.client.opts.Cache, desc.Digest)
	return data, ok && int64(len(data)) == desc.Size
}

// config returns the verified bytes of an image's config.
func (s *Source) config(ctx context.Context, desc v1.Descriptor) ([]byte, error) {
	if raw, ok := s.trusted(desc); ok {
		return raw, nil
	}
	raw, err := s.readVerified(ctx, "config", desc, maxConfigSize)
	if err == nil && !s.Local() {
		keep(s.client.opts.Cache, raw)
	}
	return raw, err
}
