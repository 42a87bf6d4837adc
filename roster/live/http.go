package live

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/rollcall/rollcall/roster/internal/mcp"
)

// askURL asks a server over Streamable HTTP or, failing that, the older HTTP+SSE.
// Each handshake may take as long as patience. If none succeeds, the error is a
// [greetingError].
func (s *server) askURL(ctx context.Context, e Endpoint, patience time.Duration, discover bool) (*recording, error) {
	rec, err := s.askOver(ctx, "http", e, patience, discover)
	if is[chokeError](err) && s.ended == nil {
		rec, err = s.askOver(ctx, "http", e, patience, false)
	}
	if !is[greetingError](err) || s.ended != nil || errors.Is(err, errSilence) {
		return rec, err
	}
	rec, older := s.askOver(ctx, "sse", e, patience, false)
	if greeting, failed := errors.AsType[greetingError](older); failed && !greeting.reached && s.ended == nil {
		return nil, err
	}
	return rec, older
}

// A greetingError is a handshake that failed.
type greetingError struct {
	error
	// reached is set if something that speaks MCP was there.
	reached bool
}

func (e greetingError) Unwrap() error { return e.error }

func (s *server) askOver(ctx context.Context, transport string, e Endpoint, patience time.Duration, discover bool) (*recording, error) {
	session := s.newSession(transport)
	session.greetBy = s.now() + patience
	requests, cancel := context.WithCancel(ctx)
	defer cancel()
	t := &overHTTP{ctx: requests, session: session}
	t.client = mcp.NewHTTP(e.URL, e.Header, metered{e.Transport, &t.received})
	session.transport = t
	if _, hosted := s.scheduler.(*realTime); hosted {
		// Only a hosted server outlives the reading, and has a session to forget.
		defer func() { t.client.Close(ctx, mcp.Header(session.version, "", "")) }()
	} else {
		t.client.ResumeDelay = 0 // it would be on the host's clock
	}
	if transport == "sse" {
		t.openSSE()
	}
	hello, err := session.shakeHands(ctx, discover)
	if err != nil {
		return nil, greetingError{err, session.answered || t.sse != nil || errors.Is(err, mcp.ErrEndpoint)}
	}
	return session.record(ctx, hello)
}

// overHTTP is both transports over HTTP. Each exchange is a task of its own.
type overHTTP struct {
	// ctx ends every request.
	ctx     context.Context
	session *session
	client  *mcp.HTTP
	// sse posts the messages of the older transport, once its stream is open.
	sse *mcp.HTTP
	// outbox holds the exchanges that must wait, while held, for an earlier one.
	outbox   []func()
	held     bool
	received atomic.Int64
}

func (t *overHTTP) pending() bool { return false }

// queue starts an exchange in its turn. If it holds, nothing after it starts until
// it calls release.
func (t *overHTTP) queue(holds bool, exchange func()) {
	t.outbox = append(t.outbox, func() {
		t.held = holds
		t.session.spawn(exchange)
	})
	t.flush()
}

func (t *overHTTP) flush() {
	for ; len(t.outbox) > 0 && !t.held; t.outbox = t.outbox[1:] {
		t.outbox[0]()
	}
}

func (t *overHTTP) release() {
	t.session.post(func() {
		t.held = false
		t.flush()
	})
}

func (t *overHTTP) send(message object, version string) {
	id, method, body := message["id"], field[string](message, "method"), encode(message)
	header := mcp.Header(version, method, "")
	isRequest := id != nil && method != ""
	switch {
	case t.session.facts.Transport == "sse":
		t.queue(true, func() {
			if err := t.sse.Send(t.ctx, body, header); isRequest {
				t.fail(id, err)
			}
			t.release()
		})
	case isRequest:
		t.queue(false, func() { t.fail(id, t.post(id, body, header)) })
	default:
		// It has no answer, but must arrive before whatever is sent next.
		t.queue(true, func() {
			_ = t.client.Send(t.ctx, body, header) // the next request fails too
			t.release()
		})
	}
}

func (t *overHTTP) post(id any, body []byte, header http.Header) error {
	answered := false
	var refusal object
	err := t.client.Post(t.ctx, body, header, func(text []byte) bool {
		message := t.deliver(text)
		answered = message["method"] == nil && message["id"] == id
		if message["error"] != nil {
			refusal = message
		}
		return answered
	})
	switch {
	case err != nil || answered:
		return err
	case refusal != nil:
		// It was the whole body, so it is about this request whichever ID it gives.
		t.session.deliver(event{message: object{"id": id, "error": refusal["error"]}})
		return nil
	}
	return errors.New("the server answered another request than the one it was sent")
}

func (t *overHTTP) deliver(text []byte) object {
	e, err := decode(text)
	if err != nil {
		t.session.end(err)
	} else if e.message != nil {
		t.session.deliver(e)
	}
	return e.message
}

func (t *overHTTP) deliverAll(text []byte) (done bool) {
	t.deliver(text)
	return false
}

// fail reports the failure of a request, if there was one.
func (t *overHTTP) fail(id any, err error) {
	switch {
	case errors.Is(err, errFlood), errors.Is(err, mcp.ErrLongMessage):
		t.session.end(err)
	case err != nil:
		t.session.deliver(event{message: object{"id": id}, err: err})
	}
}

// listen holds nothing back, since some servers send no headers before an event.
func (t *overHTTP) listen(version string) {
	if t.session.facts.Transport == "http" {
		t.queue(false, func() {
			_ = t.client.Listen(t.ctx, mcp.Header(version, "", ""), func() {}, t.deliverAll) // a server need not offer this stream
		})
	}
}

func (t *overHTTP) openSSE() {
	t.queue(true, func() {
		err := t.client.ListenSSE(t.ctx, func(sse *mcp.HTTP) {
			t.session.post(func() { t.sse = sse })
			t.release()
		}, t.deliverAll)
		t.session.deliver(event{err: err})
	})
}

// metered is a transport whose answers fail past maxOutput in all.
type metered struct {
	transport http.RoundTripper
	received  *atomic.Int64
}

func (m metered) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := m.transport.RoundTrip(req)
	if err == nil {
		resp.Body = meteredBody{resp.Body, m.received}
	}
	return resp, err
}

type meteredBody struct {
	io.ReadCloser
	received *atomic.Int64
}

func (b meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.received.Add(int64(n)) > maxOutput {
		return 0, errFlood
	}
	return n, err
}
