package ociread_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
)

func TestReadingTakesOneRequestForEachPart(t *testing.T) {
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	img := wantLayers(t, newClient(t, ociread.Options{}), repo+":v1", f.layers)
	if img.Root.IndexDigest() != f.index.Digest || img.Descriptor.Digest != f.amd64.Digest {
		t.Errorf("read index %s and manifest %s", img.Root.IndexDigest(), img.Descriptor.Digest)
	}
	if requests := registry.Requests(); len(requests) != 5 {
		t.Errorf("got %v, want an index, a manifest, a config and two layers", requests)
	}
}

func TestPassingFaultsAreSurvived(t *testing.T) {
	faults := map[string]ocitest.Fault{
		"500":           {Status: 500},
		"429":           {Status: 429},
		"hang":          {Hang: true},
		"drop":          {Drop: true},
		"stall":         {Stall: true},
		"no ranges":     {Drop: true, IgnoreRange: true},
		"expired token": {ExpireTokens: true},
	}
	f := newFixture(t)
	for name, fault := range faults {
		for _, kind := range []ocitest.Kind{ocitest.TokenRequest, ocitest.ManifestRequest, ocitest.BlobRequest, ocitest.StoreRequest} {
			for _, tls := range []bool{false, true} {
				t.Run(fmt.Sprintf("%s/%s/tls=%t", name, kind, tls), func(t *testing.T) {
					t.Parallel()
					registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: true, Redirect: true, TLS: tls})
					registry.Misbehave(ocitest.Times(2, kind, fault))
					wantLayers(t, newClient(t, ociread.Options{Insecure: tls, StallTimeout: 100 * time.Millisecond}), repo+":v1", f.layers)
				})
			}
		}
	}
}

func TestDownloadResumesForAsLongAsItGains(t *testing.T) {
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	base := f.Manifest(f.amd64).Layers[0]
	var ranges []string
	registry.Misbehave(func(r ocitest.Request) ocitest.Fault {
		if r.ID == base.Digest.String() {
			ranges = append(ranges, r.Header.Get("Range"))
		}
		return ocitest.Fault{Drop: r.ID == base.Digest.String() && len(ranges) <= 10}
	})
	wantLayers(t, newClient(t, ociread.Options{}), repo+":v1", f.layers)
	registry.Misbehave(nil)
	if want := fmt.Sprintf("bytes=%d-%d", base.Size/2, base.Size-1); len(ranges) != 11 || ranges[1] != want {
		t.Errorf("asked for %q, want 11 requests and %s second", ranges, want)
	}
}

func TestLastingFaultsAreExplained(t *testing.T) {
	redirect := func(to string) ocitest.Fault {
		return ocitest.Fault{Status: 307, Header: http.Header{"Location": {to}}}
	}
	for name, test := range map[string]struct {
		kind  ocitest.Kind
		fault ocitest.Fault
		want  []string
	}{
		"outage":        {ocitest.ManifestRequest, ocitest.Fault{Status: 503, Message: "down \x1b[2J"}, []string{":v1: 503", `down \x1b[2J`, "tried 6 times", "try again later"}},
		"long pause":    {ocitest.ManifestRequest, ocitest.Fault{Status: 429, Header: http.Header{"Retry-After": {"3600"}}}, []string{"429", "pause of 1h"}},
		"silence":       {ocitest.BlobRequest, ocitest.Fault{Hang: true}, []string{"sent nothing for 800ms"}},
		"drip":          {ocitest.StoreRequest, ocitest.Fault{Drip: 20 * time.Millisecond}, []string{"sent only", "bytes in 100ms"}},
		"blocked store": {ocitest.StoreRequest, ocitest.Fault{Status: 403}, []string{"403 Forbidden from 127.0.0.1:", "firewall"}},
		"no headway":    {ocitest.StoreRequest, ocitest.Fault{Drop: true, IgnoreRange: true}, []string{"broke off at byte"}},
		"no token":      {ocitest.TokenRequest, ocitest.Fault{Status: 200, Message: "secret"}, []string{"gave no token"}},
		"token 404":     {ocitest.TokenRequest, ocitest.Fault{Status: 404, Message: "secret"}, []string{"token service", "404"}},
		"forbidden":     {ocitest.ManifestRequest, ocitest.Fault{Status: 403}, []string{"access denied", "docker login"}},
		"missing blob":  {ocitest.BlobRequest, ocitest.Fault{Status: 404}, []string{"blob sha256:", "not found"}},
		"loop":          {ocitest.StoreRequest, redirect("?signature=secret"), []string{"redirected more than 10 times"}},
		"other scheme":  {ocitest.BlobRequest, redirect("gopher://127.0.0.1/secret"), []string{"not HTTP"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			registry, repo := serve(t, newFixture(t).Layout, ocitest.RegistryOptions{Token: true, Redirect: true})
			registry.Misbehave(ocitest.Times(1000, test.kind, test.fault))
			var opts ociread.Options
			if test.fault.Hang || test.fault.Drip > 0 {
				opts.StallTimeout = 100 * time.Millisecond
			}
			_, _, err := pull(t.Context(), newClient(t, opts), repo+":v1", "")
			wantError(t, err, test.want...)
			if _, damaged := errors.AsType[*ociread.IntegrityError](err); damaged || strings.Contains(said(err), "secret") {
				t.Errorf("the error blames the image or shows a secret: %s", said(err))
			}
		})
	}
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	var until time.Time
	registry.Misbehave(func(ocitest.Request) ocitest.Fault {
		if until.IsZero() {
			until = time.Now().Add(time.Second)
		}
		if time.Now().Before(until) {
			return ocitest.Fault{Status: 429, Header: http.Header{"Retry-After": {"1"}}}
		}
		return ocitest.Fault{}
	})
	wantLayers(t, newClient(t, ociread.Options{}), repo+":v1", f.layers)
}

