// Package tarwalk merges the layers of a container image into one [io/fs.FS],
// as a runtime would, and reads only the layers that an answer depends on.
//
// A [Store] streams each layer once, however many images share it, and may keep
// it in a [Cache]. [Store.Merge] stacks layers into an [FS]. Nothing from a layer
// is returned or cached until the whole blob has matched its digest.
//
// The package knows nothing of registries: a [Layer] says how to open its blob.
package tarwalk

import (
	"context"
	"io"
	"path"

	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/tarwalk/internal/index"
)

// SmallLayer is the size below which a layer costs about as little to read as
// to ask for.
const SmallLayer = 1 << 20

// A Layer is a tar, which may be compressed with gzip or zstd.
type Layer struct {
	// Digest and Size are those of the blob.
	Digest digest.Digest
	Size   int64
	// Open streams the blob. Reads must end soon after ctx does.
	Open func(ctx context.Context) (io.ReadCloser, error)

	// Verifies promises that the stream fails, in place of io.EOF, unless it has
	// that digest and size. The blob is then not hashed a second time.
	Verifies bool
	// Recheck has the blob streamed and verified even if the layer is cached.
	Recheck bool
	// Origin tells apart the places that hold one blob. A [Store] rechecks a blob,
	// or fails to read it, once for each.
	Origin string
	// Host groups origins that share their storage. Once one of them has served the
	// blob, Held stands in for the recheck of another, unless it reports false.
	Host string
	Held func(ctx context.Context) bool
}

// LayerInfo describes a layer of an [FS]. Only Digest and Size are known of one
// that is not Read.
type LayerInfo struct {
	Digest digest.Digest
	Size   int64
	// Read reports whether the layer was asked for, cached or not.
	Read bool

	// Compression is "gzip", "zstd" or "none", as the bytes show.
	Compression string
	TarSize     int64
	// DiffID is the SHA-256 digest of the tar, if [Options] asked for it.
	DiffID digest.Digest
	// Files counts the entries that are neither folders nor whiteouts.
	Files, Folders, Whiteouts int
}

// A LimitError reports a layer or an image that is past a limit.
type LimitError = index.LimitError

// Name spells a path in an image, such as "/app/server.js", as io/fs does.
func Name(p string) string {
	if p = path.Clean("/" + p); p != "/" {
		return p[1:]
	}
	return "."
}
