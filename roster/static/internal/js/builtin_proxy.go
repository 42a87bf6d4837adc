package js

import (
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// A proxy is the Host of a Proxy.
type proxy struct{ target, handler value }

// Held implements [eval.Holder].
func (p *proxy) Held() []value { return []value{p.target} }

func (r *runtime) installProxy() {
	r.methods(&r.globals.Object, natives{"Proxy": func(c *eval.Call) value {
		p := &proxy{c.Arg(0), c.Arg(1)}
		var made value = r.m.NewObject(r.m.Split(p.target, r.protoOf))
		if _, ok := p.target.(*eval.Func); ok {
			made = r.m.NewNative("", func(c *eval.Call) value { return p.call(r, c) })
		}
		o := eval.Fields(made)
		o.Host = p
		return made
	}})
}

// trap calls a trap of the handler or, if it has none, otherwise.
func (p *proxy) trap(r *runtime, name string, otherwise func(target value) value, args ...value) value {
	r.m.Descend()
	defer r.m.Ascend()
	trap := r.m.Member(p.handler, name)
	if trap == undefined {
		return r.m.Split(p.target, otherwise)
	}
	return r.callOn(trap, p.handler, append([]value{p.target}, args...)...)
}

func (p *proxy) lookup(r *runtime, key, this value) value {
	return p.trap(r, "get", func(target value) value { return r.lookup(target, key, this) }, key, this)
}

func (p *proxy) set(r *runtime, key, to, this value) {
	p.trap(r, "set", func(target value) value {
		r.set(target, key, to)
		return undefined
	}, key, to, this)
}

func (p *proxy) has(r *runtime, key value) cond.Cond {
	return r.m.Truth(p.trap(r, "has", func(target value) value { return r.m.Bool(r.has(target, key)) }, key))
}

func (p *proxy) call(r *runtime, c *eval.Call) value {
	args := r.m.NewList(c.Items())
	direct := func(target value) value {
		call := *c
		call.Fn = target
		return r.m.Call(&call)
	}
	if c.New {
		return p.trap(r, "construct", direct, args, p.target)
	}
	return p.trap(r, "apply", direct, c.This, args)
}

func (p *proxy) entries(r *runtime, this value, which ownKeys) []eval.Entry {
	keys := p.trap(r, "ownKeys", func(target value) value {
		keys := r.m.NewList(nil)
		r.eachEntry(target, which, func(key value, _ func() value) { r.m.Append(keys, eval.Item{Value: key}) })
		return keys
	})
	var entries []eval.Entry
	for _, it := range r.m.Elements(keys) {
		entries = append(entries, eval.Entry{When: it.When, Key: it.Value, Value: &eval.Lazy{Get: func() value { return r.m.Index(this, it.Value) }}})
	}
	return entries
}
