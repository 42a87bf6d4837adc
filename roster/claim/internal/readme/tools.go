package readme

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
)

// A run is one table, list or row of headings that seems to name tools.
type run struct {
	names   []string
	entries []entry
	// section is the one that it is in.
	section *section
	// titled is set for a column that is headed "Tool".
	titled bool
	// described is set if the names do not stand bare.
	described bool
	// doubtful is set for a run that may as well be about something else. Its
	// names are not claimed, and keep the list from being whole.
	doubtful bool
}

// An entry is the row, item, heading or sentence that names some tools.
type entry struct {
	form  form
	names []string
	text  inline
	// last is the last line of what is said of them.
	last int
	// cells, header and column place a cell in its table.
	cells, header []inline
	column        int
}

// A form is a kind of entry.
type form int

const (
	asSeries form = iota // "Reading: `a`, `b`"
	asCell
	asItem
	asHeading
	asLabel // a paragraph that opens with the name
)

// A lister gathers the runs of one page.
type lister struct {
	title, source string
	runs          []run
	// current is the section that is being read.
	current *section
	// whole is set once a run was found under a heading for all tools, and
	// partial once the page has shown that it has more.
	whole, partial bool
	// unnamed counts the items of categories that name no tool.
	unnamed int
}

func (p *Page) readTools(root *section) {
	l := &lister{title: p.Title, source: p.source}
	l.search(root)
	// One server spells its names one way, and a run in another is of parameters,
	// groups or values.
	spelling := l.usualSpelling()
	spelledSo := func(name string) bool { return spellingOf(name) == spelling }
	if spelling == oneWord && !l.whole {
		return
	}
	seen := map[string]bool{}
	for _, r := range l.runs {
		usual := countFunc(r.names, spelledSo)
		if r.doubtful || usual == 0 && (!r.titled || len(r.names) > 2) || !r.titled && !r.described && 2*usual < len(r.names) {
			continue
		}
		p.runs, p.ToolsLine = append(p.runs, r), cmp.Or(p.ToolsLine, r.entries[0].text.line)
		for _, name := range r.names {
			if !seen[name] {
				seen[name], p.Tools = true, append(p.Tools, name)
			}
		}
	}
	for _, r := range l.runs {
		l.partial = l.partial || slices.ContainsFunc(r.names, func(name string) bool { return !seen[name] && (spelledSo(name) || !r.doubtful) })
	}
	p.Partial = p.Tools != nil && (l.partial || !l.whole || l.unnamed > len(p.Tools))
	p.doubted = l.partial
}

func countFunc(names []string, counts func(string) bool) int {
	return len(names) - len(slices.DeleteFunc(slices.Clone(names), counts))
}

func (l *lister) usualSpelling() spelling {
	var votes [spellings]int
	for _, r := range l.runs {
		for _, name := range r.names {
			if !r.doubtful {
				votes[spellingOf(name)]++
			}
		}
	}
	// Any style has some names of one word.
	votes[oneWord] /= 4
	return spelling(slices.Index(votes[:], slices.Max(votes[:])))
}

func (l *lister) add(entries ...entry) *run {
	r := run{section: l.current}
	for _, e := range entries {
		if e.names != nil {
			r.names, r.entries = append(r.names, e.names...), append(r.entries, e)
		}
	}
	if r.names == nil {
		return &run{}
	}
	l.runs = append(l.runs, r)
	return &l.runs[len(l.runs)-1]
}

// doubtSince doubts the runs from that index on, but for titled columns.
func (l *lister) doubtSince(start int) {
	for i := start; i < len(l.runs); i++ {
		l.runs[i].doubtful = !l.runs[i].titled
	}
}

// search looks for tools outside the sections that are headed so.
func (l *lister) search(s *section) {
	l.current = s
	for i, b := range s.blocks {
		before := len(l.runs)
		switch {
		case i > 0 && (announcesTools(s.blocks[i-1].text.text) || l.isServersLabel(s.blocks[i-1].text.text)):
			l.blocks(s.blocks[i-1 : i+1])
			l.whole = l.whole || len(l.runs) > before && l.isOfServer(s)
		case i > 0 && b.rows != nil && isToolColumn(b.rows[0][0]) && l.countsRows(s.blocks[i-1].text, b.rows):
			l.table(b.rows)
			l.whole = true
		case l.isOfServer(s) && labelsAllTools(b.text):
			l.add(entry{names: listedNames(b.text), text: b.text, last: b.last})
		case b.rows != nil && slices.ContainsFunc(b.rows[0], isToolColumn):
			l.table(b.rows)
		case b.items != nil && isFeatures(s) && (i == 0 || !isOtherList(s.blocks[i-1].text.text)):
			// Among features, only their verbs show that names are of tools.
			wasPartial := l.partial
			l.list(b.items)
			l.runs = l.runs[:before+len(slices.DeleteFunc(l.runs[before:], func(r run) bool {
				acting := countFunc(r.names, isAction)
				return len(r.names) < 2 || acting == 0 || before == 0 && 2*acting < len(r.names)
			}))]
			l.partial = wasPartial || l.partial && len(l.runs) > before
		}
	}
	categories := 0
	for _, sub := range s.subs {
		before := len(l.runs)
		switch title := sub.title.text; {
		case isElsewhere(title, categories > 0 && namesTools(title)):
		case namesTools(title) && !aboutTools.In(title) && !strings.Contains(title, "_"):
			if l.section(sub); len(l.runs) > before {
				categories++
				// Categories that stand side by side make a whole too.
				l.whole = l.whole || !selective.In(title) && l.isOfServer(s) && (isOverAllTools(title, l.title) || categories > 1)
			}
		default:
			l.search(sub)
		}
	}
}

