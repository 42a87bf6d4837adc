package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errAliases = fmt.Errorf("with its YAML aliases expanded, the file is %w of %d values or %d MiB",
	ErrLimit, MaxValues, MaxSize>>20)

func parseYAML(text string) (*Node, error) {
	if err := checkMarks(text, ",:-[{?"); err != nil {
		return nil, err
	}
	var documents []*Node
	reader := yamlReader{anchors: map[*yaml.Node]anchored{}, cursor: yamlCursor{text: text, line: 1, column: 1}}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, yamlError(err)
		}
		root, _, err := reader.read(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if !root.Is(Null) {
			documents = append(documents, root)
		}
	}
	switch len(documents) {
	case 0:
		return &Node{Line: 1}, nil
	case 1:
		return documents[0], nil
	}
	return &Node{Kind: List, Line: 1, items: documents, layout: implicit}, nil
}

// checkMarks bounds a parser's memory beforehand, by counting the marks of
// which every value needs one.
func checkMarks(text, marks string) error {
	count := 0
	for _, mark := range marks {
		count += strings.Count(text, string(mark))
	}
	if count > MaxValues {
		return errTooMany
	}
	return nil
}

// yamlError passes on the library's messages, which are fixed texts but for
// the one about anchors.
func yamlError(err error) error {
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	switch {
	case strings.Contains(cause, "unknown anchor"):
		return errors.New("not valid YAML: a value starts with * but names no anchor; put it in quotes")
	case strings.Contains(cause, "exceeded max depth"):
		return errTooDeep
	case strings.HasPrefix(cause, "line "):
		position, cause, _ := strings.Cut(cause, ": ")
		return fmt.Errorf("%s: not valid YAML: %s", position, cause)
	}
	return fmt.Errorf("not valid YAML: %s", cause)
}

// yamlReader shares the node of an anchor among its aliases, but charges each
// in full, because callers walk them all.
type yamlReader struct {
	anchors       map[*yaml.Node]anchored
	values, bytes int
	cursor        yamlCursor
}

type anchored struct {
	node                  *Node
	values, bytes, height int
}

// read also returns the number of levels that the node holds.
func (r *yamlReader) read(source *yaml.Node, depth int) (*Node, int, error) {
	start := r.cursor.seek(source.Line, source.Column)
	if source.Kind == yaml.AliasNode {
		target, finished := r.anchors[source.Alias]
		r.values += target.values
		r.bytes += target.bytes
		switch {
		case !finished:
			return nil, 0, fmt.Errorf("line %d: not valid YAML: an alias is inside its own anchor", source.Line)
		case r.values > MaxValues || r.bytes > MaxSize:
			return nil, 0, errAliases
		case depth+target.height > MaxDepth:
			return nil, 0, errTooDeep
		}
		target.node.share()
		alias := *target.node
		alias.entry, alias.start, alias.end = start, start, start+len("*")+len(source.Value)
		return &alias, target.height, nil
	}
	values, bytes, height := r.values, r.bytes, 0
	r.values++
	r.bytes += len(source.Value)
	if source.Kind != yaml.ScalarNode {
		if height++; depth >= MaxDepth {
			return nil, 0, errTooDeep
		}
	}
	children := make([]*Node, len(source.Content))
	for i, content := range source.Content {
		child, below, err := r.read(content, depth+1)
		if err != nil {
			return nil, 0, err
		}
		children[i], height = child, max(height, below+1)
	}
	node := fromYAML(source, children)
	node.placeYAML(r.cursor.text, start, source, children)
	if source.Anchor != "" {
		r.anchors[source] = anchored{node, r.values - values, r.bytes - bytes, height}
	}
	return node, height, nil
}

func (n *Node) share() {
	if n.shared {
		return
	}
	n.shared = true
	for _, child := range n.children() {
		child.share()
	}
}

func fromYAML(source *yaml.Node, children []*Node) *Node {
	switch source.Kind {
	case yaml.SequenceNode:
		return &Node{Kind: List, Line: source.Line, items: children}
	case yaml.MappingNode:
		// Later fields win, so merged ones go first, the last source foremost.
		var merged, own []Field
		for i := 0; i+1 < len(children); i += 2 {
			key, value := source.Content[i], children[i+1]
			if key.Tag != "!!merge" {
				own = append(own, Field{children[i].text, key.Line, value})
				continue
			}
			merged = append(merged, value.fields...)
			for j := len(value.items) - 1; j >= 0; j-- {
				merged = append(merged, value.items[j].fields...)
			}
		}
		return newMap(source.Line, append(merged, own...))
	}
	switch source.ShortTag() {
	case "!!null":
		return &Node{Line: source.Line}
	case "!!bool":
		return &Node{Kind: Bool, Line: source.Line, text: strings.ToLower(source.Value)}
	case "!!int", "!!float":
		return &Node{Kind: Number, Line: source.Line, text: source.Value}
	}
	return &Node{Kind: String, Line: source.Line, text: source.Value}
}
