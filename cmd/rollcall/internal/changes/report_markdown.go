package changes

import (
	"cmp"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
)

// maxComment is within the 65,536 characters of a comment on GitHub, with room
// for a few words of the caller's. It counts bytes, of which there are no fewer.
const maxComment = 64_000

// A block is a list under a heading. It loses items if there is no room.
type block struct {
	open, close markdown.Safe
	items       []markdown.Safe
}

func listed(title string, items []markdown.Safe) *block {
	return &block{open: markdown.Sprintf("\n### %s\n\n", title), items: items}
}

// folded takes a title of rollcall's own, as Markdown's escapes do not work in HTML.
func folded(title, scope string, items []markdown.Safe) *block {
	b := &block{open: markdown.Safe("\n<details><summary>" + title + "</summary>\n\n"), close: "\n</details>\n", items: items}
	if scope != title {
		b.open += markdown.Sprintf("%s\n\n", scope)
	}
	return b
}

func items[T any](all []T, word func(T) markdown.Safe) []markdown.Safe {
	words := make([]markdown.Safe, len(all))
	for i, item := range all {
		words[i] = word(item)
	}
	return words
}

// Markdown prints what [Report.Text] does, with the details folded, in no more
// than a comment on GitHub may hold.
func (r Report) Markdown(p *markdown.Printer) error {
	title := markdown.Sprintf("## %s: %s\n", r.Verdict, head(r.headline(), 500))
	if outcome := r.outcome(); outcome != "" {
		title += markdown.Sprintf("\nThis %s.\n", head(outcome, 500))
	}
	var breaking, overview []markdown.Safe
	for _, broken := range r.Breaking {
		breaking = append(breaking, markdown.Sprintf("- %s %s\n", cmp.Or(markdown.Code(broken.Tool), "platform"), Break(broken)))
	}
	for _, entry := range r.overview() {
		overview = append(overview, entry.markdown())
	}
	item := func(line string) markdown.Safe { return markdown.Sprintf("- %s\n", line) }
	summary := []*block{listed("Breaking", breaking), listed("Summary", overview), listed("Unknown", items(r.doubts(), item))}
	origin := []*block{r.markdownOrigin(), listed("Limits", items(r.assumptions(), item))}
	details := r.markdownDetails()

	// What limits the answer and names its bytes is short, and is never crowded out.
	room := maxComment - len(title)
	for _, b := range []*block{origin[0], origin[1], summary[2]} {
		room -= b.fit(maxComment / 10)
	}
	room -= summary[0].fit(room / 2)
	for _, b := range append(summary[1:2:2], details...) {
		room -= b.fit(room)
	}
	p.Printf("%s", title)
	for _, b := range append(append(summary, details...), origin...) {
		if len(b.items) > 0 {
			p.Printf("%s", b.open)
			for _, item := range b.items {
				p.Printf("%s", item)
			}
			p.Printf("%s", b.close)
		}
	}
	return p.Flush()
}

// fit leaves out the items that there is no room for, says so, and returns the
// size of the block.
func (b *block) fit(room int) int {
	const note = "\n%d more did not fit; `--format text` shows all.\n"
	if len(b.items) == 0 {
		return 0
	}
	size := len(b.open) + len(b.close) + len(note) + 10
	if size > room {
		b.items = nil
		return 0
	}
	var kept []markdown.Safe
	for _, item := range b.items {
		// What is left is for the blocks that follow to say what they leave out.
		if size+len(item) <= room-room/20 {
			kept, size = append(kept, item), size+len(item)
		}
	}
	if missing := len(b.items) - len(kept); missing > 0 {
		kept = append(kept, markdown.Sprintf(note, missing))
	}
	b.items = kept
	return size
}

func (r Report) markdownDetails() (blocks []*block) {
	for _, s := range sections(r, "Interface", interfaceOf) {
		blocks = append(blocks, folded("Interface", s.title, items(s.items, Entry.markdown)))
	}
	for _, s := range sections(r, "Layers", layersOf) {
		blocks = append(blocks, folded("Layers", s.title, items(s.items, func(l layerLine) markdown.Safe {
			return markdown.Sprintf("- %s layer %d, %s, %s\n", l.kind, l.Number, markdown.Code(l.Digest), term.Size(l.Size))
		})))
	}
	for _, s := range sections(r, "Config", configOf) {
		blocks = append(blocks, folded("Config", s.title, items(s.items, func(f Field) markdown.Safe { return markdownFields("", []Field{f}) })))
	}
	for _, s := range sections(r, "Files", filesOf) {
		blocks = append(blocks, folded("Files", filesTitle(s), items(s.items, fileLine.markdown)))
	}
	return blocks
}

func (f fileLine) markdown() markdown.Safe {
	item := markdown.Sprintf("- %s %s", f.kind, markdown.Code(f.path))
	if f.size != "" {
		item += markdown.Sprintf(", %s", f.size)
	}
	if f.patch == "" {
		return item + "\n"
	}
	fence := "```"
	for strings.Contains(f.patch, fence) {
		fence += fence
	}
	var code strings.Builder
	for line := range strings.Lines(fence + "diff\n" + f.patch + fence) {
		code.WriteString("\n  " + plain.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
	return item + markdown.Safe(code.String()) + "\n"
}

func (r Report) markdownOrigin() *block {
	side := func(label, reference, digest string) markdown.Safe {
		return markdown.Sprintf("- %s: %s\n", label, markdown.Code(reference, digest))
	}
	lines := []markdown.Safe{side("old", r.Old.Reference, r.Old.Digest), side("new", r.New.Reference, r.New.Digest)}
	for _, p := range r.Platforms {
		lines = append(lines, markdown.Sprintf("- %s: %s\n", cmp.Or(p.Platform, "rosters"), r.platformWords(p)))
	}
	return listed("Images", lines)
}
