package ociread_test

import (
	"slices"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
)

func TestChoosingAPlatform(t *testing.T) {
	f := newFixture(t)
	image := func(platform, user string) v1.Descriptor {
		return f.Image(ocitest.Image{Platform: platform, Config: v1.ImageConfig{User: user}})
	}
	annotated := func(desc v1.Descriptor, key, value string) v1.Descriptor {
		desc.Annotations = map[string]string{key: value}
		return desc
	}
	unstated := func(desc v1.Descriptor) v1.Descriptor {
		desc.Platform = nil
		return desc
	}
	attestation := annotated(image("unknown/unknown", ""), "vnd.docker.reference.type", "attestation-manifest")
	v3, v7, twin := image("linux/amd64/v3", ""), image("linux/arm/v7", ""), image("linux/amd64", "twin")

	for name, test := range map[string]struct {
		root     v1.Descriptor
		platform string
		want     v1.Descriptor
		failure  string
	}{
		"not by position":       {root: f.Index(attestation, image("windows/amd64", ""), f.arm64, f.amd64), want: f.amd64},
		"nested":                {root: f.Index(f.Index(f.arm64), f.Index(f.Index(f.amd64))), want: f.amd64},
		"another spelling":      {root: f.index, platform: "aarch64", want: f.arm64},
		"a default variant":     {root: f.Index(image("linux/arm/v6", ""), v7), platform: "linux/arm", want: v7},
		"exact before variant":  {root: f.Index(v3, f.amd64), want: f.amd64},
		"the only variant":      {root: f.Index(v3, f.arm64), want: v3},
		"stated by the config":  {root: f.Index(unstated(f.arm64), unstated(f.amd64)), want: f.amd64},
		"listed twice":          {root: f.Index(f.amd64, f.amd64), want: f.amd64},
		"a recompressed copy":   {root: f.Index(annotated(twin, "io.github.containers.compression.zstd", "true"), f.amd64), want: f.amd64},
		"a lone manifest":       {root: f.arm64, platform: "linux/arm64", want: f.arm64},
		"a lone, other one":     {root: f.arm64, failure: "has no linux/amd64 image\nhint: it offers linux/arm64"},
		"not offered":           {root: f.Index(f.amd64, attestation, f.arm64), platform: "linux/s390x", failure: "it offers linux/amd64 and linux/arm64;"},
		"two for one platform":  {root: f.Index(twin, f.amd64), failure: "2 different linux/amd64 images"},
		"nothing":               {root: f.Index(), failure: "no image for any platform"},
		"not a platform at all": {root: f.index, platform: "a/b/c/d", failure: "is not a platform"},
	} {
		t.Run(name, func(t *testing.T) {
			f.Tag("test", test.root)
			img, _, err := pull(t.Context(), newClient(t, ociread.Options{}), f.Ref("test"), test.platform)
			if test.failure != "" {
				wantError(t, err, test.failure)
			} else if err != nil || img.Descriptor.Digest != test.want.Digest {
				t.Errorf("got %v, %v", img, err)
			}
		})
	}
}

func TestADigestIsReadWhateverItsTagAndPlatform(t *testing.T) {
	f := newFixture(t)
	_, repo := serve(t, f.Layout, ocitest.RegistryOptions{})
	for _, tagged := range []string{repo + ":v1", f.Ref("v1")} {
		wantLayers(t, newClient(t, ociread.Options{}), tagged+"@"+f.arm64.Digest.String(), f.layers[1:])
	}
}

func TestPlatformsLeavesOutWhatIsNoImage(t *testing.T) {
	f := newFixture(t)
	artifact := f.JSON(v1.MediaTypeImageManifest, v1.Manifest{Config: f.Blob("application/x-chart", []byte("{}"))})
	f.Tag("all", f.Index(f.Image(ocitest.Image{Platform: "unknown/unknown"}), artifact, f.Blob("application/x-unknown", nil), f.index))
	client := newClient(t, ociread.Options{})
	root, err := client.Resolve(t.Context(), parse(t, f.Ref("all")))
	if err != nil {
		t.Fatal(err)
	}
	children, err := root.Platforms(t.Context())
	var got []string
	for _, child := range children {
		got = append(got, child.Platform)
	}
	if err != nil || !slices.Equal(got, []string{"linux/arm64", "linux/amd64"}) {
		t.Errorf("got %q, %v", got, err)
	}
	_, _, err = pull(t.Context(), client, f.Ref("")+"@"+artifact.Digest.String(), "")
	wantError(t, err, "not a container image", "application/x-chart")
}

func TestAVariantMayHaveADot(t *testing.T) {
	f := newFixture(t)
	dotted := f.Image(ocitest.Image{Layers: f.layers})
	dotted.Platform = &v1.Platform{OS: "linux", Architecture: "arm64", Variant: "v8.2"}
	f.Tag("v1", f.Index(f.arm64, dotted))
	img, _, err := pull(t.Context(), newClient(t, ociread.Options{}), f.Ref("v1"), "linux/arm64/v8.2")
	if err != nil || img.Descriptor.Digest != dotted.Digest {
		t.Errorf("got %v, %v", img, err)
	}
}

func TestAnAttestationIsNoImage(t *testing.T) {
	f := newFixture(t)
	manifest := f.Manifest(f.arm64)
	manifest.Layers = []v1.Descriptor{f.Blob("application/vnd.in-toto+json", []byte("{}"))}
	attestation := f.JSON(v1.MediaTypeImageManifest, manifest)
	_, _, err := pull(t.Context(), newClient(t, ociread.Options{}), f.Ref("")+"@"+attestation.Digest.String(), "")
	wantError(t, err, "is an attestation")
}
