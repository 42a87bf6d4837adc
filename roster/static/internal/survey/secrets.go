package survey

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A shorter value, such as "true", is too likely to stand in a message by chance.
const minSecret = 6

// A hider keeps the values of variables out of definitions.
//
// The program runs once more with those values unknown. Text that it still
// produces is innocent, and so is a literal. Other text may be built from a
// value, however transformed: it has the value replaced by ${NAME} if it holds
// it as given, and is dropped otherwise.
type hider struct {
	*verdict // of the ordinary run
	secrets  map[string]string
	replacer *strings.Replacer
	// innocent is nil if that run failed. Text is then judged by its likeness.
	innocent map[string]bool
}

func replacerOf(secrets map[string]string, least int) *strings.Replacer {
	var pairs []string
	for _, name := range slices.SortedFunc(maps.Keys(secrets), func(a, b string) int {
		return cmp.Or(len(secrets[b])-len(secrets[a]), strings.Compare(a, b))
	}) {
		if len(secrets[name]) >= least {
			pairs = append(pairs, secrets[name], "${"+name+"}")
		}
	}
	return strings.NewReplacer(pairs...)
}

func (s *survey) hideSecrets(v *verdict, secrets map[string]string, r *roster.Roster) {
	long := replacerOf(secrets, minSecret)
	for i, g := range r.Gaps {
		r.Gaps[i].Reason = long.Replace(g.Reason)
	}
	for i, text := range r.Assumptions {
		r.Assumptions[i] = long.Replace(text)
	}
	h := hider{verdict: v, secrets: secrets, replacer: replacerOf(secrets, 1)}
	config, built := v.Config, h.builtTexts(r)
	for name, value := range secrets {
		mayShow := func(text string) bool { return len(value) >= minSecret || strings.Contains(text, value) }
		if value != "" && s.read[name] && slices.ContainsFunc(built, mayShow) {
			config.Opaque, config.Explore = with(config.Opaque, name), len(r.OptionalTools) > 0
		}
	}
	if len(config.Opaque) == len(v.Opaque) || r.Status == roster.Absent {
		return
	}
	config.Steps, config.Only = v.againSteps(), s.only
	if masked := s.run(config); masked.Stopped == nil && len(masked.servers) > 0 {
		h.innocent = masked.texts()
	}
	for _, tools := range [][]roster.Tool{r.Tools, r.OptionalTools, r.PossibleTools} {
		for i := range tools {
			h.tool(&tools[i])
		}
	}
	r.Server.Name, _ = h.text(r.Server.Name)
	r.Server.Version, _ = h.text(r.Server.Version)
	var ok bool
	if r.Server.Instructions, ok = h.text(r.Server.Instructions); !ok {
		r.Server.Unread = []roster.Part{roster.PartInstructions}
	}
}

// builtTexts returns the strings of r that are not literals of the source.
func (h hider) builtTexts(r *roster.Roster) (built []string) {
	var add func(data any)
	add = func(data any) {
		switch data := data.(type) {
		case string:
			if _, literal := h.literal(data); !literal && data != "" {
				built = append(built, data)
			}
		case []any:
			for _, element := range data {
				add(element)
			}
		case map[string]any:
			for key, value := range data {
				add([]any{key, value})
			}
		}
	}
	add([]any{r.Server.Name, r.Server.Version, r.Server.Instructions})
	for _, t := range slices.Concat(r.Tools, r.OptionalTools, r.PossibleTools) {
		add([]any{t.Title, t.Description, t.DeclaredSchema, t.Annotations})
	}
	return built
}

// texts returns every string in any definition, on any path.
func (v *verdict) texts() map[string]bool {
	texts, seen := map[string]bool{}, map[eval.Value]bool{}
	var queue []eval.Value
	for _, s := range v.Servers {
		queue = append(queue, s.Name, s.Version, s.Instructions)
		for _, t := range s.Tools {
			queue = append(queue, t.Title, t.Description, t.Schema, t.Annotations)
		}
	}
	v.Attempt(func() {
		for ; len(queue) > 0; queue = queue[1:] {
			if seen[queue[0]] {
				continue
			}
			seen[queue[0]] = true
			switch value := queue[0].(type) {
			case string:
				texts[value] = true
			case *eval.Choice:
				for _, alt := range value.Alts {
					queue = append(queue, alt.Value)
				}
			case *eval.List:
				for _, it := range v.Items(value) {
					queue = append(queue, it.Value)
				}
			case *eval.Object:
				for _, e := range v.Entries(value) {
					queue = append(queue, e.Key, e.Value)
				}
			}
		}
	})
	return texts
}

func (h hider) text(text string) (string, bool) {
	if _, literal := h.literal(text); literal || text == "" || h.innocent[text] || h.innocent == nil && !h.resembles(text) {
		return text, true
	}
	if hidden := h.replacer.Replace(text); hidden != text {
		return hidden, true
	}
	return "", false
}

// resembles reports whether text has a stretch of some value, in any case.
func (h hider) resembles(text string) bool {
	text = strings.ToLower(text)
	for _, secret := range h.secrets {
		for secret = strings.ToLower(secret); len(secret) >= minSecret; secret = secret[1:] {
			if strings.Contains(text, secret[:minSecret]) {
				return true
			}
		}
	}
	return false
}

func (h hider) tool(t *roster.Tool) {
	var titleOK, ok bool
	t.Title, titleOK = h.text(t.Title)
	if t.Description, ok = h.text(t.Description); !ok || !titleOK {
		markUnread(t, roster.PartDescription)
	}
	if t.DeclaredSchema, ok = h.fields(t.DeclaredSchema); !ok {
		markUnread(t, roster.PartSchema)
	}
	for i, name := range t.Parameters {
		if t.Parameters[i], ok = h.text(name); !ok {
			t.Parameters = nil
			break
		}
	}
	if t.Annotations, ok = h.fields(t.Annotations); !ok {
		forget(t, roster.PartAnnotations)
	}
}

func (h hider) fields(fields map[string]any) (map[string]any, bool) {
	if fields == nil {
		return nil, true
	}
	hidden, whole := map[string]any{}, true
	for key, value := range fields {
		key, keyOK := h.text(key)
		value, ok := h.data(value)
		if whole = whole && keyOK && ok; keyOK && (ok || value != "") {
			hidden[key] = value
		}
	}
	return hidden, whole
}

func (h hider) data(data any) (any, bool) {
	switch data := data.(type) {
	case string:
		return h.text(data)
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
