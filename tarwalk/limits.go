package tarwalk

import (
	"fmt"
	"io"
	"sync/atomic"
)

// Each limit is above what real images need. docs/limits.md lists them, with
// those of the index package.
const (
	// A layer, and an image as a whole, may unpack to maxExpansion times its size, within these bounds.
	maxExpansion      = 100
	unpackedAllowance = 8 << 30
	maxUnpacked       = 128 << 30

	// maxWindow is the most that the zstd command decodes without being told to.
	maxWindow = 128 << 20
	// maxImageIndex bounds the indexes of all the layers read of one image.
	maxImageIndex = 256 << 20
	// maxInMemory bounds the layers that no folder has room for.
	maxInMemory = 512 << 20
)

func unpackedLimit(size int64) int64 {
	return max(unpackedAllowance, min(size, maxUnpacked/maxExpansion)*maxExpansion)
}

func tooLarge(size int64) error {
	return &LimitError{Limit: unpackedLimit(size), Unit: fmt.Sprintf("bytes unpacked from %d", size)}
}

// A tally adds up the layers read of one image.
type tally struct {
	// packed counts the unread layers too.
	packed     int64
	tar, index atomic.Int64
}

func (t *tally) add(u *unpacked) {
	t.tar.Add(u.info.TarSize)
	t.index.Add(int64(len(u.index)))
}

func (t *tally) check() error {
	switch {
	case t.tar.Load() > unpackedLimit(t.packed):
		return fmt.Errorf("the layers together are %w", tooLarge(t.packed))
	case t.index.Load() > maxImageIndex:
		return fmt.Errorf("the layers together are %w", &LimitError{Limit: maxImageIndex, Unit: "bytes of names and attributes"})
	}
	return nil
}

type limitedTar struct {
	tar   io.Reader
	layer Layer
	size  int64
}

func limitTar(tar io.Reader, layer Layer) *limitedTar {
	return &limitedTar{tar: tar, layer: layer}
}

func (l *limitedTar) Read(p []byte) (int, error) {
	n, err := l.tar.Read(p)
	l.size += int64(n)
	if l.size > unpackedLimit(l.layer.Size) {
		return 0, tooLarge(l.layer.Size)
	}
	return n, err
}
