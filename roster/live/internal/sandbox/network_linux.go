package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A socket belongs to the network that it was made in, whoever uses it later. Only
// a process of one thread can join the sandbox's user namespace, which it takes to
// enter its network. So bubblewrap joins, and runs this very program as a helper
// that makes sockets there and hands them back. The helper is outside the
// sandbox's other namespaces, where the server cannot reach it.
const (
	helperArgument = "--rollcall-sandbox-sockets"
	socketsAtOnce  = 32
)

// The files that the helper inherits after the standard three, in order.
const (
	replyFD = 3 + iota
	networkFD
	programFD
	usersFD
)

func init() {
	if len(os.Args) != 3 || os.Args[1] != helperArgument {
		return
	}
	if err := handOverSockets(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func handOverSockets(familyNumber string) error {
	runtime.LockOSThread()
	family, err := strconv.Atoi(familyNumber)
	if err = cmp.Or(err, unix.Setns(networkFD, unix.CLONE_NEWNET)); err != nil {
		return err
	}
	sockets := make([]int, socketsAtOnce)
	for i := range sockets {
		if sockets[i], err = unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK, 0); err != nil {
			return err
		}
	}
	return unix.Sendmsg(replyFD, []byte{0}, unix.UnixRights(sockets...), nil, 0)
}

// fetchSockets runs the helper.
func fetchSockets(ctx context.Context, pid, family int) ([]int, error) {
	path, err := findBubblewrap()
	if err != nil {
		return nil, err
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer unix.Close(pair[0])
	var theirs descriptors
	defer theirs.close()
	theirs.add(os.NewFile(uintptr(pair[1]), "reply"), nil)
	theirs.add(os.Open(fmt.Sprintf("/proc/%d/ns/net", pid)))
	theirs.add(os.Open("/proc/self/exe"))
	if theirs.err != nil {
		return nil, theirs.err
	}
	users, err := unix.IoctlRetInt(int(theirs.files[1].Fd()), unix.NS_GET_USERNS)
	if err != nil {
		return nil, err
	}
	theirs.add(os.NewFile(uintptr(users), "users"), nil)

	helper := exec.CommandContext(ctx, path, "--userns", strconv.Itoa(usersFD), "--cap-add", "CAP_SYS_ADMIN", "--die-with-parent", "--dev-bind", "/", "/",
		"--", "/proc/self/fd/"+strconv.Itoa(programFD), helperArgument, strconv.Itoa(family))
	helper.Env, helper.Dir, helper.ExtraFiles = []string{}, "/", theirs.files
	helper.SysProcAttr = &syscall.SysProcAttr{Credential: owner()}
	if said, err := helper.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, bytes.TrimSpace(said))
	}
	control := make([]byte, unix.CmsgSpace(4*socketsAtOnce))
	_, n, _, _, err := unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC|unix.MSG_DONTWAIT)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:n])
	if len(messages) == 0 {
		return nil, cmp.Or(err, errors.New("no socket came"))
	}
	return unix.ParseUnixRights(&messages[0])
}

// Dial connects to an address in the sandbox's own network.
func (p *Process) Dial(ctx context.Context, address netip.AddrPort) (*os.File, error) {
	family, target := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())})
	if address.Addr().Is4() {
		family, target = unix.AF_INET, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.done:
		return nil, p.err
	default:
	}
	if len(p.spare[family]) == 0 {
		sockets, err := fetchSockets(ctx, p.pid, family)
		if err != nil {
			return nil, fmt.Errorf("entering the sandbox's network: %w", err)
		}
		for _, socket := range sockets {
			p.spare[family] = append(p.spare[family], os.NewFile(uintptr(socket), "socket"))
		}
	}
	socket := p.spare[family][0]
	p.spare[family] = p.spare[family][1:]
	raw, err := socket.SyscallConn()
	if err == nil {
		_ = raw.Control(func(fd uintptr) { err = unix.Connect(int(fd), target) })
	}
	// The first write waits for the connection, and reports its failure.
	if err != nil && !errors.Is(err, unix.EINPROGRESS) {
		socket.Close()
		return nil, err
	}
	return socket, nil
}

// Listeners returns an address for each TCP port on which the sandbox listens, in
// the order of the ports.
func (p *Process) Listeners() []netip.AddrPort {
	const listening = "0A"
	var found []netip.AddrPort
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/%s", p.pid, table)) // it may have ended
		for line := range strings.Lines(string(text)) {
			if fields := strings.Fields(line); len(fields) > 3 && fields[3] == listening {
				found = append(found, parseAddress(fields[1]))
			}
		}
	}
	slices.SortStableFunc(found, func(a, b netip.AddrPort) int { return cmp.Compare(a.Port(), b.Port()) })
	return slices.CompactFunc(found, func(a, b netip.AddrPort) bool { return a.Port() == b.Port() })
}

// parseAddress reads the kernel's "0100007F:1F90": words of 32 bits in the host's
// order, then the port. Linux takes a connection to the unspecified address for one
// to loopback.
func parseAddress(text string) netip.AddrPort {
	words, portText, _ := strings.Cut(text, ":")
	var raw []byte
	for ; len(words) >= 8; words = words[8:] {
		word, _ := strconv.ParseUint(words[:8], 16, 32)
		raw = binary.NativeEndian.AppendUint32(raw, uint32(word))
	}
	ip, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portText, 16, 16)
	return netip.AddrPortFrom(ip.Unmap(), uint16(port))
}
