package claim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/claim/internal/readme"
	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// This file holds what the formats share: images, prose and lists of tools.

func (f file) record(format Format, line int, name string) *Record {
	return &Record{Format: format, Path: f.path, Line: line, Name: name, Images: []Image{}, Claims: []Claim{}, file: f}
}

func (r *Record) notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func (r *Record) addImage(reference string) {
	if reference = strings.TrimSpace(reference); reference != "" {
		r.Images = append(r.Images, newImage(reference))
	}
}

func newImage(reference string) Image {
	_, err := ociread.ParseReference(reference)
	switch {
	case strings.ContainsAny(reference, "=") || err != nil && strings.Contains(reference, "@") && !strings.Contains(reference, "@sha"):
		// A misplaced setting, or a password before the host.
		return Image{Reference: "…", Unusable: "it is not an image reference"}
	case strings.ContainsAny(reference, "${<%"):
		return Image{Reference: reference, Unusable: "it holds a placeholder"}
	case err != nil:
		return Image{Reference: secret.Redact("", reference), Unusable: "it is not an image reference"}
	}
	return Image{Reference: reference}
}

var bounds = map[prose.Bound]Bound{prose.Exactly: Exact, prose.AtLeast: AtLeast, prose.MoreThan: MoreThan}

func (r *Record) addCount(n int, bound prose.Bound, line int, quote string, site *site) {
	r.Claims = append(r.Claims, Claim{
		Kind: Count, Bound: bounds[bound], Count: n,
		Path: r.Path, Line: line, Quote: strings.Join(strings.Fields(quote), " "), site: site,
	})
}

// addSummaries reads the counts in short descriptions of the server.
func (r *Record) addSummaries(nodes ...*document.Node) {
	for _, node := range nodes {
		for _, c := range prose.Counts(node.Text(), prose.Summary, r.Name) {
			recount := func(n int) (prose.Rewrite, error) { return c.Rewrite(node.Text(), n), nil }
			r.addCount(c.N, c.Bound, node.Line, node.Text()[c.Start:c.End], r.file.proseSite(node, recount))
		}
	}
}

// addLongText reads the counts in a description that is a page of Markdown.
func (r *Record) addLongText(node *document.Node) {
	if !strings.Contains(strings.ToLower(node.Text()), "tool") {
		return
	}
	page, err := readme.Read(node.Text())
	if err != nil {
		r.notef("the text at line %d was not read: %v", node.Line, err)
		return
	}
	for _, c := range page.Counts {
		r.addCount(c.N, c.Bound, node.Line, c.Quote, r.file.proseSite(node, c.Rewrite))
	}
}

// placeholders stand in a list for tools that are only known at run time.
var placeholders = []string{"set_during_runtime", "dynamic_tools_from_ide", "*", "...", "…"}

// addTools reads a list of names or of definitions, or a number. A record that
// has no such field claims nothing, and an empty list claims that there are none.
// The keys are those of a definition in this format, if it has such.
func (r *Record) addTools(f file, node *document.Node, bound Bound, keys ...string) {
	if n, err := strconv.Atoi(node.Text()); err == nil && n >= 0 {
		r.Claims = append(r.Claims, Claim{Kind: Count, Bound: Exact, Count: n, Path: f.path, Line: node.Line, site: f.numberSite(node)})
	}
	if !node.Is(document.List) {
		return
	}
	var names []string
	var definitions []roster.Tool
	for _, item := range node.Items() {
		switch name := nameOf(item); {
		case name == "":
			bound = Partial
			r.notef("the tool at line %d has no name", item.Line)
		case slices.Contains(placeholders, name):
			bound = Partial
			r.notef("%q stands for tools that are known only at run time", name)
		default:
			names = append(names, name)
			if item.Is(document.Map) {
				definitions = append(definitions, definition(name, item))
			}
		}
	}
	if names == nil && bound == Partial {
		return
	}
	c := NewList(bound, names)
	c.Definitions, c.Path, c.Line, c.site = definitions, f.path, node.Line, f.listSite(node, keys)
	r.Claims = append(r.Claims, c)
}

// definition reads a tool as the protocol, Docker or rollcall spells one.
func definition(name string, node *document.Node) roster.Tool {
	tool := roster.Tool{Name: name, Description: node.Get("description").Text()}
	if schema := node.First("inputSchema", "input_schema"); schema.Is(document.Map) {
		tool.Parameters = []string{}
		for _, property := range schema.Get("properties").Fields() {
			tool.Parameters = append(tool.Parameters, property.Key)
		}
	} else if list := node.First("arguments", "parameters"); list.Is(document.List) {
		tool.Parameters = []string{}
		for _, item := range list.Items() {
			tool.Parameters = append(tool.Parameters, nameOf(item))
		}
	}
	return tool
}

func boundIf(partial bool) Bound {
	if partial {
		return Partial
	}
	return Exact
}
