package listing

import (
	"fmt"
	"io"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
)

// MCP prints the result of tools/list, and reports whether nothing is missing from
// it. That format has no room for doubts, so they go to warn.
func MCP(w io.Writer, r *roster.Roster, warn func(string)) (whole bool, err error) {
	if r.Status != roster.Complete {
		warn("tools " + toolCount(r))
	}
	for _, gap := range r.Gaps[:min(len(r.Gaps), mostGaps)] {
		warn(strings.TrimPrefix(term.Place(gap.Path, gap.Line)+": "+gap.Reason, ": "))
	}
	if r.Status == roster.Absent {
		return false, nil
	}
	if r.Reading == roster.Static {
		warn("the schemas are as the source declares them; the server's SDK may spell them otherwise")
	}
	parts, unread := Unread(r.Tools)
	if unread > 0 {
		warn(fmt.Sprintf("%s not fully read: %s", term.Count(unread, "definition"), strings.Join(parts, ", ")))
	}
	tools := make([]map[string]any, len(r.Tools))
	for i, tool := range r.Tools {
		tools[i] = tool.Served()
	}
	return r.Status == roster.Complete && unread == 0, plain.JSON(w, map[string]any{"tools": tools})
}
