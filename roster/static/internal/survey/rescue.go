package survey

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	x := s.explore(v)
	if x == nil || !x.served {
		return nil
	}
	var names []string
	x.Attempt(func() {
		answers, _ := x.Cheapest(x.listed, func(atom cond.Atom) int {
			if q := x.Question(atom); q.Sets && !credential.MatchString(q.Of.Setting) {
				return 5 * x.cost(atom)
			}
			return x.cost(atom)
		})
		names = x.settingsOf(answers)
	})
	// A program that ends quietly without some other setting is no server yet.
	if len(names) == 0 || !v.exited() && slices.ContainsFunc(names, func(name string) bool { return !credential.MatchString(name) }) {
		return nil
	}
	w := s.refine(s.run(eval.Config{Met: x.Met, Opaque: with(nil, names...)}))
	if !w.served {
		return nil
	}
	for _, name := range names {
		w.Assume("%s is set, since the server does not start without it", name)
	}
	return w
}

// skipFailures skips the failures that end the program, the latest first.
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
		if v = s.refine(s.run(eval.Config{Met: v.Met, Skipped: with(nil, skipped...)})); v.served {
			var places []string
			for _, site := range skipped {
				source := sourceAt(site)
				places = append(places, fmt.Sprintf("%s:%d", source.Path, source.Line))
			}
			v.Assume("start-up gets past the failure at %s, which it meets in this configuration", strings.Join(places, " and "))
			return v
		}
	}
	return nil
}
