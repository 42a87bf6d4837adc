//go:build unix

package document

import (
	"os"
	"syscall"
)

// copyOwner keeps root, as in a container, from taking over a user's file.
func copyOwner(file *os.File, old os.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid)) // only root may give a file away
	}
}
