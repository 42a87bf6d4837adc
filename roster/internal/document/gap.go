package document

import (
	"slices"
	"strings"
)

// A gap is the text between two members of a list or map that stay, either of
// which may be nil at its end. Only a gap that changes is written again.
type gap struct {
	previous, next *Node
	removed        []*Node
	added          Object
}

func (f *File) fillGaps(parent *Node, members []*Node, gaps []gap) error {
	gaps = slices.DeleteFunc(gaps, func(g gap) bool { return len(g.removed)+len(g.added) == 0 })
	if len(gaps) > 0 && !f.isRegular(parent, members) {
		return unsafef("the layout at line %d is not a usual one", parent.Line)
	}
	for _, g := range gaps {
		for _, node := range g.removed {
			if err := checkRemovable(node); err != nil {
				return err
			}
		}
		emptied := g.previous == nil && g.next == nil && g.added == nil
		opensLine := parent.layout == flow || g.previous != nil || len(members) == 0 || startsLine(f.Text, members[0].entry)
		if !opensLine || emptied && parent.layout == tables {
			return unsafef("the layout at line %d would have to change", parent.Line)
		}
	}
	var model *Node
	if len(members) > 0 {
		model = members[len(members)-1]
	}
	for _, g := range gaps {
		if parent.layout == flow {
			f.fillFlow(parent, model, g)
		} else {
			f.fillLines(parent, model, g)
		}
	}
	return nil
}

// isRegular reports whether the members follow each other within their parent, on
// lines of their own unless they are in brackets.
func (f *File) isRegular(parent *Node, members []*Node) bool {
	at, end := parent.start, parent.end
	switch parent.layout {
	case flow:
		at, end = at+1, end-1
	case tables:
		end = len(f.Text)
	}
	for i, member := range members {
		if member.entry < at || member.end < member.entry || parent.layout != flow && i > 0 && !startsLine(f.Text, member.entry) {
			return false
		}
		at = member.end
	}
	return at <= end
}

// fillFlow writes a gap between brackets. New members are written like model.
func (f *File) fillFlow(parent, model *Node, g gap) {
	if model == nil && f.fillEmpty(parent, g.added) {
		return
	}
	start, end := parent.start+1, parent.end-1
	if g.previous != nil {
		start = g.previous.end
	}
	if g.next != nil {
		end = g.next.entry
	}
	space := f.spaceAround(start, end, g.removed)
	w, separator, indent, trailingComma := f.writerLike(model), " ", "", false
	if model != nil {
		tail := f.Text[model.end : parent.end-1]
		indent, trailingComma = indentAt(f.Text, model.entry), f.withoutCommas(tail) != tail
		if startsLine(f.Text, model.entry) {
			separator = "\n" + indent
		} else if f.Text[model.entry-1] == ',' {
			separator = ""
		}
	}
	var added []string
	for _, member := range g.added {
		added = append(added, w.flowMember(parent.Kind, member, indent))
	}
	text, before, after := strings.Join(added, ","+separator), "", ""
	if g.previous != nil && (added != nil || g.next != nil || trailingComma) {
		before = ","
	}
	if added != nil && (g.next != nil || trailingComma) {
		after = ","
	}
	switch {
	case added == nil && g.previous == nil && g.next == nil && strings.TrimSpace(space) == "":
	case added == nil:
		text = before + space
	case strings.HasPrefix(separator, "\n"):
		// A comment stays on the line of the member before.
		cut := f.firstBreak(space)
		text = before + space[:cut] + separator + text + after + space[cut:]
	case g.previous != nil:
		text = before + separator + text + after + space
	case g.next != nil:
		text = space + text + after + separator
	default:
		text = space + text + after + space[len(strings.TrimRight(space, " ")):]
	}
	f.Splice(start, end, text)
}

// fillEmpty writes the first members one below another, where the file has such
// a layout. It reports whether it did.
func (f *File) fillEmpty(parent *Node, added Object) bool {
	inside := f.Text[parent.start+1 : parent.end-1]
	if strings.TrimSpace(inside) != "" || !startsLine(f.Text, parent.entry) || parent.entry == parent.start && f.syntax != JSON {
		return false
	}
	var value any = added
	if parent.Kind == List {
		value = added.values()
	}
	w, indent := f.writerLike(nil), indentAt(f.Text, parent.entry)
	switch {
	case f.syntax == JSON:
		w.spread = true
		f.Splice(parent.start, parent.end, w.flow(value, indent))
	case f.syntax == YAML && strings.HasSuffix(f.Text[:parent.start], ": ") && parent.end == lineEnd(f.Text, parent.end):
		f.Splice(parent.start-len(" "), parent.end, w.blockValue(value, indent))
	default:
		return false
	}
	return true
}

