package js

import (
	"path"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

func (r *runtime) fileNatives() natives {
	p := r.process
	// onPath makes a native that gives undefined where a path leads nowhere.
	onPath := func(f func(name value) value) func(*eval.Call) value {
		return func(c *eval.Call) value {
			return r.m.OrElse(f(r.pathOf(c.Arg(0))), func() value { return undefined })
		}
	}
	return natives{
		"absolute": onPath(p.Abs),
		"clean":    r.pure(eval.String, func(args []value) value { return path.Clean(r.known(args[0])) }),
		"kind":     onPath(p.Kind),
		"real":     onPath(p.Real),
		"read":     onPath(p.Read),
		"list":     onPath(p.List),
		// dotenv(path) returns the variables in a file, or undefined.
		"dotenv": onPath(func(name value) value { return r.m.Split(p.Read(name), r.dotenv) }),
		// parseYAML(text) returns { value }, or an unknown.
		"parseYAML": r.pure(eval.Any, func(args []value) value {
			text := r.known(args[0])
			r.m.Spend(len(text))
			node, err := document.YAML.Parse(strings.ReplaceAll(text, "\r\n", "\n"))
			if err != nil {
				return r.m.NewUnknown("YAML that could not be read")
			}
			return r.record("value", r.fromDocument(node))
		}),
		"parseDotenv": r.pure(eval.Composite, func(args []value) value { return r.dotenv(r.known(args[0])) }),
	}
}

// pathOf converts a path or a file URL.
func (r *runtime) pathOf(v value) value {
	return r.m.Split(r.m.Text(v), func(v value) value {
		if text, ok := v.(string); ok {
			return plainSpecifier(text)
		}
		return v
	})
}

func (r *runtime) dotenv(content value) value {
	if text, ok := content.(string); ok {
		return r.process.Dotenv(text, r.newObject())
	} else if content == missing {
		return missing
	}
	return r.m.Derive(eval.Composite, content)
}

func (r *runtime) fromDocument(node *document.Node) value {
	r.m.Spend(1)
	switch {
	case node.Is(document.Map):
		o := r.newObject()
		for _, field := range node.Fields() {
			o.Put(field.Key, r.fromDocument(field.Value))
		}
		return o
	case node.Is(document.List):
		l := r.m.NewList(nil)
		for _, item := range node.Items() {
			r.m.Append(l, eval.Item{Value: r.fromDocument(item)})
		}
		return l
	case node.Is(document.Number):
		return parseNumber(node.Text())
	case node.Is(document.Bool):
		return node.Text() == "true"
	case node.Is(document.String):
		return node.Text()
	}
	return null
}
