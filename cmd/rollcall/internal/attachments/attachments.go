// Package attachments shows the signatures and attestations of an image.
package attachments

import (
	"fmt"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/ociread/signature"
)

// Text prints each attachment, and whether it was verified.
func Text(p *term.Printer, attachments []signature.Attachment) {
	if len(attachments) > 0 {
		p.Heading("signatures and attestations")
	}
	for _, a := range attachments {
		state := p.Paint(term.Yellow, "unverified")
		if a.Verified {
			state = p.Paint(term.Green, "verified")
		}
		p.Printf("  %s (%s), %s\n", a.Kind, a.Format, state)
		facts := p.Facts()
		facts.Indent = "    "
		facts.Add("of", a.Subject.String())
		if a.Kind == signature.Attestation {
			facts.Add("type", a.PredicateType)
		}
		facts.Add("signer", a.Signer())
		if a.Repository != "" {
			facts.Add("source", fmt.Sprintf("%s at %s", a.Repository, a.Commit))
		}
		facts.Add("problem", a.Problem)
		p.Table(&facts.Table)
	}
}
