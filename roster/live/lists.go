package live

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster/internal/mcp"
)

const (
	// extrasPatience bounds the wait for prompts and resources, which some servers
	// fetch from a network that they do not have.
	extrasPatience = 3 * time.Second
	// A server that keeps announcing changes is believed for this many settling
	// times while its list stays the same, and for that many while it does not.
	steadyRounds, mostRounds = 4, 20
)

// record lists the tools until they have settled, and the other lists.
func (s *session) record(ctx context.Context, hello object) (*recording, error) {
	s.facts.ProtocolVersion, s.facts.Capabilities = s.version, field[object](hello, "capabilities")
	s.subscribe(s.facts.Capabilities)
	listed, err := s.listTools(ctx)
	if err != nil {
		return nil, err
	}
	// The other lists are read during the wait, in case the server ends in it.
	rec := &recording{hello: hello, extras: object{}}
	quietSince := s.now()
	s.listExtras(ctx, rec.extras)
	if rec.tools, rec.settled, err = s.awaitSettling(ctx, listed, quietSince); err != nil {
		return nil, err
	}
	if s.ended == nil && (s.changed["prompts"] || s.changed["resources"]) {
		s.listExtras(ctx, rec.extras)
	}
	rec.facts = s.facts
	return rec, nil
}

// awaitSettling lists again after each announced change, and once more after a
// quiet spell, since some servers add tools and do not say so.
func (s *session) awaitSettling(ctx context.Context, listed []any, quietSince time.Duration) (last []any, settled bool, err error) {
	round := max(s.settle, 50*time.Millisecond)
	began, steadySince := quietSince, quietSince
	for s.settle > 0 || s.changed["tools"] {
		announced, err := s.awaitChange(ctx, quietSince+s.settle, round/10)
		var again []any
		if err == nil {
			again, err = s.listTools(ctx)
		}
		if is[exitError](err) {
			s.note("after it had listed its tools, %v", err)
			return listed, !announced, nil
		} else if err != nil {
			return nil, false, err
		}
		quietSince = s.now()
		if !reflect.DeepEqual(again, listed) {
			listed, steadySince = again, quietSince
		}
		switch {
		case !announced && !s.changed["tools"]:
			return listed, true, nil
		case quietSince-steadySince > steadyRounds*round:
			s.note("the server kept announcing changes to a list that stayed the same")
			return listed, true, nil
		case quietSince-began > mostRounds*round:
			return listed, false, nil
		}
	}
	return listed, true, nil
}

// awaitChange returns at the time until, or a moment after a change is announced,
// so that a burst of changes costs one listing.
func (s *session) awaitChange(ctx context.Context, until, moment time.Duration) (announced bool, err error) {
	for err == nil {
		if s.changed["tools"] && !announced {
			announced, until = true, s.now()+moment
		}
		_, err = s.next(ctx, until)
	}
	if errors.Is(err, errSilence) {
		err = nil
	}
	return announced, err
}

func (s *session) listTools(ctx context.Context) ([]any, error) {
	s.changed["tools"] = false
	listed, err := s.list(ctx, "tools/list", "tools", forever)
	refusal, refused := errors.AsType[*rpcError](err)
	switch {
	case refused && refusal.code == codeNoSuchMethod && s.facts.Capabilities["tools"] == nil:
		return nil, nil
	case err != nil && s.ended == nil:
		return nil, fmt.Errorf("tools/list: %w", err)
	case err != nil && s.stray != nil:
		return nil, fmt.Errorf("%w; it sent an error for no request: %s", err, s.stray.message)
	}
	return listed, err
}

// listExtras only notes a failure, which leaves the tools as certain as before.
func (s *session) listExtras(ctx context.Context, into object) {
	until := s.now() + extrasPatience
	s.changed["prompts"], s.changed["resources"] = false, false
	for _, extra := range []struct{ capability, method, key string }{
		{"prompts", "prompts/list", "prompts"},
		{"resources", "resources/templates/list", "resourceTemplates"},
		{"resources", "resources/list", "resources"},
	} {
		if s.facts.Capabilities[extra.capability] == nil {
			continue
		}
		listed, err := s.list(ctx, extra.method, extra.key, until)
		if refusal, ok := errors.AsType[*rpcError](err); err == nil {
			into[extra.key] = listed
		} else if !ok || refusal.code != codeNoSuchMethod {
			s.note("%s failed: %s", extra.method, s.excerpt(err.Error()))
		}
	}
	s.facts.Notes = slices.Compact(s.facts.Notes)
}

// list reads every page. Only an absent or null cursor ends a list: an empty
// string is a cursor.
func (s *session) list(ctx context.Context, method, key string, until time.Duration) ([]any, error) {
	var all []any
	var params object
	size := 0
	for range maxPages {
		page, err := s.await(ctx, s.request(method, params), until)
		if err != nil {
			return nil, err
		}
		// Go servers write an empty list as null.
		entries, isList := page[key].([]any)
		if value, present := page[key]; !isList && (value != nil || !present) {
			return nil, fmt.Errorf("the server's answer has no list of %s", key)
		}
		cursor := page["nextCursor"]
		if params != nil && reflect.DeepEqual(cursor, params["cursor"]) {
			if cursor == "" && len(entries) <= len(all) && reflect.DeepEqual(entries, all[:len(entries)]) {
				return all, nil // it took "" for no cursor and began again, so it meant none
			}
			return nil, errors.New("the server's pages go round in a circle")
		}
		all, size = append(all, entries...), size+s.answerSize
		if len(all) > maxEntries {
			return nil, fmt.Errorf("the list is past the limit of %d entries", maxEntries)
		}
		if size > mcp.MaxMessageSize {
			return nil, fmt.Errorf("the list is past the limit of %d MiB", mcp.MaxMessageSize>>20)
		}
		if cursor == nil {
			return all, nil
		}
		params = object{"cursor": cursor}
	}
	return nil, fmt.Errorf("the list is past the limit of %d pages", maxPages)
}
