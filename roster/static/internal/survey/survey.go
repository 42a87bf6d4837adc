// Package survey turns runs of a program into a roster.
//
// The first run opens as little as it can. Each later one opens the packages
// and system files that the last one's doubts lead back to. One more run, with
// the unset settings left open, finds the optional tools.
package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/memory"
)

const (
	maxRefinements = 8
	totalSteps     = 3 * eval.MaxSteps // of all runs together
	polishSteps    = eval.MaxSteps / 8
	// totalWork on conditions takes about two seconds. No run starts after it, since
	// one more seldom untangles what the others could not.
	totalWork  = 8_000_000
	leastSteps = eval.MaxSteps / 10
)

type survey struct {
	Options
	ctx       context.Context
	program   eval.Program
	only      func(string) bool // as in [eval.Config], for the optional tools
	work      int
	spent     int
	sawSecret bool
}

// Options are the same for every run.
type Options struct {
	Secrets
	Memory *memory.Meter
}

// Coverage is what a reading went through.
type Coverage struct {
	Files []*ir.File // those that ran
	// Holes is set if some of start-up could not be followed.
	Holes bool
}

// Read fills in r with what program serves.
func Read(ctx context.Context, program eval.Program, opts Options, r *roster.Roster) (Coverage, error) {
	s := &survey{ctx: ctx, program: program, Options: opts}
	v := s.refine(s.run(eval.Config{}))
	if !v.served && s.canRun() {
		v = s.rescue(v)
	}
	v.report(r)
	if r.Status != roster.Absent && v.Stopped == nil {
		s.addOptional(v, r)
	}
	s.hideSecrets(v, r)
	for _, tools := range [][]roster.Tool{r.Tools, r.OptionalTools, r.PossibleTools} {
		for i := range tools {
			detach(&tools[i])
			tools[i].When = opts.Masker.Text(tools[i].When)
			if err := cmp.Or(ctx.Err(), tools[i].Seal()); err != nil {
				return Coverage{}, err
			}
		}
	}
	r.Server.Name, r.Server.Version = strings.Clone(r.Server.Name), strings.Clone(r.Server.Version)
	r.Server.Instructions = strings.Clone(r.Server.Instructions)
	return Coverage{v.Files, len(v.Files) > 0 && len(v.gaps) > 0}, ctx.Err()
}

func (s *survey) run(config eval.Config) *verdict {
	config.Steps = min(cmp.Or(config.Steps, eval.MaxSteps), max(totalSteps-s.spent, leastSteps))
	config.Memory, config.Secret = s.Memory, s.Inputs
	m := eval.Run(s.ctx, s.program, config)
	s.spent, s.work = s.spent+m.Cost, s.work+m.Work()
	s.sawSecret = s.sawSecret || m.SawSecret
	return judge(m)
}

func (s *survey) canRun() bool {
	return s.spent < totalSteps && s.work < totalWork && s.ctx.Err() == nil
}

// refine meets needs until none is left. Opening a package can make things
// worse, so it returns the best verdict rather than the last.
func (s *survey) refine(v *verdict) *verdict {
	best, polish := v, polishSteps
	var impatient *eval.Config // the first that was given up for a package
	for range maxRefinements {
		v.shed()
		config, needs := v.Config, s.needs(v)
		if len(needs) == 0 && polish > 0 && s.work < totalWork/4 {
			// The names are settled, and definitions are worth only so much more.
			needs, config.Steps, polish = v.unmet(v.unread), v.againSteps(), polish-v.Cost
		}
		if len(needs) == 0 || !s.canRun() || v.Stopped != nil && (v.Explore || s.work > totalWork/2 || best.served && best.Stopped == nil) {
			break
		}
		if impatient == nil && len(v.Blamed) > 0 && !v.Blamed[0].Base {
			impatient = new(v.Config)
		}
		config.Met = with(config.Met, needs...)
		v = s.run(config)
		best = better(best, v)
	}
	if best.Stopped != nil && impatient != nil && s.ctx.Err() == nil {
		// Opening the blamed package did not help, so the first run gets its full budget.
		impatient.Patient = true
		best = better(best, s.run(*impatient))
	}
	best.shed()
	return best
}

// better returns the later of two verdicts unless the earlier knows more, and
// releases the other.
func better(earlier, later *verdict) *verdict {
	if earlier.betterThan(later) && !later.refutes(earlier) {
		earlier, later = later, earlier
	}
	earlier.release()
	return later
}

// needs returns the first of these that has any: what the names depend on,
// packages that may hold the missing server or its tools, and packages that may
// call the code that does.
func (s *survey) needs(v *verdict) []eval.Need {
	needs := v.unmet(v.doubts)
	if len(needs) > 0 || v.served && len(v.tools) > 0 || v.Explore {
		return needs
	}
	needs = slices.DeleteFunc(v.unmet(v.Closed), func(need eval.Need) bool { return !s.program.Promising(need) })
	if len(needs) > 0 || v.exited() {
		return needs
	}
	return v.unmet(v.callers)
}

// with returns a copy of set that has more members.
func with[K comparable](set map[K]bool, more ...K) map[K]bool {
	grown := map[K]bool{}
	maps.Copy(grown, set)
	for _, k := range more {
		grown[k] = true
	}
	return grown
}
