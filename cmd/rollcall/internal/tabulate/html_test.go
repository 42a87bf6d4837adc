package tabulate

import (
	"io"
	"strings"
	"testing"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/page/pagetest"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
)

func TestPageInABrowser(t *testing.T) {
	const hostile = pagetest.Hostile
	r := roster.New(roster.Static)
	r.Status = roster.Complete
	r.Tools = []roster.Tool{{Name: "get", Description: "Fetches a Walrus."}, {Name: hostile, Description: hostile}}
	table := &compare.Table{Repository: hostile, Tags: 1, Rows: []*compare.Row{{Tag: hostile, Roster: r}}}
	dom := pagetest.DOM(t, func(w io.Writer) error { return HTML(w, table) }, "?q=walrus#tool-0")
	for _, want := range []string{">1 of 2 tools<", `<details id="tool-0" open="">`, `<details id="tool-1" hidden="">`, "<code>&lt;/script&gt;"} {
		if !strings.Contains(dom, want) {
			t.Errorf("the page lacks %s:\n%s", want, dom)
		}
	}
}
