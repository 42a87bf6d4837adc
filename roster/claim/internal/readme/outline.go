package readme

import (
	"html"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
)

// A section is a heading, or the summary of a <details>, and what is under it.
type section struct {
	title  inline
	level  int
	parent *section
	blocks []block
	subs   []*section
}

// lastLine returns the last line that holds any text of the section.
func (s *section) lastLine() int {
	last := s.title.line
	for _, b := range s.blocks {
		last = max(last, b.last)
	}
	if len(s.subs) > 0 {
		last = max(last, s.subs[len(s.subs)-1].lastLine())
	}
	return last
}

// A block is one of a paragraph, a list, a table or a piece of code.
type block struct {
	text  inline
	items []item
	rows  [][]inline // the first is the header
	code  string
	// opaque is set for a list or table in HTML, which is not read.
	opaque bool
	// last is the last line that holds any of it.
	last int
}

// An item is one member of a list.
type item struct {
	text inline
	rest []block
	last int
}

// An inline is a run of text without its markup.
type inline struct {
	text  string
	spans []span
	line  int
	// pieces say where the text is in the source.
	pieces []piece
}

// A piece is a run of an inline's text that starts at an offset of the source.
type piece struct{ at, source int }

// offset returns where the text starts in the source.
func (in inline) offset() int {
	if in.pieces == nil {
		return 0
	}
	return in.pieces[0].source
}

// locate returns the offset in the source of a range of the text, or -1 if it is
// spelled otherwise there.
func (in inline) locate(source string, start, end int) int {
	i := sort.Search(len(in.pieces), func(i int) bool { return in.pieces[i].at > start }) - 1
	if i < 0 {
		return -1
	}
	at := in.pieces[i].source + start - in.pieces[i].at
	if !strings.HasPrefix(source[min(at, len(source)):], in.text[start:end]) {
		return -1
	}
	return at
}

// A builder makes an inline.
type builder struct {
	strings.Builder
	pieces []piece
}

var entityPattern = lazy(`&#?\w+;|\\_`)

