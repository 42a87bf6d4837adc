package review

import (
	"slices"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
)

// checkLists holds the client's own lists of tools against the roster.
func (s *subject) checkLists() {
	l := s.Launch
	if l == nil || l.Disabled {
		return
	}
	tools := s.reachable()
	if s.Roster == nil {
		// A name alone may say that a tool is destructive.
		named := &roster.Roster{}
		for _, mention := range l.tools.Unasked {
			named.Tools = append(named.Tools, roster.Tool{Name: s.redact(mention.Name)})
		}
		tools = slices.DeleteFunc(classify(named, nil), func(t Tool) bool { return !t.isPlainlyDestructive() })
	}
	for _, t := range tools {
		if t.Class != roster.ClassDestructive || !l.tools.RunsUnasked(t.definition.Name) || t.Optional || s.guardAsks(t) {
			continue
		}
		severity := Medium
		if t.isPlainlyDestructive() {
			severity = High
		}
		s.add(autoApproved, severity, &t, "is destructive, and the client runs it without asking")
	}
	if s.Roster == nil || s.Roster.Status != roster.Complete {
		return
	}
	lacks := "which the image lacks"
	if !s.Roster.OptionalComplete {
		lacks += " as it is launched here"
	}
	for _, mention := range slices.Concat(l.tools.Only, l.tools.Unasked) {
		if mention.Name != "*" && !slices.ContainsFunc(s.tools, func(t Tool) bool { return mention.Matches(t.definition.Name) }) {
			finding := s.add(staleAllowList, Medium, nil, "%s names %s, %s", mention.Key, mention.Name, lacks)
			finding.Tool, finding.Config.Line = s.redact(mention.Name), mention.Line
		}
	}
}

// isPlainlyDestructive is false for a tool that only does not say what it does.
func (t Tool) isPlainlyDestructive() bool {
	return t.ClassFrom != ByGuess || t.RunsCode != "" || t.byName.exceeds(roster.ClassWrite) || t.byDescription.exceeds(roster.ClassWrite)
}

// guardAsks reports whether a guard has the user confirm a tool, whatever the client does.
func (s *subject) guardAsks(t Tool) bool {
	if s.Launch.guard == nil || s.approved == nil || s.approved.ClientConfirms {
		return false
	}
	return slices.ContainsFunc(s.approved.Tools, func(approved lock.Tool) bool {
		return approved.Name == t.definition.Name && approved.Class == roster.ClassDestructive
	})
}
