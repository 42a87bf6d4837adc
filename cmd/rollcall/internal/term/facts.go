package term

// Heading starts a section, after an empty line.
func (p *Printer) Heading(format string, args ...any) {
	p.Printf("\n%s\n", p.Paint(Bold, Sprintf(format, args...)))
}

// Facts is a table of labels and values.
type Facts struct {
	Table
	p *Printer
}

// Facts returns an empty table, to fill and pass to [Printer.Table].
func (p *Printer) Facts() *Facts {
	return &Facts{Table{Columns: []Column{{}, {Fit: Wrap}}}, p}
}

// Add gives each value that is not empty a row, and the first one the label.
func (f *Facts) Add(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			f.Row(f.p.Paint(Dim, label), value)
			label = ""
		}
	}
}
