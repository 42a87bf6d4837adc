package survey

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/cond"
)

// A start-up of this many steps has bundled libraries, whose own settings tangle.
const largeProgram = 5_000_000

// explore runs again with the unset settings left open. Where all together are too
// many it picks some, and reports false. The verdict is nil if there are none.
func (s *survey) explore(v *verdict) (x *verdict, all bool) {
	unset := slices.DeleteFunc(slices.Collect(maps.Keys(v.Settings)), func(name string) bool { return v.Settings[name] })
	if len(unset) == 0 {
		return nil, true
	}
	config := v.Config
	config.Explore, config.Steps = true, v.againSteps()
	// All settings are tried only where that is likely to lead to a complete list.
	if !v.served || len(v.gaps) == 0 && !v.Tangled && v.Cost < largeProgram {
		x = s.refine(s.run(config))
		if x.Stopped == nil {
			return x, true
		}
		x.release()
	}
	config.Only = gatesTools
	if !v.served {
		config.Only = credential.MatchString
	}
	if !slices.ContainsFunc(unset, config.Only) {
		return nil, false
	}
	return s.refine(s.run(config)), false
}

// gateWords start a word in the names of settings that tend to decide on tools.
var gateWords = strings.Fields("tool cap feature enable disable read write admin mode experiment preview beta categor skill group use")

// gatesTools picks the settings to explore where all together are too many.
func gatesTools(setting string) bool {
	words := strings.FieldsFunc(strings.ToLower(setting), func(c rune) bool { return c == '-' || c == '_' })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.ContainsFunc(gateWords, func(start string) bool { return strings.HasPrefix(word, start) })
	})
}

func (s *survey) addOptional(v *verdict, r *roster.Roster) {
	taken := with(nil, slices.Concat(roster.Names(r.Tools), roster.Names(r.PossibleTools))...)
	x, all := s.explore(v)
	r.OptionalComplete = r.Status == roster.Complete && all
	if x != nil {
		defer x.release()
		s.only = x.Only
		unseen := false // some setting leads to a server that was not found
		x.Attempt(func() {
			unseen = x.Overlap(x.And(x.Waiting, x.Alive()), x.listed.Not())
			alone, unset := x.alone(), x.view(0)
			for _, c := range x.tools {
				if taken[c.Name] {
					continue
				}
				// What a partial reading missed need not be switched off.
				if tool := x.optional(c, alone); r.Status == roster.Partial && unset(c.when) != cond.False {
					tool.When = ""
					r.PossibleTools = append(r.PossibleTools, tool)
				} else {
					r.OptionalTools = append(r.OptionalTools, tool)
				}
				taken[c.Name] = true
			}
		})
		r.OptionalComplete = r.OptionalComplete && len(x.gaps) == 0 && x.Stopped == nil && !x.Abridged && !unseen && len(x.servers) > 0
	}
	for _, c := range v.tools {
		if !taken[c.Name] {
			r.OptionalTools = append(r.OptionalTools, c.Tool)
		}
	}
}
