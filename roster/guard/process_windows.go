package guard

import (
	"os"
	"syscall"
)

// terminate is all that Windows can send.
var terminate = os.Kill

func tiedToParent() *syscall.SysProcAttr { return nil }

func signalGroup(leader *os.Process, signal os.Signal) {
	_ = leader.Signal(signal) // it may be gone
}
