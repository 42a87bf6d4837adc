package live

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster/internal/mcp"
)

const (
	// portPatience bounds a handshake with a port, which may not speak HTTP at all.
	portPatience = 15 * time.Second
	maxPorts     = 8
	maxHeader    = 1 << 20
)

// visits are the times after a port is first seen at which it is asked. The first
// lets a server that only opens a port on the side get to its stdin.
var visits = []time.Duration{300 * time.Millisecond, 3 * time.Second, 10 * time.Second}

// usualPaths are where SDKs and frameworks serve by default.
var usualPaths = []string{"/mcp", "/sse", "/", "/mcp/", "/mcp/sse", "/api/mcp", "/v1/mcp", "/stream"}

// errListens ends the session on stdio of a server that answered on a port.
var errListens = errors.New("the server listens")

// A portSearch looks for a server on the ports of a guest that is silent on stdio.
type portSearch struct {
	guest    guest
	stdio    *session
	logs     func() string
	discover bool

	ports map[uint16]*port
	// found is the result, and failure the most telling reason why there is none.
	found   *recording
	failure error
}

type port struct {
	since  time.Duration
	visits int
}

// look asks the ports whose turn has come.
func (p *portSearch) look(ctx context.Context) error {
	for _, address := range p.guest.listeners() {
		if p.ports[address.Port()] == nil && len(p.ports) < maxPorts {
			p.ports[address.Port()] = &port{since: p.stdio.now()}
		}
		seen := p.ports[address.Port()]
		// A server that has just taken its first request may well answer it.
		mayAnswer := !p.guest.pending() && p.stdio.facts.Handshake == methodDiscover
		if seen == nil || mayAnswer || seen.visits == len(visits) || p.stdio.now() < seen.since+visits[seen.visits] {
			continue
		}
		seen.visits++
		err := p.ask(ctx, address)
		if err == nil {
			return errListens
		}
		err = fmt.Errorf("on port %d: %w", address.Port(), err)
		if !is[greetingError](err) || p.stdio.ended != nil || isRefusal(err) && seen.visits == len(visits) {
			return err
		}
		if errors.Is(err, errSilence) {
			seen.visits = len(visits)
		}
		if !isRefusal(p.failure) {
			p.failure = err
		}
	}
	return nil
}

// ask tries the paths that the server's log gives, and then the usual ones.
func (p *portSearch) ask(ctx context.Context, address netip.AddrPort) (telling error) {
	var paths []string
	logged := regexp.MustCompile(fmt.Sprintf(`(?:://[^/\s]*:%d|(?i:path|endpoint|route)\W{1,4})(/[\w/-]+)`, address.Port()))
	for _, match := range logged.FindAllStringSubmatch(p.logs(), 4) {
		paths = append(paths, match[1])
	}
	paths = append(paths, usualPaths...)
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		// Servers that guard against DNS rebinding accept this name.
		endpoint := Endpoint{URL: fmt.Sprintf("http://localhost:%d%s", address.Port(), path), Transport: dialer{p.guest, address}}
		var err error
		p.found, err = p.stdio.askURL(ctx, endpoint, portPatience, p.discover)
		if !is[greetingError](err) || p.stdio.ended != nil || errors.Is(err, errSilence) {
			return err
		}
		if telling == nil || isRefusal(err) && !isRefusal(telling) {
			telling = err
		}
	}
	return telling
}

// isRefusal reports whether err came from a server that knew what it was asked.
func isRefusal(err error) bool {
	greeting, _ := errors.AsType[greetingError](err)
	answer, isHTTP := errors.AsType[*mcp.Error](err)
	return greeting.reached || isHTTP && (answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden)
}

// A dialer sends each request on a new connection to one address of a guest.
// Unlike an [http.Transport] it starts no goroutine, and waits on no clock.
type dialer struct {
	guest   guest
	address netip.AddrPort
}

func (d dialer) RoundTrip(req *http.Request) (*http.Response, error) {
	conn, err := d.guest.dial(req.Context(), d.address)
	if err != nil {
		return nil, err
	}
	limited := &io.LimitedReader{R: conn, N: maxHeader}
	var resp *http.Response
	if err = req.Write(conn); err == nil {
		resp, err = http.ReadResponse(bufio.NewReader(limited), req)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	limited.N = math.MaxInt64
	// The body's own Close would wait for the end of a stream.
	resp.Body = struct {
		io.Reader
		io.Closer
	}{resp.Body, conn}
	return resp, nil
}
