package ociread_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
)

func TestMirrors(t *testing.T) {
	f := newFixture(t)
	origin, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	mirror, _ := serve(t, f.Layout, ocitest.RegistryOptions{Token: true})
	mirror.Serve("cache/server", f.Dir)
	config := filepath.Join(useDockerConfig(t, "{}"), ".config", "containers", "registries.conf")
	for name, test := range map[string]struct {
		config string
		// These count the requests for a manifest.
		ofOrigin int
		ofMirror bool
	}{
		"host":              {`location = "%[1]s"` + "\n[[registry.mirror]]\n" + `location = "%[2]s"`, 0, true},
		"namespace":         {`prefix = "%[1]s/acme"` + "\n" + `mirror = [{location = "%[2]s/empty"}, {location = "%[2]s/cache"}]`, 0, true},
		"moved":             {`prefix = "%[1]s/acme"` + "\n" + `location = "%[2]s/cache"`, 0, true},
		"lacking the image": {`location = "%[1]s"` + "\n" + `mirror = [{location = "%[2]s/empty"}]`, 2, true},
		"digests only":      {`location = "%[1]s"` + "\n" + `mirror = [{location = "%[2]s", pull-from-mirror = "digest-only"}]`, 1, true},
		"part of a word":    {`prefix = "%[1]s/ac"` + "\n" + `location = "%[2]s/cache"`, 2, false},
	} {
		t.Run(name, func(t *testing.T) {
			writeFile(t, config, fmt.Appendf(nil, "[[registry]]\n"+test.config, origin.Host, mirror.Host))
			wantLayers(t, newClient(t, ociread.Options{}), repo+":v1", f.layers)
			ofOrigin, ofMirror := count(origin.Requests(), ocitest.ManifestRequest), count(mirror.Requests(), ocitest.ManifestRequest)
			if ofOrigin != test.ofOrigin || ofMirror > 0 != test.ofMirror {
				t.Errorf("asked the registry for %d manifests, and the mirror for %d", ofOrigin, ofMirror)
			}
		})
	}
	writeFile(t, config, []byte("[[registry"))
	_, err := newClient(t, ociread.Options{}).Resolve(t.Context(), parse(t, repo))
	wantError(t, err, "registries.conf", "mirrors")
}