func TestCancellingEndsAnyWait(t *testing.T) {
	f := newFixture(t)
	for _, fault := range []ocitest.Fault{{Hang: true}, {Stall: true}, {Status: 429, Header: http.Header{"Retry-After": {"59"}}}} {
		for _, kind := range []ocitest.Kind{ocitest.TokenRequest, ocitest.ManifestRequest, ocitest.StoreRequest} {
			registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: true, Redirect: true})
			ctx, cancel := context.WithCancel(t.Context())
			registry.Misbehave(func(r ocitest.Request) ocitest.Fault {
				if r.Kind != kind {
					return ocitest.Fault{}
				}
				time.AfterFunc(10*time.Millisecond, cancel)
				return fault
			})
			_, _, err := pull(ctx, newClient(t, ociread.Options{StallTimeout: time.Hour}), repo+":v1", "")
			if !errors.Is(err, context.Canceled) {
				t.Errorf("%s with %+v: got %v", kind, fault, err)
			}
		}
	}
}

func TestShortBlobIsDamageRatherThanADrop(t *testing.T) {
	f := newFixture(t)
	if err := os.Truncate(f.Path(f.Manifest(f.amd64).Layers[0].Digest), 100); err != nil {
		t.Fatal(err)
	}
	_, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	_, _, err := pull(t.Context(), newClient(t, ociread.Options{}), repo+":v1", "")
	if got := wantType[*ociread.IntegrityError](t, err); got.ActualSize != 100 {
		t.Errorf("got %v", got)
	}
}

func TestMissingThings(t *testing.T) {
	registry, repo := serve(t, newFixture(t).Layout, ocitest.RegistryOptions{})
	client := newClient(t, ociread.Options{})
	_, err := client.Resolve(t.Context(), parse(t, repo+":v2"))
	wantError(t, wantType[*ociread.NotFoundError](t, err), repo+":v2 not found", "did you mean v1?")
	_, err = client.Resolve(t.Context(), parse(t, repo))
	wantError(t, err, "name one of its tags: v1")
	_, err = client.Resolve(t.Context(), parse(t, repo+"s:v1"))
	wantError(t, err, "no such repository")
	_, err = client.Tags(t.Context(), parse(t, registry.Host+"/other"))
	wantError(t, wantType[*ociread.NotFoundError](t, err), "repository")
	_, err = client.Resolve(t.Context(), parse(t, repo).WithTag("../../other/manifests/v1"))
	wantError(t, err, "is not a tag")
}

