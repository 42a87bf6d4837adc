package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
)

// mutators are all the methods that change a built-in container.
var mutators = setOf(`add append appendleft clear difference_update discard extend insert intersection_update pop popitem
	popleft remove reverse setdefault sort update __setitem__`)

// words are what some code mentions.
type words struct {
	names, imports, texts []string
	// assigned are the places outside the code that it may assign, and changed those
	// whose container it may change. A place is a variable such as "x", an attribute
	// such as ".x" or, on the first parameter, "self.x", or "" for any.
	assigned, changed []string
	// handed are the places outside the code that it passes to a call.
	handed []handover
}

// A handover is a place, and the variable that the callee is reached from: "" for a
// local one.
type handover struct{ place, callee string }

func wordsOf(code *ir.Func) words {
	var w words
	names, changed := map[string]bool{}, map[string]bool{}
	// Each local variable, and whether it only ever holds what the code itself made.
	fresh := map[string]bool{}
	var bind func(target ir.Expr, isFresh bool)
	bind = func(target ir.Expr, isFresh bool) {
		switch t := target.(type) {
		case *ir.Name:
			before, seen := fresh[t.Name]
			fresh[t.Name] = isFresh && (before || !seen)
		case *ir.Member:
			if len(code.Params) > 0 && holder(t.X) == holder(code.Params[0].Target) {
				w.assigned = append(w.assigned, "self."+t.Name)
			} else {
				w.assigned = append(w.assigned, "."+t.Name)
			}
		case *ir.Index:
			changed[holder(t.X)] = true
		case *ir.List:
			for _, it := range t.Items {
				bind(it.Value, false)
			}
		}
	}
	ir.Walk(code, func(node any) {
		switch n := node.(type) {
		case *ir.Name:
			names[n.Name] = true
		case *ir.Member:
			names[n.Name] = true
			if mutators[n.Name] {
				changed[holder(n.X)] = true
			}
		case *ir.Const:
			if text, ok := n.Value.(string); ok {
				w.texts = append(w.texts, text)
			}
		case *ir.Call:
			for _, arg := range n.Args {
				w.handed = append(w.handed, handover{holder(arg.Value), rootOf(n.Fn)})
			}
		case *ir.Func:
			for _, param := range n.Params {
				bind(param.Target, param.Kind == ir.Rest || param.Kind == ir.KeywordRest)
			}
		case *ir.Each:
			bind(n.Target, false)
		case *ir.Outer:
			w.assigned = append(w.assigned, n.Names...)
		case *ir.Assign:
			if bind(n.Target, n.Op != "" || isDisplay(n.Value)); n.Op != "" {
				changed[holder(n.Target)] = true
			}
		case *ir.Intrinsic:
			if n.Name == pyparse.DeleteItem {
				changed[holder(n.Args[0])] = true
			} else if strings.HasPrefix(n.Name, pyparse.Import) {
				w.imports = append(w.imports, importedBy(n)...)
			}
		}
	})
	if names["setattr"] || names["delattr"] {
		w.assigned = append(w.assigned, "")
	}
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if isFresh, local := fresh[name]; !local || slices.Contains(w.assigned, name) {
			w.changed = append(w.changed, name)
		} else if !isFresh {
			w.changed = append(w.changed, "")
		}
	}
	isLocal := func(name string) bool {
		_, bound := fresh[name]
		return bound && !slices.Contains(w.assigned, name)
	}
	w.handed = slices.DeleteFunc(w.handed, func(h handover) bool { return h.place == "" || isLocal(h.place) })
	for i, h := range w.handed {
		if isLocal(h.callee) {
			w.handed[i].callee = ""
		}
	}
	w.names = slices.Sorted(maps.Keys(names))
	return w
}

// holder returns the place that an expression reads, or "".
func holder(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Name:
		return e.Name
	case *ir.Member:
		return "." + e.Name
	}
	return ""
}

// rootOf returns the variable that a chain of attributes and calls starts with, or "".
func rootOf(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Member:
		return rootOf(e.X)
	case *ir.Call:
		return rootOf(e.Fn)
	}
	return holder(e)
}

func isDisplay(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Const, *ir.List, *ir.Object, *ir.Template:
		return true
	case *ir.Intrinsic:
		return e.Name == pyparse.Collect
	}
	return false
}

// importedBy returns the names, with any leading dots, of what an import may load.
func importedBy(e *ir.Intrinsic) []string {
	module := e.Args[0].(*ir.Const).Value.(string)
	if e.Name != pyparse.ImportFrom {
		return []string{module}
	}
	parent := module
	if !strings.HasSuffix(parent, ".") {
		parent += "."
	}
	return []string{module, parent + e.Args[1].(*ir.Const).Value.(string)}
}

// importsOf returns the top-level modules that some statements import.
func importsOf(statements ...ir.Stmt) []string {
	modules := wordsOf(&ir.Func{Body: &ir.Block{List: statements}}).imports
	for i, name := range modules {
		modules[i] = topLevel(name)
	}
	return slices.Compact(modules)
}
