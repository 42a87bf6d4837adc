package kernel

import (
	"net/netip"

	"github.com/rollcall/rollcall/roster/live/internal/emulator/errno"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/halt"
	"github.com/rollcall/rollcall/roster/live/internal/emulator/overlay"
)

// Flags of send and recv.
const (
	messagePeek      = 0x2
	messageTruncated = 0x20
	messageDontWait  = 0x40
	messageWaitAll   = 0x100
	messageNoSignal  = 0x4000
)

func (t *thread) socketOf(fd word) *socket { return streamOf[*socket](t, fd, errno.ENOTSOCK) }

func (t *thread) socket(family, flags, protocol word) word {
	const tcp, udp = 6, 17
	s := t.k.newSocket(uint16(family), flags&0xf, nil)
	switch protocol := uint32(protocol); {
	case s.local.isInternet():
		failIf(s.kind == typeRaw, errno.EPERM)
		failIf(s.kind != typeStream && s.kind != typeDatagram || protocol != 0 && protocol != tcp && protocol != udp, errno.EPROTONOSUPPORT)
	case s.local.family == familyNetlink:
		failIf(protocol != 0, errno.EPROTONOSUPPORT)
		replies := t.k.newChannel()
		replies.keepsBounds = true
		s.endpoint, s.peer = newEndpoint(replies, replies), s.local
	case s.local.family != familyUnix:
		fail(errno.EAFNOSUPPORT)
	}
	return t.installStream(s, overlay.Socket, openReadWrite|flags&streamFlags)
}

func (t *thread) socketpair(family, flags, _, fds word) word {
	failIf(uint32(family) != familyUnix, errno.EOPNOTSUPP)
	near, far := t.k.newConnection()
	a, b := t.k.newSocket(familyUnix, flags&0xf, near), t.k.newSocket(familyUnix, flags&0xf, far)
	near.in.keepsBounds, near.out.keepsBounds = a.kind != typeStream, a.kind != typeStream
	a.peer, b.peer = b.local, a.local
	flags = openReadWrite | flags&streamFlags
	return t.installPair(fds, overlay.Socket, a, flags, b, flags)
}

func (t *thread) loadAddress(at, length word) address {
	const maxLength = 128
	failIf(uint32(length) > maxLength, errno.EINVAL)
	return decodeAddress(t.loadBytes(at, word(uint32(length))))
}

func (t *thread) storeAddress(a address, at, lengthAddress word) word {
	if at != 0 {
		raw := a.encode()
		t.storeBytes(at, t.load(lengthAddress, 4), raw)
		t.copyOut(lengthAddress, uint32(len(raw)))
	}
	return 0
}

func (a address) isFile() bool { return a.path != "" && a.path[0] != 0 }

func (t *thread) bind(fd, at, length word) word {
	s, a := t.socketOf(fd), t.loadAddress(at, length)
	failIf(a.family != s.local.family || s.local != address{family: a.family}, errno.EINVAL)
	failIf(!a.isLocal(), errno.EADDRNOTAVAIL)
	if a.isFile() {
		place := t.walk(t.cwd, a.path, false)
		failIf(place.Node != nil, errno.EADDRINUSE)
		a.node = t.create(place, overlay.Socket, 0o777)
	}
	if a.family != familyNetlink {
		s.bindTo(a)
	}
	return 0
}

func (t *thread) listen(fd word) word {
	s := t.socketOf(fd)
	failIf(s.kind == typeDatagram, errno.EOPNOTSUPP)
	failIf(s.endpoint != nil, errno.EINVAL)
	if s.local.isInternet() && !s.local.ip.IsValid() {
		everywhere := netip.IPv6Unspecified()
		if s.local.family == familyIPv4 {
			everywhere = netip.IPv4Unspecified()
		}
		s.bindTo(address{family: s.local.family, ip: netip.AddrPortFrom(everywhere, 0)})
	}
	s.listening, t.k.news = true, true
	return 0
}

func (t *thread) accept(fd, at, lengthAddress, flags word) word {
	s := t.socketOf(fd)
	failIf(!s.listening, errno.EINVAL)
	t.retry(t.file(fd), canRead, false, func() (int, error) {
		if len(s.backlog) == 0 {
			return 0, errno.EAGAIN
		}
		return 0, nil
	})
	accepted := s.backlog[0]
	t.storeAddress(accepted.peer, at, lengthAddress)
	opened := t.installStream(accepted, overlay.Socket, openReadWrite|flags&streamFlags)
	s.backlog = s.backlog[1:]
	t.k.pool.Budget.Refund(fileSize)
	return opened
}

func (t *thread) connect(fd, at, length word) word {
	s := t.socketOf(fd)
	if s.isUDP() && t.load(at, 2) == 0 {
		s.peer = address{}
		return 0
	}
	to := t.loadAddress(at, length)
	failIf(s.endpoint != nil || s.listening, errno.EISCONN)
	failIf(to.isInternet() != s.local.isInternet(), errno.EAFNOSUPPORT)
	var listener *socket
	failure := attempt(func() {
		failIf(!to.isLocal(), errno.ENETUNREACH)
		to = loopback(to, to.ip.Port())
		if to.isFile() {
			to.node = t.walk(t.cwd, to.path, true).Node
			failIf(to.node == nil, errno.ENOENT)
		}
		if s.kind == typeDatagram {
			t.k.refuseDatagramsTo(to)
		}
		listener = t.k.listener(to)
		failIf(listener == nil && !s.isUDP(), errno.ECONNREFUSED)
	})
	// Connecting a UDP socket sends nothing: programs do it to learn their own address.
	if failure != 0 && !s.isUDP() {
		t.k.noteAttempt(to.String())
	}
	failIf(failure != 0, failure)
	if to.isInternet() {
		port := s.local.ip.Port()
		if port == 0 {
			port = t.k.freePort()
		}
		s.local = loopback(to, port)
	}
	s.peer = to
	if !s.isUDP() {
		s.endpoint = listener.enqueue(s.local, to)
		s.changes++
	}
	return 0
}

