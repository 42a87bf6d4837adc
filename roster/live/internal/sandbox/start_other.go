//go:build !linux

package sandbox

import (
	"context"
	"net/netip"
	"os"
)

var errNotLinux = &UnavailableError{
	Reason: "it needs Linux",
	Remedy: "run rollcall in a Linux virtual machine, or leave out --live",
}

func findBubblewrap() (string, error) { return "", errNotLinux }

// Start always fails on this system.
func Start(context.Context, Spec) (*Process, error) { return nil, errNotLinux }

// Unread is of use only with a sandbox.
func Unread(*os.File) bool { return false }

// Dial is of use only with a sandbox.
func (*Process) Dial(context.Context, netip.AddrPort) (*os.File, error) { return nil, errNotLinux }

// Listeners is of use only with a sandbox.
func (*Process) Listeners() []netip.AddrPort { return nil }
