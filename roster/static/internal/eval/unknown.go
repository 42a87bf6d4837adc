package eval

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
)

// Type is what is known of the type of an Unknown.
type Type uint8

// The types. All but Any exclude null.
const (
	Any Type = iota
	String
	Number
	Boolean
	Sequence
	Composite // an object or a function
)

// A Need is what a later run can do to know more.
type Need struct {
	// Package is a dependency to open, named as its language likes.
	Package string
	// Base asks for the files of the operating system and the runtime.
	Base bool
}

// An Unknown is a value that cannot be had without running the program, or
// without meeting a Need.
type Unknown struct {
	Object // what the program stored in it
	// What says, as a noun phrase, where an Unknown without sources comes from.
	// It is for people only.
	What string
	// Module names the module or package that it stands for, if it does.
	Module string
	Need   Need
	// From holds the Unknowns and Choices that it was computed from.
	From []Value
	// Name is the member that it was read as.
	Name string
	Site Site

	Type   Type
	Truthy bool // it certainly counts as true
	Traits
	// A String certainly starts and ends with these.
	Prefix, Suffix string

	// Setting names the variable or option whose value it is, or is part of.
	Setting string
	// Whole is set if it is all of that value, but for case and outer spaces.
	Whole bool
	// Says puts into words what it means that it is true.
	Says string

	// among, if set, returns the values that it may be: see [Machine.aliases].
	among   func() []Value
	parts   map[Value]*Unknown
	answers map[any]cond.Cond
	asked   cond.Atom // the latest question
	// The conditions that it equals one of the false, or true, constants that it
	// was compared with so far. They are negated, so that both start as True.
	unequal [2]cond.Cond
}

// Traits pass from an Unknown to its members and results.
type Traits struct {
	// System code belongs to the language's runtime. It may call the functions
	// that it is handed, but registers no tools.
	System bool
	// Inert code, such as a logger, does nothing with its arguments.
	Inert bool
	// Remote values come from the network.
	Remote bool
}

// A Question is what an atom asks.
type Question struct {
	Of *Unknown
	// Equals is the constant that Of is compared with, if it is.
	Equals Value
	// Sets marks the question whether the setting behind Of is set at all.
	Sets bool
	// Replaces is the tangled condition that it is asked in place of, if not True.
	Replaces cond.Cond
}

func (m *Machine) newest() cond.Atom { return cond.Atom(len(m.questions) - 1) }

func (m *Machine) ask(q Question) cond.Cond {
	m.Spend(4 * allocationCost)
	m.allocate(questionBytes)
	m.questions = append(m.questions, q)
	// The questions about one value belong together.
	c := m.New(cmp.Or(q.Of.asked, m.under))
	q.Of.asked = m.newest()
	return c
}

// NewUnknown returns an Unknown without sources.
func (m *Machine) NewUnknown(format string, args ...any) *Unknown {
	u := m.Derive(Any)
	u.What = fmt.Sprintf(format, args...)
	return u
}

// Derive returns an Unknown that is computed from other values.
func (m *Machine) Derive(t Type, from ...Value) *Unknown {
	m.Spend(allocationCost)
	u := &Unknown{Object: m.object(nil, unknownBytes), Type: t, Truthy: t == Composite, Site: m.Site}
	for _, v := range from {
		if Vague(v) {
			u.From = append(u.From, v)
		}
	}
	return u
}

// Part returns the member or element of u under a key, the same each time.
func (m *Machine) Part(u *Unknown, key Value) *Unknown {
	part := u.parts[key]
	if part == nil {
		part = m.Derive(Any, u, key)
		part.born, part.Traits, part.Setting = u.born, u.Traits, u.Setting
		part.Name, _ = key.(string)
		if u.among != nil {
			part.among = func() []Value { return m.partsAmong(u, key) }
		}
		if u.parts == nil {
			u.parts = map[Value]*Unknown{}
		}
		u.parts[key] = part
	}
	return part
}

// Read returns what was stored in u under a key, or else that part of it.
func (m *Machine) Read(u *Unknown, key Value) Value {
	return m.OrElse(m.Own(&u.Object, key), func() Value { return m.Part(u, key) })
}

// Ask returns a condition on u, the same each time for a comparable question.
func (m *Machine) Ask(u *Unknown, question any) cond.Cond {
	return u.answer(question, func() cond.Cond { return m.ask(Question{Of: u}) })
}

func (u *Unknown) answer(question any, ask func() cond.Cond) cond.Cond {
	c, ok := u.answers[question]
	if !ok {
		c = ask()
		if u.answers == nil {
			u.answers = map[any]cond.Cond{}
		}
		u.answers[question] = c
	}
	return c
}

