package compare

import "github.com/rollcall/rollcall/roster"

// A Presence is what one row knows of one tool.
type Presence string

// The kinds of presence.
const (
	Listed    Presence = "listed"
	Optional  Presence = "optional"
	Missing   Presence = "missing"
	Uncertain Presence = "unknown"
)

// A Line is one tool across the rows of a table.
type Line struct {
	Tool  string
	Cells []Cell
}

// A Cell is one tool in one row.
type Cell struct {
	Presence Presence
	// Changed is set if the row's step changed the tool's definition, and Breaks if
	// it may have broken a call of the tool.
	Changed, Breaks bool
}

// Matrix returns every tool of any row, in order of first appearance.
func (t *Table) Matrix() []Line {
	var lines []Line
	index := map[string]int{}
	for column, row := range t.Rows {
		mark := func(tools []roster.Tool, presence Presence) {
			for _, tool := range tools {
				if _, ok := index[tool.Name]; !ok {
					index[tool.Name], lines = len(lines), append(lines, t.newLine(tool.Name))
				}
				if cell := &lines[index[tool.Name]].Cells[column]; cell.Presence != Listed {
					cell.Presence = presence
				}
			}
		}
		mark(row.Tools, Listed)
		mark(row.OptionalTools, Optional)
		mark(row.PossibleTools, Uncertain)
		for _, name := range row.Changed {
			lines[index[name]].Cells[column].Changed = true
		}
		for _, broken := range row.Breaking {
			lines[index[broken.Tool]].Cells[column].Breaks = true
		}
	}
	return lines
}

func (t *Table) newLine(tool string) Line {
	line := Line{tool, make([]Cell, len(t.Rows))}
	for i, row := range t.Rows {
		line.Cells[i].Presence = Uncertain
		if row.Status == roster.Complete {
			line.Cells[i].Presence = Missing
		}
	}
	return line
}