// isOfServer reports whether a section is about the server, and not about one of
// its features, whose tools would be only some.
func (l *lister) isOfServer(s *section) bool {
	return s.level <= 1 || general.Covers(withoutTitle(s.title.text, l.title))
}

// isServersLabel reports whether a text is as "Acme MCP Pro tools:" on a page that
// keeps calling its server so.
func (l *lister) isServersLabel(text string) bool {
	const longestLabel, leastMentions, opening = 60, 3, 16 << 10
	label := strings.TrimSuffix(strings.TrimSpace(text), ":")
	name, found := strings.CutSuffix(strings.ReplaceAll(label, " Tools", " tools"), " tools")
	return found && len(label) <= longestLabel && strings.Contains(name, " MCP") &&
		strings.Count(l.source[:min(len(l.source), opening)], name) > leastMentions
}

// countsRows reports whether a text gives the server as many tools as a table has rows.
func (l *lister) countsRows(in inline, rows [][]inline) bool {
	return slices.ContainsFunc(prose.Counts(in.text, prose.Body, l.title), func(c prose.Count) bool {
		return c.Bound == prose.Exactly && !c.MayBePart && c.N == len(rows)-1
	})
}

// labelsAllTools reports whether a text opens as "3 tools available:" does.
func labelsAllTools(in inline) bool {
	label, _, found := strings.Cut(in.text, ":")
	return found && isOverAllTools(label, "") && listedNames(in) != nil
}

func isFeatures(s *section) bool {
	isHeadedSo := func(s *section) bool { return s != nil && s.title.text != "" && featureWords.Covers(s.title.text) }
	return isHeadedSo(s) || isHeadedSo(s.parent) && !isOtherList(s.title.text)
}

func isAction(name string) bool {
	return isCompound(name) && actions.In(name)
}

// section reads a section of tools, or a category in one.
func (l *lister) section(s *section) {
	l.current = s
	start := len(l.runs)
	l.blocks(s.blocks)
	var headed []entry
	lastTool := -1
	for i, sub := range s.subs {
		if names := headingNames(sub); names != nil {
			headed, lastTool = append(headed, entry{form: asHeading, names: names, text: sub.title, last: sub.lastLine()}), i
		}
	}
	// Where the tools are headings, another list above them is of something else.
	if headed != nil && !slices.ContainsFunc(l.runs[start:], func(r run) bool { return slices.Contains(r.names, headed[0].names[0]) }) {
		l.doubtSince(start)
	}
	l.add(headed...).described = true
	listed := len(l.runs) > start
	for i, sub := range s.subs {
		before := len(l.runs)
		switch title := sub.title.text; {
		case headingNames(sub) != nil:
		case isOtherList(title):
			l.search(sub)
		case isElsewhere(title, true):
			l.partial = true // a deprecated tool may be served still
		default:
			l.section(sub)
			if howTo.In(title) || mayBeOtherList(title) || listed && !strings.Contains(strings.ToLower(title), "tools") && title != "" {
				l.doubtSince(before)
			}
			if len(l.runs) == before && headed == nil && !howTo.In(title) && len(sub.blocks) == 1 {
				l.unnamed += len(sub.blocks[0].items)
			}
			// Among headings that are tools, one that is not understood may be one.
			l.partial = l.partial || headed != nil && len(l.runs) == before && (i < lastTool && title != "" || slices.ContainsFunc(sub.blocks, isParameters))
		}
	}
}

func isParameters(b block) bool {
	return parameterWords.In(b.text.text[:min(len(b.text.text), 30)])
}

// headingNames returns the tools that a section is the description of.
func headingNames(s *section) []string {
	if name := bracketedName(s.title); name != "" {
		return []string{name}
	}
	names := leadingNames(s.title, true)
	if len(names) != 1 || spellingOf(names[0]) != oneWord || slices.ContainsFunc(s.title.spans, func(s span) bool { return s.code }) {
		return names
	}
	// A plain word over a list of longer names is their category.
	isCategory := !slices.ContainsFunc(s.blocks, isParameters) && (len(s.subs) > 0 || slices.ContainsFunc(s.blocks, func(b block) bool {
		return b.rows != nil && isToolColumn(b.rows[0][0]) || len(b.items) > 0 && slices.ContainsFunc(leadingNames(b.items[0].text, false), isCompound)
	}))
	if isCategory {
		return nil
	}
	return names
}

