package review

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/lock"
	"github.com/rollcall/rollcall/roster/review/internal/poison"
)

// An Agent is the union of the tools that one model can reach.
type Agent struct {
	// Project is the folder whose servers join those of the whole config, if any.
	Project        string `json:"project,omitempty"`
	PrivateData    []Mark `json:"privateData"`
	OutsideContent []Mark `json:"outsideContent"`
	Egress         []Mark `json:"egress"`
	// Unread names the servers whose tools are missing from the union.
	Unread []string `json:"unread,omitempty"`
}

// A Mark names a tool that has one of the three abilities.
type Mark struct {
	Server  string `json:"server"`
	Tool    string `json:"tool"`
	Guessed bool   `json:"guessed"`
}

// Exposed reports whether private data, outside content and a way out meet.
func (a Agent) Exposed() bool {
	return len(a.PrivateData) > 0 && len(a.OutsideContent) > 0 && len(a.Egress) > 0
}

// reachable returns the tools that the client, and any guard, give to the model.
func (s *subject) reachable() []Tool {
	l := s.Launch
	if l == nil {
		return s.tools
	}
	var exposed map[string]bool
	if l.guard != nil && s.approved != nil {
		exposed = exposure(&s.approved.Approval)
	}
	return slices.DeleteFunc(slices.Clone(s.tools), func(t Tool) bool {
		return !l.tools.Offers(t.definition.Name) || exposed != nil && !exposed[t.definition.Name]
	})
}

func (r *Report) checkTogether(subjects []*subject) {
	projects := map[string][]*subject{}
	for _, s := range subjects {
		switch {
		case s.Launch == nil:
			projects[""] = append(projects[""], s)
		case !s.Launch.Disabled:
			projects[s.Launch.Project] = append(projects[s.Launch.Project], s)
		}
	}
	reported := map[Finding]bool{}
	for _, project := range slices.Sorted(maps.Keys(projects)) {
		members := projects[project]
		if project != "" {
			// A project's entry replaces the general one of its name.
			members = append(slices.DeleteFunc(slices.Clone(projects[""]), func(general *subject) bool {
				return slices.ContainsFunc(members, func(own *subject) bool { return own.Name == general.Name })
			}), members...)
		}
		agent := unite(project, members)
		r.Agents = append(r.Agents, agent)
		for _, finding := range append(collisions(members), agent.findings()...) {
			if first := members[0].Launch; first != nil && finding.Config.Path == "" {
				finding.Config.Path = first.Place.Path
			}
			if !reported[finding] {
				reported[finding], r.Findings = true, append(r.Findings, finding)
			}
		}
	}
}

func unite(project string, members []*subject) Agent {
	a := Agent{Project: project, PrivateData: []Mark{}, OutsideContent: []Mark{}, Egress: []Mark{}}
	for _, s := range members {
		if s.Roster == nil || s.Roster.Tools == nil {
			a.Unread = append(a.Unread, s.Name)
		}
		for _, t := range s.reachable() {
			mark := func(marks *[]Mark, from lock.Origin) {
				if from != "" {
					*marks = append(*marks, Mark{s.Name, t.Name, from == ByGuess})
				}
			}
			mark(&a.PrivateData, t.PrivateData)
			mark(&a.OutsideContent, t.OutsideContent)
			mark(&a.Egress, t.Egress)
		}
	}
	return a
}

// findings gives a high severity only to what a reviewer has confirmed.
func (a Agent) findings() []Finding {
	if !a.Exposed() {
		return nil
	}
	severity := High
	name := func(marks []Mark) string {
		const most = 4
		var sure, guessed []string
		for _, mark := range marks {
			if mark.Guessed {
				guessed = append(guessed, mark.Tool)
			} else {
				sure = append(sure, mark.Tool)
			}
		}
		if sure == nil {
			severity = Medium
		}
		var parts []string
		if sure != nil {
			parts = append(parts, some(sure, most))
		}
		if guessed != nil {
			parts = append(parts, "guessed: "+some(guessed, most))
		}
		return strings.Join(parts, "; ")
	}
	message := fmt.Sprintf("one agent can read private data (%s), take in outside content (%s) and send data out (%s)",
		name(a.PrivateData), name(a.OutsideContent), name(a.Egress))
	return []Finding{{Rule: dangerousCombination.ID, Severity: severity, Message: message}}
}

func some(names []string, most int) string {
	if len(names) <= most+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// collisions holds each tool against the first of its name.
func collisions(members []*subject) []Finding {
	type owner struct {
		*subject
		tool string
	}
	owners := map[string]owner{}
	var findings []Finding
	for _, s := range members {
		for _, t := range s.reachable() {
			folded := poison.Fold(t.Name)
			first, taken := owners[folded]
			if !taken {
				owners[folded] = owner{s, t.Name}
			}
			if !taken || first.subject == s {
				continue
			}
			severity, message := Medium, "is also a tool of "+first.Name
			switch related := first.repository() == s.repository(); {
			case related && s.Launch == nil:
				continue // versions or platforms of one image, side by side
			case related:
				severity = Low
			case first.tool != t.Name:
				message = fmt.Sprintf("looks like %s of %s", first.tool, first.Name)
			case s.Launch != nil:
				severity = High // the config proves that they meet
			}
			findings = append(findings, s.finding(nameCollision, severity, &t, message))
		}
	}
	return findings
}

func (s *subject) repository() string {
	ref, err := ociread.ParseReference(s.Roster.Image.Reference)
	if err != nil {
		return s.Name
	}
	if ref.Local() { // a layout may hold a different server under each tag
		return ref.Repository() + " " + s.Roster.Server.Name
	}
	return ref.Repository()
}
