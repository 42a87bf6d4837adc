package kernel

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// Families and types of socket.
const (
	familyUnix    = 1
	familyIPv4    = 2
	familyIPv6    = 10
	familyNetlink = 16

	typeStream   = 1
	typeDatagram = 2
	typeRaw      = 3
	typePackets  = 5
)

// network is the state of the guest's loopback.
type network struct {
	bound    []*socket
	lastPort uint16
	// attempts holds what the guest tried to reach, and could not.
	attempts []string
}

// An address is a sockaddr of any family.
type address struct {
	family uint16
	ip     netip.AddrPort
	// path is a Unix socket's name, and node its file unless that is abstract.
	path string
	node *overlay.Node
}

func decodeAddress(raw []byte) address {
	failIf(len(raw) < 2, errno.EINVAL)
	a := address{family: binary.LittleEndian.Uint16(raw)}
	switch {
	case a.family == familyUnix && len(raw) > 2 && raw[2] != 0:
		a.path, _, _ = strings.Cut(string(raw[2:]), "\x00")
	case a.family == familyUnix:
		a.path = string(raw[2:])
	case a.family == familyIPv4 && len(raw) >= 16:
		a.ip = netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:])), binary.BigEndian.Uint16(raw[2:]))
	case a.family == familyIPv6 && len(raw) >= 24:
		a.ip = netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:])).Unmap(), binary.BigEndian.Uint16(raw[2:]))
	case a.family != familyNetlink:
		fail(errno.EAFNOSUPPORT)
	}
	return a
}

func (a address) encode() []byte {
	raw := binary.LittleEndian.AppendUint16(nil, a.family)
	port, ip := binary.BigEndian.AppendUint16(nil, a.ip.Port()), a.ip.Addr().As16()
	switch a.family {
	case familyIPv4:
		return slices.Concat(raw, port, ip[12:], make([]byte, 8))
	case familyIPv6:
		return slices.Concat(raw, port, make([]byte, 4), ip[:], make([]byte, 4))
	case familyNetlink:
		return append(raw, make([]byte, 10)...)
	}
	return append(raw, a.path...)
}

func (a address) isInternet() bool { return a.family == familyIPv4 || a.family == familyIPv6 }

func (a address) isLocal() bool {
	return !a.isInternet() || a.ip.Addr().IsLoopback() || a.ip.Addr().IsUnspecified()
}

// overlaps reports whether a connection to one address could reach a socket bound to the other.
func (a address) overlaps(b address) bool {
	if !a.isInternet() || !b.isInternet() {
		return a.family == familyUnix && b.family == familyUnix && a.node == b.node && (a.node != nil || a.path == b.path)
	}
	x, y := a.ip.Addr(), b.ip.Addr()
	return a.ip.Port() == b.ip.Port() && (x == y || x.Is4() == y.Is4() && (x.IsUnspecified() || y.IsUnspecified()))
}

func (a address) String() string {
	if a.isInternet() {
		return a.ip.String()
	}
	return strings.Replace(a.path, "\x00", "@", 1)
}

// A socket is connected once it has an endpoint.
type socket struct {
	k    *Kernel
	kind word
	*endpoint
	local, peer address
	options     map[[2]uint32]uint32

	listening bool
	backlog   []*socket
	// failure is what the next call reports, after a datagram that nothing took.
	failure errno.Errno
	changes uint64
}

func (k *Kernel) newSocket(family uint16, kind word, e *endpoint) *socket {
	return &socket{k: k, kind: kind, endpoint: e, local: address{family: family}, options: map[[2]uint32]uint32{}}
}

func (s *socket) isUDP() bool { return s.kind == typeDatagram && s.local.isInternet() }

func (s *socket) takeFailure() (failure errno.Errno) {
	failure, s.failure = s.failure, 0
	return failure
}

func (s *socket) peek() ([]byte, error) {
	switch {
	case s.endpoint != nil:
		return s.endpoint.peek()
	case !s.isUDP():
		return nil, errno.ENOTCONN
	case s.failure != 0:
		return nil, s.takeFailure()
	}
	return nil, errno.EAGAIN
}

func (s *socket) read(p []byte) (int, error) {
	if _, err := s.peek(); err != nil {
		return 0, err
	}
	return s.endpoint.read(p)
}

func (s *socket) buffered() int {
	if s.endpoint == nil {
		return 0
	}
	return s.endpoint.buffered()
}

func (s *socket) write(p []byte) (int, error) {
	switch {
	case s.local.family == familyNetlink:
		return s.answerNetlink(p)
	case s.isUDP():
		return len(p), s.sendDatagram(s.peer, p)
	case s.endpoint == nil:
		return 0, errno.ENOTCONN
	}
	return s.endpoint.write(p)
}

func (s *socket) poll() (events, uint64) {
	switch {
	case s.listening:
		return when(len(s.backlog) > 0, canRead), s.changes
	case s.endpoint == nil:
		return canWrite | when(s.failure != 0, hasError) | when(!s.isUDP(), hungUp), s.changes
	}
	// Unlike a pipe, a socket hangs up only once both directions have ended.
	ready, changes := s.endpoint.poll()
	noInput, noOutput := s.in == nil || ready&hungUp != 0, s.out == nil || ready&hasError != 0
	ready &^= alwaysTold
	ready |= when(noInput, canRead|peerHungUp) | when(noOutput, canWrite) | when(noInput && noOutput, hungUp)
	return ready, changes + s.changes
}

