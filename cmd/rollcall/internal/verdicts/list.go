package verdicts

import (
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster/claim"
)

func imageWords(record *claim.Record) []string {
	var words []string
	for _, image := range record.Images {
		if image.Unusable != "" {
			image.Reference += " (not read: " + image.Unusable + ")"
		}
		words = append(words, image.Reference)
	}
	return words
}

// ListText prints what each record claims.
func ListText(p *term.Printer, records []*claim.Record) error {
	for i, record := range records {
		if i > 0 {
			p.Printf("\n")
		}
		p.Paragraph("", term.Sprintf("%s  %s  %s", p.Paint(term.Bold, term.Place(record.Path, record.Line)), p.Paint(term.Dim, record.Format), record.Name))
		facts := p.Facts()
		facts.Indent = "  "
		facts.Add("image", imageWords(record)...)
		facts.Add("launch", record.Launch.String())
		for _, c := range record.Claims {
			facts.Add("claims", claimWords(c)+", at "+claimPlace(c), strings.Join(c.Names, ", "))
		}
		if len(record.Claims) == 0 {
			facts.Add("claims", "nothing about tools")
		}
		if record.Identity != nil && len(record.Images) > 0 {
			facts.Add("label", "must be "+claim.NameLabel+"="+record.Identity.Value)
		}
		facts.Add("note", record.Notes...)
		p.Table(&facts.Table)
	}
	return p.Flush()
}

// ListMarkdown prints a table of the claims.
func ListMarkdown(p *markdown.Printer, records []*claim.Record) error {
	p.Header("Place", "Server", "Image", "Claim", "Names")
	for _, record := range records {
		images := strings.Join(imageWords(record), ", ")
		for _, c := range record.Claims {
			p.Row(markdown.Code(claimPlace(c)), record.Name, images, claimWords(c), markdown.Code(c.Names...))
		}
		if len(record.Claims) == 0 {
			p.Row(markdown.Code(term.Place(record.Path, record.Line)), record.Name, images, "nothing about tools", "")
		}
	}
	return p.Flush()
}
