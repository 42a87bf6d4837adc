package kernel

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
)

// A netlinkHeader is a struct nlmsghdr.
type netlinkHeader struct {
	Length        uint32
	Type, Flags   uint16
	Sequence, PID uint32
}

// Types of netlink message.
const (
	netlinkDone       = 3
	netlinkLink       = 16
	netlinkGetLinks   = 18
	netlinkAddress    = 20
	netlinkGetAddress = 22
)

// answerNetlink lists the one interface, as getifaddrs asks. It has no routes.
func (s *socket) answerNetlink(request []byte) (int, error) {
	var asked netlinkHeader
	size, err := binary.Decode(request, binary.LittleEndian, &asked)
	if err != nil || s.in == nil || !s.in.hasRoom() {
		return 0, errno.EINVAL
	}
	reply := func(kind uint16, parts ...[]byte) {
		const multipart = 2
		body := slices.Concat(parts...)
		header, _ := binary.Append(nil, binary.LittleEndian, netlinkHeader{uint32(size + len(body)), kind, multipart, asked.Sequence, 0})
		s.in.put(append(header, body...))
	}
	name := []byte("lo\x00")
	switch asked.Type {
	case netlinkGetLinks:
		// The device is a loopback, of index 1, that is up and running.
		link := []byte{0, 0, 0x04, 0x03, 1, 0, 0, 0, 0x49, 0, 1, 0, 0, 0, 0, 0}
		const hardwareAddress, interfaceName, mtu = 1, 3, 4
		reply(netlinkLink, link, attribute(interfaceName, name), attribute(hardwareAddress, make([]byte, 6)), attribute(mtu, []byte{0, 0, 1, 0}))
	case netlinkGetAddress:
		const permanent, hostScope, peer, local, label = 0x80, 254, 1, 2, 3
		v4, v6 := []byte{127, 0, 0, 1}, netip.IPv6Loopback().AsSlice()
		reply(netlinkAddress, []byte{familyIPv4, 8, permanent, hostScope, 1, 0, 0, 0}, attribute(peer, v4), attribute(local, v4), attribute(label, name))
		reply(netlinkAddress, []byte{familyIPv6, 128, permanent, hostScope, 1, 0, 0, 0}, attribute(peer, v6))
	}
	reply(netlinkDone, make([]byte, 4))
	return len(request), nil
}

func attribute(kind byte, value []byte) []byte {
	return slices.Concat([]byte{byte(4 + len(value)), 0, kind, 0}, value, make([]byte, -len(value)&3))
}
