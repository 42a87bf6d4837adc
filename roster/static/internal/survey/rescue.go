package survey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const maxSkips = 6 // runs that skip a failure

var credential = regexp.MustCompile(`(?i)key|token|secret|passw|credential|auth|user|client.?id|account|url|uri|host|endpoint|dsn|connection`)

// rescue looks for the roster of a program that gives up before it serves, as
// one does that lacks a credential. It returns v if there is none.
func (s *survey) rescue(v *verdict) *verdict {
	if w := s.supply(v); w != nil {
		return w
	}
	if w := s.skipFailures(v); w != nil {
		return w
	}
	return v
}

// supply finds the fewest settings that make the program serve, and runs it
// with those set to something unknown.
func (s *survey) supply(v *verdict) *verdict {
	x, _ := s.explore(v)
	if x == nil {
		return nil
	}
	ways := x.waysToServe()
	x.release()
	// A program that ends quietly without some other setting is no server yet.
	if len(ways) == 0 || !v.exited() && slices.ContainsFunc(ways[0], func(name string) bool { return !credential.MatchString(name) }) {
		return nil
	}
	var first *verdict
	for _, names := range ways {
		w := s.refine(s.run(eval.Config{Met: x.Met, Opaque: with(nil, names...)}))
		switch {
		case first == nil && !w.served:
			return nil
		case first == nil:
			first = w
		case w.served && !slices.Equal(w.names(), first.names()):
			first.doubted = true
			first.gaps = append(first.gaps, roster.Gap{Reason: fmt.Sprintf("the server needs %s or %s, and its tools depend on which is set",
				strings.Join(ways[0], " and "), strings.Join(names, " and "))})
		}
	}
	for _, name := range ways[0] {
		first.Assume("%s is set, since the server does not start without it", name)
	}
	return first
}

// waysToServe returns the fewest settings that make the program serve, and then
// the fewest that do so without one of those.
func (v *verdict) waysToServe() (ways [][]string) {
	cost := func(atom cond.Atom) int {
		if q := v.Question(atom); q.Sets && !credential.MatchString(q.Of.Setting) {
			return 5 * v.cost(atom)
		}
		return v.cost(atom)
	}
	if !v.served {
		return nil
	}
	v.Attempt(func() {
		first, _ := v.Cheapest(v.listed, cost)
		if names := v.settingsOf(first); len(names) > 0 {
			ways = append(ways, names)
		}
		for _, a := range first {
			if !v.Question(a.Atom).Sets || !a.Yes || len(ways) == maxWays {
				continue
			}
			other, _ := v.Cheapest(v.And(v.listed, v.Is(cond.Answer{Atom: a.Atom})), cost)
			if names := v.settingsOf(other); len(names) > 0 {
				ways = append(ways, names)
			}
		}
	})
	return ways
}

// names returns those of the tools that may be listed, sorted.
func (v *verdict) names() (names []string) {
	for _, c := range v.tools {
		if c.when != cond.False {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return names
}

// skipFailures skips the failures that end the program, the latest first. What it
// finds past them is only possible.
func (s *survey) skipFailures(v *verdict) *verdict {
	var skipped []eval.Site
	for range maxSkips {
		last := len(v.Failures) - 1
		if !v.exited() || last < 0 || !s.canRun() {
			return nil
		}
		// What a handler throws or exits with only reports the failure before it.
		for last > 0 && v.Failures[last].Handling {
			last--
		}
		skipped = append(skipped, v.Failures[last].Site)
		v = s.refine(s.run(eval.Config{Met: v.Met, Skipped: with(nil, skipped...)}))
		if v.served {
			v.doubted = true
			for _, site := range skipped {
				v.gaps = append(v.gaps, gapAt(site, "start-up fails here in this configuration"))
			}
			return v
		}
	}
	return nil
}
