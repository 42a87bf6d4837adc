package tabulate

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
)

// CSV writes a record for each tag or, as a matrix, for each tool.
func CSV(w io.Writer, t *compare.Table, matrix bool) error {
	if matrix {
		return plain.CSV(w, matrixRecords(t))
	}
	records := [][]string{{"tag", "tools", "status", "digest", "manifest", "layer", "layerSize", "added", "removed", "changed", "sameAs", "error", "reading", "breaking"}}
	for _, row := range t.Rows {
		var tools, size string
		if row.Status != roster.Absent {
			tools = fmt.Sprint(len(row.Tools))
		}
		layer, ok := row.Layer()
		if ok {
			size = fmt.Sprint(layer.Size)
		}
		var broken []string
		for _, b := range row.Breaking {
			broken = append(broken, b.Tool)
		}
		records = append(records, []string{
			row.Tag, tools, string(row.Status), row.Digest(), row.Image.ManifestDigest, layer.Digest, size,
			strings.Join(row.Added, " "), strings.Join(row.Removed, " "), strings.Join(row.Changed, " "), row.SameAs, row.Error,
			string(row.Reading), strings.Join(slices.Compact(broken), " "),
		})
	}
	return plain.CSV(w, records)
}

func matrixRecords(t *compare.Table) [][]string {
	header := []string{"tool"}
	for _, row := range t.Rows {
		header = append(header, row.Tag)
	}
	records := [][]string{header}
	for _, line := range t.Matrix() {
		record := []string{line.Tool}
		for _, cell := range line.Cells {
			record = append(record, state(cell))
		}
		records = append(records, record)
	}
	return records
}

// state is [symbol] as a word.
func state(cell compare.Cell) string {
	if cell.Presence == compare.Listed && cell.Changed {
		return "changed"
	}
	return string(cell.Presence)
}
