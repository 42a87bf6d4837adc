package roster

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// LiveScheme is the [Roster.Scheme] of an emulated or a live reading.
const LiveScheme = "live-1"

// A Session is what a running server said besides its tools, and under which
// conditions. Its name, version and instructions are in [Roster.Server].
type Session struct {
	// Transport is "stdio", "http" for Streamable HTTP, or "sse" for the older one.
	Transport string `json:"transport"`
	// Network is "none" for a server that ran in the sandbox or the emulator, and
	// empty for a hosted one.
	Network string `json:"network,omitempty"`
	// ProtocolVersion is the revision that was spoken. Servers send other tool
	// fields under other revisions, so a fingerprint holds only beside it.
	ProtocolVersion string `json:"protocolVersion"`
	// Handshake is "server/discover" or "initialize".
	Handshake         string   `json:"handshake"`
	SupportedVersions []string `json:"supportedVersions,omitempty"`
	// FirstAnswerMillis is how long the server took to answer anything, on the
	// emulator's own clock if it ran there.
	FirstAnswerMillis int64 `json:"firstAnswerMs"`

	// These are as the server sent them. A list is nil if it was not offered.
	ServerInfo        map[string]any   `json:"serverInfo,omitzero"`
	Capabilities      map[string]any   `json:"capabilities,omitzero"`
	Prompts           []map[string]any `json:"prompts,omitzero"`
	Resources         []map[string]any `json:"resources,omitzero"`
	ResourceTemplates []map[string]any `json:"resourceTemplates,omitzero"`

	// Notes tell of oddities that leave the tools certain, such as log lines on
	// stdout or a prompt list that failed.
	Notes []string `json:"notes,omitempty"`
	// StaticStatus is the status of the static reading that Disagreements come
	// from, and empty if none was taken.
	StaticStatus  Status         `json:"staticStatus,omitempty"`
	Disagreements []Disagreement `json:"disagreements,omitzero"`
}

// A Disagreement is a point on which a running server differs from its own
// source, tag or package.
type Disagreement struct {
	// Kind is "undeclared", "unserved", "definition", "instructions" or "version".
	Kind    string `json:"kind"`
	Tool    string `json:"tool,omitempty"`
	Message string `json:"message"`
}

// ServedTool returns the sealed tool for one entry of a tools/list result, as
// encoding/json decodes it. No field is lost, and none can pose as one that
// rollcall adds: see [Tool.Extra] and [Tool.Displaced].
func ServedTool(fields map[string]any) (Tool, error) {
	t := Tool{Annotations: map[string]any{}}
	for key, value := range fields {
		text, _ := value.(string)
		object, _ := value.(map[string]any)
		switch {
		case key == "name":
			t.Name = text
		case key == "title" && text != "":
			t.Title = text
		case key == "description" && text != "":
			t.Description = text
		case key == "annotations" && object != nil:
			t.Annotations = object
		case key == "inputSchema" && object != nil:
			t.InputSchema = object
		case isExtra(key, value):
			put(&t.Extra, key, value)
		default:
			put(&t.Displaced, key, value)
		}
	}
	if t.Name == "" {
		return Tool{}, errors.New("a tool has no name")
	}
	properties, _ := t.InputSchema["properties"].(map[string]any)
	t.Parameters = slices.AppendSeq([]string{}, maps.Keys(properties))
	slices.Sort(t.Parameters)
	err := t.Seal()
	return t, err
}

// Served returns the tool as an entry of a tools/list result: it undoes
// [ServedTool]. A tool that was read from source has the schema that it declares.
func (t Tool) Served() map[string]any {
	fields := map[string]any{"name": t.Name}
	for key, text := range map[string]string{"title": t.Title, "description": t.Description} {
		if text != "" {
			fields[key] = text
		}
	}
	if len(t.Annotations) > 0 {
		fields["annotations"] = t.Annotations
	}
	if t.InputSchema != nil {
		fields["inputSchema"] = t.InputSchema
	} else {
		// Every client needs one, and it is of an object.
		schema := map[string]any{"type": "object"}
		maps.Copy(schema, t.DeclaredSchema)
		fields["inputSchema"] = schema
	}
	maps.Copy(fields, t.Extra)
	maps.Copy(fields, t.Displaced)
	return fields
}

// toolFields is a Tool without its JSON methods.
type toolFields Tool

// MarshalJSON writes the entries of Extra beside the tool's own fields.
func (t Tool) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // the caller's encoder decides that
	if err := encoder.Encode(toolFields(t)); err != nil {
		return nil, err
	}
	if len(t.Extra) == 0 {
		return out.Bytes(), nil
	}
	// Join the two objects: {own}\n{extra} becomes {own,extra}.
	out.Truncate(out.Len() - len("}\n"))
	seam := out.Len()
	if err := encoder.Encode(t.Extra); err != nil {
		return nil, err
	}
	out.Bytes()[seam] = ','
	return out.Bytes(), nil
}

// UnmarshalJSON reads what [Tool.MarshalJSON] wrote. It trusts every field, so
// a server's answer must go through [ServedTool] instead.
func (t *Tool) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, (*toolFields)(t)); err != nil {
		return err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	for key, raw := range fields {
		if isOwnField(key) && string(raw) != `""` {
			continue
		}
		var value any
		if err := json.Unmarshal(raw, &value); err != nil {
			return err
		}
		if isExtra(key, value) {
			put(&t.Extra, key, value)
		}
	}
	return nil
}

// isExtra reports whether a served field belongs in [Tool.Extra]. Empty texts
// do, because the tool's own fields are left out when they are empty.
func isExtra(key string, value any) bool {
	return !isOwnField(key) || value == "" && (key == "title" || key == "description")
}

// isOwnField ignores letter case, as encoding/json does when it fills a struct.
func isOwnField(key string) bool {
	return slices.ContainsFunc(ownFields(), func(own string) bool { return strings.EqualFold(own, key) })
}

var ownFields = sync.OnceValue(func() (names []string) {
	for field := range reflect.TypeFor[Tool]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
			names = append(names, name)
		}
	}
	return names
})

func put(fields *map[string]any, key string, value any) {
	if *fields == nil {
		*fields = map[string]any{}
	}
	(*fields)[key] = value
}