func TestTagsArePaged(t *testing.T) {
	f := newFixture(t)
	want := []string{"v1"}
	f.Tag("sha256-"+f.index.Digest.Encoded()+".sig", f.amd64)
	for i := range 20 {
		want = append(want, fmt.Sprintf("v1.%02d", i))
		f.Tag(want[i+1], f.amd64)
	}
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: true, PageSize: 5})
	client := newClient(t, ociread.Options{})
	for _, source := range []string{repo, f.Ref("")} {
		if got, err := client.Tags(t.Context(), parse(t, source)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", source, got, err)
		}
	}

	registry.Misbehave(ocitest.Times(1000, ocitest.TagsRequest, ocitest.Fault{Header: http.Header{"Link": {`<?n=5>; rel="next"`}}}))
	_, err := client.Tags(t.Context(), parse(t, repo))
	wantError(t, err, "circle")

	page := 0
	registry.Misbehave(func(ocitest.Request) ocitest.Fault {
		page++
		return ocitest.Fault{Header: http.Header{"Link": {fmt.Sprintf(`<?page=%d>; rel=next`, page)}}}
	})
	_, err = client.Tags(t.Context(), parse(t, repo))
	wantError(t, wantType[*ociread.LimitError](t, err), "2000 pages")
}

func TestTagsGoOnPastAFullPageWithNoLink(t *testing.T) {
	f := newFixture(t)
	var entries []string
	for i := range 2500 {
		entries = append(entries, fmt.Sprintf(`{"digest":%q,"annotations":{"org.opencontainers.image.ref.name":"v%d"}}`, f.amd64.Digest, i))
	}
	writeFile(t, f.Dir+"/index.json", []byte(`{"manifests":[`+strings.Join(entries, ",")+`]}`))
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	registry.Misbehave(ocitest.Times(1000, ocitest.TagsRequest, ocitest.Fault{Header: http.Header{"Link": nil}}))
	tags, err := newClient(t, ociread.Options{}).Tags(t.Context(), parse(t, repo))
	if pages := len(registry.Requests()); err != nil || len(tags) != 2500 || pages != 3 {
		t.Errorf("got %d tags in %d pages, %v", len(tags), pages, err)
	}
}

func TestHolds(t *testing.T) {
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: true, Redirect: true})
	img := wantLayers(t, newClient(t, ociread.Options{}), repo+":v1", f.layers)
	if got := img.Root.Reference.Registry(); got != registry.Host {
		t.Errorf("registry %q, want %q", got, registry.Host)
	}
	layer := img.Manifest.Layers[0]
	resized, missing := layer, layer
	resized.Size++
	missing.Digest = layer.Digest.Algorithm().FromString("other")
	source := img.Root.Source
	if !source.Holds(t.Context(), layer) || source.Holds(t.Context(), resized) || source.Holds(t.Context(), missing) {
		t.Error("Holds must be true only of the blob as it is stored")
	}
}

func TestASlowCacheIsWaitedFor(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	// Each request starts the fetch anew, so hanging up would never get an answer.
	registry.Misbehave(ocitest.Times(1000, ocitest.BlobRequest, ocitest.Fault{Delay: 300 * time.Millisecond}))
	wantLayers(t, newClient(t, ociread.Options{StallTimeout: 200 * time.Millisecond}), repo+":v1", f.layers)
}

func TestARegistryIsGivenUp(t *testing.T) {
	for name, test := range map[string]struct {
		fault ocitest.Fault
		most  int
		want  string
	}{
		"failing":         {ocitest.Fault{Status: 500}, 40, "keeps failing: 500"},
		"quota":           {ocitest.Fault{Status: 429, Header: http.Header{"Ratelimit-Remaining": {"0;w=21600"}}}, 1, "quota of pulls"},
		"quota, in words": {ocitest.Fault{Status: 429, Message: "You have reached your unauthenticated pull rate limit."}, 1, "docker login"},
	} {
		t.Run(name, func(t *testing.T) {
			registry, repo := serve(t, newFixture(t).Layout, ocitest.RegistryOptions{})
			registry.Misbehave(ocitest.Times(10_000, ocitest.ManifestRequest, test.fault))
			client := newClient(t, ociread.Options{})
			var err error
			for i := range 200 {
				_, err = client.Resolve(t.Context(), parse(t, fmt.Sprintf("%s:%d", repo, i)))
			}
			wantError(t, wantType[*ociread.UnavailableError](t, err), test.want)
			if requests := len(registry.Requests()); requests > test.most {
				t.Errorf("made %d requests, want at most %d", requests, test.most)
			}
		})
	}
}
