package lock

import (
	"github.com/rollcall/rollcall/roster"
)

// An Origin says who gave a tool its class.
type Origin string

// The origins of a class.
const (
	ByReviewer    Origin = "reviewer"
	ByAnnotations Origin = "annotations" // the server's own word
	ByDefault     Origin = "default"     // the protocol's, for a tool with no hints
)

// A Tool is an approved definition, and what the reviewer made of it.
type Tool struct {
	Name      string       `json:"name"`
	Class     roster.Class `json:"class"`
	ClassFrom Origin       `json:"classFrom"`
	// Exposed says that agents may be given the tool.
	Exposed bool `json:"exposed"`

	// The marks are nil until the reviewer has said yes or no. They say that the
	// tool reads private data, returns content that outsiders control, or can
	// send data out.
	PrivateData    *bool `json:"privateData"`
	OutsideContent *bool `json:"outsideContent"`
	Egress         *bool `json:"egress"`
	// OpenWorld is true unless the server's annotations say otherwise.
	OpenWorld bool `json:"openWorld"`

	// When is set for an optional tool, to the condition that switches it on.
	When        string `json:"when,omitempty"`
	Fingerprint string `json:"fingerprint"`
	// Definition holds the server's annotations too. In the file, an earlier
	// approval leaves out one that the next approval has.
	Definition *roster.Tool `json:"definition,omitempty"`
}

// newTool returns a tool that nobody has reviewed.
func newTool(definition roster.Tool) Tool {
	t := Tool{Name: definition.Name, When: definition.When, Fingerprint: definition.Fingerprint, Definition: &definition}
	// Where a tool is declared moves with every release, and would bury the
	// changes that matter.
	definition.Fingerprint, definition.When, definition.Source = "", "", roster.Source{}
	t.Class, t.ClassFrom = annotatedClass(&definition)
	t.OpenWorld = definition.Annotations["openWorldHint"] != false
	return t
}

// annotatedClass returns the class of a tool that no reviewer has classed.
func annotatedClass(t *roster.Tool) (roster.Class, Origin) {
	class, stated := t.Class()
	if stated {
		return class, ByAnnotations
	}
	return class, ByDefault
}