func (s *socket) close() {
	if s.endpoint != nil {
		s.endpoint.close()
	}
	for _, waiting := range s.backlog {
		waiting.close()
	}
	s.k.pool.Budget.Refund(int64(len(s.backlog)) * fileSize)
	s.backlog = nil
	s.k.bound = slices.DeleteFunc(s.k.bound, func(other *socket) bool { return other == s })
}

// bindTo takes a free port in place of port 0.
func (s *socket) bindTo(a address) {
	taken := func(other *socket) bool { return other.kind == s.kind && other.local.overlaps(a) }
	s.k.pool.Work += int64(len(s.k.bound)) * pollWork
	if a.isInternet() && a.ip.Port() == 0 {
		a.ip = netip.AddrPortFrom(a.ip.Addr(), s.k.freePort())
	}
	failIf(slices.ContainsFunc(s.k.bound, taken), errno.EADDRINUSE)
	s.local = a
	s.k.bound = append(s.k.bound, s)
}

func (k *Kernel) freePort() uint16 {
	const first, count = 32768, 28000
	k.lastPort = (k.lastPort + 1) % count
	return first + k.lastPort
}

func (s *socket) receivesAt(to address) bool {
	const levelIPv6, optionV6Only = 41, 26
	dualStack := s.local.ip == netip.AddrPortFrom(netip.IPv6Unspecified(), to.ip.Port()) && s.options[[2]uint32{levelIPv6, optionV6Only}] == 0
	return s.local.overlaps(to) || dualStack
}

// listener returns the socket that a connection to an address reaches, or nil.
func (k *Kernel) listener(to address) *socket {
	k.pool.Work += int64(len(k.bound)) * pollWork
	if i := slices.IndexFunc(k.bound, func(s *socket) bool { return s.listening && s.receivesAt(to) }); i >= 0 {
		return k.bound[i]
	}
	return nil
}

// loopback returns the address that a connection to one has at both ends.
func loopback(a address, port uint16) address {
	ip := a.ip.Addr()
	switch {
	case !a.isInternet():
		return a
	case ip.Is4() && !ip.IsLoopback():
		ip = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case !ip.IsLoopback():
		ip = netip.IPv6Loopback()
	}
	return address{family: a.family, ip: netip.AddrPortFrom(ip, port)}
}

// enqueue makes a connection for a listener to accept, and returns the caller's end.
func (s *socket) enqueue(from, to address) *endpoint {
	s.k.pool.Budget.Spend(fileSize)
	near, far := s.k.newConnection()
	near.in.keepsBounds, near.out.keepsBounds = s.kind != typeStream, s.kind != typeStream
	accepted := s.k.newSocket(s.local.family, s.kind, far)
	accepted.local, accepted.peer = to, from
	accepted.local.family, accepted.peer.family = s.local.family, s.local.family
	s.backlog = append(s.backlog, accepted)
	s.changes++
	return near
}

// sendDatagram delivers nothing. It notes the name in a DNS query, which is how
// most attempts to reach the network begin.
func (s *socket) sendDatagram(to address, data []byte) error {
	const dnsPort = 53
	s.k.refuseDatagramsTo(to)
	switch {
	case to.family == 0:
		return errno.EDESTADDRREQ
	case to.ip.Port() == dnsPort && queriedName(data) != "":
		s.k.noteAttempt(queriedName(data))
	default:
		s.k.noteAttempt(to.String())
	}
	if !to.isLocal() {
		return errno.ENETUNREACH
	}
	if s.peer.family != 0 {
		s.failure = errno.ECONNREFUSED
		s.changes++
	}
	return nil
}

// refuseDatagramsTo stops the machine if a socket of the guest's own would get them.
func (k *Kernel) refuseDatagramsTo(to address) {
	k.pool.Work += int64(len(k.bound)) * pollWork
	if slices.ContainsFunc(k.bound, func(s *socket) bool { return s.kind == typeDatagram && s.receivesAt(to) }) {
		halt.Unsupported("datagrams between the guest's own sockets")
	}
}

func queriedName(query []byte) string {
	const headerSize, maxName = 12, 255
	var labels []string
	rest := query[min(len(query), headerSize):min(len(query), headerSize+maxName)]
	for len(rest) > 0 && 0 < rest[0] && int(rest[0]) < len(rest) {
		label := rest[1 : 1+int(rest[0])]
		labels, rest = append(labels, string(label)), rest[1+len(label):]
	}
	return strings.Join(labels, ".")
}

func (k *Kernel) noteAttempt(target string) {
	const maxAttempts = 50
	// libc asks for its cache of names before every look-up.
	if len(k.attempts) < maxAttempts && !slices.Contains(k.attempts, target) && !strings.HasSuffix(target, "/nscd/socket") {
		k.attempts = append(k.attempts, target)
	}
}
