// Package process is the process that a program runs in, as the evaluator sees
// it: its variables, arguments, working folder and files. Both languages use it.
package process

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
)

// A Process belongs to one run. What it is told holds on the running paths only.
type Process struct {
	m     *eval.Machine
	image *imagefs.FS
	plan  *launch.Plan

	state    *eval.Object // under the keys below, and stored{} for what was removed
	written  *eval.Object // by path: its content, folder{} or removed{}
	unknowns map[string]*eval.Unknown
	read     map[string]bool
}

type (
	workingDir struct{}
	// The unread code that may have set any variable, or changed any file.
	setter  struct{}
	changer struct{}
)

// New returns the process that plan starts.
func New(m *eval.Machine, image *imagefs.FS, plan *launch.Plan) *Process {
	p := &Process{m: m, image: image, plan: plan, state: m.NewObject(nil), written: m.NewObject(nil), unknowns: map[string]*eval.Unknown{}, read: map[string]bool{}}
	p.state.Put(workingDir{}, p.Text(plan.Dir, "the working folder"))
	return p
}

// unknown returns the same Unknown each time that it is called with what.
func (p *Process) unknown(t eval.Type, what string) *eval.Unknown {
	if p.unknowns[what] == nil {
		p.m.Everywhere(func() {
			u := p.m.NewUnknown("%s", what)
			u.Type, u.System = t, true
			p.unknowns[what] = u
		})
	}
	return p.unknowns[what]
}

// Text converts an input, which may be secret, or not [launch.Known].
func (p *Process) Text(text, what string) eval.Value {
	if !launch.Known(text) {
		return p.unknown(eval.String, what)
	}
	return p.input(text)
}

func (p *Process) input(text string) eval.Value {
	if !p.m.Secret[text] {
		return text
	}
	p.m.SawSecret = true
	if !p.m.Blind {
		return text
	}
	u := p.m.Part(p.unknown(eval.Any, "a secret"), text)
	u.Type, u.Truthy = eval.String, true
	return u
}

// Variable returns the value of an environment variable, or Missing. What the
// program itself assigns is the language's to keep.
func (p *Process) Variable(name string) eval.Value {
	m, given := p.m, eval.Missing
	text, set := p.plan.Env[name]
	if set && launch.Known(text) {
		given = p.input(text)
	} else if set || p.plan.MaySet(name) {
		u := p.unknown(eval.String, "the value that "+name+" gets when the container starts")
		u.Truthy = name == "HOSTNAME" || name == "HOME" // a runtime sets these
		given = m.Select(m.Or(cond.Of(u.Truthy), m.Ask(u, setter{})), u, eval.Missing)
	}
	v := m.Setting(name, eval.String, given, eval.Missing)
	return m.Split(m.Own(p.state, setter{}), func(code eval.Value) eval.Value {
		u, ok := code.(*eval.Unknown)
		if !ok {
			return m.Narrow(v)
		}
		value := m.Part(m.Part(u, setter{}), name)
		value.Type = eval.String
		return m.Select(m.Ask(value, setter{}), value, m.Narrow(v))
	})
}

// MaySetVariables notes that the unread code behind cause may have set any.
func (p *Process) MaySetVariables(cause *eval.Unknown) { p.note(setter{}, cause) }

func (p *Process) note(key eval.Value, cause *eval.Unknown) {
	p.m.Set(p.state, key, p.m.Derive(eval.Any, cause, p.m.Own(p.state, key)))
}

// Variables returns the names of those that are set. An item that is Many stands
// for names that are not known.
func (p *Process) Variables() []eval.Item {
	names := slices.Collect(maps.Keys(p.plan.Env))
	for name := range p.m.Opaque {
		if !strings.HasPrefix(name, "-") && !strings.Contains(name, " ") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var items []eval.Item
	for _, name := range slices.Compact(names) {
		items = append(items, eval.Item{Value: name})
	}
	if p.plan.EnvOpen {
		items = append(items, eval.Item{Value: p.unknown(eval.String, "the variables that a start-up script may set"), Many: true})
	}
	for _, alt := range eval.Alts(p.m.Own(p.state, setter{})) {
		if alt.Value != eval.Missing {
			items = append(items, eval.Item{When: alt.When, Value: p.m.Derive(eval.String, alt.Value), Many: true})
		}
	}
	return items
}

// Arguments returns those that follow the entry.
func (p *Process) Arguments() []eval.Item {
	items := make([]eval.Item, len(p.plan.Args))
	for i, arg := range p.plan.Args {
		what := fmt.Sprintf("argument %d, which is set when the container starts", i+1)
		items[i] = eval.Item{Value: p.Text(arg, what), Many: !launch.Known(arg)}
	}
	return items
}

// More returns items for [eval.MoreArguments] or [eval.MoreVariables].
func (p *Process) More(setting string) []eval.Item {
	var items []eval.Item
	for _, alt := range eval.Alts(p.m.Setting(setting, eval.String, eval.Missing, eval.Missing)) {
		if alt.Value != eval.Missing {
			items = append(items, eval.Item{When: alt.When, Value: alt.Value, Many: true})
		}
	}
	return items
}

// IsFurtherArgument reports whether v stands for [eval.MoreArguments].
func IsFurtherArgument(v eval.Value) bool {
	u, ok := v.(*eval.Unknown)
	return ok && u.Setting == eval.MoreArguments
}

// Given drops from a list of arguments what [Process.More] put there. A model of
// an argument parser asks for each further option by name instead.
func (p *Process) Given(list eval.Value) *eval.List {
	return p.m.NewList(slices.DeleteFunc(slices.Clone(p.m.Elements(list)), func(it eval.Item) bool {
		return it.When != cond.True && IsFurtherArgument(it.Value)
	}))
}
