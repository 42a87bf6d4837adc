package guard

import (
	"bufio"
	"bytes"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/mcp"
)

// The methods that the guard acts on.
const (
	methodInitialize  = "initialize"
	methodDiscover    = "server/discover"
	methodList        = "tools/list"
	methodCall        = "tools/call"
	methodListChanged = "notifications/tools/list_changed"
	methodCancelled   = "notifications/cancelled"
)

var guardedMethods = []string{methodInitialize, methodDiscover, methodList, methodCall, methodListChanged}

// The codes of JSON-RPC errors.
const (
	codeInvalidRequest = -32600
	codeInvalidParams  = -32602
	codeInternal       = -32603
)

// An object is a JSON object whose values are as they were written.
type object map[string]jsontext.Value

// unpaired allows half a surrogate pair, which a server in JavaScript writes
// wherever it cuts a result short. Parsers differ only on what replaces it, so it
// is refused only in what the guard decides by.
var unpaired = jsontext.AllowInvalidUTF8(true)

// decodeObject refuses a key that appears twice at any depth, and one that a
// lenient parser would take for one of the known keys.
func decodeObject(raw []byte, known ...string) (object, error) {
	var o object
	err := json.Unmarshal(raw, &o, unpaired)
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return nil, errors.New("a key appears twice")
	case err != nil || o == nil:
		return nil, errors.New("it is not a JSON object")
	}
	for key := range o {
		if name := mistakenFor(key, known); name != "" {
			return nil, fmt.Errorf("a key could be taken for %q", name)
		}
	}
	return o, nil
}

// mistakenFor returns the known name that text resembles without being it, or "".
func mistakenFor(text string, known []string) string {
	if len(known) == 0 || slices.Contains(known, text) {
		return ""
	}
	text, _, _ = strings.Cut(text, "\x00") // where a string ends in C
	text = fold(text)
	for _, name := range known {
		if fold(name) == text {
			return name
		}
	}
	return ""
}

// fold keeps only letters and digits, in one case.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, text)
}

// text returns the string at a key, or "".
func (o object) text(key string) string {
	var text string
	if o[key].Kind() == '"' {
		_ = json.Unmarshal(o[key], &text) // half a surrogate pair is no text
	}
	return text
}

// child returns the object at a key, or nil.
func (o object) child(key string) object {
	if o[key].Kind() != '{' {
		return nil
	}
	child, _ := decodeObject(o[key]) // it was checked as a part of o
	return child
}

// encode writes maps, lists and strings, and values that were parsed before.
func encode(value any) jsontext.Value {
	raw, err := json.Marshal(value, unpaired, json.Deterministic(true), jsontext.PreserveRawStrings(true))
	if err != nil {
		panic(err)
	}
	return raw
}

// A message is a request, a notification or an answer.
type message struct {
	// raw is what is passed on.
	raw    []byte
	fields object
	// id is one spelling of the ID, or "" if there is none.
	id string
	// method is "" in an answer.
	method string
	params object
	// schema is the input schema of the tool that is called.
	schema map[string]any
}

// parse accepts only a message that every parser reads alike.
func parse(raw []byte) (*message, error) {
	if !utf8.Valid(raw) {
		return nil, errors.New("it is not UTF-8")
	}
	// Python's text streams end a line there, and would see several messages.
	if bytes.ContainsAny(raw, "\r\n") {
		return nil, errors.New("it holds a line break")
	}
	fields, err := decodeObject(raw, "jsonrpc", "id", "method", "params", "result", "error")
	if err != nil {
		return nil, err
	}
	m := &message{raw: raw, fields: fields, id: idOf(fields["id"]), method: fields.text("method"), params: fields.child("params")}
	given := func(key string) bool { return fields[key] != nil && fields[key].Kind() != 'n' }
	answers := fields["result"] != nil || given("error")
	switch {
	case fields.text("jsonrpc") != "2.0":
		return nil, errors.New("it is not JSON-RPC 2.0")
	case m.id == "" && (given("id") || fields["id"] != nil && !given("error")):
		return nil, errors.New("its ID is neither a string nor an integer that every parser can hold")
	case answers && fields["method"] != nil, !answers && m.method == "", given("result") && given("error"):
		return nil, errors.New("it is not exactly one of a request, a result and an error")
	}
	if name := mistakenFor(m.method, guardedMethods); name != "" {
		return nil, fmt.Errorf("its method could be taken for %q", name)
	}
	return m, nil
}

// idOf returns an ID in one spelling, or "" for what is no safe ID.
func idOf(raw jsontext.Value) string {
	var id any
	if raw != nil && json.Unmarshal(raw, &id) != nil {
		return ""
	}
	switch id := id.(type) {
	case string:
		return string(encode(id))
	case float64:
		if id == math.Trunc(id) && math.Abs(id) < 1<<53 {
			return strconv.FormatInt(int64(id), 10)
		}
	}
	return ""
}

// salvage returns what a lenient parser makes of a message that was refused, so
// that whoever waits for an answer can be given one.
func salvage(raw []byte) (id, method, tool string) {
	var m struct {
		ID     stdjson.RawMessage
		Method string
		Params struct{ Name string }
	}
	_ = stdjson.Unmarshal(raw, &m) // whatever it fills in will do
	return idOf(jsontext.Value(m.ID)), m.Method, m.Params.Name
}

// set replaces one of the message's fields.
func (m *message) set(key string, value any) {
	m.fields[key] = encode(value)
	m.raw = encode(m.fields)
}

// revision returns the one that a modern request names, or "".
func (m *message) revision() string {
	return m.params.child("_meta").text(mcp.MetaPrefix + "protocolVersion")
}

// compose returns a message of the guard's own. The ID is from [idOf], or "".
func compose(id string, fields map[string]any) *message {
	fields["jsonrpc"] = "2.0"
	if id != "" {
		fields["id"] = jsontext.Value(id)
	} else if fields["method"] == nil {
		fields["id"] = nil
	}
	m, err := parse(encode(fields))
	if err != nil {
		panic(err)
	}
	return m
}

// failure returns the answer that tells of err, and of its hint.
func failure(id string, code int, err error) *message {
	text := "rollcall guard: " + err.Error()
	if hint := roster.Hint(err); hint != "" {
		text += "; " + hint
	}
	return compose(id, map[string]any{"error": map[string]any{"code": code, "message": text}})
}

// unbatch returns the messages of a batch, which one revision allows, or else
// raw itself.
func unbatch(raw []byte) []jsontext.Value {
	var batch []jsontext.Value
	if raw[0] != '[' || json.Unmarshal(raw, &batch, unpaired) != nil || len(batch) == 0 {
		return []jsontext.Value{raw}
	}
	return batch
}

// readMessages passes a copy of each message of a stream to handle.
func readMessages(r io.Reader, handle func(raw []byte)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), mcp.MaxMessageSize)
	for lines.Scan() {
		if line := bytes.Trim(lines.Bytes(), " \t\r"); len(line) > 0 {
			for _, raw := range unbatch(bytes.Clone(line)) {
				handle(raw)
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return mcp.ErrLongMessage
	}
	return lines.Err()
}

// A lineWriter writes whole messages. It is safe for concurrent use.
type lineWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lineWriter) send(m *message) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.w.Write(append(slices.Clip(m.raw), '\n'))
	return err
}
