package survey

import (
	"strings"

	"github.com/rollcall/rollcall/roster"
)

// detach copies the texts of a tool. They are slices of source files, which a
// roster would otherwise keep in memory.
func detach(t *roster.Tool) {
	t.Name, t.Title, t.Description = strings.Clone(t.Name), strings.Clone(t.Title), strings.Clone(t.Description)
	for i, name := range t.Parameters {
		t.Parameters[i] = strings.Clone(name)
	}
	detached([]any{t.DeclaredSchema, t.Annotations, t.Extra, t.Displaced})
}

func detached(data any) any {
	switch data := data.(type) {
	case string:
		return strings.Clone(data)
	case []any:
		for i, element := range data {
			data[i] = detached(element)
		}
	case map[string]any:
		for key, value := range data {
			data[strings.Clone(key)] = detached(value) // this replaces the stored key too
		}
	}
	return data
}
