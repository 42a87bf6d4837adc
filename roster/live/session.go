package live

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/mcp"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// An object is decoded JSON. A struct would drop fields, and would match "Tools"
// for "tools" where other clients do not.
type object = map[string]any

// field returns the value at a path of keys, or T's zero value.
func field[T any](o object, keys ...string) T {
	for _, key := range keys[:len(keys)-1] {
		o, _ = o[key].(object)
	}
	value, _ := o[keys[len(keys)-1]].(T)
	return value
}

// decode returns an event without a message for anything but JSON-RPC, such as a
// log line.
func decode(text []byte) (event, error) {
	e := event{size: weigh(text)}
	if e.size > mcp.MaxMessageSize {
		return event{}, mcp.ErrLongMessage
	}
	if json.Unmarshal(text, &e.message) != nil || e.message["jsonrpc"] != "2.0" {
		return event{}, nil
	}
	return e, nil
}

// weigh returns the size of JSON with what each value adds in memory and, the
// deeper it lies, in print. Tiny or deeply nested values would otherwise pass a
// limit on bytes a hundredfold.
func weigh(text []byte) int {
	const perValue = 16
	size, depth, quoted := len(text), 0, false
	for i := 0; i < len(text) && size <= mcp.MaxMessageSize; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{', c == '[':
			depth++
			size += perValue + depth
		case c == '}', c == ']':
			depth = max(0, depth-1)
		case c == ',':
			size += perValue + depth
		}
	}
	return size
}

// encode takes only what was decoded or is literal, which cannot fail.
func encode(message object) []byte {
	text, _ := json.Marshal(message)
	return text
}

// A server is one run of a server, which may be asked in several sessions.
type server struct {
	scheduler
	masker *secret.Masker
	settle time.Duration
	// deadline ends all sessions, with the error late.
	deadline time.Duration
	late     error
	// ended is why the server can say no more.
	ended error
}

// end is called by a task.
func (s *server) end(err error) {
	s.post(func() { s.ended = cmp.Or(s.ended, err) })
}

// An exitError is the end of a server by its own doing.
type exitError struct{ error }

func (e exitError) Unwrap() error { return e.error }

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// excerpt returns the start of a server's message, fit to quote in an error.
func (s *server) excerpt(text string) string { return shorten(s.masker.Text(text), 500) }

// A transport carries messages to a server, and posts its messages to a session.
type transport interface {
	// send does not wait for an answer. version is "" before one is agreed.
	send(message object, version string)
	// listen asks for the notifications of a server that was initialized.
	listen(version string)
	// pending reports whether the server has yet to take what was sent.
	pending() bool
}

// An event is a message from the server, or the failure of the request whose ID
// is in the message, or with no message the failure of the session.
type event struct {
	message object
	size    int
	err     error
}

// An rpcError is a server's refusal of a request.
type rpcError struct {
	code    float64
	message string
	data    object
}

const codeNoSuchMethod = -32601

func (e *rpcError) Error() string {
	return fmt.Sprintf("the server answered with error %.0f: %s", e.code, e.message)
}

// forever is later than any deadline, and still safe to add to.
const forever = time.Duration(math.MaxInt64 / 2)

// A session is the client's side of JSON-RPC. It serves one goroutine.
type session struct {
	*server
	transport transport
	inbox     []event
	facts     roster.Session
	// whileSilent, if set, is called now and then until the first answer. An error
	// ends the handshake, and so does the time greetBy.
	whileSilent func(context.Context) error
	greetBy     time.Duration
	answered    bool

	lastID float64
	// unanswered holds earlier requests whose answer would do for the last one.
	unanswered []float64
	// answerSize is that of the last answer, as [weigh] has it.
	answerSize int
	// stray is the last error that named no request.
	stray *rpcError
	// version is the revision in use, and meta what each request must carry in it.
	version string
	meta    object
	// changed holds the lists that the server has since announced a change to.
	changed map[string]bool
	replies int
}

func (s *server) newSession(transport string) *session {
	return &session{server: s, facts: roster.Session{Transport: transport}, greetBy: forever, changed: map[string]bool{}}
}

// deliver is called by a task.
func (s *session) deliver(e event) {
	s.post(func() {
		// The inbox fills only while the server is asked in another session.
		if len(s.inbox) < 8 {
			s.inbox = append(s.inbox, e)
		}
	})
}

func (s *session) send(message object) {
	message["jsonrpc"] = "2.0"
	s.transport.send(message, s.version)
}

// request sends a request and returns its ID.
func (s *session) request(method string, params object) float64 {
	all := object{}
	maps.Copy(all, params)
	if s.meta != nil {
		all["_meta"] = s.meta
	}
	s.lastID++
	s.stray = nil
	s.send(object{"id": s.lastID, "method": method, "params": all})
	return s.lastID
}

// await returns the result of a request, or errSilence at the time until. An error
// without an ID is never the answer: it may be about any earlier message.
func (s *session) await(ctx context.Context, id float64, until time.Duration) (object, error) {
	for {
		e, err := s.next(ctx, until)
		if err != nil {
			return nil, err
		}
		var refusal *rpcError
		if fields, ok := e.message["error"].(object); ok {
			refusal = &rpcError{field[float64](fields, "code"), s.excerpt(field[string](fields, "message")), field[object](fields, "data")}
		}
		if refusal != nil && e.message["id"] == nil {
			s.stray = refusal
		}
		answers, _ := e.message["id"].(float64)
		if e.message["method"] != nil || answers != id && !slices.Contains(s.unanswered, answers) {
			continue
		}
		if e.err != nil {
			return nil, e.err
		}
		s.answerSize = e.size
		if !s.answered {
			s.answered, s.facts.FirstAnswerMillis = true, s.now().Milliseconds()
		}
		if refusal != nil {
			return nil, refusal
		}
		return field[object](e.message, "result"), nil
	}
}

// next returns the next event, having dealt with it if the server began it.
func (s *session) next(ctx context.Context, until time.Duration) (event, error) {
	for len(s.inbox) == 0 {
		switch now := s.now(); {
		case s.ended != nil:
			return event{}, s.ended
		case now >= s.deadline:
			s.ended = s.late
		case now >= until:
			return event{}, errSilence
		default:
			if err := s.step(ctx, min(until, s.deadline)); err != nil && !errors.Is(err, errSilence) {
				s.ended = err
			}
		}
	}
	e := s.inbox[0]
	if e.message == nil {
		return e, e.err // and it stays, for whoever asks next
	}
	s.inbox = s.inbox[1:]
	s.serve(e.message)
	return e, nil
}

func (s *session) serve(message object) {
	method, id := field[string](message, "method"), message["id"]
	if method == "" {
		return
	}
	if id == nil {
		for _, list := range features {
			if method == "notifications/"+list+"/list_changed" {
				s.changed[list] = true
			}
		}
		return
	}
	reply := object{"id": id, "error": object{"code": codeNoSuchMethod, "message": "Method not found"}}
	if method == "ping" {
		reply = object{"id": id, "result": object{}}
	}
	// A server that floods requests would otherwise fill our memory with replies.
	s.replies += len(encode(reply))
	if s.replies <= maxReplies {
		s.send(reply)
	}
}

func (s *session) note(format string, args ...any) {
	s.facts.Notes = append(s.facts.Notes, fmt.Sprintf(format, args...))
}
