package js

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

// ownKeys selects what [runtime.entries] returns.
type ownKeys uint8

const (
	enumerable ownKeys = iota // strings only
	copyable                  // symbols too
	allKeys                   // hidden ones too
)

// entries returns the own properties of v. Their values may be accessors.
func (r *runtime) entries(v value, which ownKeys) []eval.Entry {
	var entries []eval.Entry
	switch v := v.(type) {
	case *eval.Unknown:
		if _, isPackage := v.Host.(closedPackage); isPackage && which == allKeys {
			return nil // a bundler's wrapper inherits from it instead
		}
		key := r.m.Part(v, keyOf{})
		key.Type = eval.String
		return []eval.Entry{{Key: key, Value: r.m.Part(v, key)}}
	case *eval.List, string:
		r.each(r.slots(v), func(element, i value) {
			entries = append(entries, eval.Entry{When: r.m.And(r.m.PC(), r.m.Has(element)), Key: r.key(i), Value: element})
		})
	}
	o := eval.Fields(v)
	if o == nil {
		return entries
	}
	switch host := o.Host.(type) {
	case *proxy:
		return host.entries(r, v, which)
	case environment:
		return r.environmentEntries(o)
	}
	indexed, all := false, r.m.Entries(o)
	if entries == nil {
		entries = all[:0]
	}
	for _, e := range all {
		name, isString := e.Key.(string)
		if _, isSymbol := e.Key.(*symbol); e.Hidden && (which != allKeys || isPrivate(name)) || isSymbol && which == enumerable {
			continue
		}
		entries, indexed = append(entries, e), indexed || isString && name != "" && name[0] <= '9'
	}
	if ns, ok := o.Host.(*namespace); ok {
		slices.SortStableFunc(entries, func(a, b eval.Entry) int { return cmp.Compare(fmt.Sprint(a.Key), fmt.Sprint(b.Key)) })
		for i := range entries {
			if ns.guessed && entries[i].Key != "default" {
				entries[i].When = r.m.And(entries[i].When, r.m.Maybe(r.system("the names that Node finds in a CommonJS module")))
			}
		}
	} else if indexed {
		slices.SortStableFunc(entries, func(a, b eval.Entry) int { return cmp.Compare(rank(a.Key), rank(b.Key)) })
	}
	return entries
}

func isPrivate(name string) bool { return strings.HasPrefix(name, "#") && strings.Contains(name, "@") }

type keyOf struct{}

// rank puts indexes first, in ascending order.
func rank(key value) int {
	if i, ok := arrayIndex(key); ok {
		return i
	}
	return 1 << 31
}

// eachEntry calls do with each own property of any value, on the paths that have it.
func (r *runtime) eachEntry(v value, which ownKeys, do func(key value, get func() value)) {
	r.m.Each(v, func(v value) {
		for _, e := range r.entries(v, which) {
			r.m.ForEach([]eval.Item{{When: e.When, Value: e.Key, Many: eval.Vague(e.Key)}}, func(key value) {
				do(key, func() value { return r.resolve(r.m.Narrow(e.Value), v) })
			})
		}
	})
}

// copyInto copies the properties of any value, as spreading does.
func (r *runtime) copyInto(target *eval.Object, from value, store func(key, v value)) {
	r.m.Each(from, func(from value) {
		if u, ok := from.(*eval.Unknown); ok {
			if u.Type == eval.Any || u.Type == eval.Composite {
				r.m.Merge(target, u)
			}
		} else if _, ok := hostOf[environment](from); ok && target.Host == nil {
			target.Host = environment{copy: true} // so that reads of the copy are seen as settings
			r.overlay(target, eval.Fields(from))
		} else {
			if o := eval.Fields(from); o != nil {
				target.Reserve(o.Len())
			}
			r.eachEntry(from, copyable, func(key value, get func() value) { store(key, get()) })
		}
	})
}
