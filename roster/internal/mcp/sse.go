package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

// ErrEndpoint reports a server of the older transport that cannot be written to.
var ErrEndpoint = errors.New("the address that the server gives for messages is refused")

// ListenSSE speaks the HTTP+SSE transport of revision 2024-11-05: it opens the
// one stream on which the server sends everything, and returns when that ends.
// It passes to opened a client whose [HTTP.Send] posts where the server asks.
func (h *HTTP) ListenSSE(ctx context.Context, opened func(*HTTP), receive Receiver) error {
	resp, err := h.do(ctx, http.MethodGet, nil, http.Header{"Accept": {"text/event-stream"}})
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if !isStream(resp) {
		return statusError(resp)
	}
	stream, isOpen := resp.Request.URL, false
	var refusal error
	done, err := readEvents(resp.Body, &Events{}, func(name string, data []byte) bool {
		if name != "endpoint" {
			return isOpen && receive(data)
		}
		target, err := stream.Parse(string(data))
		if err == nil && isLocal(stream.Hostname()) && isLocal(target.Hostname()) && target.Port() == stream.Port() {
			target.Host = stream.Host // many servers give the address that they listen on
		}
		switch {
		case err != nil:
			refusal = errors.New("it is not a URL")
		case target.Scheme != stream.Scheme || target.Host != stream.Host:
			refusal = fmt.Errorf("%.200s is of another origin", secret.RedactURL(target.String()))
		case !isOpen:
			isOpen = true
			opened(&HTTP{url: target.String(), header: h.header, client: h.client})
		}
		return refusal != nil
	})
	switch {
	case refusal != nil:
		return fmt.Errorf("%w: %w", ErrEndpoint, refusal)
	case !done && (err == nil || errors.Is(err, io.ErrUnexpectedEOF)):
		return errors.New("the server's event stream ended")
	}
	return err
}

func isLocal(host string) bool {
	return host == "" || host == "localhost" || host == "127.0.0.1" || host == "0.0.0.0" || host == "::" || host == "::1"
}