// add appends source text that starts at an offset, without its escapes.
func (b *builder) add(text string, offset int) {
	at := 0
	if strings.ContainsAny(text, `&\`) {
		for _, m := range entityPattern().FindAllStringIndex(text, -1) {
			b.pieces = append(b.pieces, piece{b.Len(), offset + at})
			b.WriteString(text[at:m[0]] + html.UnescapeString(strings.TrimPrefix(text[m[0]:m[1]], `\`)))
			at = m[1]
		}
	}
	b.pieces = append(b.pieces, piece{b.Len(), offset + at})
	b.WriteString(text[at:])
}

// A span is a piece of an inline that is set as code or in bold.
type span struct {
	start, end int
	code       bool
}

// detailsLevel puts a <details> beneath any heading.
const detailsLevel = 7

type outliner struct {
	source  []byte
	starts  []int // of lines
	current *section
	// open holds, for each open <details>, the section that it is in.
	open []*section
}

func outline(source string) (*section, error) {
	root := &section{}
	o := outliner{source: []byte(source), current: root}
	offset := 0
	for line := range strings.Lines(source) {
		o.starts, offset = append(o.starts, offset), offset+len(line)
	}
	document, err := parse(o.source)
	if err != nil {
		return nil, err
	}
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			o.heading(o.inline(node), node.Level)
		case *ast.HTMLBlock:
			o.html(node)
		default:
			o.current.blocks = o.blocks(o.current.blocks, node)
		}
	}
	return root, nil
}

func (o *outliner) heading(title inline, level int) {
	parent := o.current
	for parent.level >= level {
		parent = parent.parent
	}
	o.current = &section{title: title, level: level, parent: parent}
	parent.subs = append(parent.subs, o.current)
}

func (o *outliner) blocks(into []block, node ast.Node) []block {
	var b block
	switch node := node.(type) {
	case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
		b.text = o.inline(node)
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		b.code = string(node.Lines().Value(o.source))
	case *ast.Blockquote:
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			into = o.blocks(into, child)
		}
		return into
	case *ast.List:
		for child := node.FirstChild(); child != nil; child = child.NextSibling() {
			b.items = append(b.items, o.item(child))
		}
	case *extast.Table:
		for row := node.FirstChild(); row != nil; row = row.NextSibling() {
			var cells []inline
			for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
				cells = append(cells, o.inline(cell))
			}
			b.rows = append(b.rows, cells)
		}
	default:
		return into
	}
	b.last = o.lastLine(node)
	return append(into, b)
}

func (o *outliner) item(node ast.Node) item {
	it := item{last: o.lastLine(node)}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		it.rest = o.blocks(it.rest, child)
	}
	if len(it.rest) > 0 && it.rest[0].text.text != "" {
		it.text, it.rest = it.rest[0].text, it.rest[1:]
	}
	return it
}

// lineOf returns the first line that holds any text of the node.
func (o *outliner) lineOf(node ast.Node) int {
	for ; node != nil && node.Type() == ast.TypeBlock; node = node.FirstChild() {
		if node.Lines().Len() > 0 {
			return o.lineAt(node.Lines().At(0).Start)
		}
	}
	return 0
}

// lastLine returns the last line of the node, or 0 if it holds no text.
func (o *outliner) lastLine(node ast.Node) int {
	for child := node.LastChild(); child != nil && child.Type() == ast.TypeBlock; child = child.PreviousSibling() {
		if line := o.lastLine(child); line > 0 {
			return line
		}
	}
	lines := node.Lines()
	if lines.Len() == 0 {
		return 0
	}
	line := o.lineAt(lines.At(lines.Len() - 1).Start)
	if node.Kind() == ast.KindFencedCodeBlock {
		line++
	}
	return min(line, len(o.starts))
}

func (o *outliner) lineAt(offset int) int {
	return sort.SearchInts(o.starts, offset+1)
}

func (o *outliner) inline(node ast.Node) inline {
	in := inline{line: o.lineOf(node)}
	var out builder
	var starts []int
	_ = ast.Walk(node, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *extast.Strikethrough, *ast.Image:
			return ast.WalkSkipChildren, nil
		case *extast.TaskCheckBox:
			if !node.IsChecked {
				return ast.WalkStop, nil // a plan, not a fact
			}
		case *ast.RawHTML:
			if entering && strings.HasPrefix(string(node.Segments.Value(o.source)), "<br") {
				out.WriteString(" · ")
			}
		case *ast.Text:
			if entering {
				out.add(string(node.Value(o.source)), node.Segment.Start)
				if node.SoftLineBreak() || node.HardLineBreak() {
					out.WriteByte('\n')
				}
			}
		case *ast.CodeSpan, *ast.Emphasis:
			if entering {
				starts = append(starts, out.Len())
				break
			}
			in.spans = append(in.spans, span{starts[len(starts)-1], out.Len(), node.Kind() == ast.KindCodeSpan})
			starts = starts[:len(starts)-1]
		}
		return ast.WalkContinue, nil
	})
	in.text, in.pieces = out.String(), out.pieces
	return in
}

var tagPattern = lazy(`<!--(?s:.*?)(?:-->|$)|<(/?[A-Za-z][A-Za-z0-9]*)[^<>]*>`)

// html reads the little HTML that READMEs use for their structure.
func (o *outliner) html(node *ast.HTMLBlock) {
	source := string(node.Lines().Value(o.source))
	if node.HasClosure() {
		source += string(node.ClosureLine.Value(o.source))
	}
	line, at, spanStart := o.lineOf(node), 0, 0
	offset := 0
	if node.Lines().Len() > 0 {
		offset = node.Lines().At(0).Start
	}
	var out builder
	var spans []span
	take := func() inline {
		in := inline{out.String(), spans, line - strings.Count(out.String(), "\n"), out.pieces}
		out = builder{}
		spans, spanStart = nil, 0
		return in
	}
	paragraph := func() {
		if in := take(); strings.TrimSpace(in.text) != "" {
			o.current.blocks = append(o.current.blocks, block{text: in, last: in.line + strings.Count(strings.TrimRight(in.text, " \n"), "\n")})
		}
	}
	for _, m := range tagPattern().FindAllStringSubmatchIndex(source, -1) {
		out.add(source[at:m[0]], offset+at)
		line, at = line+strings.Count(source[at:m[1]], "\n"), m[1]
		if m[2] < 0 {
			continue
		}
		switch tag := strings.ToLower(source[m[2]:m[3]]); tag {
		case "code", "b", "strong":
			spanStart = out.Len()
		case "/code", "/b", "/strong":
			spans = append(spans, span{spanStart, out.Len(), tag == "/code"})
		case "/h1", "/h2", "/h3", "/h4", "/h5", "/h6":
			o.heading(take(), int(tag[2]-'0'))
		case "details":
			paragraph()
			o.open = append(o.open, o.current)
		case "/summary":
			o.heading(take(), detailsLevel+min(len(o.open), detailsLevel))
		case "/details":
			paragraph()
			o.closeDetails()
		case "table", "ul", "ol":
			o.current.blocks = append(o.current.blocks, block{opaque: true})
		case "/td", "/th", "/li", "/pre", "/script", "/style":
			take()
		case "p", "/p", "div", "/div", "br", "summary", "h1", "h2", "h3", "h4", "h5", "h6":
			paragraph()
		}
	}
	out.add(source[at:], offset+at)
	line += strings.Count(source[at:], "\n")
	paragraph()
}

// closeDetails goes on in the section that the <details> was in. A new part of
// it keeps the order of the text.
func (o *outliner) closeDetails() {
	if last := len(o.open) - 1; last >= 0 {
		if o.current.level >= detailsLevel {
			o.heading(inline{}, detailsLevel+min(len(o.open), detailsLevel))
		}
		o.open = o.open[:last]
	}
}
