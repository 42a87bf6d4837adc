package roster

import "slices"

// A Part is a piece of a definition that a reader may fail to read.
type Part string

// The parts of a definition.
const (
	PartDescription  Part = "description" // and the title
	PartSchema       Part = "schema"
	PartAnnotations  Part = "annotations"
	PartOutput       Part = "outputSchema"
	PartExtra        Part = "extra"        // _meta, icons, execution and any other field
	PartInstructions Part = "instructions" // of a server
)

// A Tool is one definition. A field that could not be read is left empty, and
// its part is named in Unread.
type Tool struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Parameters is nil if the names are not all known, and empty if the tool
	// takes none.
	Parameters []string `json:"parameters,omitzero"`
	// Annotations is nil if they are not known, and empty if there are none.
	Annotations map[string]any `json:"annotations,omitzero"`

	// DeclaredSchema is the input schema as the source spells it, in the shape
	// of a JSON Schema (properties, items, description, enum and so on). SDKs
	// generate what they serve at run time, so it is not comparable with an
	// InputSchema. It holds what could be read even if Unread names the schema.
	DeclaredSchema map[string]any `json:"declaredSchema,omitzero"`
	// InputSchema is the schema that a running server sent.
	InputSchema map[string]any `json:"inputSchema,omitzero"`
	// Extra holds the other fields that are served, such as outputSchema and _meta.
	// In JSON they stand beside the rest. A static reading has outputSchema as the
	// source spells it, like DeclaredSchema.
	Extra map[string]any `json:"-"`
	// Displaced holds served fields that cannot stand there, because rollcall
	// uses the name or the value has the wrong type.
	Displaced map[string]any `json:"displaced,omitempty"`

	// Unread lists the parts that are not fully known. No comparison may call
	// them unchanged.
	Unread      []Part `json:"unread,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// When is the condition, in words, that switches an optional tool on.
	When   string `json:"when,omitempty"`
	Source Source `json:"source,omitzero"`
}

// Schema returns the served schema, or else the declared one.
func (t Tool) Schema() map[string]any {
	if t.InputSchema != nil {
		return t.InputSchema
	}
	return t.DeclaredSchema
}

// PartOf returns the part that a key of [Tool.Extra] belongs to.
func PartOf(key string) Part {
	if key == string(PartOutput) {
		return PartOutput
	}
	return PartExtra
}

// SetExtra stores a served field in Extra or, if it cannot stand there, in
// Displaced.
func (t *Tool) SetExtra(key string, value any) {
	if isExtra(key, value) {
		put(&t.Extra, key, value)
	} else {
		put(&t.Displaced, key, value)
	}
}

// Knows reports whether the part was read in full.
func (t Tool) Knows(part Part) bool {
	return !slices.Contains(t.Unread, part)
}

// Names returns the names of the tools, in order.
func Names(tools []Tool) []string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = tool.Name
	}
	return names
}
