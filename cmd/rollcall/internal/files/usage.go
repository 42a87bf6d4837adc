package files

import (
	"fmt"
	"io"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/tarwalk"
)

// Sizes is what du prints: the usage of a path, down to a depth.
type Sizes struct {
	Path  string
	Usage *tarwalk.DiskUsage
	Depth int
}

// Text ends with the total.
func (s Sizes) Text(w io.Writer) error {
	p := term.NewPrinter(w)
	for _, u := range s.Usage.Largest(s.Path, s.Depth) {
		share := fmt.Sprintf("%3.0f%%", 100*float64(u.Size)/float64(max(s.Usage.Size, 1)))
		p.Printf("%8s  %s  %s\n", term.Size(u.Size), p.Paint(term.Dim, share), shown(u.Name, u.IsDir))
	}
	p.Printf("%8s  in %s\n", term.Size(s.Usage.Size), term.Count(s.Usage.Files, "file"))
	return p.Flush()
}

// JSON writes an entry on each line.
func (s Sizes) JSON(w io.Writer, image roster.Image) error {
	type entry struct {
		Path   string `json:"path"`
		Size   int64  `json:"size"`
		Files  int    `json:"files"`
		Folder bool   `json:"folder,omitempty"`
	}
	head := map[string]any{"format": roster.Format, "image": image, "path": s.Path, "size": s.Usage.Size, "files": s.Usage.Files}
	list := plain.NewJSONList(w, head, "entries")
	for _, u := range s.Usage.Largest(s.Path, s.Depth) {
		list.Add(entry{u.Name, u.Size, u.Files, u.IsDir})
	}
	return list.Close()
}
