package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/markdown"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/claim"
)

// list prints what the files claim. A file with no claims is an answer too, so
// only one that cannot be read is a failure.
func (p *verifyPlan) list(cmd *cobra.Command, format string) error {
	records := append([]*claim.Record{}, p.records...)
	for _, job := range p.pins {
		records = append(records, job.record())
	}
	if p.given != nil {
		records = append(records, &claim.Record{Format: "flags", Images: []claim.Image{}, Claims: p.given})
	}
	var err error
	switch format {
	case "json":
		err = plain.JSON(cmd.OutOrStdout(), map[string]any{"format": roster.Format, "records": records})
	case "markdown":
		err = listMarkdown(markdown.NewPrinter(cmd.OutOrStdout()), records)
	case "sarif":
		return usageErrorf(cmd, "--list has no findings to print as sarif")
	default:
		err = listText(term.NewPrinter(cmd.OutOrStdout()), records)
	}
	if err != nil {
		return err
	}
	code := exitOK
	for _, r := range p.unchecked {
		switch {
		case r.Outcome == outcomeError:
			printError(cmd, withHint(errors.New(r.Reason), "%s", r.Hint))
			code = worst(code, r.code)
		case r.Format == "":
			warnf(cmd, "%s: %s", r.Path, r.Reason)
			if r.Outcome == claim.Unknown {
				code = worst(code, exitUnknown)
			}
		}
	}
	return code
}

// record shows an approval as the claims that it makes.
func (job pinJob) record() *claim.Record {
	s := job.server
	var names []string
	for _, tool := range s.Tools {
		names = append(names, tool.Name)
	}
	claims := []claim.Claim{{Kind: claim.Digest, Value: s.Image.Digest}, claim.NewList(claim.Exact, names)}
	for i := range claims {
		claims[i].Path, claims[i].Line = job.path, s.Line
	}
	record := &claim.Record{
		Format: lockFormat, Path: job.path, Line: s.Line, Name: s.Name,
		Images: []claim.Image{{Reference: s.Image.Reference}}, Claims: claims, Notes: []string{approvalWords(&s.Approval)},
	}
	if !s.WithdrawnAt.IsZero() {
		record.Claims, record.Notes = []claim.Claim{}, []string{"withdrawn on " + day(s.WithdrawnAt)}
	}
	return record
}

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

func claimPlace(c claim.Claim) string {
	return cmp.Or(c.Origin, term.Place(c.Path, c.Line))
}

func listText(p *term.Printer, records []*claim.Record) error {
	for i, record := range records {
		if i > 0 {
			p.Printf("\n")
		}
		p.Paragraph("", term.Sprintf("%s  %s  %s", p.Paint(term.Bold, term.Place(record.Path, record.Line)), p.Paint(term.Dim, record.Format), record.Name))
		facts := newFactSheet(p)
		facts.Indent = "  "
		facts.add("image", imageWords(record)...)
		for _, c := range record.Claims {
			facts.add("claims", claimWords(c)+", at "+claimPlace(c), strings.Join(c.Names, ", "))
		}
		if len(record.Claims) == 0 {
			facts.add("claims", "nothing about tools")
		}
		if record.Identity != nil && len(record.Images) > 0 {
			facts.add("label", "must be "+claim.NameLabel+"="+record.Identity.Value)
		}
		facts.add("note", record.Notes...)
		p.Table(&facts.Table)
	}
	return p.Flush()
}

func listMarkdown(p *markdown.Printer, records []*claim.Record) error {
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
