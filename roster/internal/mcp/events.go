package mcp

import "bytes"

// Events parses a stream of server-sent events, piece by piece. The zero value
// is ready for use.
type Events struct {
	// LastID is the latest ID that the stream gave, at which it can be resumed.
	LastID string

	line, data []byte
	name       string
	afterCR    bool
}

// Feed takes the next bytes of the stream, and calls emit for each event with
// data that they complete. The data is valid only during the call.
func (e *Events) Feed(chunk []byte, emit func(name, id string, data []byte)) error {
	for len(chunk) > 0 {
		if e.afterCR && chunk[0] == '\n' {
			chunk = chunk[1:]
		}
		end := bytes.IndexAny(chunk, "\r\n")
		if end < 0 {
			end = len(chunk)
		}
		e.line = append(e.line, chunk[:end]...)
		if len(e.line)+len(e.data) > MaxMessageSize {
			return ErrLongMessage
		}
		if end == len(chunk) {
			e.afterCR = false
			break
		}
		e.endLine(emit)
		e.afterCR, chunk = chunk[end] == '\r', chunk[end+1:]
	}
	return nil
}

func (e *Events) endLine(emit func(name, id string, data []byte)) {
	field, value, _ := bytes.Cut(e.line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch {
	case len(e.line) == 0:
		if len(e.data) > 1 {
			emit(e.name, e.LastID, e.data[:len(e.data)-1])
		}
		e.name, e.data = "", e.data[:0]
	case string(field) == "data":
		e.data = append(append(e.data, value...), '\n')
	case string(field) == "event":
		e.name = string(value)
	case string(field) == "id":
		e.LastID = string(value)
	}
	e.line = e.line[:0]
}
