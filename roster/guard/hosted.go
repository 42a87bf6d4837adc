package guard

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/mcp"
	"github.com/rollcall/rollcall/roster/lock"
)

const (
	// sendPatience bounds the wait for a message that has no answer.
	sendPatience = 30 * time.Second
	// listenDelay is the pause before the stream of notifications is opened again.
	listenDelay = time.Second
)

// hosted is a server that is reached over HTTP.
type hosted struct {
	http  *mcp.HTTP
	relay *relay
	// ctx ends every request.
	ctx    context.Context
	cancel context.CancelFunc
	// requests holds, by ID, a *request for each that is under way.
	requests sync.Map
	listen   sync.Once
	// older is set for the HTTP+SSE transport, in which every message is only
	// posted, and all that the server says comes on one stream.
	older bool
}

type request struct {
	*message
	cancel context.CancelFunc
	done   <-chan struct{}
}

func connect(ctx context.Context, endpoint *lock.Endpoint, older bool, client *ociread.Client, r *relay) (upstream, error) {
	var transport http.RoundTripper
	if client != nil {
		address, err := url.Parse(endpoint.URL)
		if err != nil {
			return nil, errors.New("the endpoint's URL is not valid") // err would quote its query
		}
		if transport, err = client.Transport(address); err != nil {
			return nil, err
		}
	}
	h := &hosted{http: mcp.NewHTTP(endpoint.URL, endpoint.Header, transport), relay: r, older: older}
	h.ctx, h.cancel = context.WithCancel(ctx)
	if !older {
		return h, nil
	}
	stream, opened := h.http, make(chan *mcp.HTTP, 1)
	go func() {
		r.end(stream.ListenSSE(h.ctx, func(poster *mcp.HTTP) { opened <- poster }, func(raw []byte) bool { return h.receive(raw, "") }))
	}()
	select {
	case h.http = <-opened:
		return h, nil
	case <-r.ctx.Done():
	case <-time.After(sendPatience):
		r.end(errors.New("the server gives no address for messages"))
	}
	h.cancel()
	return nil, context.Cause(r.ctx)
}

func (h *hosted) header(m *message) http.Header {
	h.relay.mu.Lock()
	revision := cmp.Or(m.revision(), h.relay.revision)
	h.relay.mu.Unlock()
	header := mcp.Header(revision, m.method, "")
	if isModern(m) {
		var arguments map[string]any
		_ = json.Unmarshal(m.params["arguments"], &arguments) // there may be none
		mcp.MirrorParams(header, cmp.Or(m.params.text("name"), m.params.text("uri"), m.params.text("taskId")), m.schema, arguments)
	}
	return header
}

func (h *hosted) send(m *message) error {
	if m.method != "" && m.id != "" && !h.older {
		ctx, cancel := context.WithCancel(h.ctx)
		h.requests.Store(m.id, &request{m, cancel, ctx.Done()})
		go func() {
			defer cancel()
			h.exchange(ctx, m)
		}()
		if m.method == methodInitialize {
			<-ctx.Done() // what follows needs the session's ID
		}
		return nil
	}
	if found, ok := h.requests.Load(idOf(m.params["requestId"])); ok && m.method == methodCancelled {
		cancelled := found.(*request)
		cancelled.cancel()
		if isModern(cancelled.message) {
			return nil // closing its stream is how a modern request is cancelled
		}
	}
	ctx, cancel := context.WithTimeout(h.ctx, sendPatience)
	defer cancel()
	err := h.http.Send(ctx, m.raw, h.header(m))
	if m.method == "notifications/initialized" && !h.older {
		h.listen.Do(func() { go h.follow() })
	}
	return err
}

func (h *hosted) exchange(ctx context.Context, m *message) {
	defer h.requests.Delete(m.id)
	err := h.http.Post(ctx, m.raw, h.header(m), func(raw []byte) bool { return h.receive(raw, m.id) })
	if ctx.Err() == nil {
		h.relay.fail(m.id, cmp.Or(err, errors.New("the server's answer is to another request")))
	}
	// A client on stdio starts a new session only by starting the guard again.
	failed, _ := errors.AsType[*mcp.Error](err)
	if failed != nil && failed.Status == http.StatusNotFound && !isModern(m) && m.method != methodInitialize {
		h.relay.end(errors.New("the server has ended the session"))
	}
}

// receive passes on what came in answer to the request id, and reports whether
// that holds the answer itself.
func (h *hosted) receive(body []byte, id string) (answered bool) {
	text := jsontext.Value(bytes.Clone(body))
	if text.Compact() != nil {
		return false
	}
	for _, raw := range unbatch(text) {
		given, method, _ := salvage(raw)
		if given == "" && method == "" && id != "" {
			// A server that refuses a request unread cannot name it.
			if m, err := parse(raw); err == nil {
				m.set("id", jsontext.Value(id))
				given, raw = id, m.raw
			}
		}
		answered = answered || method == "" && given == id && id != ""
		h.relay.fromServer(raw)
	}
	return answered
}

// follow passes on what a legacy server sends of its own accord.
func (h *hosted) follow() {
	for h.ctx.Err() == nil {
		err := h.http.Listen(h.ctx, h.header(&message{}), func() {}, func(raw []byte) bool { return h.receive(raw, "") })
		if _, refused := errors.AsType[*mcp.Error](err); refused {
			return // a server need not offer this stream
		}
		h.relay.forgetListing() // a change may be announced while nobody listens
		time.Sleep(listenDelay)
	}
}

func (h *hosted) stop(ctx context.Context, grace time.Duration) {
	patience, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	h.requests.Range(func(_, found any) bool {
		// A subscription is answered only when it ends.
		if r := found.(*request); r.method != "subscriptions/listen" {
			select {
			case <-r.done:
			case <-patience.Done():
			}
		}
		return true
	})
	for h.older && h.relay.isOwed() && patience.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	h.cancel()
	h.http.Close(context.WithoutCancel(ctx), h.header(&message{}))
}
