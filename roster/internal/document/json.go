package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tailscale/hujson"
)

func parseJSON(text string) (*Node, error) {
	if err := checkJSONLimits(text); err != nil {
		return nil, err
	}
	// hujson wants a line comment to end in a newline.
	value, err := hujson.Parse(append([]byte(text), '\n'))
	if err != nil {
		return nil, jsonError(err)
	}
	return fromJSON(&value, &lineCounter{text: text}), nil
}

// checkJSONLimits runs before the parser, which recurses without a limit.
func checkJSONLimits(text string) error {
	depth, values := 0, 0
	skipPast := func(from int, end string) int {
		if i := strings.Index(text[from:], end); i >= 0 {
			return from + i + len(end) - 1
		}
		return len(text)
	}
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			if strings.HasPrefix(text[i:], "//") {
				i = skipPast(i+2, "\n")
			} else if strings.HasPrefix(text[i:], "/*") {
				i = skipPast(i+2, "*/")
			}
		case '[', '{':
			values++
			if depth++; depth > MaxDepth {
				return errTooDeep
			}
		case ']', '}':
			depth--
		case ',':
			values++
		}
	}
	if values > MaxValues {
		return errTooMany
	}
	return nil
}

// jsonError keeps the position and the cause, and drops the quoted text.
func jsonError(err error) error {
	position, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the file ends inside a value or comment"
	case strings.HasPrefix(cause, `invalid literal: "`):
		cause = `a string has a line break, a tab or a bad escape (a backslash is written \\)`
	case strings.HasPrefix(cause, "invalid literal"):
		cause = "a word is not in double quotes"
	case strings.HasPrefix(cause, "invalid character"):
		_, where, _ := strings.Cut(cause, "' a")
		cause = "unexpected character a" + where
	default:
		cause = "unexpected text"
	}
	return fmt.Errorf("%s: not valid JSON: %s", position, cause)
}

func fromJSON(value *hujson.Value, lines *lineCounter) *Node {
	node := jsonValue(value, lines)
	node.entry, node.start, node.end = value.StartOffset, value.StartOffset, value.EndOffset
	return node
}

func jsonValue(value *hujson.Value, lines *lineCounter) *Node {
	line := lines.at(value.StartOffset)
	switch v := value.Value.(type) {
	case *hujson.Object:
		fields := make([]Field, len(v.Members))
		for i := range v.Members {
			member := &v.Members[i]
			key := member.Name.Value.(hujson.Literal).String()
			fields[i] = Field{key, lines.at(member.Name.StartOffset), fromJSON(&member.Value, lines)}
			fields[i].Value.entry = member.Name.StartOffset
		}
		return newMap(line, fields)
	case *hujson.Array:
		items := make([]*Node, len(v.Elements))
		for i := range v.Elements {
			items[i] = fromJSON(&v.Elements[i], lines)
		}
		return &Node{Kind: List, Line: line, items: items}
	}
	literal := value.Value.(hujson.Literal)
	switch literal.Kind() {
	case 'n':
		return &Node{Line: line}
	case '"':
		return &Node{Kind: String, Line: line, text: literal.String()}
	case '0':
		return &Node{Kind: Number, Line: line, text: string(literal)}
	default:
		return &Node{Kind: Bool, Line: line, text: string(literal)}
	}
}
