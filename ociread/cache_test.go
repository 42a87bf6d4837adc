package ociread_test

import (
	"net/http"
	"sync"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
)

type mapCache struct{ sync.Map }

func (c *mapCache) Put(key digest.Digest, data []byte) { c.Store(key, data) }

func (c *mapCache) Get(key digest.Digest) ([]byte, bool) {
	data, ok := c.Load(key)
	if !ok {
		return nil, false
	}
	return data.([]byte), true
}

func manifestGets(registry *ocitest.Registry) (n int) {
	for _, request := range registry.Requests() {
		if request.Kind == ocitest.ManifestRequest && request.Method == http.MethodGet {
			n++
		}
	}
	return n
}

func TestCachedManifests(t *testing.T) {
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	cache := new(mapCache)
	read := func(when string, trust bool, layers []ocitest.Layer, gets int) {
		t.Helper()
		wantLayers(t, newClient(t, ociread.Options{Cache: cache, TrustCache: trust}), repo+":v1", layers)
		if got := manifestGets(registry); got != gets {
			t.Errorf("%s: %d GETs of a manifest, want %d", when, got, gets)
		}
	}
	read("cold", true, f.layers, 2)
	read("warm", true, f.layers, 0)
	read("without trust", false, f.layers, 2)

	for key := range cache.Range {
		cache.Store(key, []byte("damaged"))
	}
	read("damaged", true, f.layers, 2)

	registry.Misbehave(ocitest.Times(1000, ocitest.ManifestRequest, ocitest.Fault{Header: http.Header{"Ratelimit-Remaining": {"76;w=21600"}}}))
	read("before the quota is known", false, f.layers, 2)
	read("under a quota", false, f.layers, 0)

	f.Tag("v1", f.Image(ocitest.Image{Layers: f.layers[1:]}))
	read("after the tag moved", true, f.layers[1:], 1)

	registry.Misbehave(ocitest.Times(1000, ocitest.ManifestRequest, ocitest.Fault{Status: http.StatusForbidden}))
	_, _, err := pull(t.Context(), newClient(t, ociread.Options{Cache: cache, TrustCache: true}), repo+":v1", "")
	wantError(t, err, "access denied")
}
