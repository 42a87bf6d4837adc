package eval

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// A Value is what an [ir.Const] can hold, an *Object, *List, *Func, *Unknown or
// *Choice, or a comparable type of the language's own.
type Value = any

// Values without content.
var (
	Null      Value = ir.Null{}
	Undefined Value = ir.Undefined{}
	// Missing is what an object holds under a key that it does not have.
	Missing Value = missing{}
)

type missing struct{}

// Nullish reports whether v is Null or Undefined.
func Nullish(v Value) bool { return v == Null || v == Undefined }

// An Object is a table of entries in the order of their making.
type Object struct {
	table
	// Proto is the language's: a prototype, or the class of an instance.
	Proto Value
	// Host is the language's too, except that a *Server marks a server.
	Host any

	born cond.Cond // the PC at its making; other paths cannot see it
}

// Born returns the paths on which o was made, which are all that can see it.
func (o *Object) Born() cond.Cond { return o.born }

// A Func is a function: Code with its closure, or else Native.
type Func struct {
	Object
	Name   string
	Code   *ir.Func
	File   *ir.File
	Scope  *Scope
	Native func(c *Call) Value

	active    int32 // calls that have not returned
	widenedAt int32 // how many there were at the one that [Machine.cutOff] made
}

// A Scope holds variables.
type Scope struct {
	Object
	Parent *Scope
}

// A Link, as the value of a variable, stands for a variable of another scope.
type Link struct {
	Scope *Scope
	Name  string
}

// A Lazy, as the value of a variable, is called for the value at each read.
type Lazy struct{ Get func() Value }

// Fields returns the entries of an Object, List, Func or Unknown, or else nil.
func Fields(v Value) *Object {
	switch v := v.(type) {
	case *Object:
		return v
	case *List:
		return &v.Object
	case *Func:
		return &v.Object
	case *Unknown:
		return &v.Object
	}
	return nil
}

const allocationCost = 3

func (m *Machine) object(proto Value, bytes int) Object {
	m.Spend(allocationCost - 1)
	m.allocate(bytes)
	return Object{Proto: proto, born: m.pc}
}

// NewObject returns an empty object.
func (m *Machine) NewObject(proto Value) *Object {
	o := m.object(proto, objectBytes)
	return &o
}

// NewScope returns an empty scope.
func (m *Machine) NewScope(parent *Scope) *Scope { return &Scope{m.object(nil, 0), parent} }

// NewFunc closes code over the current scope.
func (m *Machine) NewFunc(code *ir.Func) *Func {
	return &Func{Object: m.object(nil, funcBytes), Name: code.Name, Code: code, File: m.Frame.File, Scope: m.Scope}
}

// NewNative returns a function that is written in Go.
func (m *Machine) NewNative(name string, call func(*Call) Value) *Func {
	return &Func{Object: m.object(nil, funcBytes), Name: name, Native: call}
}

// Concat joins two strings, either of which may be unknown but not a Choice.
func (m *Machine) Concat(x, y Value) Value {
	a, aKnown := x.(string)
	b, bKnown := y.(string)
	switch {
	case aKnown && a == "":
		return y
	case bKnown && b == "":
		return x
	case aKnown && bKnown && len(a)+len(b) <= MaxText:
		m.allocate(len(a) + len(b))
		return a + b
	}
	u := m.Derive(String, x, y)
	u.Truthy = m.Truth(x) == cond.True || m.Truth(y) == cond.True
	u.Prefix, u.Suffix = a[:min(len(a), bytesPerStep)], b[max(len(b)-bytesPerStep, 0):]
	if first, ok := x.(*Unknown); ok {
		u.Prefix = first.Prefix
	}
	if last, ok := y.(*Unknown); ok {
		u.Suffix = last.Suffix
	}
	return u
}
