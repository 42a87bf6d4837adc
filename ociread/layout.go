package ociread

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// annotationImageName holds the full name in what containerd and Docker export.
const annotationImageName = "io.containerd.image.name"

// files is a folder or an archive. It opens regular files by slash-separated
// name.
type files interface {
	io.Closer
	open(name string) (io.ReadCloser, error)
}

type folder string

func (f folder) open(name string) (io.ReadCloser, error) {
	return openRegular(filepath.Join(string(f), filepath.FromSlash(name)))
}

func (folder) Close() error { return nil }

func openRegular(name string) (*os.File, error) {
	// Opening a FIFO would block, and a device may never end.
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	return os.Open(name)
}

func readFile(from files, name string, limit int64) ([]byte, error) {
	file, err := from.open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readAtMost(file, name, limit)
}

// A layout is a store in the OCI image layout format.
type layout struct {
	files
	catalog
	entries []v1.Descriptor
}

func openLayoutDir(repo Reference) (*layout, error) {
	if info, err := os.Stat(repo.Location); err == nil && !info.IsDir() {
		return nil, &Error{
			Err:    fmt.Errorf("%s is not a folder", repo.Location),
			Advice: "name an archive with oci-archive: or docker-archive:",
		}
	}
	l, err := openLayout(repo, folder(repo.Location))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &NotFoundError{What: "OCI layout " + repo.Location, Advice: "name the folder that holds index.json and blobs"}
	}
	return l, err
}

func openLayout(repo Reference, from files) (*layout, error) {
	raw, err := readFile(from, v1.ImageIndexFile, maxListingSize)
	if err != nil {
		return nil, err
	}
	var index v1.Index
	if err := json.Unmarshal(raw, &index); err != nil {
		return nil, fmt.Errorf("%s: index.json is not a valid index: %w", repo, err)
	}
	l := &layout{files: from, catalog: catalog{repo: repo}, entries: index.Manifests}
	for _, desc := range index.Manifests {
		if err := checkDescriptor(desc); err != nil {
			return nil, fmt.Errorf("%s: index.json: %w", repo, err)
		}
		l.add(desc, desc.Annotations[v1.AnnotationRefName], desc.Annotations[annotationImageName])
	}
	return l, nil
}

func (l *layout) manifest(_ context.Context, ref Reference) ([]byte, v1.Descriptor, error) {
	want, err := l.find(ref)
	if err != nil {
		return nil, want, err
	}
	raw, err := readFile(l.files, blobPath(want.Digest), maxManifestSize)
	if errors.Is(err, fs.ErrNotExist) {
		err = &NotFoundError{
			What:   fmt.Sprintf("manifest %s of %s", want.Digest, l.repo),
			Advice: "a copy often holds one platform of several; choose that one with --platform, or copy them all",
		}
	}
	return raw, want, err
}

func (l *layout) blob(_ context.Context, desc v1.Descriptor) (io.ReadCloser, error) {
	file, err := l.open(blobPath(desc.Digest))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missingBlob(l.repo, desc)
	}
	return file, err
}

// whole is false where docker save's manifest.json knows better than its
// index.json. Docker leaves untagged images out of that, and version 25.0 wrote
// manifests whose layers are null.
func (l *layout) whole(ctx context.Context) bool {
	return len(l.entries) > 0 && !slices.ContainsFunc(l.entries, func(desc v1.Descriptor) bool {
		raw, _, err := l.manifest(ctx, l.repo.WithDigest(desc.Digest))
		if err != nil {
			return false
		}
		doc, err := parseDocument(desc, raw)
		return err == nil && doc.Manifest != nil && doc.Manifest.Layers == nil
	})
}

// referrers finds those that ORAS lists in index.json without a tag.
func (l *layout) referrers(ctx context.Context, subject digest.Digest) ([]v1.Descriptor, error) {
	var found []v1.Descriptor
	for _, desc := range l.entries {
		if desc.Annotations[v1.AnnotationRefName] != "" || desc.Digest == subject {
			continue
		}
		raw, _, err := l.manifest(ctx, l.repo.WithDigest(desc.Digest))
		if err != nil {
			return nil, err
		}
		var manifest v1.Manifest
		if json.Unmarshal(raw, &manifest) == nil && manifest.Subject != nil && manifest.Subject.Digest == subject {
			found = append(found, desc)
		}
	}
	return found, nil
}

func blobPath(d digest.Digest) string {
	return path.Join(v1.ImageBlobsDir, d.Algorithm().String(), d.Encoded())
}
