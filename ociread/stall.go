package ociread

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"
)

// A stallError reports a server that sends nothing, or next to nothing.
type stallError struct {
	host   string
	bytes  int
	waited time.Duration
	// hopeless is set if another request would fare no better.
	hopeless bool
}

func (e *stallError) Error() string {
	if e.bytes == 0 {
		return fmt.Sprintf("%s sent nothing for %s", e.host, e.waited)
	}
	return fmt.Sprintf("%s sent only %d bytes in %s", e.host, e.bytes, e.waited)
}

// send makes a request, and waits for the first byte of its answer.
//
// Silence may be a lost request, or a pull-through cache that is fetching and
// would start over if it were hung up on. So the request is hedged: it is sent
// again after 1, 2 and 4 stall timeouts, the earlier ones stay open, and the
// first to answer is used.
func (h *host) send(req *http.Request, scheme string) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.URL.Scheme = scheme
	req.Header.Set("User-Agent", cmp.Or(h.opts.UserAgent, "rollcall"))
	if err := h.permit(req.URL); err != nil {
		return nil, err
	}
	type answer struct {
		attempt int
		resp    *http.Response
		err     error
	}
	answers := make(chan answer, maxHedges)
	var cancels []context.CancelCauseFunc
	winner := -1
	defer func() {
		for attempt, cancel := range cancels {
			if attempt != winner {
				cancel(nil)
			}
		}
	}()
	var waited time.Duration
	for attempt := range maxHedges {
		// A request with a body is for a token, and its body can be read only once.
		if attempt == 0 || req.Body == nil {
			ctx, cancel := context.WithCancelCause(req.Context())
			cancels = append(cancels, cancel)
			go func() {
				resp, err := h.begin(req.Clone(ctx), cancel) //nolint:bodyclose // cancel closes a loser's
				answers <- answer{attempt, resp, err}
			}()
		}
		pause := max(waited, h.opts.StallTimeout)
		select {
		case first := <-answers:
			winner = first.attempt
			return first.resp, first.err
		case <-time.After(pause):
			waited += pause
		}
	}
	return nil, &stallError{host: req.URL.Host, waited: waited, hopeless: true}
}

// begin returns a response once its body has begun, or is known to be empty.
func (h *host) begin(req *http.Request, cancel context.CancelCauseFunc) (*http.Response, error) {
	ctx := req.Context()
	resp, err := h.transport.RoundTrip(req)
	if err != nil {
		cancel(err)
		return nil, context.Cause(ctx)
	}
	// Unless its body is closed, a cancelled HTTP/2 stream keeps its share of the
	// connection's window.
	body := resp.Body
	context.AfterFunc(ctx, func() { body.Close() })
	begun := bufio.NewReader(body)
	_, _ = begun.Peek(1) // a body repeats its error
	watched := &watchedBody{Reader: begun, body: body, ctx: ctx, cancel: cancel, host: req.URL.Host, limit: h.opts.StallTimeout}
	watched.timer = time.AfterFunc(watched.limit, func() { cancel(errStalled) })
	watched.timer.Stop()
	resp.Body = watched
	return resp, nil
}

var errStalled = errors.New("stalled")

// A watchedBody ends its request unless each stall timeout that it waits brings
// minProgress bytes. The time between reads does not count: that is the
// reader's slowness, not the registry's.
type watchedBody struct {
	io.Reader
	body   io.Closer
	ctx    context.Context
	cancel context.CancelCauseFunc
	host   string
	timer  *time.Timer
	limit  time.Duration

	// These count from the last time that minProgress was reached.
	bytes            int
	waited, lastByte time.Duration
}

func (b *watchedBody) Read(p []byte) (int, error) {
	start := time.Now()
	b.timer.Reset(b.limit - b.waited)
	n, err := b.Reader.Read(p)
	b.timer.Stop()
	b.waited += time.Since(start)
	if n > 0 {
		b.bytes += n
		b.lastByte = b.waited
	}
	if b.bytes >= minProgress {
		b.bytes, b.waited, b.lastByte = 0, 0, 0
	}
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	if errors.Is(context.Cause(b.ctx), errStalled) {
		// A connection that fell silent may be dead. One that drips is alive.
		drips := b.lastByte > b.limit/3 && b.bytes < maxDrip
		return n, &stallError{host: b.host, bytes: b.bytes, waited: b.limit, hopeless: drips}
	}
	return n, cmp.Or(context.Cause(b.ctx), err)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	return b.body.Close()
}