func (t *thread) getsockname(fd, at, lengthAddress word) word {
	return t.storeAddress(t.socketOf(fd).local, at, lengthAddress)
}

func (t *thread) getpeername(fd, at, lengthAddress word) word {
	s := t.socketOf(fd)
	failIf(s.peer.family == 0, errno.ENOTCONN)
	return t.storeAddress(s.peer, at, lengthAddress)
}

// setsockopt only remembers a value, since a loopback has nothing to tune.
func (t *thread) setsockopt(fd, level, name, value, length word) word {
	const maxOptions = 32
	if s := t.socketOf(fd); uint32(length) >= 4 && len(s.options) < maxOptions {
		s.options[[2]uint32{uint32(level), uint32(name)}] = uint32(t.load(value, 4))
	}
	return 0
}

func (t *thread) getsockopt(fd, level, name, at, lengthAddress word) word {
	const socketLevel, kind, failure, sendBuffer, receiveBuffer, accepting, domain = 1, 3, 4, 7, 8, 30, 39
	s := t.socketOf(fd)
	value := s.options[[2]uint32{uint32(level), uint32(name)}]
	switch when(uint32(level) == socketLevel, uint32(name)) {
	case kind:
		value = uint32(s.kind)
	case failure:
		value = uint32(s.takeFailure())
	case sendBuffer, receiveBuffer:
		value = pipeCapacity
	case accepting:
		value = when(s.listening, uint32(1))
	case domain:
		value = uint32(s.local.family)
	}
	failIf(t.load(lengthAddress, 4) < 4, errno.EINVAL)
	t.copyOut(at, value)
	t.copyOut(lengthAddress, uint32(4))
	return 0
}

func (t *thread) shutdown(fd, how word) word {
	const reading, writing = 0, 1
	s := t.socketOf(fd)
	failIf(s.endpoint == nil, errno.ENOTCONN)
	if uint32(how) != writing {
		s.closeReading()
	}
	if uint32(how) != reading {
		s.closeWriting()
	}
	return 0
}

func (t *thread) sendMessage(fd word, b buffer, flags, to, toLength word) word {
	s := t.socketOf(fd)
	if !s.isUDP() || to == 0 {
		return t.transmit(t.file(fd), b, nil, flags)
	}
	data := t.room(b.size())
	b.advance(data, t.memory().Read)
	t.k.written.Spend(int64(len(data)))
	check(s.sendDatagram(t.loadAddress(to, toLength), data))
	return word(len(data))
}

func (t *thread) receiveMessage(fd word, b buffer, flags, from, fromLength word) (total word) {
	s, f := t.socketOf(fd), t.file(fd)
	dontWait := flags&messageDontWait != 0
	var next []byte
	t.retry(f, canRead, dontWait, func() (_ int, err error) {
		next, err = s.peek()
		return 0, err
	})
	t.storeAddress(s.peer, from, fromLength)
	if flags&messagePeek != 0 {
		total = min(word(len(next)), b.size())
		b.advance(next[:total], t.memory().Write)
		t.k.pool.Work += int64(total / bytesPerInstruction)
	} else {
		total = t.receive(f, b, nil, dontWait)
		for got := total; got > 0 && flags&messageWaitAll != 0 && s.kind == typeStream; total += got {
			got = t.receive(f, b, nil, dontWait)
		}
	}
	if flags&messageTruncated != 0 && s.kind != typeStream {
		return word(len(next))
	}
	return total
}

func (t *thread) sendto(fd, data, size, flags, to, toLength word) word {
	return t.sendMessage(fd, buffer{{data, size}}, flags, to, toLength)
}

func (t *thread) recvfrom(fd, data, size, flags, from, fromLength word) word {
	return t.receiveMessage(fd, buffer{{data, size}}, flags, from, fromLength)
}

// A messageHeader is a struct msghdr.
type messageHeader struct {
	Name, NameLength, Spans, SpanCount, Control, ControlLength, Flags word
}

const (
	nameLengthOffset    = 8
	controlLengthOffset = 40
	messageHeaderSize   = 56
)

func (t *thread) sendmsg(fd, at, flags word) word {
	var m messageHeader
	t.copyIn(at, &m)
	if m.ControlLength != 0 && t.socketOf(fd).local.family == familyUnix {
		halt.Unsupported("passing descriptors over a socket")
	}
	return t.sendMessage(fd, t.loadBuffer(m.Spans, m.SpanCount), flags, m.Name, m.NameLength)
}

func (t *thread) recvmsg(fd, at, flags word) word {
	var m messageHeader
	t.copyIn(at, &m)
	total := t.receiveMessage(fd, t.loadBuffer(m.Spans, m.SpanCount), flags, m.Name, at+nameLengthOffset)
	t.zero(at+controlLengthOffset, 12) // and the flags
	return total
}

// sendmmsg sends one message, and leaves the caller to send the rest.
func (t *thread) sendmmsg(fd, messages, count, flags word) word {
	if uint32(count) == 0 {
		return 0
	}
	t.copyOut(messages+messageHeaderSize, uint32(t.sendmsg(fd, messages, flags)))
	return 1
}
