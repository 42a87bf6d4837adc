package inspection

import (
	_ "embed" // the page's parts
	"html/template"
	"io"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/attachments"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/page"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/inspect"
	"github.com/rollcall/rollcall/tarwalk"
)

var (
	//go:embed page.html
	pageBody string
	//go:embed page.css
	pageStyle string
	//go:embed page.js
	pageScript string
)

func (r Report) html(w io.Writer) error {
	var signed strings.Builder
	p := term.NewPrinter(&signed)
	attachments.Text(p, r.Attachments)
	if err := p.Flush(); err != nil {
		return err
	}
	trees := make([][]any, len(r.Images))
	for i, image := range r.Images {
		trees[i] = []any{}
		for _, layer := range image.Layers {
			trees[i] = append(trees[i], node(layer.Usage))
		}
	}
	funcs := template.FuncMap{
		"size": term.Size, "headline": headline, "waste": Waste, "fate": fate, "step": step, "facts": imageFacts, "share": share,
		"next": func(i int) int { return i + 1 },
	}
	return page.Page{Body: pageBody, Funcs: funcs, Style: pageStyle, Script: pageScript}.Write(w, r.Reference, map[string]any{
		"Facts": r.facts()[1:], "Images": r.Images, "Attachments": strings.TrimSpace(signed.String()), "Trees": trees,
	})
}

// node is a tree as page.js reads it: name, size, wasted bytes and, of a folder,
// its children.
func node(u *tarwalk.DiskUsage) []any {
	fields := []any{plain.Line(u.Name), u.Size, u.Wasted}
	if !u.IsDir {
		return fields
	}
	children := make([]any, len(u.Children))
	for i, child := range u.Children {
		children[i] = node(child)
	}
	return append(fields, children)
}

// share returns bytes in hundredths of the image's largest layer.
func share(image inspect.Image, bytes int64) float32 {
	largest := int64(1)
	for _, layer := range image.Layers {
		largest = max(largest, layer.Usage.Size)
	}
	return 100 * float32(bytes) / float32(largest)
}
