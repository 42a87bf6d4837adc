// Package inspection renders what inspect found.
package inspection

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/attachments"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread/signature"
	"github.com/rollcall/rollcall/roster/inspect"
	"github.com/rollcall/rollcall/tarwalk"
)

// A Report is an inspection, with what is attached to its image.
type Report struct {
	*inspect.Report
	Attachments []signature.Attachment `json:"attachments"`
}

// Write prints the report as text, json or html. For html, its layers must have
// their Usage.
func (r Report) Write(w io.Writer, format string) error {
	switch format {
	case "json":
		return plain.JSON(w, r)
	case "html":
		return r.html(w)
	}
	p := term.NewPrinter(w)
	printFacts(p, "", r.facts())
	for _, image := range r.Images {
		printImage(p, image)
	}
	attachments.Text(p, r.Attachments)
	return p.Flush()
}

func printImage(p *term.Printer, image inspect.Image) {
	p.Heading("%s", headline(image))
	printFacts(p, "  ", imageFacts(image))
	for i, layer := range image.Layers {
		p.Printf("\n  %s  %s\n", p.Paint(term.Bold, fmt.Sprint("layer ", i+1)), layer.Digest)
		contents := term.Count(layer.Files, "file")
		if layer.Whiteouts > 0 {
			contents += ", " + term.Count(layer.Whiteouts, "whiteout")
		}
		if layer.WastedBytes > 0 {
			contents += ", " + term.Size(layer.WastedBytes) + " wasted"
		}
		p.Printf("    %s (%s unpacked), %s, %s\n", term.Size(layer.Size), term.Size(layer.TarSize), contents, layer.MediaType)
		if layer.CreatedBy != "" {
			p.Paragraph("    ", p.Paint(term.Dim, step(layer)))
		}
	}
	p.Printf("\n  %s  %s\n", p.Paint(term.Bold, "wasted"), Waste(image))
	files := term.Table{Indent: "    ", Columns: []term.Column{{Right: true}}}
	for _, file := range image.WastedFiles {
		files.Row(term.Size(file.Size), p.Paint(term.Dim, fate(file)), file.Path)
	}
	p.Table(&files)
}

func headline(image inspect.Image) string {
	return fmt.Sprintf("%s: %s, %s, every digest matches", cmp.Or(image.Platform, "no platform"), term.Count(len(image.Layers), "layer"), term.Size(image.Size()))
}

// Waste says how much an image wastes.
func Waste(image inspect.Image) string {
	return fmt.Sprintf("%s of %s in files (%.1f%%)", term.Size(image.WastedBytes), term.Size(image.FileBytes), image.WastedPercent())
}

func fate(file inspect.WastedFile) string {
	verb := "replaced"
	if file.Change == tarwalk.Deleted {
		verb = "deleted"
	}
	return fmt.Sprintf("layer %d, %s by %d", file.StoredIn, verb, file.HiddenBy)
}

func step(layer inspect.Layer) string { return strings.Join(strings.Fields(layer.CreatedBy), " ") }

// A fact is a label with values, none of them empty.
type fact struct {
	Label  string
	Values []string
}

type facts []fact

func (f *facts) add(label string, values ...string) {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
	if len(values) > 0 {
		*f = append(*f, fact{label, values})
	}
}

func printFacts(p *term.Printer, indent string, all facts) {
	table := p.Facts()
	table.Indent = indent
	for _, f := range all {
		table.Add(f.Label, f.Values...)
	}
	p.Table(&table.Table)
}

func (r Report) facts() (f facts) {
	f.add("image", r.Reference)
	f.add("index", r.IndexDigest.String())
	for _, platform := range r.Platforms {
		f.add(cmp.Or(platform.Platform, "manifest"), platform.ManifestDigest.String())
	}
	if r.InventedManifest {
		f.add("note", "this kind of archive holds no manifest, so no registry knows that digest")
	}
	f.add("annotations", pairs(r.Annotations)...)
	return f
}

func imageFacts(image inspect.Image) (f facts) {
	config := image.Config
	f.add("config", image.ConfigDigest.String())
	if image.Created != nil && !image.Created.IsZero() {
		f.add("created", image.Created.UTC().Format(time.RFC3339))
	}
	f.add("entrypoint", term.Command(config.Entrypoint))
	f.add("cmd", term.Command(config.Cmd))
	f.add("workdir", config.WorkingDir)
	f.add("user", cmp.Or(config.User, "root (none is set)"))
	f.add("ports", strings.Join(slices.Sorted(maps.Keys(config.ExposedPorts)), ", "))
	f.add("env", config.Env...)
	f.add("labels", pairs(config.Labels)...)
	f.add("annotations", pairs(image.Annotations)...)
	return f
}

// pairs returns NAME=value for each entry, in order of name.
func pairs(values map[string]string) []string {
	var all []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		all = append(all, name+"="+values[name])
	}
	return all
}
