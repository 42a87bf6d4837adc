// Package ocitest builds container images for tests, and serves them from a
// registry that misbehaves on request.
//
// The same calls always build the same bytes. Like net/http/httptest, the
// package panics if it cannot do as it is asked.
package ocitest

import (
	"cmp"
	_ "crypto/sha256" // go-digest uses the hashes that are linked in
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

var schema2 = specs.Versioned{SchemaVersion: 2}

// A Layout writes images to a folder in the OCI image layout format.
type Layout struct {
	Dir     string
	entries []v1.Descriptor
}

// NewLayout returns an empty layout in a folder that ends with the test.
func NewLayout(t interface{ TempDir() string }) *Layout {
	return NewLayoutAt(t.TempDir())
}

// NewLayoutAt returns an empty layout in dir, which it creates.
func NewLayoutAt(dir string) *Layout {
	l := &Layout{Dir: dir, entries: []v1.Descriptor{}}
	check(os.MkdirAll(filepath.Join(dir, v1.ImageBlobsDir, "sha256"), 0o755))
	l.writeJSON(v1.ImageLayoutFile, v1.ImageLayout{Version: v1.ImageLayoutVersion})
	l.writeIndex()
	return l
}

// An Image describes one platform's image.
type Image struct {
	// Platform is "OS/ARCH[/VARIANT]". The default is "linux/amd64".
	Platform    string
	Config      v1.ImageConfig
	Layers      []Layer
	Created     time.Time
	Annotations map[string]string
}

// Image writes an image and returns its manifest's descriptor, with the
// platform, for [Layout.Tag] or [Layout.Index].
func (l *Layout) Image(img Image) v1.Descriptor {
	parts := append(strings.Split(cmp.Or(img.Platform, "linux/amd64"), "/"), "", "")
	platform := v1.Platform{OS: parts[0], Architecture: parts[1], Variant: parts[2]}
	config := v1.Image{Platform: platform, Config: img.Config, RootFS: v1.RootFS{Type: "layers", DiffIDs: []digest.Digest{}}}
	if !img.Created.IsZero() {
		config.Created = &img.Created
	}
	manifest := v1.Manifest{Versioned: schema2, MediaType: v1.MediaTypeImageManifest, Layers: []v1.Descriptor{}, Annotations: img.Annotations}
	for _, layer := range img.Layers {
		config.RootFS.DiffIDs = append(config.RootFS.DiffIDs, digest.FromBytes(layer.Tar))
		config.History = append(config.History, v1.History{Created: config.Created, CreatedBy: layer.CreatedBy})
		for _, step := range layer.Then {
			config.History = append(config.History, v1.History{Created: config.Created, CreatedBy: step, EmptyLayer: true})
		}
		manifest.Layers = append(manifest.Layers, l.Blob(layer.MediaType, layer.Blob))
	}
	manifest.Config = l.JSON(v1.MediaTypeImageConfig, config)
	desc := l.JSON(manifest.MediaType, manifest)
	desc.Platform = &platform
	return desc
}

// Index writes an index of manifests or other indexes.
func (l *Layout) Index(children ...v1.Descriptor) v1.Descriptor {
	return l.JSON(v1.MediaTypeImageIndex, index(children))
}

func index(children []v1.Descriptor) v1.Index {
	return v1.Index{Versioned: schema2, MediaType: v1.MediaTypeImageIndex, Manifests: append([]v1.Descriptor{}, children...)}
}

// Blob writes any content.
func (l *Layout) Blob(mediaType string, content []byte) v1.Descriptor {
	desc := v1.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(content), Size: int64(len(content))}
	check(os.WriteFile(l.Path(desc.Digest), content, 0o644))
	return desc
}

// JSON writes a value as a blob.
func (l *Layout) JSON(mediaType string, value any) v1.Descriptor {
	return l.Blob(mediaType, must(json.Marshal(value)))
}

// Tag names a manifest or an index, moving the tag if it exists, and returns
// desc. The tag "" lists it without a name.
func (l *Layout) Tag(tag string, desc v1.Descriptor) v1.Descriptor {
	entry := desc
	entry.Platform = nil
	if tag != "" {
		entry.Annotations = map[string]string{v1.AnnotationRefName: tag}
		l.entries = slices.DeleteFunc(l.entries, func(d v1.Descriptor) bool { return d.Annotations[v1.AnnotationRefName] == tag })
	}
	l.entries = append(l.entries, entry)
	l.writeIndex()
	return desc
}

// Ref returns "oci:DIR:TAG", or "oci:DIR" for the tag "".
func (l *Layout) Ref(tag string) string {
	return withTag("oci:"+l.Dir, tag)
}

func withTag(repository, tag string) string {
	if tag == "" {
		return repository
	}
	return repository + ":" + tag
}

// Path returns the file that holds a blob.
func (l *Layout) Path(d digest.Digest) string {
	return blobPath(l.Dir, d)
}

func blobPath(dir string, d digest.Digest) string {
	return filepath.Join(dir, v1.ImageBlobsDir, d.Algorithm().String(), d.Encoded())
}

// Manifest reads a manifest back, for the descriptors of its config and layers.
func (l *Layout) Manifest(desc v1.Descriptor) v1.Manifest {
	var manifest v1.Manifest
	check(json.Unmarshal(must(os.ReadFile(l.Path(desc.Digest))), &manifest))
	return manifest
}

// Corrupt flips a bit in the middle of a blob. A second call repairs it.
func (l *Layout) Corrupt(d digest.Digest) {
	content := must(os.ReadFile(l.Path(d)))
	content[len(content)/2] ^= 1
	check(os.WriteFile(l.Path(d), content, 0o644))
}

func (l *Layout) writeIndex() {
	l.writeJSON(v1.ImageIndexFile, index(l.entries))
}

func (l *Layout) writeJSON(name string, value any) {
	check(os.WriteFile(filepath.Join(l.Dir, name), must(json.Marshal(value)), 0o644))
}
