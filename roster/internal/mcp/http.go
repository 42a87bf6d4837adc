package mcp

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

// AdviceHeader is the hint for a server that wants credentials.
const AdviceHeader = "pass credentials from the environment, as in --header 'Authorization: Bearer $TOKEN'"

const (
	sessionHeader = "Mcp-Session-Id"
	maxRedirects  = 5
)

// HTTP is a client of the Streamable HTTP transport: a POST for each message,
// which is answered in JSON or by a stream of events. It is safe for concurrent
// use, and its errors never quote the URL's query.
type HTTP struct {
	// ResumeDelay is the pause before a stream that ended early is resumed.
	ResumeDelay time.Duration

	url    string
	header http.Header
	client *http.Client
	// sessionID is set by servers of the revisions that have initialize.
	sessionID atomic.Value
}

// NewHTTP returns a client that sends header with every request, and follows a
// redirect only within the URL's origin. The transport may be nil.
func NewHTTP(url string, header http.Header, transport http.RoundTripper) *HTTP {
	return &HTTP{ResumeDelay: 200 * time.Millisecond, url: url, header: header, client: &http.Client{Transport: transport, CheckRedirect: checkRedirect}}
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	first := via[0]
	if len(via) > maxRedirects || req.URL.Scheme != first.URL.Scheme || req.URL.Host != first.URL.Host || req.Method != first.Method {
		return &Error{
			Err:    fmt.Errorf("the server redirects to %.200s", secret.RedactURL(req.URL.String())),
			Advice: "if you trust that address, name it instead",
		}
	}
	return nil
}

// A Receiver takes one message from the server, which is valid only during the
// call. It reports whether that was the last one wanted.
type Receiver func(message []byte) (done bool)

func (r Receiver) ofEvents(_ string, data []byte) bool { return r(data) }

// Send posts a message that has no answer. The header is one from [Header].
func (h *HTTP) Send(ctx context.Context, message []byte, header http.Header) error {
	resp, err := h.do(ctx, http.MethodPost, message, header)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

// Post sends a request, and passes on what comes back until receive has seen
// the answer. A body in JSON is the answer whichever ID it gives, since a server
// that refuses a request unread cannot name it.
func (h *HTTP) Post(ctx context.Context, request []byte, header http.Header, receive Receiver) error {
	var events Events
	for method := http.MethodPost; ; method, request = http.MethodGet, nil {
		resp, err := h.do(ctx, method, request, header)
		if err != nil {
			return err
		}
		done := true
		if isStream(resp) {
			done, err = readEvents(resp.Body, &events, receive.ofEvents)
		} else {
			err = readBody(resp, receive)
		}
		resp.Body.Close()
		switch {
		case done || err != nil:
			return err
		case events.LastID == "":
			return errors.New("the server's event stream ended without an answer")
		}
		// A server may end a stream early, for the client to resume it.
		events, header = Events{LastID: events.LastID}, header.Clone()
		header.Set("Last-Event-ID", events.LastID)
		time.Sleep(h.ResumeDelay)
	}
}

// Listen passes on the messages that a legacy server sends of its own accord,
// until their stream ends. It calls opened once the server has answered or
// failed. A server need not offer this stream.
func (h *HTTP) Listen(ctx context.Context, header http.Header, opened func(), receive Receiver) error {
	resp, err := h.do(ctx, http.MethodGet, nil, header)
	opened()
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if !isStream(resp) {
		return statusError(resp)
	}
	_, err = readEvents(resp.Body, &Events{}, receive.ofEvents)
	return err
}

// Close lets the server forget the session.
func (h *HTTP) Close(ctx context.Context, header http.Header) {
	if h.sessionID.Load() == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if resp, err := h.do(ctx, http.MethodDelete, nil, header); err == nil {
		resp.Body.Close()
	}
}

func (h *HTTP) do(ctx context.Context, method string, body []byte, header http.Header) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, h.url, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the endpoint's URL is not valid") // err would quote its query
	}
	req.Header.Set("User-Agent", "rollcall")
	for name, values := range h.header {
		req.Header[http.CanonicalHeaderKey(name)] = values
	}
	maps.Copy(req.Header, header)
	if id, ok := h.sessionID.Load().(string); ok {
		req.Header.Set(sessionHeader, id)
	}
	resp, err := h.client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return nil, &Error{Err: failed.Err, Advice: "if a private authority issued its certificate, name that with --ca-file"}
		}
		return nil, failed.Err
	}
	if id := resp.Header.Get(sessionHeader); id != "" && header.Get("Mcp-Method") == "initialize" {
		h.sessionID.Store(id)
	}
	return resp, nil
}

func isStream(resp *http.Response) bool {
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return resp.StatusCode == http.StatusOK && kind == "text/event-stream"
}

func readBody(resp *http.Response, receive Receiver) error {
	if isDenied(resp) {
		return statusError(resp)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, MaxMessageSize+1))
	if err != nil {
		return err
	}
	if len(body) > MaxMessageSize {
		return ErrLongMessage
	}
	// A refusal in JSON-RPC says more than its status.
	var answer struct {
		JSONRPC       string
		Result, Error json.RawMessage
	}
	_ = json.Unmarshal(body, &answer) // what is not JSON is no answer
	if answer.JSONRPC != "2.0" || answer.Error == nil && (answer.Result == nil || resp.StatusCode != http.StatusOK) {
		return statusError(resp)
	}
	receive(body)
	return nil
}

func isDenied(resp *http.Response) bool {
	return resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden
}

func statusError(resp *http.Response) error {
	status := fmt.Sprint(resp.StatusCode, " ", http.StatusText(resp.StatusCode))
	if isDenied(resp) {
		return &Error{fmt.Errorf("access denied: %s", status), AdviceHeader, resp.StatusCode}
	}
	return &Error{fmt.Errorf("the answer is not MCP, but %s", status), "name the server's endpoint, whose path often ends in /mcp", resp.StatusCode}
}

func readEvents(body io.Reader, events *Events, receive func(name string, data []byte) (done bool)) (done bool, err error) {
	chunk := make([]byte, 16<<10)
	for {
		n, readErr := body.Read(chunk)
		err := events.Feed(chunk[:n], func(name, _ string, data []byte) { done = done || receive(name, data) })
		switch {
		case done || err != nil:
			return done, err
		case errors.Is(readErr, io.EOF):
			return false, nil
		case readErr != nil:
			return false, readErr
		}
	}
}
