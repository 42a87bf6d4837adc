package ocitest

import (
	"archive/tar"
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// An Entry is one member of a layer. A whiteout is an empty [File] whose name
// starts with ".wh.".
type Entry struct {
	tar.Header
	Body string
}

// File returns a regular file.
func File(name, body string) Entry {
	return Entry{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(body))}, body}
}

// Executable returns a regular file that anyone may run.
func Executable(name, body string) Entry {
	entry := File(name, body)
	entry.Mode = 0o755
	return entry
}

// Dir returns a folder.
func Dir(name string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: 0o755}}
}

// Symlink returns a symbolic link.
func Symlink(name, target string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777}}
}

// Hardlink returns a second name for an earlier entry.
func Hardlink(name, target string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeLink, Name: name, Linkname: target, Mode: 0o644}}
}

// A Layer is a tar and the blob that stores it.
type Layer struct {
	Tar       []byte
	Blob      []byte
	MediaType string
	// CreatedBy is the layer's line in the image's history.
	CreatedBy string
	// Then holds the lines that follow it and add no layer, such as a CMD.
	Then []string
}

// Tar returns a gzip layer of the entries, in their order. It panics if tar
// cannot express one.
func Tar(entries ...Entry) Layer {
	var archive, blob bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, entry := range entries {
		if entry.ModTime.IsZero() {
			entry.ModTime = time.Unix(0, 0)
		}
		check(w.WriteHeader(&entry.Header))
		must(w.Write([]byte(entry.Body)))
	}
	check(w.Close())
	zw := gzip.NewWriter(&blob)
	must(zw.Write(archive.Bytes()))
	check(zw.Close())
	return Layer{Tar: archive.Bytes(), Blob: blob.Bytes(), MediaType: v1.MediaTypeImageLayerGzip}
}

// Files returns a gzip layer of regular files, given by name and content.
func Files(files map[string]string) Layer {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entries = append(entries, File(name, files[name]))
	}
	return Tar(entries...)
}

// Plain returns the layer uncompressed.
func (l Layer) Plain() Layer {
	l.Blob, l.MediaType = l.Tar, v1.MediaTypeImageLayer
	return l
}

// Zstd returns the layer compressed with zstd.
func (l Layer) Zstd() Layer {
	encoder := must(zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1)))
	l.Blob, l.MediaType = encoder.EncodeAll(l.Tar, nil), v1.MediaTypeImageLayerZstd
	return l
}

// By returns the layer with its line of history, and those that follow it.
func (l Layer) By(step string, then ...string) Layer {
	l.CreatedBy, l.Then = step, then
	return l
}

func check(err error) {
	if err != nil {
		panic("ocitest: " + err.Error())
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