// spaceAround returns the white space and comments of a range, without its
// commas, its members and the lines that those had to themselves.
func (f *File) spaceAround(start, end int, members []*Node) string {
	var pieces []string
	for _, member := range members {
		pieces, start = append(pieces, f.withoutCommas(f.Text[start:member.entry])), member.end
	}
	pieces = append(pieces, f.withoutCommas(f.Text[start:end]))
	space := pieces[0]
	for _, piece := range pieces[1:] {
		before, after := strings.TrimRight(space, " \t"), strings.TrimLeft(piece, " \t")
		switch ownLine := strings.HasSuffix(before, "\n"); {
		case ownLine && strings.HasPrefix(after, "\n"):
			space = before + after[1:]
		case ownLine, before == "" && after == "" && len(space) < len(piece):
			space += after
		default:
			space = before + piece
		}
	}
	return space
}

func (f *File) withoutCommas(space string) string {
	var out strings.Builder
	for at := 0; at < len(space); {
		end := max(f.syntax.commentEnd(space, at), at+1)
		if space[at] != ',' {
			out.WriteString(space[at:end])
		}
		at = end
	}
	return out.String()
}

// firstBreak returns the offset of the first line end outside a comment, or 0.
func (f *File) firstBreak(space string) int {
	for at := 0; at < len(space); at = max(f.syntax.commentEnd(space, at), at+1) {
		if space[at] == '\n' {
			return at
		}
	}
	return 0
}

// fillLines writes a gap among members that have lines of their own.
func (f *File) fillLines(parent, model *Node, g gap) {
	// Each line of text follows its line end, which is missing at the file's start.
	start := lineEnd(f.Text, parent.end)
	switch {
	case g.previous != nil:
		start = lineEnd(f.Text, g.previous.end)
	case len(g.removed) > 0 && parent.layout == tables:
		start = lineEnd(f.Text, len(strings.TrimRight(f.Text[:g.removed[0].entry], " \t\n")))
		if start > g.removed[0].entry {
			start = -1
		}
	case len(g.removed) > 0:
		start = lineStart(f.Text, g.removed[0].entry) - 1
	case g.next != nil:
		start = lineStart(f.Text, g.next.entry) - 1
	}
	var text strings.Builder
	for _, member := range g.added {
		text.WriteString(f.blockMember(parent, model, member))
	}
	end := max(start, 0)
	for _, node := range g.removed {
		between := f.Text[end:max(lineStart(f.Text, node.entry)-1, 0)]
		if parent.layout == tables {
			between = strings.TrimRight(between, "\n")
		}
		text.WriteString(between)
		end = lineEnd(f.Text, node.end)
		if comment := strings.TrimSpace(f.Text[node.end:end]); comment != "" {
			text.WriteString("\n" + indentAt(f.Text, node.entry) + comment)
		}
	}
	lines := text.String()
	if f.syntax == YAML && g.previous == nil && g.next == nil && g.added == nil {
		empty := map[Kind]string{List: " []", Map: " {}"}[parent.Kind]
		if key := f.Text[parent.entry:max(start, parent.entry)]; !strings.HasSuffix(key, ":") || strings.ContainsAny(key, "#\n") {
			empty = "\n" + indentAt(f.Text, parent.start) + empty
		}
		lines = empty + lines
	}
	switch {
	case start >= 0:
		f.Splice(start, end, lines)
	case end == 0:
		f.Splice(0, 0, lines[1:]+"\n")
	case lines == "":
		f.Splice(0, min(end+1, len(f.Text)), "")
	default:
		f.Splice(0, end, lines[1:])
	}
}

// blockMember returns the lines of a member, each after a line end.
func (f *File) blockMember(parent, model *Node, member Member) string {
	w, indent := f.writerLike(model), ""
	if model != nil {
		indent = indentAt(f.Text, model.entry)
		// YAML's first key may follow a dash.
		indent += strings.Repeat(" ", model.entry-lineStart(f.Text, model.entry)-len(indent))
	}
	switch {
	case parent.layout == tables:
		text := "\n\n" + indent + f.Text[model.start:model.start+strings.Index(f.Text[model.start:], "]]")] + "]]"
		members, _ := member.Value.(Object)
		for _, member := range members {
			text += "\n" + indent + w.flowMember(Map, member, indent)
		}
		return text
	case f.syntax == TOML:
		return "\n" + indent + w.flowMember(Map, member, indent)
	case parent.Kind == Map:
		return w.blockMembers(Object{member}, indent)
	case model.layout == flow && (model.Is(Map) || model.Is(List)):
		return "\n" + indent + "- " + w.flow(member.Value, indent)
	}
	return w.blockItems([]any{member.Value}, indent)
}
