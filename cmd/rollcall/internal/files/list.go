// Package files renders the listings of ls and du.
package files

import (
	"cmp"
	"context"
	"io"
	"io/fs"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/tarwalk"
)

// An Output is a [Listing] or [Sizes].
type Output interface {
	Text(w io.Writer) error
	JSON(w io.Writer, image roster.Image) error
}

// Write prints as text, or as json that names the image.
func Write(ctx context.Context, w io.Writer, format string, image *ociread.Image, out Output) error {
	if format != "json" {
		return out.Text(w)
	}
	platform, err := image.Platform(ctx)
	if err != nil {
		return err
	}
	return out.JSON(w, roster.Image{
		Reference:      image.Root.Reference.String(),
		IndexDigest:    image.Root.IndexDigest().String(),
		ManifestDigest: image.Descriptor.Digest.String(),
		Platform:       platform,
	})
}

// A Listing is what ls prints.
type Listing struct {
	Items tarwalk.Listing
	// Long adds mode, owner, size, layer and link target.
	Long bool
	// History, if set, holds the image's layers. Each line is then long, and names
	// the layer that made the change, not the one that holds the file.
	History []tarwalk.LayerInfo
}

// Text has columns of fixed width, so that it need not hold the list.
func (l Listing) Text(w io.Writer) error {
	p := term.NewPrinter(w)
	signs := map[tarwalk.ChangeKind]term.Styled{
		tarwalk.Added:   p.Paint(term.Green, "+ "),
		tarwalk.Changed: p.Paint(term.Yellow, "~ "),
		tarwalk.Deleted: p.Paint(term.Red, "- "),
	}
	for item, err := range l.Items {
		if err != nil {
			return err
		}
		e := item.Entry
		name, layer := shown(item.Path, e.IsDir()), e.Layer
		if l.History != nil {
			layer = item.Layer
		} else if !l.Long {
			p.Printf("%s%s\n", signs[item.Change], name)
			continue
		}
		if e.Link != "" {
			name += " -> " + e.Link
		}
		p.Printf("%s%s %5d:%-5d %10d  layer %-3d %s\n", signs[item.Change], modeText(e.Mode()), e.UID, e.GID, e.Size(), layer+1, name)
	}
	return p.Flush()
}

func shown(path string, isDir bool) string {
	if isDir && path != "/" {
		return path + "/"
	}
	return path
}

// JSON writes an entry on each line.
func (l Listing) JSON(w io.Writer, image roster.Image) error {
	list := plain.NewJSONList(w, map[string]any{"format": roster.Format, "image": image}, "entries")
	for item, err := range l.Items {
		if err != nil {
			return err
		}
		e := item.Entry
		layer := e.Digest
		if l.History != nil {
			layer = l.History[item.Layer].Digest
		}
		list.Add(listEntry{
			Change: item.Change, Path: item.Path, Type: fileTypes[e.Type()].name, Mode: modeText(e.Mode()),
			UID: e.UID, GID: e.GID, Size: e.Size(), Link: e.Link, HardLink: e.HardLink, Layer: layer.String(),
		})
	}
	return list.Close()
}

// fileTypes gives each type its letter in ls -l, and its name in JSON.
var fileTypes = map[fs.FileMode]struct{ letter, name string }{
	0:                                 {"-", "file"},
	fs.ModeDir:                        {"d", "folder"},
	fs.ModeSymlink:                    {"l", "symlink"},
	fs.ModeNamedPipe:                  {"p", "fifo"},
	fs.ModeDevice:                     {"b", "block-device"},
	fs.ModeDevice | fs.ModeCharDevice: {"c", "character-device"},
}

// modeText spells a mode as ls -l does, which FileMode.String does not.
func modeText(mode fs.FileMode) string {
	text := []byte(mode.Perm().String()[1:])
	for i, special := range []fs.FileMode{fs.ModeSetuid, fs.ModeSetgid, fs.ModeSticky} {
		switch execute := &text[3*i+2]; {
		case mode&special == 0:
		case *execute == 'x':
			*execute = "sst"[i]
		default:
			*execute = "SST"[i]
		}
	}
	return cmp.Or(fileTypes[mode.Type()].letter, "?") + string(text)
}

type listEntry struct {
	Change   tarwalk.ChangeKind `json:"change,omitempty"`
	Path     string             `json:"path"`
	Type     string             `json:"type"`
	Mode     string             `json:"mode"`
	UID      int                `json:"uid"`
	GID      int                `json:"gid"`
	Size     int64              `json:"size"`
	Link     string             `json:"link,omitempty"`
	HardLink string             `json:"hardLink,omitempty"`
	Layer    string             `json:"layer"`
}
