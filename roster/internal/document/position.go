package document

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// skip returns the offset of the next token, past white space, commas and comments.
func (s Syntax) skip(text string, at int) int {
	for at < len(text) {
		if end := s.commentEnd(text, at); end > at {
			at = end
		} else if strings.IndexByte(" \t\n,", text[at]) >= 0 {
			at++
		} else {
			break
		}
	}
	return at
}

// commentEnd returns the end of the comment that starts at an offset between
// tokens, or the offset itself if none does.
func (s Syntax) commentEnd(text string, at int) int {
	rest := text[at:]
	switch {
	case s == JSON && strings.HasPrefix(rest, "/*"):
		return min(at+strings.Index(rest[2:], "*/")+len("/**/"), len(text))
	case s == JSON && strings.HasPrefix(rest, "//"), s != JSON && strings.HasPrefix(rest, "#"):
		return lineEnd(text, at)
	}
	return at
}

func lineStart(text string, at int) int {
	return strings.LastIndexByte(text[:at], '\n') + 1
}

func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

// indentAt returns the white space that the line of an offset starts with.
func indentAt(text string, at int) string {
	// A minified file is one line, which each of its changes would search.
	const longestLine = 4096
	before := text[max(0, at-longestLine):at]
	line := before[lineStart(before, len(before)):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// startsLine reports whether only white space precedes an offset on its line.
func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// A yamlCursor turns the library's lines and columns, which count characters and
// mostly rise, into offsets.
type yamlCursor struct {
	text                 string
	offset, line, column int
}

func (c *yamlCursor) seek(line, column int) int {
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
		c.column++
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			c.line, c.column = c.line+1, 1
		}
	}
	return c.offset
}

// placeYAML works out where a node ends, which the library does not say.
func (n *Node) placeYAML(text string, start int, source *yaml.Node, children []*Node) {
	n.entry = start
	// An anchor or a tag comes first, and may be that of a map's first key.
	ofNode := source.Anchor != "" || source.Style&yaml.TaggedStyle != 0
	for ofNode && start < len(text) && strings.IndexByte("&!", text[start]) >= 0 {
		end := start + strings.IndexAny(text[start:min(start+1024, len(text))]+" ", " \t\n")
		if source.Kind == yaml.ScalarNode && source.Value == "" {
			n.start, n.end = end, end
			return
		}
		start = YAML.skip(text, end)
	}
	n.start, n.end = start, start
	if source.Kind == yaml.ScalarNode {
		n.end = yamlScalarEnd(text, start, source)
		return
	}
	if source.Style&yaml.FlowStyle == 0 {
		n.layout = block
	}
	for i, child := range children {
		switch {
		case n.Kind == Map && i%2 == 1:
			child.entry = children[i-1].entry
		case n.Kind == List && n.layout == block:
			child.entry = YAML.skip(text, n.end)
		}
		n.end = max(n.end, child.end)
	}
	if n.layout == flow {
		n.end = min(YAML.skip(text, min(max(n.end, start+1), len(text)))+1, len(text))
	}
}

func yamlScalarEnd(text string, at int, source *yaml.Node) int {
	switch {
	case source.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0 && at < len(text):
		quote := text[at]
		for at++; at < len(text); at++ {
			if quote == '"' && text[at] == '\\' || quote == '\'' && strings.HasPrefix(text[at:], "''") {
				at++
			} else if text[at] == quote {
				return at + 1
			}
		}
		return len(text)
	case source.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = lineEnd(text, at)
	}
	// These styles have no escapes, so only white space differs from the value.
	for word := range strings.FieldsSeq(source.Value) {
		if i := strings.Index(text[at:], word); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}
