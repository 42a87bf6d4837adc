package guard

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/roster/internal/secret"
)

const (
	// maxPending bounds the requests that wait for the server's answer.
	maxPending = 10_000
	// maxQueued bounds the client's messages that wait for their turn.
	maxQueued = 64
	// A server whose input has ended has this long to end too, or that long while
	// it owes an answer.
	idleGrace, busyGrace = 2 * time.Second, 15 * time.Second
	// ownPrefix starts the IDs of the guard's own requests.
	ownPrefix = "rollcall-"
)

// A relay is one session.
//
// The client's requests and notifications take turns on one goroutine, the gate,
// so they keep their order while a call waits for the server's list. Its answers
// go past the gate, since the server may need one to produce that list.
type relay struct {
	client  *lineWriter
	server  upstream
	watch   *watch
	record  *recorder
	secrets *secret.Masker
	warn    func(string)

	gate chan func()
	// ctx ends with the session, and end gives the cause.
	ctx context.Context
	end context.CancelCauseFunc

	// These belong to the gate.
	canAsk    bool // by the capabilities that initialize gave
	questions []*call
	passed    []time.Time // the calls of the last minute

	mu sync.Mutex
	// pending holds, by ID, what to do with each answer that the server owes.
	pending map[string]func(answer *message)
	// revision is the one that initialize agreed on.
	revision string
	listed   listing
	// withheld holds what has been noted as withheld.
	withheld map[string]bool
	// resumable holds the confirmed calls that the server wants more input for.
	resumable map[string]bool
	// tasks holds, by task ID, the calls whose result comes later.
	tasks map[string]*call
}

func newRelay(out io.Writer, w *watch, record *recorder, secrets *secret.Masker, warn func(string)) *relay {
	r := &relay{
		client: &lineWriter{w: out}, watch: w, record: record, secrets: secrets, warn: warn,
		gate: make(chan func(), maxQueued), pending: map[string]func(*message){},
		withheld: map[string]bool{}, resumable: map[string]bool{}, tasks: map[string]*call{},
	}
	r.ctx, r.end = context.WithCancelCause(context.Background())
	return r
}

var errClientEnded = errors.New("the client has ended the session")

func (r *relay) run(ctx context.Context, in io.Reader) error {
	go func() {
		err := readMessages(in, r.fromClient)
		r.enqueue(func() {
			r.dropQuestions(0, errClientEnded)
			if err != nil {
				r.end(fmt.Errorf("from the client: %w", err))
			}
			r.end(errClientEnded)
		})
	}()
	go func() {
		for r.ctx.Err() == nil {
			select {
			case job := <-r.gate:
				job()
			case <-r.ctx.Done():
			}
		}
	}()
	select {
	case <-ctx.Done():
		r.end(context.Cause(ctx))
	case <-r.ctx.Done():
	}
	err, grace := context.Cause(r.ctx), time.Duration(0)
	if errors.Is(err, errClientEnded) {
		err, grace = nil, idleGrace
		if r.isOwed() {
			grace = busyGrace
		}
	}
	r.server.stop(ctx, grace)
	return err
}

func (r *relay) isOwed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.pending) > 0
}

func (r *relay) enqueue(job func()) {
	select {
	case r.gate <- job:
	case <-r.ctx.Done():
	}
}

func (r *relay) warnf(format string, args ...any) {
	if r.warn != nil {
		r.warn(r.secrets.Text(fmt.Sprintf(format, args...)))
	}
}

func (r *relay) toClient(m *message) {
	if err := r.client.send(m); err != nil {
		r.end(fmt.Errorf("to the client: %w", err))
	}
}

// fail answers a request in the server's place, if that still owes an answer.
func (r *relay) fail(id string, err error) {
	if handle := r.take(id); handle != nil {
		handle(failure(id, codeInternal, r.secrets.Err(err)))
	}
}

// hasRoom returns why a request with that ID cannot be sent, or nil. Only the gate
// sends requests, so that stays true until it does.
func (r *relay) hasRoom(id string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.pending[id] != nil:
		return errors.New("a request with that ID is still under way")
	case len(r.pending) >= maxPending:
		return fmt.Errorf("the server owes %d answers, which is the limit", maxPending)
	}
	return nil
}

// forward sends a notification, or a request whose answer goes to handle.
func (r *relay) forward(m *message, handle func(answer *message)) {
	if m.id != "" {
		r.mu.Lock()
		r.pending[m.id] = handle
		r.mu.Unlock()
	}
	if err := r.server.send(m); err != nil {
		r.fail(m.id, fmt.Errorf("the server cannot be reached: %w", err))
	}
}

// take returns the handler of an answer that is owed, which then is not, or nil.
func (r *relay) take(id string) func(*message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	handle := r.pending[id]
	delete(r.pending, id)
	return handle
}

func isOwn(id string) bool {
	return strings.HasPrefix(id, `"`+ownPrefix)
}

