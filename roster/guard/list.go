package guard

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/roster/internal/mcp"
	"github.com/rollcall/rollcall/roster/lock"
)

// The limits on a listing that the guard makes for a call.
const (
	listPatience = time.Minute
	maxPages     = 10_000
	maxRestarts  = 3
)

// A listing is what the server has listed of the exposed tools since it last
// announced a change.
type listing struct {
	// changes counts those announcements.
	changes  int
	policy   *policy
	verdicts map[string]verdict
}

// A verdict is the approved tool that a served one is, or why it is none.
type verdict struct {
	tool *lock.Tool
	err  error
}

func (r *relay) forgetListing() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.listed = listing{changes: r.listed.changes + 1}
}

// pageHandler returns what to do with the answer to a tools/list request: take
// out what is not approved, note the rest, and hand it to next.
func (r *relay) pageHandler(request *message, next func(*message)) func(*message) {
	r.mu.Lock()
	changes := r.listed.changes
	r.mu.Unlock()
	return func(m *message) {
		if m.fields["result"].Kind() != '{' {
			next(withoutResult(m))
			return
		}
		p, err := r.watch.current()
		var verdicts map[string]verdict
		if err == nil {
			verdicts, err = r.filter(p, m, request.revision())
		}
		if err != nil {
			next(failure(m.id, codeInternal, fmt.Errorf("the list of tools is withheld: %w", err)))
			return
		}
		r.mu.Lock()
		if r.listed.policy != p || request.params["cursor"].Kind() != '"' {
			r.listed.policy, r.listed.verdicts = p, map[string]verdict{}
		}
		for name, v := range verdicts {
			// A page that was asked for before a change may no longer be true.
			if r.listed.verdicts[name].err == nil && (changes == r.listed.changes || v.err != nil) {
				r.listed.verdicts[name] = v
			}
		}
		r.mu.Unlock()
		next(m)
	}
}

// filter leaves in a page only the tools that the client may see. It returns the
// verdict on each exposed name. A name that is listed twice passes only if both
// definitions do, since a call could go to either.
func (r *relay) filter(p *policy, page *message, revision string) (map[string]verdict, error) {
	result, err := decodeObject(page.fields["result"], "tools")
	if err != nil {
		return nil, err
	}
	var entries []jsontext.Value
	if json.Unmarshal(result["tools"], &entries, unpaired) != nil {
		return nil, errors.New("the server's answer has no list of tools")
	}
	r.mu.Lock()
	revision = cmp.Or(revision, r.revision)
	r.mu.Unlock()

	verdicts := map[string]verdict{}
	names := make([]string, len(entries))
	for i, entry := range entries {
		var fields map[string]any
		_ = json.Unmarshal(entry, &fields, unpaired) // what is no object has no name
		names[i], _ = fields["name"].(string)
		err := p.exposes(names[i])
		if err == nil && verdicts[names[i]].err == nil {
			verdicts[names[i]] = p.judge(fields, revision, r.secrets)
			if !entry.IsValid() {
				verdicts[names[i]] = verdict{err: errChanged}
			}
			err = verdicts[names[i]].err
		}
		if err != nil && !errors.Is(err, errUnexposed) {
			r.noteWithheld(p, cmp.Or(names[i], "(no name)"), err)
		}
	}
	kept := []jsontext.Value{}
	for i, entry := range entries {
		if verdicts[names[i]].tool != nil {
			kept = append(kept, entry)
		}
	}
	if len(kept) < len(entries) {
		result["tools"] = encode(kept)
		page.set("result", result)
	}
	return verdicts, nil
}

// servedAs returns the approved tool that a call would run. A client need not
// list before it calls, so the guard asks the server where it does not know.
func (r *relay) servedAs(c *call) (*lock.Tool, error) {
	if err := c.policy.exposes(c.name); err != nil {
		return nil, err
	}
	changes := -1
	for range maxRestarts + 1 {
		r.mu.Lock()
		v, known := r.listed.verdicts[c.name]
		known = known && r.listed.policy == c.policy
		steady := changes == r.listed.changes
		changes = r.listed.changes
		r.mu.Unlock()
		switch {
		case known:
			return v.tool, v.err
		case steady:
			return nil, errUnlisted
		}
		if err := r.listAll(c.request); err != nil {
			return nil, fmt.Errorf("its definition could not be checked: %w", err)
		}
	}
	return nil, errors.New("the server's list keeps changing")
}

// listAll reads every page, in the revision of a request of the client's.
func (r *relay) listAll(like *message) error {
	ctx, cancel := context.WithTimeoutCause(r.ctx, listPatience, errors.New("the server did not list its tools in time"))
	defer cancel()
	params := object{}
	if like.revision() != "" {
		theirs, meta := like.params.child("_meta"), object{}
		for _, key := range []string{"protocolVersion", "clientCapabilities", "clientInfo"} {
			if value := theirs[mcp.MetaPrefix+key]; value != nil {
				meta[mcp.MetaPrefix+key] = value
			}
		}
		params["_meta"] = encode(meta)
	}
	for range maxPages {
		request := compose(ownID(), map[string]any{"method": methodList, "params": params})
		answers := make(chan *message, 1)
		r.forward(request, r.pageHandler(request, func(m *message) { answers <- m }))
		select {
		case <-ctx.Done():
			r.take(request.id)
			return context.Cause(ctx)
		case answer := <-answers:
			result := answer.fields.child("result")
			if result == nil {
				r.warnf("tools/list failed: %.500s", r.secrets.Text(answer.fields.child("error").text("message")))
				return errors.New("the server's list could not be read")
			}
			cursor := result["nextCursor"]
			if cursor.Kind() != '"' || string(cursor) == string(params["cursor"]) {
				return nil
			}
			params["cursor"] = cursor
		}
	}
	return fmt.Errorf("the list is past the limit of %d pages", maxPages)
}

// ownID returns an ID that neither side can guess.
func ownID() string {
	return string(encode(ownPrefix + rand.Text()))
}
