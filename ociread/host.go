package ociread

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// A host carries all requests made on behalf of one registry, including those
// to the token service and object store that it names.
type host struct {
	name      string // with its port, if any
	opts      Options
	transport *http.Transport
	// scheme is unset until the registry has answered.
	scheme atomic.Pointer[string]
	health health
}

func newHost(name string, opts Options) (*host, error) {
	config, err := tlsConfig(name, opts)
	if err != nil {
		return nil, err
	}
	return &host{name: name, opts: opts, transport: &http.Transport{
		Proxy:               proxy,
		DialContext:         dialer(2 * opts.StallTimeout),
		TLSClientConfig:     config,
		TLSHandshakeTimeout: 2 * opts.StallTimeout,
		ForceAttemptHTTP2:   true,
		// Without pings, a retry would wait on the same dead connection.
		HTTP2:               &http.HTTP2Config{SendPingTimeout: opts.StallTimeout / 2, PingTimeout: opts.StallTimeout},
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     time.Minute,
		// A digest covers a blob as it is stored.
		DisableCompression:     true,
		MaxResponseHeaderBytes: 1 << 20,
	}}, nil
}

// Transport returns one for requests to u's origin, which need not be a
// registry. It has the client's certificates and its rule on plain HTTP.
func (c *Client) Transport(u *url.URL) (*http.Transport, error) {
	if u.Scheme == "http" && !c.opts.Insecure && !isLoopback(u.Hostname()) {
		return nil, &Error{Err: fmt.Errorf("refused to speak plain HTTP to %s", u.Host), Advice: adviceInsecure}
	}
	h, err := newHost(u.Host, c.opts)
	if err != nil {
		return nil, err
	}
	return h.transport, nil
}

func proxy(req *http.Request) (*url.URL, error) {
	if isLoopback(req.URL.Hostname()) {
		return nil, nil
	}
	return http.ProxyFromEnvironment(req)
}

// dialer keeps names under .localhost on loopback, whatever DNS says of them.
func dialer(timeout time.Duration) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if name, port, err := net.SplitHostPort(address); err == nil && strings.HasSuffix(strings.ToLower(name), ".localhost") {
			address = net.JoinHostPort("localhost", port)
		}
		return (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
	}
}

func isLoopback(hostname string) bool {
	if addr, err := netip.ParseAddr(hostname); err == nil {
		return addr.IsLoopback()
	}
	return strings.HasSuffix("."+strings.ToLower(hostname), ".localhost")
}

func (h *host) hostname() string {
	return (&url.URL{Host: h.name}).Hostname()
}

// owns reports whether u is the registry itself, on the same port.
func (h *host) owns(u *url.URL) bool {
	port := ":443"
	if u.Scheme == "http" {
		port = ":80"
	}
	return strings.EqualFold(strings.TrimSuffix(u.Host, port), strings.TrimSuffix(h.name, port))
}

// permit decides where the registry may send us by a redirect, a token realm or
// a link to the next page.
func (h *host) permit(u *url.URL) error {
	target := u.Hostname()
	addr, _ := netip.ParseAddr(target)
	addr = addr.Unmap()
	switch {
	case u.Scheme != "https" && u.Scheme != "http":
		return &Error{Err: fmt.Errorf("refused to follow %s to an address that is not HTTP", h.name)}
	case strings.EqualFold(target, h.hostname()):
	case addr.IsLinkLocalUnicast() || addr.IsUnspecified() || isLoopback(target) && !isLoopback(h.hostname()):
		return &Error{Err: fmt.Errorf("refused to follow %s to the local address %s", h.name, u.Host)}
	}
	if u.Scheme == "http" && !h.opts.Insecure && !isLoopback(target) {
		return &Error{Err: fmt.Errorf("refused to follow %s to %s over plain HTTP", h.name, u.Host), Advice: adviceInsecure}
	}
	return nil
}

const adviceInsecure = "if you trust the network, allow plain HTTP with --insecure"

// RoundTrip makes one request, which fails if it stalls. A URL with no scheme
// is the registry's own.
func (h *host) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != "" {
		return h.send(req, req.URL.Scheme)
	}
	if scheme := h.scheme.Load(); scheme != nil {
		return h.send(req, *scheme)
	}
	resp, err := h.send(req, "https")
	if err != nil && (h.opts.Insecure || isLoopback(h.hostname())) && !is[*tls.CertificateVerificationError](err) && !is[*stallError](err) {
		// A server that wants TLS answers 400 to a plain request.
		plain, plainErr := h.send(req, "http")
		if is[tls.RecordHeaderError](err) || plainErr == nil && plain.StatusCode != http.StatusBadRequest {
			resp, err = plain, plainErr
		} else if plainErr == nil {
			plain.Body.Close()
		}
	}
	if err == nil {
		h.scheme.Store(&resp.Request.URL.Scheme)
	}
	return resp, err
}
