package readme

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// A Count is a statement of the number of tools.
type Count struct {
	prose.Count
	Line  int
	Quote string

	in     inline
	source string
}

// Rewrite returns the edits of the page that make the count n.
func (c Count) Rewrite(n int) (prose.Rewrite, error) {
	rewrite := c.Count.Rewrite(c.in.text, n)
	for i, e := range rewrite.Edits {
		at := c.in.locate(c.source, e.Start, e.End)
		if at < 0 {
			return prose.Rewrite{}, fmt.Errorf("%w: the number has markup or a line break within it", document.ErrUnsafe)
		}
		rewrite.Edits[i].Start, rewrite.Edits[i].End = at, at+e.End-e.Start
	}
	return rewrite, nil
}

func (p *Page) readCounts(s *section, setting prose.Setting) {
	p.countBlocks(s.blocks, setting)
	for _, sub := range s.subs {
		title := sub.title.text
		below := prose.Body
		switch {
		case isElsewhere(title, false), variants.In(title):
			continue
		case title == "":
			below = min(setting, prose.Body)
		case setting != prose.Aside && (isOverAllTools(title, p.Title) || showcase.Covers(title)):
			below = prose.Headline
			if m := headingCount().FindStringSubmatchIndex(title); m != nil {
				n, _ := strconv.Atoi(title[m[2]:m[3]])
				count := prose.Count{N: n, Bound: prose.Bound(m[5] - m[4]), Start: m[0], End: m[1], NumberStart: m[2], NumberEnd: m[3]}
				p.Counts = append(p.Counts, Count{count, sub.title.line, title[m[0]:m[1]], sub.title, p.source})
			}
		case setting == prose.Aside || namesTools(s.title.text):
			// Even a total in a category is its own, unless it closes them all.
			below = prose.Aside
			if sub != s.subs[len(s.subs)-1] {
				continue
			}
		}
		if below != prose.Aside {
			// In "Available tools (12 tools)" the count leads, but for the title.
			heading := sub.title
			if at := strings.IndexAny(title, "0123456789"); at > 0 && namesTools(title[:at]) && toolWords.Covers(title[:at]) {
				heading.text = strings.Repeat(" ", at) + title[at:]
			}
			p.count(heading, prose.Headline)
		}
		p.readCounts(sub, below)
	}
}

func (p *Page) countBlocks(blocks []block, setting prose.Setting) {
	const longestIntroduction = 4
	paragraphs := 0
	for _, b := range blocks {
		p.count(b.text, setting)
		for _, it := range b.items {
			p.count(it.text, min(setting, prose.Headline))
		}
		// Badges and links are not paragraphs.
		if strings.Count(b.text.text, " ") > 3 {
			if paragraphs++; paragraphs >= longestIntroduction {
				setting = min(setting, prose.Headline)
			}
		}
	}
}

func (p *Page) count(in inline, setting prose.Setting) {
	line, at := in.line, 0
	for _, c := range prose.Counts(in.text, setting, p.Title) {
		line, at = line+strings.Count(in.text[at:c.Start], "\n"), c.Start
		p.Counts = append(p.Counts, Count{c, line, in.text[c.Start:c.End], in, p.source})
	}
}

// readRepeats takes a count wherever the page repeats one of its totals, so that a
// fix leaves none behind.
func (p *Page) readRepeats(root *section) {
	const leastTotal = 5 // a smaller number may recur by chance
	type total struct {
		n     int
		bound prose.Bound
	}
	totals, taken := map[total]bool{}, map[[2]int]bool{}
	for _, c := range p.Counts {
		totals[total{c.N, c.Bound}], taken[[2]int{c.in.offset(), c.End}] = c.N >= leastTotal, true
	}
	if len(totals) == 0 {
		return
	}
	all := &Page{Title: p.Title, source: p.source}
	all.countEverywhere(root)
	for _, c := range all.Counts {
		if totals[total{c.N, c.Bound}] && !taken[[2]int{c.in.offset(), c.End}] {
			p.Counts = append(p.Counts, c)
		}
	}
}

func (p *Page) countEverywhere(s *section) {
	for _, b := range s.blocks {
		texts := slices.Concat(append(b.rows, []inline{b.text})...)
		for _, it := range b.items {
			texts = append(texts, it.text)
		}
		for _, text := range texts {
			p.count(text, prose.Introduction)
		}
	}
	for _, sub := range s.subs {
		if title := sub.title.text; !isElsewhere(title, false) && !variants.In(title) && !namesTools(s.title.text) {
			p.countEverywhere(sub)
		}
	}
}

// reconcile reads the counts and the list in the light of each other.
func (p *Page) reconcile() {
	firm, stated := map[int]bool{len(p.Tools): true}, map[int]bool{}
	for _, c := range p.Counts {
		firm[c.N] = firm[c.N] || !c.MayBePart
		if c.Bound == prose.Exactly {
			stated[c.N] = true
		}
	}
	// "3 tools for sharing" is a part where the page shows that there are more.
	p.Counts = slices.DeleteFunc(p.Counts, func(c Count) bool {
		return c.Bound == prose.Exactly && !firm[c.N] && (len(stated) > 1 || 2*c.N <= len(p.Tools))
	})
	switch {
	case p.Tools == nil:
	case slices.ContainsFunc(p.Counts, func(c Count) bool { return c.N > len(p.Tools) }):
		p.Partial = true
	case slices.ContainsFunc(p.Counts, func(c Count) bool { return c.Bound == prose.Exactly && c.N == len(p.Tools) }):
		p.Partial = false
	}
}
