package live

import (
	"fmt"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/mcp"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// A recording is what a server sent in one session, secrets and all.
type recording struct {
	facts roster.Session
	hello object
	tools []any
	// extras holds the prompts, resources and resourceTemplates that were listed.
	extras  object
	settled bool
}

// data returns all that a roster takes from the server.
func (rec *recording) data() any {
	return []any{rec.hello, rec.tools, rec.extras}
}

func (rec *recording) roster(reading roster.Reading, masker *secret.Masker) *roster.Roster {
	r := roster.New(reading)
	r.Scheme, r.Live = roster.LiveScheme, &rec.facts

	hello, extras := masker.Data(rec.hello).(object), masker.Data(rec.extras).(object)
	r.Live.ProtocolVersion = masker.Name(r.Live.ProtocolVersion)
	r.Live.Capabilities = field[object](hello, "capabilities")
	r.Live.SupportedVersions = texts(hello["supportedVersions"])
	r.Live.ServerInfo = field[object](hello, "_meta", mcp.MetaPrefix+"serverInfo")
	if r.Live.ServerInfo == nil {
		r.Live.ServerInfo = field[object](hello, "serverInfo")
	}
	r.Live.Prompts, r.Live.Resources, r.Live.ResourceTemplates = objects(extras["prompts"]), objects(extras["resources"]), objects(extras["resourceTemplates"])
	r.Server = roster.Server{
		Name:         field[string](r.Live.ServerInfo, "name"),
		Version:      field[string](r.Live.ServerInfo, "version"),
		Instructions: field[string](hello, "instructions"),
	}

	r.Status, r.Tools = roster.Complete, []roster.Tool{}
	for i, entry := range rec.tools {
		fields, _ := masker.Data(entry).(object)
		if sent, _ := entry.(object); field[string](sent, "name") != "" {
			fields["name"] = masker.Name(field[string](sent, "name"))
		}
		tool, err := roster.ServedTool(fields)
		if err == nil {
			r.Tools = append(r.Tools, tool)
		} else {
			r.Status, r.Gaps = roster.Partial, append(r.Gaps, roster.Gap{Reason: fmt.Sprintf("entry %d of the list: %v", i+1, err)})
		}
	}
	if !rec.settled {
		r.Status, r.Tools, r.PossibleTools = roster.Partial, []roster.Tool{}, r.Tools
		r.Gaps = append(r.Gaps, roster.Gap{Reason: "the server's list was still changing when the reading ended"})
		r.Hint = "wait longer with --settle"
	}
	return r
}

// objects returns nil for a list that was not offered.
func objects(list any) []object {
	entries, ok := list.([]any)
	if !ok {
		return nil
	}
	found := []object{}
	for _, entry := range entries {
		if fields, ok := entry.(object); ok {
			found = append(found, fields)
		}
	}
	return found
}
