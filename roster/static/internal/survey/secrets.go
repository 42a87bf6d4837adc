package survey

import (
	"math"
	"slices"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// Secrets are what a server was given that must not appear in its roster.
type Secrets struct {
	Masker *secret.Masker
	// Inputs are the variables, arguments and files that hold one, by their text.
	Inputs map[string]bool
}

// A hider keeps secrets out of definitions, however the program transformed them,
// and leaves alone a text that holds one by chance.
//
// The program runs once more with those inputs unknown. What it still produces
// is innocent, and so is a literal. The rest is masked if the masker knows it,
// and is dropped otherwise.
type hider struct {
	*verdict // of the ordinary run
	Secrets
	// innocent is nil if that run failed, and the masker then decides alone.
	innocent map[any]bool
}

func (s *survey) hideSecrets(v *verdict, r *roster.Roster) {
	if !s.sawSecret && !v.ranSecret() || r.Status == roster.Absent {
		return
	}
	h := &hider{verdict: v, Secrets: s.Secrets}
	tools := [][]roster.Tool{r.Tools, r.OptionalTools, r.PossibleTools}
	definitions := []any{r.Server.Name, r.Server.Version, r.Server.Instructions}
	for _, t := range slices.Concat(tools...) {
		definitions = append(definitions, t.Title, t.Description, t.DeclaredSchema, t.Annotations, t.Extra, t.Displaced)
	}
	if v.Stopped == nil && h.suspect(definitions) {
		config := v.Config
		config.Blind, config.Steps = true, v.againSteps()
		config.Explore, config.Only = len(r.OptionalTools) > 0, s.only
		if blind := s.run(config); blind.Stopped == nil && len(blind.servers) > 0 && !blind.ranSecret() {
			h.innocent = blind.constants()
		}
	}
	for _, list := range tools {
		for i := range list {
			h.tool(&list[i])
		}
	}
	r.Server.Name, _ = h.text(r.Server.Name)
	r.Server.Version, _ = h.text(r.Server.Version)
	var ok bool
	r.Server.Instructions, ok = h.text(r.Server.Instructions)
	if !ok {
		r.Server.Unread = []roster.Part{roster.PartInstructions}
	}
}

// ranSecret reports whether a file that is secret was loaded as it is.
func (v *verdict) ranSecret() bool {
	return slices.ContainsFunc(v.Files, func(file *ir.File) bool { return v.Secret[file.Text] })
}

// suspect reports whether data holds something that may be built from a secret.
func (h *hider) suspect(data any) bool {
	switch data := data.(type) {
	case string:
		site, literal := h.literal(data)
		return data != "" && (!literal || h.Inputs[site.File.Text])
	case float64:
		return math.Abs(data) >= 1000
	case []any:
		return slices.ContainsFunc(data, h.suspect)
	case map[string]any:
		for key, value := range data {
			if h.suspect(key) || h.suspect(value) {
				return true
			}
		}
	}
	return false
}

// constants returns every string and number in any definition, on any path.
func (v *verdict) constants() map[any]bool {
	var values []eval.Value
	for _, s := range v.Servers {
		values = append(values, s.Name, s.Version, s.Instructions)
		for _, t := range s.Tools {
			values = append(values, t.Title, t.Description, t.Schema, t.Annotations, t.Extra)
		}
	}
	found := map[any]bool{}
	v.Attempt(func() {
		for _, container := range v.Reach(values...) {
			if list, ok := container.(*eval.List); ok {
				for _, it := range v.Items(list) {
					values = append(values, it.Value)
				}
			}
			for _, e := range v.Entries(eval.Fields(container)) {
				values = append(values, e.Key, e.Value)
			}
		}
		for _, value := range values {
			for _, alt := range eval.Alts(value) {
				if n, ok := alt.Value.(int); ok {
					alt.Value = float64(n)
				} else if text, ok := alt.Value.(string); ok {
					v.Spend(len(text) / 64)
				}
				found[alt.Value] = true
			}
		}
	})
	return found
}

func (h *hider) text(text string) (string, bool) {
	switch {
	case !h.suspect(text) || h.innocent[text]:
		return text, true
	case h.innocent == nil:
		return h.Masker.Definition(text), true
	}
	if masked := h.Masker.Text(text); masked != text {
		return masked, true
	}
	return "", false
}

func (h *hider) tool(t *roster.Tool) {
	if _, literal := h.literal(t.Name); !literal {
		t.Name = h.Masker.Name(t.Name)
	}
	var titleOK, ok bool
	t.Title, titleOK = h.text(t.Title)
	t.Description, ok = h.text(t.Description)
	if !ok || !titleOK {
		markUnread(t, roster.PartDescription)
	}
	t.DeclaredSchema, ok = h.fields(t.DeclaredSchema)
	if !ok {
		markUnread(t, roster.PartSchema)
	}
	for i, name := range t.Parameters {
		t.Parameters[i], ok = h.text(name)
		if !ok {
			t.Parameters = nil
			break
		}
	}
	t.Annotations, ok = h.fields(t.Annotations)
	if !ok {
		forget(t, roster.PartAnnotations)
	}
	extra, extraOK := h.fields(t.Extra)
	displaced, ok := h.fields(t.Displaced)
	t.Extra, t.Displaced = extra, displaced
	if !extraOK || !ok {
		markUnread(t, roster.PartOutput)
		markUnread(t, roster.PartExtra)
	}
}

func (h *hider) fields(fields map[string]any) (map[string]any, bool) {
	if fields == nil {
		return nil, true
	}
	hidden, whole := map[string]any{}, true
	for key, value := range fields {
		key, keyOK := h.text(key)
		value, ok := h.data(value)
		whole = whole && keyOK && ok
		if keyOK && (ok || value != "") {
			hidden[key] = value
		}
	}
	return hidden, whole
}

func (h *hider) data(data any) (any, bool) {
	switch data := data.(type) {
	case string:
		return h.text(data)
	case float64:
		if !h.suspect(data) || h.innocent[data] {
			return data, true
		}
		if masked := h.Masker.Data(data); masked != data || h.innocent == nil {
			return masked, true
		}
		return "", false
	case map[string]any:
		return h.fields(data)
	case []any:
		whole := true
		for i := range data {
			var ok bool
			data[i], ok = h.data(data[i])
			whole = whole && ok
		}
		return data, whole
	}
	return data, true
}