// Maybe returns a new condition that depends on the given values.
func (m *Machine) Maybe(from ...Value) cond.Cond {
	return m.ask(Question{Of: m.Derive(Boolean, from...)})
}

type (
	truth  struct{}
	equals struct{ to Value }
)

// Truth says when v counts as true.
func (m *Machine) Truth(v Value) cond.Cond {
	switch v := v.(type) {
	case bool:
		return cond.Of(v)
	case *Choice:
		return m.Where(v, m.Truth)
	case *Unknown:
		if v.Truthy {
			return cond.True
		}
		return m.Ask(v, truth{})
	}
	return m.Lang.Truthy(v)
}

// IsNullish says when v is Null or Undefined.
func (m *Machine) IsNullish(v Value) cond.Cond {
	return m.Or(m.Same(v, Undefined), m.Same(v, Null))
}

// TypeOf returns the type of a value that is not a Choice.
func TypeOf(v Value) Type {
	switch v := v.(type) {
	case string:
		return String
	case float64, int:
		return Number
	case bool:
		return Boolean
	case *List:
		return Sequence
	case *Object, *Func:
		return Composite
	case *Unknown:
		return v.Type
	}
	return Any
}

// Same says when x and y are the same constant or the same object.
func (m *Machine) Same(x, y Value) cond.Cond {
	if !Vague(x) && !Vague(y) {
		m.scanShorter(x, y)
		return cond.Of(x == y)
	}
	return m.Where(x, func(x Value) cond.Cond {
		return m.Where(y, func(y Value) cond.Cond {
			if x == y {
				return cond.True
			} else if u, ok := x.(*Unknown); ok {
				return m.sameAs(u, y)
			} else if u, ok := y.(*Unknown); ok {
				return m.sameAs(u, x)
			}
			return cond.False
		})
	})
}

const maxExclusive = 8 // comparisons with one value that all others exclude

// readsUnlike reports whether u starts or ends otherwise than v.
func (u *Unknown) readsUnlike(v Value) bool {
	if o, ok := v.(*Unknown); ok {
		return !strings.HasPrefix(o.Prefix, u.Prefix) && !strings.HasPrefix(u.Prefix, o.Prefix) ||
			!strings.HasSuffix(o.Suffix, u.Suffix) && !strings.HasSuffix(u.Suffix, o.Suffix)
	}
	text, _ := v.(string)
	return !strings.HasPrefix(text, u.Prefix) || !strings.HasSuffix(text, u.Suffix)
}

func (m *Machine) sameAs(u *Unknown, v Value) cond.Cond {
	other, vague := v.(*Unknown)
	switch {
	case v == Missing, u.Type != Any && u.Type != TypeOf(v) && (!vague || other.Type != Any), u.readsUnlike(v):
		return cond.False
	case vague || Fields(v) != nil:
		return u.answer(equals{v}, func() cond.Cond { return m.Maybe(u, v) })
	}
	// Comparisons with constants are built to exclude each other.
	return u.answer(equals{v}, func() cond.Cond {
		agrees, unequal := m.Truth(u), &u.unequal[1]
		if m.Truth(v) == cond.False {
			agrees, unequal = agrees.Not(), &u.unequal[0]
		}
		if agrees == cond.False || u.Type == Boolean {
			return agrees
		}
		is := m.And(m.ask(Question{Of: u, Equals: v}), *unequal)
		if len(u.answers) < maxExclusive {
			*unequal = m.And(*unequal, is.Not())
		}
		return m.And(agrees, is)
	})
}

// sources calls visit once for every Unknown that the values are computed from,
// nearest first, and for those behind the conditions that choose among them.
// Conditions that hold wherever given does are left out.
func (m *Machine) sources(given cond.Cond, visit func(*Unknown), values ...Value) {
	seen, walk := map[Value]bool{}, m.NewWalk()
	queue := append([]Value(nil), values...)
	for ; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if !Vague(v) || seen[v] {
			continue
		}
		seen[v] = true
		if u, ok := v.(*Unknown); ok {
			visit(u)
			queue = append(queue, u.From...)
			continue
		}
		for _, alt := range Alts(v) {
			if !m.Overlap(alt.When, given) {
				continue
			}
			queue = append(queue, alt.Value)
			walk.Visit(m.Simplify(alt.When, given), func(atom cond.Atom) { queue = append(queue, m.questions[atom].Of) })
		}
	}
}
