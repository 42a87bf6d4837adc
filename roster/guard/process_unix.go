//go:build unix

package guard

import (
	"os"
	"syscall"
)

var terminate os.Signal = syscall.SIGTERM

// signalGroup reaches the server behind a shell or another wrapper too.
func signalGroup(leader *os.Process, signal os.Signal) {
	_ = syscall.Kill(-leader.Pid, signal.(syscall.Signal)) // they may all be gone
}
