package document

// Kind is the type of a value.
type Kind uint8

// The kinds of value. Dates are strings.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
)

// A Node is one value. Its methods treat a nil Node as a null, so that lookups
// chain. YAML aliases share nodes, so callers must not change them.
type Node struct {
	Kind Kind
	// Line is where the value starts, from 1.
	Line int

	text   string
	items  []*Node
	fields []Field

	// start and end are the offsets of the value in the text, and entry is that of
	// its key or its dash, if it has one.
	entry, start, end int
	layout            layout
	// shared is set for a YAML alias, and for all that it refers to.
	shared bool
}

// A layout is how a list or a map is written.
type layout uint8

const (
	flow     layout = iota // in brackets; and every scalar
	block                  // one member below another, as in YAML or a table of TOML
	tables                 // TOML's array of tables
	implicit               // a stream of YAML, or a table of TOML that only a dotted key names
)

// A Field is one member of a map.
type Field struct {
	Key string
	// Line is that of the key.
	Line  int
	Value *Node
}

// Is reports whether the node is of that kind.
func (n *Node) Is(kind Kind) bool {
	if n == nil {
		return kind == Null
	}
	return n.Kind == kind
}

// Get follows keys through nested maps, and returns nil if one is missing.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		fields := n.Fields()
		n = nil
		for _, field := range fields {
			if field.Key == key {
				n = field.Value
				break
			}
		}
	}
	return n
}

// Text returns a string's value, a number as it is written, "true" or
// "false", and "" for any other kind.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Texts returns the scalars of a list, or a lone one that is not empty.
func (n *Node) Texts() []string {
	if n.Text() != "" {
		return []string{n.Text()}
	}
	var texts []string
	for _, item := range n.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// First returns the value of the first of the keys that a map has, or nil.
func (n *Node) First(keys ...string) *Node {
	for _, key := range keys {
		if value := n.Get(key); value != nil {
			return value
		}
	}
	return nil
}

// Items returns the elements of a list, and nil for any other kind.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.items
}

// Fields returns the members of a map in the file's order, and nil for any
// other kind. A repeated key appears once, with its last value.
func (n *Node) Fields() []Field {
	if n == nil {
		return nil
	}
	return n.fields
}

// children returns the items of a list or the values of a map.
func (n *Node) children() []*Node {
	values := n.items
	for _, field := range n.fields {
		values = append(values, field.Value)
	}
	return values
}

// newMap keeps the last value of a repeated key, as the programs that these
// files are written for do.
func newMap(line int, fields []Field) *Node {
	index := make(map[string]int, len(fields))
	unique := fields[:0]
	for _, field := range fields {
		if i, repeated := index[field.Key]; repeated {
			unique[i] = field
			continue
		}
		index[field.Key] = len(unique)
		unique = append(unique, field)
	}
	return &Node{Kind: Map, Line: line, fields: unique}
}