func (l *lister) blocks(blocks []block) {
	var labels []entry
	// lead is the text that the next list follows on from.
	lead, start, previous := "", len(l.runs), 0
	for _, b := range blocks {
		before := len(l.runs)
		// What follows a label is about its tool, unless it is a paragraph of its own.
		if last := len(labels) - 1; last >= 0 && labels[last].last == previous && (b.text.text == "" || isParameters(b)) {
			labels[last].last = max(b.last, previous)
		}
		previous = max(b.last, previous)
		switch text := strings.TrimSpace(b.text.text); {
		case b.opaque:
			l.partial = true
		case text != "":
			lead, l.partial = text, l.partial || admitsMore(text)
			if names := leadingNames(b.text, false); names != nil && isLabel(b.text) {
				labels = append(labels, entry{form: asLabel, names: names, text: b.text, last: b.last})
			} else if labels == nil {
				l.add(entry{names: listedNames(b.text), text: b.text, last: b.last})
			}
			continue
		case b.rows != nil && slices.ContainsFunc(b.rows[0], isToolColumn):
			l.table(b.rows)
		case labels != nil, isOtherList(lead[strings.LastIndexByte(lead, '\n')+1:]):
			// These are the parameters of a tool.
		case b.rows != nil:
			l.table(b.rows)
		case b.items != nil:
			l.list(b.items)
		}
		if leadsElsewhere(lead) || mayBeOtherList(lead) {
			l.doubtSince(before)
		}
		if b.code == "" {
			lead = ""
		}
	}
	l.add(labels...)
	if slices.ContainsFunc(l.runs[start:], func(r run) bool { return r.titled }) {
		l.doubtSince(start)
	}
}

// list takes the items that are tools, and looks into those that are
// categories.
func (l *lister) list(items []item) {
	var named []entry
	var others []item
	for _, it := range items {
		found := leadingNames(it.text, false)
		if word, _, ok := strings.Cut(it.text.text, ":"); found == nil && ok && isPlainWord(word) {
			found = []string{word}
		}
		if found == nil {
			others = append(others, it)
		} else {
			named = append(named, entry{form: asItem, names: found, text: it.text, last: it.last})
		}
	}
	added := l.add(named...)
	added.doubtful, added.described = 2*len(others) > len(items), strings.Count(items[0].text.text, " ") > 2
	for _, it := range others {
		label, _, _ := strings.Cut(it.text.text, ":")
		if isOtherList(label) {
			continue
		}
		before := len(l.runs)
		l.add(entry{names: listedNames(it.text), text: it.text, last: it.last})
		l.blocks(it.rest)
		if named != nil || mayBeOtherList(label) {
			l.doubtSince(before)
		}
		// An item that was not understood may be a tool.
		l.partial = l.partial || len(l.runs) == before && (named != nil || admitsMore(it.text.text))
	}
}

func isToolColumn(title inline) bool {
	return namesTools(title.text) && nameColumns.Covers(title.text)
}

func (l *lister) table(rows [][]inline) {
	header, rows := rows[0], rows[1:]
	columns, titled := nameColumnsOf(header, rows)
	var named []entry
	for _, row := range rows {
		for _, i := range columns {
			found, text := cellNames(row[i]), row[i].text
			if found != nil {
				named = append(named, entry{asCell, found, row[i], row[i].line, row, header, i})
			}
			isCategory := strings.TrimSpace(row[len(row)-1].text) == "" && len(row) > 1
			l.partial = l.partial || found == nil && text != "" && !isCategory || selective.In(header[i].text) ||
				strings.ContainsAny(text, "*…") || strings.Contains(text, "...") || admitsMore(text)
		}
	}
	if named != nil {
		l.add(named...).titled = titled
	} else if !otherColumns.In(header[0].text) {
		// A table that was not understood may hold tools.
		for _, cell := range slices.Concat(rows...) {
			l.add(entry{names: cellNames(cell), text: cell}).doubtful = true
		}
	}
}

// nameColumnsOf returns the columns that are headed "Tool". Failing those, the
// names come first, or their categories stand side by side.
func nameColumnsOf(header []inline, rows [][]inline) (columns []int, titled bool) {
	for i, title := range header {
		if isToolColumn(title) && isMostlyNames(rows, i) {
			columns = append(columns, i)
		}
	}
	ofSettings := isMostlyNames(rows, 0) && slices.ContainsFunc(header, func(title inline) bool { return title.text != "" && settingColumns.Covers(title.text) })
	if columns != nil || ofSettings || otherColumns.In(header[0].text) {
		return columns, true
	}
	for i, title := range header {
		switch {
		case otherColumns.In(title.text):
			return columns, false
		case isMostlyNames(rows, i) && (i == 0 || columns != nil && !nameColumns.Covers(header[0].text) || columns == nil && nameColumns.Covers(title.text)):
			columns = append(columns, i)
		case i > 0:
			return columns, false
		}
	}
	return columns, false
}

func isMostlyNames(rows [][]inline, column int) bool {
	named, filled := 0, 0
	for _, row := range rows {
		if cellNames(row[column]) != nil {
			named++
		}
		if row[column].text != "" {
			filled++
		}
	}
	return named > 0 && 2*named >= filled
}
