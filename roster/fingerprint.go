package roster

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/gowebpki/jcs"
)

// StaticScheme is the [Roster.Scheme] of a static reading. It changes whenever
// the same source could be read into other definitions.
const StaticScheme = "static-2"

// Seal sets the tool's fingerprint: a hash of its definition in canonical JSON
// (RFC 8785), whatever file or condition declares it. The fingerprint starts
// with "sha256:", or with "partial:" if a part is unread.
func (t *Tool) Seal() error {
	definition := *t
	definition.Fingerprint, definition.When, definition.Source = "", "", Source{}
	// The schema holds the names, and their order carries no meaning.
	definition.Parameters = nil
	text, err := json.Marshal(definition)
	if err == nil {
		text, err = jcs.Transform(text)
	}
	if err != nil {
		return fmt.Errorf("fingerprint of tool %q: %w", t.Name, err)
	}
	prefix := "sha256"
	if len(t.Unread) > 0 {
		prefix = "partial"
	}
	t.Fingerprint = fmt.Sprintf("%s:%x", prefix, sha256.Sum256(text))
	return nil
}
