// Package readme reads what a Markdown page says of an MCP server: how many
// tools it has, which, and in which image.
//
// A page is written for people, and its tables of tools look like its tables
// of settings. So the reader goes by the outline, and leaves out what it is
// not sure of: a claim that is missed costs less than one that is made up.
package readme

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
)

// A Page is what one document says.
type Page struct {
	Title  string
	Counts []Count
	// Tools are the names that it lists, in order, from ToolsLine on.
	Tools     []string
	ToolsLine int
	// Partial says that the page does not offer Tools as all there are.
	Partial bool
	Images  []Image

	source string
	// runs are those that Tools come from.
	runs []run
	// doubted says that the page shows signs of more tools than it lists.
	doubted bool
}

// Read reads a page, whose lines end in "\n".
func Read(text string) (*Page, error) {
	root, err := outline(text)
	if err != nil {
		return nil, err
	}
	page := &Page{source: text}
	// The title says nothing of what the sections beneath it are about.
	if len(root.subs) > 0 && root.subs[0].level <= 2 && !toolWords.Covers(root.subs[0].title.text) && !elsewhere.Covers(root.subs[0].title.text) {
		top := root.subs[0]
		page.Title = strings.TrimSpace(top.title.text)
		root.blocks = slices.Concat(root.blocks, []block{{text: top.title}}, top.blocks)
		root.subs = slices.Concat(top.subs, root.subs[1:])
	}
	page.readCounts(root, prose.Introduction)
	page.readTools(root)
	page.reconcile()
	page.readRepeats(root)
	page.Images = images(root)
	return page, nil
}
