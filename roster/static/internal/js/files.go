package js

import (
	"path"

	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

func (r *runtime) fileNatives() natives {
	p := r.process
	onPath := func(f func(name value) value) func(*eval.Call) value {
		return func(c *eval.Call) value { return f(r.pathOf(c.Arg(0))) }
	}
	// look makes a native that gives undefined where a path leads nowhere.
	look := func(t eval.Type, f func(name value) value) func(*eval.Call) value {
		return onPath(func(name value) value {
			found := f(name)
			if writer := r.writerOf(name, t == eval.Sequence); writer != nil {
				found = r.m.Select(r.m.Maybe(writer), r.m.Derive(t, writer), found)
			}
			return r.m.OrElse(found, func() value { return undefined })
		})
	}
	change := func(f func(name value)) func(*eval.Call) value {
		return does(func(c *eval.Call) { f(r.pathOf(c.Arg(0))) })
	}
	return natives{
		"absolute": onPath(p.Abs), "real": onPath(p.Real),
		"kind": look(eval.String, p.Kind), "read": look(eval.String, p.Read), "list": look(eval.Sequence, p.List),
		"mkdir": change(p.Mkdir), "remove": change(p.Remove), "chdir": change(p.Chdir),
		"write":          does(func(c *eval.Call) { p.Write(r.pathOf(c.Arg(0)), c.Arg(1)) }),
		"mayChangeFiles": does(func(c *eval.Call) { p.MayChangeFiles(r.m.Derive(eval.Any, c.Args...)) }),
		"clean":          r.pure(eval.String, func(args []value) value { return path.Clean(r.known(args[0])) }),
		"parseDotenv":    r.pure(eval.Composite, func(args []value) value { return p.Dotenv(r.known(args[0]), r.newObject()) }),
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
