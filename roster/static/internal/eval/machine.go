// Package eval runs a program in the form of package ir without knowing all of
// its inputs, and records the MCP servers that it starts.
//
// What is not known is an [Unknown]. A test of one is a question, and both
// branches run, one after the other on the same heap, each under its own
// condition: the path condition, or PC. A write under a condition leaves a [Choice]
// between the new value and the old, and a read drops the alternatives that the
// PC rules out. Returning, throwing and exiting take paths out of the PC, and
// code stops running when none is left.
//
// A [Language] supplies what differs between languages. Unless its comment says
// otherwise, a method of [Machine] accepts a Choice wherever it takes a value.
package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/memory"
)

// A Language gives meaning to what package ir leaves open. No receiver, key,
// operand or callee that it is handed is a Choice; arguments and stored values
// may be.
type Language interface {
	// Global returns the value of a name that no scope has.
	Global(name string) Value
	// Truthy says when a value other than an Unknown counts as true.
	Truthy(v Value) cond.Cond
	Member(v Value, name string) Value
	Index(v, key Value) Value
	SetMember(v Value, name string, value Value)
	SetIndex(v, key, value Value)
	// Binary applies an operator. That of a compound assignment, such as +=,
	// comes without its = and with inPlace set.
	Binary(op string, x, y Value, inPlace bool) Value
	// Text converts a value to a string, as a template does.
	Text(v Value) Value
	// Elements returns what iterating over a value other than an Unknown yields.
	Elements(v Value) []Item
	// Call calls anything, by way of [Machine.Enter] or [Machine.CallUnknown].
	Call(c *Call) Value
	// Catches says when a handler for kind takes what was thrown.
	Catches(kind, thrown Value) cond.Cond
	// Eval evaluates an Object, Func, Class, Await, Yield or Intrinsic, or a List
	// that is not an Array.
	Eval(e ir.Expr) Value
	// Exec runs a With, Outer or Annotate.
	Exec(s ir.Stmt)
	// Unpack assigns to an Object pattern. The value may be a Choice.
	Unpack(target *ir.Object, v Value, declare bool)
}

// A Program can be run many times, so it should keep what it has parsed.
type Program interface {
	// Run sets m.Lang, evaluates start-up within [Machine.Attempt], and then calls
	// [Machine.Listings].
	Run(m *Machine)
	// Promising reports whether an unopened package may hold a server, as one
	// that depends on an MCP SDK does.
	Promising(need Need) bool
}

// Config says what a run may open and assume.
type Config struct {
	// Met holds the needs that the language must meet in this run.
	Met map[Need]bool
	// Explore leaves open whether each unset setting is set.
	Explore bool
	// Only, if set, says which settings to explore.
	Only func(setting string) bool
	// Opaque names settings that are taken to be set to something unknown.
	Opaque map[string]bool
	// Skipped holds places whose exit or throw is skipped.
	Skipped map[Site]bool
	// Patient keeps the run from giving up in favour of another.
	Patient bool
	// Steps is the budget, if it is not MaxSteps.
	Steps int
	// Memory counts what the run allocates, until [Outcome.Release].
	Memory *memory.Meter
	// Secret holds the texts of the inputs that are secret. A Blind run takes them
	// to be unknown.
	Secret map[string]bool
	Blind  bool
}

// A Site is a place in the image's source.
type Site struct {
	File *ir.File
	Pos  ir.Pos
}

// A Thread is the state of one flow of control. A language that has coroutines
// changes it with [Machine.Swap].
type Thread = thread

type thread struct {
	Scope *Scope
	// Site is the latest call or loop outside a model.
	Site Site
	// Frame is the innermost call, or the top level of a file.
	Frame *Frame
	// Handling is what the innermost handler caught, or nil.
	Handling Value
	// Guards counts the handlers that an exception would meet. A language adds its
	// own. Where there is none, code that may throw need not: start-up succeeds.
	Guards int

	pc      cond.Cond // the path condition
	thrown  Thrown
	vague   cond.Cond // the PC of a round that stands for many, or else True
	awake   cond.Cond // the paths that [Machine.Sleep] has not stopped
	under   cond.Atom // that of the innermost open test, which new ones go below
	perhaps Value     // the unread code that may have started it, or nil
	nesting int
}

// A Machine is one run of a program.
type Machine struct {
	thread
	Config
	Findings
	*cond.Space
	Lang Language

	alive, parked cond.Cond
	ctx           context.Context
	budget
	patience      int
	questions     []Question // by atom
	settings      map[string]Value
	loopQuestions map[Site]cond.Atom // questions asked in the vague rounds of a loop
	flips         int                // how often such a round gave a flag a new value
	dispatching   map[dispatch]bool  // the calls that [Machine.callAliases] is making
	shrunk        map[cond.Cond]cond.Cond
}

var errTangled = errors.New("start-up depends on too many unknown conditions")

// Run runs a program to its end or to the end of the budget.
func Run(ctx context.Context, p Program, config Config) *Outcome {
	m := &Machine{Config: config, Space: cond.NewSpace(), parked: cond.False, ctx: ctx, patience: patience, questions: []Question{{}}, settings: map[string]Value{}, loopQuestions: map[Site]cond.Atom{}, shrunk: map[cond.Cond]cond.Cond{}, dispatching: map[dispatch]bool{}}
	m.thread, m.Libraries, m.Waiting = m.NewThread(), map[string]string{}, cond.False
	m.grant(cmp.Or(config.Steps, MaxSteps))
	m.Attempt(func() { p.Run(m) })
	return m.outcome()
}

// Attempt runs do. If that cannot go on, Attempt says why in Stopped and grants
// a little more budget, so that what was found until then can be listed.
func (m *Machine) Attempt(do func()) {
	saved := m.thread
	defer func() {
		var reason string
		switch cause := recover(); cause {
		case nil:
			return
		case cond.ErrTooLarge:
			reason = errTangled.Error()
		default:
			// No source may crash the reader, not even through a fault of ours.
			reason = fmt.Sprintf("the reader failed: %v", cause)
			if s, ok := cause.(stop); ok {
				reason = s.Error()
			}
		}
		if m.Stopped == nil {
			m.Stopped = &Gap{Site: m.Site, Reason: reason}
		}
		m.thread = saved
		m.grant(reserveSteps)
	}()
	do()
}

// NewThread returns a thread that starts here, on the running paths.
func (m *Machine) NewThread() Thread {
	return Thread{pc: m.pc, Scope: m.Scope, Site: m.Site, Frame: m.Frame, Guards: m.Guards, thrown: Thrown{When: cond.False}, vague: m.vague, under: m.under, perhaps: m.perhaps, nesting: m.nesting}
}

// Detach is like [Machine.NewThread] for a thread that starts later, on an empty
// stack.
func (m *Machine) Detach() Thread {
	t := m.NewThread()
	t.Frame, t.Guards, t.nesting = nil, 0, 0
	return t
}

// At notes that evaluation has reached pos in the current file.
func (m *Machine) At(pos ir.Pos) {
	if m.Frame != nil && !m.Frame.File.Model {
		m.Site = Site{m.Frame.File, pos}
	}
}