func (r *relay) fromClient(raw []byte) {
	m, err := parse(raw)
	if err == nil && m.method == methodCall && !jsontext.Value(raw).IsValid() {
		err = errors.New("it holds half a surrogate pair")
	}
	switch {
	case err != nil:
		r.enqueue(func() { r.reject(raw, err) })
	case m.method != "":
		r.enqueue(func() { r.request(m) })
	case isOwn(m.id):
		r.enqueue(func() { r.answered(m) })
	default:
		_ = r.server.send(m) // a server that is gone waits for no answer
	}
}

// reject answers a message of the client's that could not be parsed.
func (r *relay) reject(raw []byte, cause error) {
	cause = fmt.Errorf("the message is not passed on, because %w", cause)
	id, method, tool := salvage(raw)
	if method == "" {
		id = "" // it may be that of a request of the server's
	}
	p, _ := r.watch.current()
	if fold(method) == fold(methodCall) || tool != "" {
		r.recordRefusal(&call{name: tool, policy: p}, cause)
	}
	r.toClient(failure(id, codeInvalidRequest, cause))
}

// request deals with a request or a notification of the client's.
func (r *relay) request(m *message) {
	handle := r.toClient
	switch m.method {
	case methodCall:
		r.call(m)
		return
	case methodCancelled:
		id := idOf(m.params["requestId"])
		if r.cancelQuestion(id) {
			return
		}
		r.take(id) // the server need not answer now
	case methodInitialize:
		r.canAsk = canElicit(m.params.child("capabilities"))
		handle = r.greeting
	case methodDiscover:
		handle = r.greeting
	case methodList:
		handle = r.pageHandler(m, r.toClient)
	case "tasks/get", "tasks/result":
		handle = r.taskHandler(m)
	}
	if err := r.hasRoom(m.id); err != nil && m.id != "" {
		r.toClient(failure(m.id, codeInvalidRequest, err))
		return
	}
	r.forward(m, handle)
}

func (r *relay) fromServer(raw []byte) {
	m, err := parse(raw)
	switch {
	case err != nil:
		r.warnf("dropped a line from the server, because %v", err)
		if id, method, _ := salvage(raw); method == "" {
			r.fail(id, fmt.Errorf("the server's answer is not passed on, because %w", err))
		}
	case m.method == "" && m.id == "" && m.fields["result"] == nil:
		r.toClient(m) // an error about a message that the server could not read
	case m.method == "":
		// Some clients take "1" for 1, so an answer that matches no request could
		// bring them a list that was never filtered.
		if handle := r.take(m.id); handle != nil {
			handle(m)
		}
	case isOwn(m.id):
		r.warnf("dropped a request from the server that poses as the guard's")
	default:
		if m.method == methodListChanged {
			r.forgetListing()
		}
		r.toClient(m)
	}
}

// greeting passes on the answer to initialize or server/discover, less any
// instructions but the approved ones.
func (r *relay) greeting(m *message) {
	if m.fields["result"].Kind() != '{' {
		r.toClient(withoutResult(m))
		return
	}
	result, err := decodeObject(m.fields["result"], "instructions")
	if err != nil {
		r.toClient(failure(m.id, codeInternal, fmt.Errorf("the server's answer is not passed on, because %w", err)))
		return
	}
	if revision := result.text("protocolVersion"); revision != "" {
		r.mu.Lock()
		r.revision = revision
		r.mu.Unlock()
	}
	p, lapse := r.watch.current()
	text, written := result.text("instructions"), string(result["instructions"])
	empty := written == "" || written == "null" || written == `""`
	approved := lapse == nil && text != "" && (text == p.Instructions || r.secrets.Definition(text) == p.Instructions)
	if !empty && !approved {
		r.noteWithheld(p, "", errors.New("they are not the approved ones"))
		delete(result, "instructions")
		m.set("result", result)
	}
	r.toClient(m)
}

// withoutResult returns an answer that should have been an object as it is, if
// it is an error, and otherwise an error in its place.
func withoutResult(m *message) *message {
	if m.fields["error"].Kind() == '{' {
		return m
	}
	return failure(m.id, codeInternal, errors.New("the server's result is not an object"))
}

// noteWithheld tells, once, of a tool or, given "", of the instructions.
func (r *relay) noteWithheld(p *policy, tool string, reason error) {
	tool = r.shownName(tool)
	r.mu.Lock()
	key := tool + "\x00" + reason.Error()
	known := r.withheld[key] || len(r.withheld) >= maxPending
	if !known {
		r.withheld[key] = true
	}
	r.mu.Unlock()
	if known {
		return
	}
	if tool == "" {
		r.warnf("withheld the instructions: %v", reason)
	} else {
		r.warnf("withheld the tool %s: %v", tool, reason)
	}
	if err := r.record.add(&Entry{Event: Withheld, Tool: tool, Approval: approvalOf(p), Reason: reason.Error()}); err != nil {
		r.warnf("%v", err)
	}
}

// shownName makes a name that either side gave fit for a message or the record.
func (r *relay) shownName(name string) string {
	return fmt.Sprintf("%.200s", secret.Redact("", r.secrets.Name(name)))
}
