package ociread_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
)

func TestArchivesOfEveryForm(t *testing.T) {
	f := newFixture(t)
	// Docker stores the repeated layer once, and links to it.
	plain := []ocitest.Layer{f.layers[0].Plain(), f.layers[1].Plain(), f.layers[0].Plain()}
	legacy := func(layers []ocitest.Layer) ocitest.Layer {
		return f.LegacyArchive(map[string]v1.Descriptor{"acme/app:v1": f.Image(ocitest.Image{Layers: layers})})
	}
	temporary := t.TempDir()
	for name, test := range map[string]struct {
		archive ocitest.Layer
		want    []ocitest.Layer
	}{
		"OCI":                       {f.Archive(), f.layers},
		"legacy":                    {legacy(plain), plain},
		"legacy, compressed layers": {legacy(f.layers), f.layers},
	} {
		t.Run(name, func(t *testing.T) {
			for _, content := range [][]byte{test.archive.Tar, test.archive.Blob, test.archive.Zstd().Blob} {
				file := writeFile(t, "image", content)
				t.Setenv("TMPDIR", temporary)
				client := newClient(t, ociread.Options{})
				for _, reference := range []string{"oci-archive:" + file, "docker-archive:" + file + ":v1"} {
					img := wantLayers(t, client, reference, test.want)
					if img.Root.Source.InventsManifests() == (name == "OCI") {
						t.Error("it is wrong about whether its manifest is invented")
					}
				}
				client.Close()
				if left, _ := os.ReadDir(temporary); len(left) > 0 {
					t.Errorf("left %v", left)
				}
			}
		})
	}
}

func TestLegacyArchivesAreHeldToTheirConfig(t *testing.T) {
	f := newFixture(t)
	for _, layer := range []ocitest.Layer{f.layers[0], f.layers[0].Plain()} {
		image := f.Image(ocitest.Image{Layers: []ocitest.Layer{layer}})
		for _, part := range []v1.Descriptor{f.Manifest(image).Config, f.Manifest(image).Layers[0]} {
			f.Corrupt(part.Digest)
			file := writeFile(t, "image.tar", f.LegacyArchive(map[string]v1.Descriptor{"app:v1": image}).Tar)
			f.Corrupt(part.Digest)
			_, _, err := pull(t.Context(), newClient(t, ociread.Options{}), "docker-archive:"+file, "")
			wantError(t, wantType[*ociread.IntegrityError](t, err), "does not match its digest")
		}
	}
}

func TestNamingAnImageInAnArchive(t *testing.T) {
	f := newFixture(t)
	other := f.Image(ocitest.Image{Layers: f.layers[1:]})
	archive := "docker-archive:" + writeFile(t, "image.tar", f.LegacyArchive(map[string]v1.Descriptor{
		"acme/app:v1": f.amd64, "acme/app:v2": f.amd64, "other:v2": other,
	}).Tar)
	client := newClient(t, ociread.Options{})
	for _, name := range []string{":v1", ":acme/app:v2", ":docker.io/acme/app:v2"} {
		wantLayers(t, client, archive+name, f.layers)
	}
	for name, want := range map[string]string{
		"":                        "holds 2 images\nhint: name one of its tags: acme/app:v1, acme/app:v2 and other:v2",
		":v2":                     "names 2 different images",
		":v3":                     "not found",
		"@" + someDigest.String(): "name the image by its tag",
	} {
		_, err := client.Resolve(t.Context(), parse(t, archive+name))
		wantError(t, err, want)
	}
	if tags, err := client.Tags(t.Context(), parse(t, archive)); err != nil || !slices.Equal(tags, []string{"acme/app:v1", "acme/app:v2", "other:v2"}) {
		t.Errorf("got %q, %v", tags, err)
	}
}

func TestBadLocalSources(t *testing.T) {
	f := newFixture(t)
	archive := func(content []byte) string { return "docker-archive:" + writeFile(t, "image.tar", content) }
	of := func(entries ...ocitest.Entry) string { return archive(ocitest.Tar(entries...).Tar) }
	whole := f.Archive()
	for source, want := range map[string]string{
		"oci:" + f.Dir + "/missing":                                                    "OCI layout",
		"oci:" + f.Dir + "/index.json":                                                 "is not a folder",
		"oci-archive:" + f.Dir:                                                         "is a folder",
		"oci-archive:" + f.Dir + "/missing":                                            "check its path",
		archive(bytes.Repeat([]byte("x"), 999)):                                        "not a tar archive",
		archive(whole.Tar[:len(whole.Tar)/2]):                                          "cut short",
		archive(whole.Blob[:len(whole.Blob)/2]):                                        "cut short",
		archive(nil):                                                                   "neither index.json nor manifest.json",
		of(ocitest.File("bin/sh", "")):                                                 "docker export",
		of(ocitest.File("manifest.json", "{}")):                                        "not a list of images",
		of(ocitest.File(strings.Repeat("n", 2000), "")):                                "limit of 1024 bytes",
		of(ocitest.Symlink("index.json", "index.json")):                                "index.json",
		of(ocitest.Symlink("index.json", f.Dir+"/index.json")):                         "index.json",
		of(ocitest.File("manifest.json", `[{"Config":"../../`+f.Dir+`/index.json"}]`)): "save the image again",
	} {
		_, _, err := pull(t.Context(), newClient(t, ociread.Options{}), source, "")
		wantError(t, err, want)
	}
}

func FuzzArchive(f *testing.F) {
	layout := ocitest.NewLayout(f)
	image := layout.Tag("v1", layout.Image(ocitest.Image{Layers: []ocitest.Layer{ocitest.Tar(ocitest.File("a", "b"))}}))
	f.Add(layout.Archive().Tar)
	f.Add(layout.LegacyArchive(map[string]v1.Descriptor{"app:v1": image}).Tar)
	f.Fuzz(func(t *testing.T, archive []byte) {
		img, layers, err := pull(t.Context(), newClient(t, ociread.Options{}), "oci-archive:"+writeFile(t, "image.tar", archive), "")
		for i, layer := range layers {
			if want := img.Manifest.Layers[i].Digest; err == nil && want.Algorithm().FromString(layer) != want {
				t.Errorf("layer %d was passed with other bytes", i)
			}
		}
	})
}

func TestDockerSaveWithNullLayers(t *testing.T) {
	f := newFixture(t)
	manifest := f.Manifest(f.amd64)
	member := func(desc v1.Descriptor) string { return "blobs/sha256/" + desc.Digest.Encoded() }
	writeFile(t, f.Dir+"/manifest.json", fmt.Appendf(nil, `[{"Config":%q,"RepoTags":["app:v1"],"Layers":[%q,%q]}]`,
		member(manifest.Config), member(manifest.Layers[0]), member(manifest.Layers[1])))
	manifest.Layers = nil
	f.Tag("v1", f.JSON(v1.MediaTypeImageManifest, manifest))
	wantLayers(t, newClient(t, ociread.Options{}), "docker-archive:"+writeFile(t, "image.tar", f.Archive().Tar), f.layers)
}
