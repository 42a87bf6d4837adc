package review

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/lock"
)

// approvedAs returns the server in the lock file that s is a version of, or nil.
// Of several it takes one whose approval stands, and that s departs from least.
func (s *Server) approvedAs(now time.Time) *lock.Server {
	var candidates []*lock.Server
	switch l := s.Launch; {
	case s.Lock == nil:
	case l != nil && l.guard != nil:
		candidates = s.Lock.Called(l.guard.Server)
	case l != nil && l.Kind == Remote:
		candidates = slices.DeleteFunc(s.Lock.Called(l.url), func(c *lock.Server) bool { return !c.IsHosted() })
	case l != nil && l.Kind == Image:
		candidates = s.versions(l.Target)
	case s.Roster != nil:
		candidates = s.versions(s.Roster.Image.Reference)
	}
	if len(candidates) == 0 {
		return nil
	}
	distance := func(c *lock.Server) int {
		const lapsed = 100
		if c.Lapse(now) != nil {
			return lapsed + len(s.departures(&c.Approval))
		}
		return len(s.departures(&c.Approval))
	}
	return slices.MinFunc(candidates, func(a, b *lock.Server) int { return distance(a) - distance(b) })
}

// versions also finds approved bytes that come from another place, such as a mirror.
func (s *Server) versions(source string) []*lock.Server {
	ref, err := ociread.ParseReference(source)
	if err != nil {
		return s.Lock.Called(source)
	}
	found := s.Lock.Find(ref, s.Roster)
	for _, c := range s.Lock.Servers {
		if c.Covers(s.digest()) {
			found = append(found, c)
		}
	}
	return found
}

// digest returns that of the image which is launched, or "" if it is not known.
func (s *Server) digest() string {
	if s.Roster != nil {
		return cmp.Or(s.Roster.Image.IndexDigest, s.Roster.Image.ManifestDigest)
	}
	ref, _ := ociread.ParseReference(s.Launch.Target) // a bad one has no digest
	return ref.Digest.String()
}

// departures says how a container's launch differs from the approved one.
func (s *Server) departures(a *lock.Approval) []string {
	var all []string
	add := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	l := s.Launch
	if l != nil && l.run == nil {
		return nil
	}
	if digest := s.digest(); digest != "" && !a.Covers(digest) {
		add("launches %s, but the approved image is %s", digest, cmp.Or(a.Image.Digest, "none, as the server is hosted"))
	}
	if l == nil {
		return all
	}
	if !a.Reading.HasArgs(l.Args) {
		kept, _ := secret.Placeholders(l.Args, l.Env)
		add("passes the arguments %q, but %q were approved", kept, a.Reading.Args)
	}
	for _, flag := range []string{"entrypoint", "workdir"} {
		if _, given := l.run.Value(flag); given {
			add("sets --%s, but the image's own was approved", flag)
		}
	}
	var set []string
	for _, variable := range l.run.Env() {
		set = append(set, variable.Name)
	}
	if extra := without(set, a.Reading.Env); extra != nil {
		add("sets %s, which the approval was read without", strings.Join(extra, ", "))
	}
	if l.run.Values("env-file") != nil || l.run.Values("env-host") != nil {
		add("takes variables that the config does not name, so they cannot be held against the approval")
	} else if lacking := without(a.Reading.Env, set); lacking != nil {
		add("does not set %s, which the approval was read with", strings.Join(lacking, ", "))
	}
	return all
}

func without(names, others []string) []string {
	var rest []string
	for _, name := range names {
		if !slices.Contains(others, name) {
			rest = append(rest, name)
		}
	}
	return rest
}

// checkApproval holds an entry of a config against the lock file.
func (s *subject) checkApproval(now time.Time) {
	l := s.Launch
	if l == nil || l.Disabled || s.Lock == nil {
		return
	}
	a := s.approved
	switch {
	case a == nil && (l.guard != nil || l.Kind == Image || l.Kind == Remote):
		s.add(unapprovedServer, High, nil, "is not approved in the lock file; approve it with rollcall pin")
		return
	case a == nil:
		s.add(unapprovedServer, High, nil, "is not approved in the lock file, which holds images and hosted servers")
		return
	case a.Lapse(now) != nil:
		s.add(unapprovedServer, High, nil, "was approved as %s, but %v", a.Name, a.Lapse(now))
	}
	for _, departure := range s.departures(&a.Approval) {
		s.add(unapprovedImage, High, nil, "%s", departure)
	}
	ref, _ := ociread.ParseReference(l.Target)
	switch {
	case l.guard != nil && l.Kind == Image && ref.Digest == "":
		s.add(unapprovedImage, High, nil, "names no digest, so the guard will refuse to start it")
	case l.guard != nil && l.Kind == Remote && !a.IsHosted():
		s.add(unapprovedImage, High, nil, "gives the guard no command that starts the image")
	case l.Kind == Package || l.Kind == Command:
		s.add(unapprovedImage, Medium, nil, "is guarded, but starts no image, so its bytes may not be the approved ones")
	case l.strangers != nil:
		s.add(unapprovedImage, Medium, nil, "also runs %s, which could start anything in its place", strings.Join(l.strangers, ", "))
	}
	if l.guard == nil {
		s.checkExposure()
	} else if isOtherFile(l.guard.Lock, s.Lock.Path()) {
		s.add(unapprovedServer, Medium, nil, "its guard enforces another lock file, %s", l.guard.Lock)
	}
}

// isOtherFile goes by the name alone for a path on another machine, or one that
// depends on where the client starts.
func isOtherFile(path, ours string) bool {
	theirs, err := os.Stat(path)
	if own, ownErr := os.Stat(ours); err == nil && ownErr == nil && filepath.IsAbs(path) {
		return !os.SameFile(theirs, own)
	}
	name := cmp.Or(path[strings.LastIndexAny(path, `/\`)+1:], lock.DefaultPath)
	return name != filepath.Base(ours)
}

// checkExposure finds the tools that reach the model with no guard to stop them.
func (s *subject) checkExposure() {
	tools := s.tools
	if s.Roster == nil {
		tools = classify(s.approved.Roster(), nil)
	}
	exposed := exposure(&s.approved.Approval)
	// A variable whose value the config does not hold may switch on any optional tool.
	unknown := s.Launch.run != nil && len(s.Launch.run.Env()) > len(s.Launch.Env)
	for i := range tools {
		t := &tools[i]
		isExposed, approved := exposed[t.definition.Name]
		switch {
		case isExposed || !s.Launch.tools.Offers(t.definition.Name) || t.Optional && !unknown:
		case t.Optional:
			s.add(unexposedTool, Low, t, "is not exposed, and a variable that the config passes on may switch it on")
		case approved:
			s.add(unexposedTool, High, t, "is enabled, but the approval does not expose it; launch the server through the guard, as --fix does for an image")
		default:
			s.add(unexposedTool, High, t, "is enabled, but is not among the approved tools")
		}
	}
}

// exposure says of each approved tool whether it is exposed.
func exposure(a *lock.Approval) map[string]bool {
	exposed := map[string]bool{}
	for _, tool := range a.Tools {
		exposed[tool.Name] = exposed[tool.Name] || tool.Exposed
	}
	return exposed
}
