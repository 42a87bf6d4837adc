package tarwalk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rollcall/rollcall/tarwalk/internal/blockfile"
)

// DefaultCacheLimit is the size of a [Cache] that states none.
const DefaultCacheLimit = 2 << 30

// An entry is one file, named for its digest and what it holds. The number
// changes with the format and with the rules by which a layer is read.
const (
	wholeSuffix = ".1.layer"
	namesSuffix = ".1.names"
	noteSuffix  = ".1.note"
	draftPrefix = "draft-"
	// A draft that has not grown for this long has lost its process.
	draftLife = 10 * time.Minute
)

// ownFile keeps the cache from deleting what others put in its folder.
var ownFile = regexp.MustCompile(`^(sha\d+-[0-9a-f]+\.\d+\.(layer|names|note)|draft-[A-Z2-7]{26,})$`)

// A Cache is a folder of unpacked layers, keyed by digest. Any number of
// processes may share one, and be killed at any moment. It never changes an
// answer: an entry that is damaged is unpacked again, and a folder that cannot
// be written is done without.
type Cache struct {
	Dir string
	// Limit is the most bytes to keep. The layers used longest ago go first.
	Limit int64

	mu    sync.Mutex
	added int64 // bytes, since the last trim
}

// Usage is what a [Cache] holds.
type Usage struct {
	Layers int
	Bytes  int64
}

// Usage counts what the cache holds. A cache without a folder is empty.
func (c *Cache) Usage() (Usage, error) {
	files, err := c.files()
	var usage Usage
	layers := map[string]bool{}
	for _, file := range files {
		usage.Bytes += file.Size()
		if key, _, ok := strings.Cut(file.Name(), "."); ok && !strings.HasSuffix(file.Name(), noteSuffix) {
			layers[key] = true
		}
	}
	usage.Layers = len(layers)
	return usage, err
}

// Clear removes the cache's own files. Runs that are using them are not harmed.
func (c *Cache) Clear() error {
	files, err := c.files()
	for _, file := range files {
		if failed := os.Remove(filepath.Join(c.folder(), file.Name())); !errors.Is(failed, fs.ErrNotExist) {
			err = cmp.Or(err, failed)
		}
	}
	return err
}

func (c *Cache) folder() string { return filepath.Join(c.Dir, "layers") }
func (c *Cache) limit() int64   { return cmp.Or(c.Limit, DefaultCacheLimit) }

func entryName(layer Layer, suffix string) string {
	return string(layer.Digest.Algorithm()) + "-" + layer.Digest.Encoded() + suffix
}

func (c *Cache) path(layer Layer, suffix string) string {
	return filepath.Join(c.folder(), entryName(layer, suffix))
}

func (c *Cache) files() ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(c.folder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && ownFile.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	return files, err
}

// open returns the fullest sound entry for a layer, or nil.
func (c *Cache) open(layer Layer) *unpacked {
	if u := c.openEntry(layer, wholeSuffix); u != nil {
		return u
	}
	u := c.openEntry(layer, namesSuffix)
	if u != nil {
		u.close()
		u.contents, u.storage = nil, nil
	}
	return u
}

func (c *Cache) openEntry(layer Layer, suffix string) *unpacked {
	// Looking first also keeps a named pipe from blocking the run.
	if info, err := os.Lstat(c.path(layer, suffix)); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.OpenInRoot(c.folder(), entryName(layer, suffix))
	if err != nil {
		return nil
	}
	var u *unpacked
	info, err := file.Stat()
	if err == nil {
		u, err = reopen(layer, file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil
	}
	u.storage = file
	_ = os.Chtimes(c.path(layer, suffix), time.Time{}, time.Now()) // it may be read-only
	return u
}

// draft creates a file that no other process reads until it is committed.
func (c *Cache) draft() (*os.File, error) {
	if err := os.MkdirAll(c.folder(), 0o700); err != nil {
		return nil, fmt.Errorf("%w: %w", blockfile.ErrWrite, err)
	}
	return createIn(c.folder(), draftPrefix)
}

// commit makes a draft of this size an entry, or else removes it. Either way it
// stays open. There is no sync: the checksums catch what a power cut loses.
func (c *Cache) commit(draft *os.File, size int64, layer Layer, suffix string) bool {
	if size > c.limit() || os.Rename(draft.Name(), c.path(layer, suffix)) != nil {
		_ = os.Remove(draft.Name())
		return false
	}
	if suffix == wholeSuffix {
		_ = os.Remove(c.path(layer, namesSuffix))
	}
	c.mu.Lock()
	c.added += size
	c.mu.Unlock()
	c.trim(c.limit() / 8)
	return true
}

// keepNames stores a layer's tree without its contents, if it can.
func (c *Cache) keepNames(layer Layer, u *unpacked) {
	draft, err := c.draft()
	if err != nil {
		return
	}
	defer draft.Close()
	if _, size, err := u.finish(blockfile.NewWriter(draft)); err == nil {
		c.commit(draft, size, layer, namesSuffix)
	} else {
		_ = os.Remove(draft.Name())
	}
}

// trim enforces the limit, if more than slack bytes were added since it last did.
func (c *Cache) trim(slack int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.added <= slack {
		return
	}
	c.added = 0
	files, _ := c.files() // trim what could be listed
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var kept int64
	for _, file := range files {
		var excess bool
		if strings.HasPrefix(file.Name(), draftPrefix) {
			excess = time.Since(file.ModTime()) > draftLife
		} else {
			kept += file.Size()
			excess = kept > c.limit()
		}
		if excess {
			_ = os.Remove(filepath.Join(c.folder(), file.Name())) // another process may have been first
		}
	}
}
