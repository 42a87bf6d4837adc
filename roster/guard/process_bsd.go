//go:build unix && !linux

package guard

import "syscall"

// tiedToParent can only give the server a group. If the guard is killed, the
// server sees its input end.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
