package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster/internal/mcp"
)

const (
	// discoverPatience is how long a server may sit on a server/discover that it
	// has taken, before it counts as one that ignores unknown methods.
	discoverPatience = 2 * time.Second
	// initializePatience is how long it may then sit on initialize too.
	initializePatience = 12 * time.Second
	// tick is how often a silent server is looked at.
	tick = 100 * time.Millisecond

	methodDiscover, methodInitialize = "server/discover", "initialize"
)

// features are the capabilities whose lists are recorded.
var features = []string{"tools", "prompts", "resources"}

var clientInfo = object{"name": "rollcall", "version": "1"}

// A chokeError reports a server that ended or hung after server/discover. Some
// SDKs do so on any unknown method, so a fresh start without it may succeed.
type chokeError struct{ error }

func (e chokeError) Unwrap() error { return e.error }

// shakeHands agrees on a revision, and returns what the server says of itself.
func (s *session) shakeHands(ctx context.Context, discover bool) (object, error) {
	if !discover {
		return s.initialize(ctx, mcp.LastLegacy, forever)
	}
	hello, err := s.negotiate(ctx)
	// A server that ended before it read anything was not hurt by what it was sent.
	if errors.Is(err, errSilence) || is[exitError](err) && (s.answered || !s.transport.pending()) {
		err = chokeError{err}
	}
	return hello, err
}

func (s *session) negotiate(ctx context.Context) (object, error) {
	version := mcp.FirstModern
	for range 2 {
		hello, err := s.discover(ctx, version)
		offered := texts(hello["supportedVersions"])
		if refusal, ok := errors.AsType[*rpcError](err); ok {
			offered = texts(refusal.data["supported"])
		}
		switch {
		case err == nil && slices.Contains(offered, version):
			return hello, nil
		case s.ended != nil && err != nil:
			return nil, err
		case errors.Is(err, errSilence):
			return s.afterSilence(ctx)
		}
		// A revision that we know is a better choice than a newer one.
		if legacy := newestLegacy(offered); legacy != "" || len(offered) == 0 {
			return s.initialize(ctx, cmp.Or(legacy, mcp.LastLegacy), forever)
		}
		version = slices.Min(offered)
	}
	return s.initialize(ctx, mcp.LastLegacy, forever)
}

// newestLegacy returns the last of the revisions that have initialize, or "".
func newestLegacy(revisions []string) (newest string) {
	for _, revision := range revisions {
		if revision < mcp.FirstModern {
			newest = max(newest, revision)
		}
	}
	return newest
}

func (s *session) discover(ctx context.Context, version string) (object, error) {
	s.facts.Handshake, s.version = methodDiscover, version
	s.meta = object{
		mcp.MetaPrefix + "protocolVersion":    version,
		mcp.MetaPrefix + "clientCapabilities": object{},
		mcp.MetaPrefix + "clientInfo":         clientInfo,
	}
	return s.greet(ctx, nil, discoverPatience)
}

// afterSilence tries initialize on a server that has not answered discover.
func (s *session) afterSilence(ctx context.Context) (object, error) {
	hello, err := s.initialize(ctx, mcp.LastLegacy, initializePatience)
	if is[*rpcError](err) {
		// It was only slow, and may know no other handshake.
		if hello, again := s.discover(ctx, mcp.FirstModern); again == nil && hello["supportedVersions"] != nil {
			return hello, nil
		}
	}
	return hello, err
}

// initialize tries other revisions if the server stays silent, or refuses and names some.
func (s *session) initialize(ctx context.Context, version string, patience time.Duration) (object, error) {
	s.facts.Handshake, s.version, s.meta = methodInitialize, "", nil
	ask := func(patience time.Duration) (object, error) {
		return s.greet(ctx, object{"protocolVersion": version, "capabilities": object{}, "clientInfo": clientInfo}, patience)
	}
	// Some servers ignore a revision that they do not know. Others do not survive a
	// second initialize, so that is sent only after a long silence.
	older := slices.DeleteFunc([]string{"2025-06-18", "2025-03-26", "2024-11-05"}, func(v string) bool { return v >= version })
	if patience != forever {
		older = nil
	}
	defer func() { s.unanswered = nil }()
	var hello object
	var err error
	for ; len(older) > 0; version, older = older[0], older[1:] {
		hello, err = ask(initializePatience)
		if !errors.Is(err, errSilence) || s.now() >= s.greetBy {
			break
		}
		s.unanswered = append(s.unanswered, s.lastID)
	}
	if len(older) == 0 {
		hello, err = ask(patience)
	}
	if refusal, ok := errors.AsType[*rpcError](err); ok {
		// The specification's example has data.supported. Others only say it in words.
		offered := regexp.MustCompile(`20\d\d-\d\d-\d\d`).FindAllString(fmt.Sprint(refusal.data, refusal.message), -1)
		if other := newestLegacy(slices.DeleteFunc(offered, func(v string) bool { return v == version })); other != "" {
			version = other
			hello, err = ask(patience)
		}
	}
	if is[*rpcError](err) {
		return nil, fmt.Errorf("initialize: %w", err)
	} else if err != nil {
		return nil, err
	}
	s.version = cmp.Or(field[string](hello, "protocolVersion"), version)
	s.send(object{"method": "notifications/initialized"})
	return hello, nil
}

// greet sends the request of a handshake. Patience runs only once the server has
// taken that, since one that is still starting has not ignored anything.
func (s *session) greet(ctx context.Context, params object, patience time.Duration) (object, error) {
	id := s.request(s.facts.Handshake, params)
	for waited := time.Duration(0); waited < patience && s.now() < s.greetBy; {
		hello, err := s.await(ctx, id, s.now()+tick)
		if !errors.Is(err, errSilence) {
			return hello, err
		}
		if s.whileSilent != nil && !s.answered {
			if err := s.whileSilent(ctx); err != nil {
				s.ended = cmp.Or(s.ended, err)
				return nil, s.ended
			}
		}
		if !s.transport.pending() {
			waited += tick
		}
		// A server that cannot parse a request cannot name it in its refusal. To
		// take that for the answer to discover costs only the newer handshake.
		if s.stray != nil && (s.facts.Handshake == methodDiscover || waited >= initializePatience) {
			return nil, s.stray
		}
	}
	return nil, errSilence
}

// subscribe asks to hear of changes to the lists that the server says may change.
func (s *session) subscribe(capabilities object) {
	wanted := object{}
	for _, list := range features {
		if field[bool](capabilities, list, "listChanged") {
			wanted[list+"ListChanged"] = true
		}
	}
	switch {
	case len(wanted) == 0:
	case s.meta != nil:
		s.request("subscriptions/listen", object{"notifications": wanted}) // answered only at its end
	default:
		s.transport.listen(s.version)
	}
}

func texts(list any) (found []string) {
	values, _ := list.([]any)
	for _, value := range values {
		if text, ok := value.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
