package document

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlReader builds the tree from the library's syntax nodes, since only
// those have positions.
type tomlReader struct {
	parser unstable.Parser
	lines  lineCounter
	index  map[tomlKey]*Node
	// open are the members of arrays of tables that the last header is within.
	open []*Node
}

type tomlKey struct {
	table *Node
	key   string
}

func parseTOML(text string) (*Node, error) {
	if err := checkMarks(text, ",=[."); err != nil {
		return nil, err
	}
	r := tomlReader{lines: lineCounter{text: text}, index: map[tomlKey]*Node{}}
	r.parser.Reset([]byte(text))
	root := &Node{Kind: Map, Line: 1, layout: block}
	table, depth := root, 1
	for r.parser.NextExpression() {
		var err error
		switch expression := r.parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			err = r.assign(table, expression, depth)
			r.extend(table, endOf(expression))
		case unstable.Table, unstable.ArrayTable:
			table, depth, err = r.header(root, expression)
		}
		if err != nil {
			return nil, err
		}
	}
	if failure, ok := errors.AsType[*unstable.ParserError](r.parser.Error()); ok {
		if strings.Contains(failure.Message, "nest") {
			return nil, errTooDeep
		}
		offset := len(text)
		if len(failure.Highlight) > 0 {
			offset = int(r.parser.Range(failure.Highlight).Offset)
		}
		column := offset - strings.LastIndexByte(text[:offset], '\n')
		return nil, fmt.Errorf("line %d, column %d: not valid TOML", r.lines.at(offset), column)
	}
	return root, r.parser.Error()
}

func endOf(node *unstable.Node) int {
	return int(node.Raw.Offset + node.Raw.Length)
}

// keyEnd returns the offset of what follows a dotted key.
func (r *tomlReader) keyEnd(keys unstable.Iterator) int {
	end := 0
	for keys.Next() {
		end = endOf(keys.Node())
	}
	return TOML.skip(r.lines.text, end)
}

func (r *tomlReader) extend(table *Node, end int) {
	table.end = end
	for _, member := range r.open {
		member.end = end
	}
}

// walk follows a dotted key, making what is missing. It returns the node at
// its end, which is a null if it is new, and that node's depth.
func (r *tomlReader) walk(node *Node, keys unstable.Iterator, depth int) (*Node, int, error) {
	for keys.Next() {
		line := r.lines.at(int(keys.Node().Raw.Offset))
		if len(node.items) > 0 {
			node, depth = node.items[len(node.items)-1], depth+1
			r.open = append(r.open, node)
		}
		if node.Kind != Map && node.Kind != Null {
			return nil, 0, errRedefined(line)
		}
		if depth++; depth > MaxDepth {
			return nil, 0, errTooDeep
		}
		node.Kind = Map
		key := tomlKey{node, string(keys.Node().Data)}
		if r.index[key] == nil {
			r.index[key] = &Node{Line: line, layout: implicit}
			node.fields = append(node.fields, Field{key.key, line, r.index[key]})
		}
		node = r.index[key]
	}
	return node, depth, nil
}

func errRedefined(line int) error {
	return fmt.Errorf("line %d: not valid TOML: a key is defined twice", line)
}

func (r *tomlReader) header(root *Node, header *unstable.Node) (*Node, int, error) {
	r.open = r.open[:0]
	node, depth, err := r.walk(root, header.Key(), 1)
	if err != nil {
		return nil, 0, err
	}
	line, kind := r.lines.at(r.lines.offset), Map
	if header.Kind == unstable.ArrayTable {
		kind = List
	}
	if node.Kind != Null && node.Kind != kind {
		return nil, 0, errRedefined(line)
	}
	node.Kind = kind
	table, end := node, r.keyEnd(header.Key())+len("]")
	if kind == List {
		table, depth, end = &Node{Kind: Map, Line: line}, depth+1, end+len("]")
		node.layout, node.items = tables, append(node.items, table)
		r.open = append(r.open, table)
	}
	start := TOML.skip(r.lines.text, lineStart(r.lines.text, r.lines.offset))
	table.layout, table.entry, table.start = block, start, start
	r.extend(table, end)
	return table, depth, nil
}

func (r *tomlReader) assign(table *Node, pair *unstable.Node, depth int) error {
	node, depth, err := r.walk(table, pair.Key(), depth)
	if err != nil {
		return err
	}
	if node.Kind != Null {
		return errRedefined(r.lines.at(r.lines.offset))
	}
	node.entry = int(pair.Raw.Offset)
	node.start = TOML.skip(r.lines.text, r.keyEnd(pair.Key())+len("="))
	return r.fill(node, pair.Value(), depth)
}

// fill reads a value whose start is known.
func (r *tomlReader) fill(node *Node, value *unstable.Node, depth int) error {
	if depth > MaxDepth {
		return errTooDeep
	}
	node.Line, node.layout, node.end = r.lines.at(node.start), flow, endOf(value)
	inside := node.start + 1
	switch value.Kind {
	case unstable.Array:
		node.Kind = List
		for items := value.Children(); items.Next(); {
			start := TOML.skip(r.lines.text, inside)
			item := &Node{entry: start, start: start}
			if err := r.fill(item, items.Node(), depth+1); err != nil {
				return err
			}
			node.items, inside = append(node.items, item), item.end
		}
		node.end = TOML.skip(r.lines.text, inside) + len("]")
	case unstable.InlineTable:
		node.Kind = Map
		for pairs := value.Children(); pairs.Next(); {
			if err := r.assign(node, pairs.Node(), depth); err != nil {
				return err
			}
			inside = endOf(pairs.Node())
		}
		node.end = TOML.skip(r.lines.text, inside) + len("}")
	case unstable.Bool:
		node.Kind, node.text = Bool, string(value.Data)
	case unstable.Integer, unstable.Float:
		node.Kind, node.text = Number, string(value.Data)
	default:
		node.Kind, node.text = String, string(value.Data)
	}
	return nil
}
