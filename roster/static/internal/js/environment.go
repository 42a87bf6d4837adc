package js

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// An environment is the Host of process.env and of its copies. The object itself
// holds only what the program wrote.
type environment struct{ copy bool }

func (environment) lookup(r *runtime, key, _ value) value {
	name, ok := key.(string)
	// Code that probes an object for a method is not reading a variable.
	if !ok || r.m.Own(r.protos.object, key) != missing || name == "then" || name == "toJSON" {
		return missing
	}
	return r.assignedBy("process.env."+name, eval.String, r.process.Variable(name))
}

func (r *runtime) environmentEntries(o *eval.Object) []eval.Entry {
	var entries []eval.Entry
	for _, it := range append(r.process.Variables(), r.process.More(eval.MoreVariables)...) {
		if it.Many {
			entries = append(entries, eval.Entry{When: it.When, Key: it.Value, Value: r.m.Derive(eval.String, it.Value)})
		} else if r.m.Own(o, it.Value) == missing {
			entries = append(entries, eval.Entry{Key: it.Value, Value: r.get(o, it.Value)})
		}
	}
	return append(entries, slices.DeleteFunc(r.m.Entries(o), func(e eval.Entry) bool { return e.Value == undefined })...)
}

// overlay copies what the program wrote to one environment into another, and
// lets the variables that are set replace what target had.
func (r *runtime) overlay(target, env *eval.Object) {
	for _, e := range r.m.Entries(target) {
		if !eval.Vague(e.Key) {
			v := r.get(env, e.Key)
			r.m.When(r.m.Same(v, undefined).Not(), func() { r.m.Set(target, e.Key, r.m.Narrow(v)) })
		}
	}
	for _, e := range r.m.Entries(env) {
		r.m.When(e.When, func() { r.m.Set(target, e.Key, e.Value) })
	}
}

// commandLine returns process.argv.
func (r *runtime) commandLine() *eval.List {
	argv := r.m.ListOf(r.plan.Executable)
	if r.plan.File != "" {
		r.m.Append(argv, eval.Item{Value: r.plan.File})
	}
	r.m.Append(argv, r.process.Arguments()...)
	r.m.Append(argv, r.process.More(eval.MoreArguments)...)
	if setter := r.setters["process.argv"]; setter != nil {
		r.m.Perhaps(setter, func() { r.m.Havoc(argv, setter) })
	}
	return argv
}
