package tarwalk

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
	"time"

	"github.com/opencontainers/go-digest"
)

// maxNoteSize keeps a damaged entry from filling memory.
const maxNoteSize = 64 << 20

// Get returns the note that [Cache.Put] stored under key, if it is still sound.
func (c *Cache) Get(key digest.Digest) ([]byte, bool) {
	if key.Validate() != nil {
		return nil, false
	}
	entry := Layer{Digest: key}
	// Looking first also keeps a named pipe from blocking the run.
	if info, err := os.Lstat(c.path(entry, noteSuffix)); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := os.OpenInRoot(c.folder(), entryName(entry, noteSuffix))
	if err != nil {
		return nil, false
	}
	defer file.Close()
	stored, err := io.ReadAll(io.LimitReader(file, sha256.Size+maxNoteSize))
	if err != nil || len(stored) < sha256.Size || !bytes.Equal(stored[:sha256.Size], checksum(key, stored[sha256.Size:])) {
		return nil, false
	}
	_ = os.Chtimes(c.path(entry, noteSuffix), time.Time{}, time.Now()) // it may be read-only
	return stored[sha256.Size:], true
}

// Put stores a small note, such as a manifest, if it can. Notes count towards the
// limit, and are removed as layers are.
func (c *Cache) Put(key digest.Digest, note []byte) {
	if key.Validate() != nil || len(note) > maxNoteSize {
		return
	}
	draft, err := c.draft()
	if err != nil {
		return
	}
	defer draft.Close()
	if n, err := draft.Write(append(checksum(key, note), note...)); err == nil {
		c.commit(draft, int64(n), Layer{Digest: key}, noteSuffix)
	} else {
		_ = os.Remove(draft.Name())
	}
}

func checksum(key digest.Digest, note []byte) []byte {
	hash := sha256.New()
	hash.Write([]byte(key))
	hash.Write(note)
	return hash.Sum(nil)
}
