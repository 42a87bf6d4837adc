package guard

import "syscall"

// tiedToParent ends the server even if the guard is killed.
func tiedToParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
