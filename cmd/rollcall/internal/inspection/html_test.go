package inspection

import (
	"io"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/page/pagetest"
	"github.com/rollcall/rollcall/roster/inspect"
	"github.com/rollcall/rollcall/tarwalk"
)

func TestPageInABrowser(t *testing.T) {
	folder := func(name string, children ...*tarwalk.DiskUsage) *tarwalk.DiskUsage {
		u := &tarwalk.DiskUsage{Name: name, IsDir: true, Children: children}
		for _, child := range children {
			u.Size += child.Size
			u.Wasted += child.Wasted
		}
		return u
	}
	app := folder("my app", folder("#lib", &tarwalk.DiskUsage{Name: "big", Size: 3000}), &tarwalk.DiskUsage{Name: pagetest.Hostile, Size: 1000, Wasted: 1000})
	report := Report{Report: &inspect.Report{Reference: pagetest.Hostile, Images: []inspect.Image{{
		Layers:      []inspect.Layer{{Usage: folder(".")}, {CreatedBy: pagetest.Hostile, Usage: folder(".", app)}},
		WastedFiles: []inspect.WastedFile{{Path: pagetest.Hostile}},
	}}}}
	dom := pagetest.DOM(t, func(w io.Writer) error { return report.Write(w, "html") }, "#1/2/my%20app")
	for _, want := range []string{
		`<div class="browser">`, `<tr aria-current="true"><th><a href="#1/2"`, `href="#1/2/my%20app">my app</a>`, " 4.0 kB, 1.0 kB wasted<",
		`href="#1/2/my%20app/%23lib">#lib/</a>`, ">#lib/ 3.0 kB</a>", ">big 3.0 kB</a>", `--wasted: 100%;">&lt;/script&gt;`,
	} {
		if !strings.Contains(dom, want) {
			t.Errorf("the page lacks %s:\n%s", want, dom)
		}
	}
}
