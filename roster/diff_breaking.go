package roster

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/rollcall/rollcall/roster/internal/schema"
)

// A Break is a change after which a call that worked may fail.
type Break struct {
	Tool string `json:"tool"`
	// Field is [FieldListed] for the tool itself, or else a path in its input or
	// output, such as "parameters.options.formats[]" or "output.count".
	Field string `json:"field"`
	// Reason completes a sentence about the field, as in "is now required".
	Reason string `json:"reason"`
}

func (c *comparison) breaks(tool, field, reason string) {
	c.Breaking = append(c.Breaking, Break{tool, field, reason})
}

// breakRemoved comes last, since it needs the tools that were added.
func (c *comparison) breakRemoved() {
	heirs := map[string]string{}
	for _, name := range c.Added {
		if description := c.Definitions[name].Description; description != "" {
			heirs[description] = name
		}
	}
	for _, name := range c.Removed {
		reason := "was removed"
		if heir, ok := heirs[c.Definitions[name].Description]; ok {
			reason = "was renamed to " + heir
		}
		c.breaks(name, FieldListed, reason)
	}
	slices.SortStableFunc(c.Breaking, func(a, b Break) int { return cmp.Compare(a.Tool, b.Tool) })
}

func (c *comparison) breakInput(was, is entry) {
	for _, finding := range schema.Input(was.wholeSchema(), is.wholeSchema()) {
		c.breaks(is.Name, "parameters"+finding.Path, finding.Reason)
	}
}

// wholeSchema has every parameter, and says that arguments are an object, as
// the protocol does.
func (t Tool) wholeSchema() map[string]any {
	parameters, whole := t.SplitSchema()
	if whole == nil {
		whole = map[string]any{}
	}
	whole["type"], whole["properties"] = "object", parameters
	return whole
}

// breakServed takes two definitions that both know a part.
func (c *comparison) breakServed(part Part, was, is entry) {
	if part == PartExtra {
		before, after := was.taskSupport(), is.taskSupport()
		if before != after && after != "optional" {
			c.breaks(is.Name, "execution.taskSupport", "is now "+after)
		}
		return
	}
	before, after := was.Extra[string(PartOutput)], is.Extra[string(PartOutput)]
	switch {
	case before == nil || reflect.DeepEqual(before, after):
	case after == nil:
		c.breaks(is.Name, "output", "no longer has a schema")
	default:
		for _, finding := range schema.Output(decoded[any](before), decoded[any](after)) {
			c.breaks(is.Name, "output"+finding.Path, finding.Reason)
		}
	}
}

// taskSupport says whether a call must, may or must not ask to run as a task.
func (t Tool) taskSupport() string {
	execution, _ := t.Extra["execution"].(map[string]any)
	stated, _ := execution["taskSupport"].(string)
	return cmp.Or(stated, "forbidden")
}
