package tarwalk

import (
	"archive/tar"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/tarwalk/internal/blockfile"
	"github.com/rollcall/rollcall/tarwalk/internal/index"
)

// An unpacked layer is its tree and the bytes of its files, end to end. Those
// can be read at random, so no layer is inflated twice.
type unpacked struct {
	info     LayerInfo
	index    index.Index
	contents *blockfile.Reader // nil if only the names were kept
	storage  io.Closer         // what holds the contents
}

// extras are what may be kept of a layer besides its tree. Each has its cost.
type extras int

const (
	withContents extras = 1 << iota
	withDiffID
)

func (u *unpacked) extras() (has extras) {
	if u != nil && u.contents != nil {
		has |= withContents
	}
	if u != nil && u.info.DiffID != "" {
		has |= withDiffID
	}
	return has
}

func (u *unpacked) close() {
	if u != nil && u.storage != nil {
		_ = u.storage.Close() // nothing is lost: it can be unpacked again
	}
}

// unpack streams a layer. It copies the files to contents, unless that is nil.
func unpack(ctx context.Context, layer Layer, want extras, contents *blockfile.Writer) (*unpacked, error) {
	u := &unpacked{info: LayerInfo{Digest: layer.Digest, Size: layer.Size, Read: true}}
	tree := index.NewBuilder()
	err := withTar(ctx, layer, func(stream *limitedTar, compression string) error {
		diffID, hash := digest.SHA256.Digester(), io.Discard
		// A plain tar is the blob itself, which is being hashed already.
		isBlob := compression == "none" && layer.Digest.Algorithm() == digest.SHA256
		if want&withDiffID != 0 && !isBlob {
			hash = diffID.Hash()
		}
		if err := walk(ctx, layer, tar.NewReader(io.TeeReader(stream, hash)), tree, contents); err != nil {
			return err
		}
		if _, err := io.Copy(hash, stream); err != nil {
			return fmt.Errorf("after the last entry: %w", err)
		}
		if isBlob {
			u.info.DiffID = layer.Digest
		} else if want&withDiffID != 0 {
			u.info.DiffID = diffID.Digest()
		}
		u.info.Compression, u.info.TarSize = compression, stream.size
		return nil
	})
	if err != nil {
		return nil, err
	}
	u.info.Files, u.info.Folders, u.info.Whiteouts = tree.Files, tree.Folders, tree.Whiteouts
	u.index = tree.Finish()
	return u, nil
}

func walk(ctx context.Context, layer Layer, archive *tar.Reader, tree *index.Builder, contents *blockfile.Writer) error {
	for offset := int64(0); ctx.Err() == nil; {
		header, err := archive.Next()
		if err == io.EOF {
			return nil
		}
		// No name is insecure here: each is cleaned, and none becomes a real path.
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return fmt.Errorf("not a readable tar, plain or in gzip or zstd: %w", err)
		}
		if err := tree.Add(header, offset); err != nil {
			return err
		}
		if !index.HasContents(header) {
			continue
		}
		// Going by the header refuses at once, and counts the holes of sparse files.
		if header.Size > unpackedLimit(layer.Size)-offset {
			return tooLarge(layer.Size)
		}
		offset += header.Size
		if contents != nil {
			if _, err := contents.ReadFrom(archive); err != nil {
				return fmt.Errorf("entry %.200q: %w", header.Name, err)
			}
		}
	}
	return context.Cause(ctx)
}

// finish ends a stored layer with a line of JSON and the index, and returns the
// contents and the size of the whole.
func (u *unpacked) finish(w *blockfile.Writer) (*blockfile.Reader, int64, error) {
	info, err := json.Marshal(u.info)
	if err != nil {
		return nil, 0, err
	}
	return w.Finish(append(info, '\n'), u.index)
}

// reopen reads what [unpacked.finish] stored, if that is this layer.
func reopen(layer Layer, storage io.ReaderAt, size int64) (*unpacked, error) {
	contents, tail, err := blockfile.Open(storage, size)
	if err != nil {
		return nil, err
	}
	info, tree, _ := bytes.Cut(tail, []byte("\n"))
	u := &unpacked{index: tree, contents: contents}
	if err := json.Unmarshal(info, &u.info); err != nil {
		return nil, err
	}
	if u.info.Digest != layer.Digest || u.info.Size != layer.Size {
		return nil, ErrMismatch
	}
	return u, nil
}
