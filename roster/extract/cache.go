package extract

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/rollcall/rollcall/ociread"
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
