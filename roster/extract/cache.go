package extract

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/tarwalk"
)

// ErrNoCacheFolder reports that neither the system nor the user names one.
var ErrNoCacheFolder error = &ociread.Error{Err: errors.New("this user has no cache folder"), Advice: "name one in ROLLCALL_CACHE"}

// UserCache returns the cache that the command uses: the one that ROLLCALL_CACHE
// and ROLLCALL_CACHE_LIMIT describe, by default in the user's cache folder.
func UserCache() (*tarwalk.Cache, error) {
	cache := &tarwalk.Cache{Dir: os.Getenv("ROLLCALL_CACHE"), Limit: tarwalk.DefaultCacheLimit}
	if cache.Dir == "" {
		dir, err := os.UserCacheDir()
		if err != nil {
			return nil, ErrNoCacheFolder
		}
		cache.Dir = filepath.Join(dir, "rollcall")
	}
	if text := os.Getenv("ROLLCALL_CACHE_LIMIT"); text != "" {
		limit, err := humanize.ParseBytes(text)
		cache.Limit = int64(limit)
		if err != nil || cache.Limit <= 0 {
			return nil, fmt.Errorf("ROLLCALL_CACHE_LIMIT is %q, not a size such as 500MB or 10GiB", text)
		}
	}
	return cache, nil
}

// WithoutSecrets returns a cache for [ociread.Options] that keeps no config whose
// Env, command or history holds what looks like a secret.
func WithoutSecrets(cache ociread.Cache) ociread.Cache { return discreet{cache} }

type discreet struct{ ociread.Cache }

func (c discreet) Put(key digest.Digest, data []byte) {
	var image v1.Image
	_ = json.Unmarshal(data, &image) // a manifest has none of these fields
	command := slices.Concat(image.Config.Entrypoint, image.Config.Cmd)
	for _, step := range image.History {
		command = append(command, step.CreatedBy)
	}
	if len(secret.FoundIn(image.Config.Env, command)) == 0 {
		c.Cache.Put(key, data)
	}
}
