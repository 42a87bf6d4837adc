package js

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// The Hosts of an Unknown.
type (
	closedPackage   struct{}
	builtinFunction struct{}
	// pending marks the result of a call, which may be a promise.
	pending struct{}
)

// Methods of strings and arrays, which the value of a setting has too.
var (
	iterations  = strings.Fields("forEach map flatMap filter find findLast findIndex some every reduce")
	normalisers = strings.Fields("trim toLowerCase toUpperCase toLocaleLowerCase toString")
	searches    = strings.Fields("includes has startsWith endsWith")
)

// system returns an Unknown that belongs to Node.
func (r *runtime) system(format string, args ...any) *eval.Unknown {
	u := r.m.NewUnknown(format, args...)
	u.System = true
	return u
}

// unfollowed is the result of something whose effects are not followed.
func (r *runtime) unfollowed(reason string, causes ...value) value {
	r.m.Gap(reason, causes...)
	return r.m.Derive(eval.Any, causes...)
}

// mayThrow costs nothing where no handler waits, since start-up is taken to succeed.
func (r *runtime) mayThrow(cause *eval.Unknown) {
	if r.m.Guards > 0 {
		r.m.MayThrow(cause)
	}
}

func (r *runtime) readUnknown(u *eval.Unknown, key value) value {
	if u.Type != eval.Any && u.Type != eval.Composite {
		return r.readTyped(u, key)
	}
	if _, isPackage := u.Host.(closedPackage); isPackage && key == "then" {
		return undefined
	}
	if epoch := r.epochs[u]; epoch > 0 {
		return r.m.OrElse(r.m.Own(&u.Object, key), func() value { return r.m.Part(r.m.Part(u, epoch), key) })
	}
	return r.m.Read(u, key)
}

// readTyped reads from an unknown value whose prototype is known.
func (r *runtime) readTyped(u *eval.Unknown, key value) value {
	proto := map[eval.Type]*eval.Object{
		eval.String: r.protos.string, eval.Number: r.protos.number, eval.Boolean: r.protos.boolean, eval.Sequence: r.protos.array,
	}[u.Type]
	if _, isIndex := arrayIndex(key); !isIndex && key != "length" && r.lookup(proto, key, u) == missing {
		return r.m.Own(&u.Object, key)
	}
	part := r.m.Part(u, key)
	part.System = true
	if key == "length" {
		part.Type, part.Truthy = eval.Number, u.Type == eval.String && u.Truthy
	}
	return part
}

// like returns u converted in a way that keeps its meaning, the same each time.
func (r *runtime) like(u *eval.Unknown, t eval.Type, how string) *eval.Unknown {
	type conversion struct{ how string }
	part := r.m.Part(u, conversion{how})
	part.Type, part.Truthy, part.Whole = t, u.Truthy && t == eval.String, u.Whole
	return part
}

// search returns whether an unknown string or collection has a known element.
func (r *runtime) search(u *eval.Unknown, how string, element value) value {
	type query struct {
		how     string
		element value
	}
	return r.m.Split(element, func(element value) value {
		found := r.m.Part(u, query{how, element})
		found.Type = eval.Boolean
		if eval.Vague(element) {
			found.From = []value{u, element}
		} else if text, ok := element.(string); ok && u.Setting == eval.MoreArguments {
			found.Says = text + " is given"
		} else if ok && u.Setting != "" {
			found.Says = fmt.Sprintf("%s includes %q", u.Setting, text)
		}
		return found
	})
}

// callKnownMethod returns nil unless this is a promise or plain data, whose methods
// the language defines.
func (r *runtime) callKnownMethod(this *eval.Unknown, name string, c *eval.Call) value {
	_, hasCallback := c.Arg(0).(*eval.Func)
	switch {
	case name == "then" || name == "catch" || name == "finally":
		if !this.System {
			return r.m.Send(r.promiseOf(this), name, c.Args...)
		}
		// Node's own work ends in a later turn of the event loop.
		later := r.newPromise()
		r.schedule(soon, func() { r.follow(later.Host.(*promise), this) })
		return r.m.Send(later, name, c.Args...)
	case !isData(this):
		return nil
	case hasCallback && slices.Contains(iterations, name):
		return r.callOn(r.get(r.protos.array, name), this, c.Args...)
	case len(c.Args) == 0 && slices.Contains(normalisers, name):
		return r.like(this, eval.String, name)
	case len(c.Args) == 1 && slices.Contains(searches, name):
		return r.search(this, name, c.Args[0])
	case name == "split" && this.Type == eval.String:
		piece := r.m.Derive(eval.String, this)
		piece.Setting = this.Setting
		return r.m.NewList([]eval.Item{{Value: piece, Many: true}})
	}
	return nil
}

// isData reports whether u is no object that a built-in class or a package made.
func isData(u *eval.Unknown) bool {
	if u.Type != eval.Any && u.Type != eval.Composite || u.Setting != "" {
		return true
	}
	source := origin(u)
	return source.Need == eval.Need{} && source.Host != (builtinFunction{})
}

// origin returns the Unknown that u is a member or a result of, in any number of steps.
func origin(u *eval.Unknown) *eval.Unknown {
	const maxSteps = 100
	for i := 0; i < maxSteps && len(u.From) > 0 && u.Module == "" && u.Need == (eval.Need{}); i++ {
		source, ok := u.From[0].(*eval.Unknown)
		for _, alt := range eval.Alts(u.From[0]) {
			if one, isUnknown := alt.Value.(*eval.Unknown); isUnknown && (!ok || source.System) {
				source, ok = one, true
			}
		}
		if !ok {
			break
		}
		u = source
	}
	return u
}
