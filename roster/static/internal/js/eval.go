package js

import (
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/jsparse"
)

// Eval implements [eval.Language].
func (r *runtime) Eval(e ir.Expr) value {
	switch e := e.(type) {
	case *ir.Func:
		return r.newFunction(e, nil)
	case *ir.Object:
		return r.objectLiteral(e)
	case *ir.Class:
		return r.class(e)
	case *ir.Await:
		return r.await(r.m.Eval(e.X))
	case *ir.Yield:
		return r.yield(r.m.Eval(e.X), e.Each)
	case *ir.Intrinsic:
		return r.intrinsic(e)
	}
	return undefined
}

// Exec implements [eval.Language]. JavaScript has no statements of its own.
func (r *runtime) Exec(ir.Stmt) {}

// Catches implements [eval.Language].
func (r *runtime) Catches(_, _ value) cond.Cond { return cond.True }

func (r *runtime) objectLiteral(e *ir.Object) value {
	o := r.newObject()
	o.Reserve(len(e.Fields))
	for _, field := range e.Fields {
		switch {
		case field.Key == nil:
			r.copyInto(o, r.m.Eval(field.Value), func(key, v value) { r.m.Set(o, key, v) })
		case field.Kind != ir.Data:
			r.defineMethod(o, field, false)
		default:
			if key, v := r.evalKey(field.Key), r.m.Eval(field.Value); key == "__proto__" {
				o.Proto = v
			} else if eval.Vague(key) {
				r.m.Set(o, key, v)
			} else {
				o.Put(key, v)
			}
		}
	}
	return o
}

func (r *runtime) evalKey(e ir.Expr) value { return r.m.Split(r.m.Eval(e), r.key) }

// Unpack implements [eval.Language].
func (r *runtime) Unpack(target *ir.Object, v value, declare bool) {
	var taken []value
	for _, field := range target.Fields {
		if key, ok := field.Key.(*ir.Intrinsic); ok && key.Name == jsparse.Take {
			if _, isObject := v.(*eval.Object); isObject {
				v = r.take(v, number(len(field.Value.(*ir.List).Items)))
			}
			r.m.Bind(field.Value, v, declare)
			return
		}
		if field.Key != nil {
			key := r.evalKey(field.Key)
			taken = append(taken, key)
			r.m.Bind(field.Value, r.m.Index(v, key), declare)
			continue
		}
		rest := r.newObject()
		r.copyInto(rest, v, func(key, v value) {
			if !slices.Contains(taken, key) {
				r.m.Set(rest, key, v)
			}
		})
		r.m.Bind(field.Value, rest, declare)
	}
}

func (r *runtime) intrinsic(e *ir.Intrinsic) value {
	switch e.Name {
	case jsparse.This:
		return r.m.Narrow(r.activation().this)
	case jsparse.Iterate:
		return r.iterable(r.m.Eval(e.Args[0]), false)
	case jsparse.Typeof:
		_, r.probing = e.Args[0].(*ir.Name)
		v := r.m.Eval(e.Args[0])
		r.probing = false
		return r.m.Split(v, r.typeOf)
	case jsparse.Hole:
		r.holes = true
		return missing
	}
	args := make([]value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = r.m.Eval(arg)
	}
	switch e.Name {
	case jsparse.Arguments:
		return r.m.NewList(r.activation().arguments())
	case jsparse.NewTarget:
		return r.activation().newTarget
	case jsparse.Caught:
		return r.m.Handling
	case jsparse.SuperCall:
		return r.superCall(r.callWith(nil, r.activation().this, args[0]))
	case jsparse.SuperMember:
		return r.superMember(args[0])
	case jsparse.SuperMethod:
		return r.m.Call(r.callWith(r.superMember(args[0]), r.activation().this, args[1]))
	case jsparse.Delete:
		return r.delete(args[0], args[1])
	case jsparse.Keys:
		return r.inheritedKeys(args[0])
	case jsparse.Awaited:
		return r.iterable(args[0], true)
	case jsparse.Unset:
		early := &eval.Lazy{Get: func() value { return r.Global("") }}
		for _, name := range args {
			r.m.Scope.Put(name, early)
		}
		return undefined
	case jsparse.BigInt:
		return r.system("a BigInt")
	case jsparse.RegExp:
		return r.newRegExp(args[0].(string), args[1].(string))
	case jsparse.Strings:
		r.define(eval.Fields(args[0]), "raw", args[1], true)
		return args[0]
	}
	r.m.At(e.Pos)
	switch e.Name {
	case jsparse.Export:
		r.export(args)
	case jsparse.Effects:
		r.openForEffects(r.here(r.known(args[0])))
	case jsparse.Import:
		r.importNames(args[0].(string), args[1:])
	case jsparse.Reexport:
		r.reexport(args[0].(string), args[1:])
	case jsparse.ImportCall:
		return r.importLater(args[0], args[1] == true)
	case jsparse.ImportMeta:
		return r.importMeta()
	default:
		return r.unfollowed("the source has a construct that is not read", r.m.NewUnknown("%s", args[0]))
	}
	return undefined
}

func (r *runtime) delete(from, key value) value {
	r.m.Each(from, func(from value) {
		r.m.Each(key, func(key value) {
			if p, ok := hostOf[*proxy](from); ok {
				p.trap(r, "deleteProperty", func(target value) value { return r.delete(target, key) }, key)
			} else if r.frozen[from] != 0 {
				r.mayThrow(r.system("a change to a sealed object"))
			} else if l, ok := from.(*eval.List); ok {
				r.holes = true
				r.SetIndex(l, key, missing)
			} else if _, ok := hostOf[environment](from); ok {
				r.m.Set(eval.Fields(from), r.key(key), undefined)
			} else if eval.Vague(from) {
				r.m.SetIndex(from, key, missing)
			} else if o := eval.Fields(from); o != nil {
				r.m.Delete(o, r.key(key))
			}
		})
	})
	return true
}

// inheritedKeys returns what a for-in loop visits.
func (r *runtime) inheritedKeys(v value) value {
	keys, seen := r.m.NewList(nil), map[value]bool{}
	var visit func(v value)
	visit = func(v value) {
		r.m.Descend()
		defer r.m.Ascend()
		var own []value
		r.eachEntry(v, enumerable, func(key value, _ func() value) {
			own = append(own, key)
			if !seen[key] {
				r.m.Append(keys, eval.Item{Value: key})
			}
		})
		if o, ok := v.(*eval.Object); ok && o.Proto != null && o.Proto != r.protos.object && !eval.Vague(o.Proto) {
			for _, key := range own {
				seen[key] = true
			}
			visit(o.Proto)
		}
	}
	visit(v)
	return keys
}
