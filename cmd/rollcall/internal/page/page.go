// Package page writes HTML pages that need no other file. Each has a policy that
// lets it run only its own script, and load nothing.
package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed" // the frame and its style
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
)

var (
	//go:embed frame.html
	frame string
	//go:embed frame.css
	frameStyle string
)

// A Page is a title above a body.
type Page struct {
	// Body is a template. Besides Funcs it may call line and text, which are those
	// of package plain.
	Body  string
	Funcs template.FuncMap
	// Style adds to the colours and type that all pages share.
	Style, Script string
}

// Write fills the body with data.
func (p Page) Write(w io.Writer, title string, data any) error {
	whole := template.Must(template.New("").Funcs(template.FuncMap{"line": plain.Line, "text": plain.Text}).Funcs(p.Funcs).Parse(frame))
	if _, err := whole.New("body").Parse(p.Body); err != nil {
		return err
	}
	// A checkout may have CRLF, which a browser drops before it hashes.
	style, script := strings.ReplaceAll(frameStyle+p.Style, "\r", ""), strings.ReplaceAll(p.Script, "\r", "")
	out := bufio.NewWriter(w)
	err := whole.Execute(out, map[string]any{
		"Policy": fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'", hash(style), hash(script)),
		"Style":  template.CSS(style), "Script": template.JS(script), "Title": title, "Data": data,
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
