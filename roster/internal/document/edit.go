package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Set replaces a scalar, or a list or map in brackets. A string keeps its style
// of quotes where it can. The value is one that [Member] allows.
func (f *File) Set(node *Node, value any) error {
	if err := checkRemovable(node); err != nil {
		return err
	}
	if node.layout != flow {
		return unsafef("the value at line %d is not written in brackets", node.Line)
	}
	f.set(node, normal(value))
	return nil
}

func (f *File) set(node *Node, value any) {
	w := f.writerLike(node)
	text := w.flow(value, indentAt(f.Text, node.start))
	if node.start == node.end { // nothing follows YAML's colon
		text = " " + text
	}
	f.Splice(node.start, node.end, text)
	f.wanted[node] = value
}

// escapePattern matches an escape in double quotes, in any of the syntaxes.
var escapePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(x..|u....|U........|.)`) })

// SetText replaces a range of a string's value with words that need no escape,
// and leaves the rest spelled as it is.
func (f *File) SetText(node *Node, start, end int, words string) error {
	if err := checkRemovable(node); err != nil {
		return err
	}
	old, source := node.text[start:end], f.Text[node.start:node.end]
	blank := func(text string) string { return strings.Repeat("\x00", len(text)) }
	switch source[0] {
	case '"':
		source = escapePattern().ReplaceAllStringFunc(source, blank)
	case '|', '>':
		header := lineEnd(source, 0)
		source = blank(source[:header]) + source[header:]
	}
	if strings.Count(source, old) != strings.Count(node.text, old) {
		return unsafef("the words at line %d are escaped or broken over lines", node.Line)
	}
	at := strings.Index(source, old)
	for range strings.Count(node.text[:start], old) {
		at += len(old) + strings.Index(source[at+len(old):], old)
	}
	f.Splice(node.start+at, node.start+at+len(old), words)
	f.edited[node] = append(f.edited[node], splice{start, end, words})
	text, err := applyToLines(node.text, f.edited[node])
	f.wanted[node] = text
	return err
}

// SetItems makes a list hold the items. Those that are its own nodes, in their
// order, stay as they are written, and the others are written like them.
func (f *File) SetItems(list *Node, items []any) error {
	if err := checkChangeable(list, List); err != nil {
		return err
	}
	var gaps []gap
	open, rest, wanted := gap{}, list.items, make([]any, len(items))
	for i, item := range items {
		wanted[i] = normal(item)
		kept, isNode := item.(*Node)
		if !isNode {
			open.added = append(open.added, Member{Value: wanted[i]})
			continue
		}
		at := slices.Index(rest, kept)
		if at < 0 {
			return unsafef("the items at line %d would change their order", list.Line)
		}
		open.removed, open.next = rest[:at], kept
		gaps, open, rest = append(gaps, open), gap{previous: kept}, rest[at+1:]
	}
	open.removed = rest
	if err := f.fillGaps(list, list.items, append(gaps, open)); err != nil {
		return err
	}
	f.wanted[list] = wanted
	return nil
}

// Remove, as the value of a member, makes [File.Update] remove its key.
var Remove = remove{}

type remove struct{}

// Update sets, adds and removes keys of a map. Call it once for each map.
func (f *File) Update(node *Node, changes Object) error {
	if err := checkChangeable(node, Map); err != nil {
		return err
	}
	own := f.ownValues(node)
	wanted := map[string]any{}
	for _, field := range node.fields {
		wanted[field.Key] = field.Value
	}
	var added Object
	var removed []*Node
	replaced := map[*Node]any{}
	for _, change := range changes {
		old, value := node.Get(change.Key), normal(change.Value)
		isOwn := slices.Contains(own, old)
		wanted[change.Key] = value
		switch {
		case old != nil && !isOwn && (value == Remove || f.syntax != YAML):
			return unsafef("the key at line %d is written apart from its map", old.Line)
		case value == Remove:
			delete(wanted, change.Key)
			removed = append(removed, old)
		case isOwn && old.layout == flow && checkRemovable(old) == nil:
			replaced[old] = value
		default:
			removed, added = append(removed, old), append(added, Member{change.Key, value})
		}
	}
	var gaps []gap
	var open gap
	for _, value := range own {
		if slices.Contains(removed, value) {
			open.removed = append(open.removed, value)
		} else {
			open.next = value
			gaps, open = append(gaps, open), gap{previous: value}
		}
	}
	open.added = added
	if err := f.fillGaps(node, own, append(gaps, open)); err != nil {
		return err
	}
	for old, value := range replaced {
		f.set(old, value)
	}
	f.wanted[node] = wanted
	return nil
}

// ownValues returns those that are written in a map, in order: none that YAML
// merges in, and no table of TOML beneath it.
func (f *File) ownValues(node *Node) []*Node {
	own := slices.DeleteFunc(node.children(), func(value *Node) bool {
		return value.entry < node.start || value.entry >= node.end || f.syntax == TOML && value.layout != flow
	})
	slices.SortFunc(own, func(a, b *Node) int { return cmp.Compare(a.entry, b.entry) })
	return own
}

func checkChangeable(node *Node, kind Kind) error {
	switch {
	case !node.Is(kind):
		return unsafef("a value is not of the expected kind")
	case node.shared:
		return errShared(node)
	case node.layout == implicit:
		return unsafef("the value at line %d has no brackets or header of its own", node.Line)
	}
	return nil
}

// checkRemovable refuses a value that another place in the file depends on.
func checkRemovable(node *Node) error {
	if node == nil {
		return unsafef("a value is not there")
	}
	if node.shared {
		return errShared(node)
	}
	for _, child := range node.children() {
		if err := checkRemovable(child); err != nil {
			return err
		}
	}
	return nil
}

func errShared(node *Node) error {
	return unsafef("the value at line %d is shared through a YAML alias", node.Line)
}
