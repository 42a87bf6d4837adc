package claim

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// addCommand applies a command that may start the server's own files rather than
// an image. Their paths are not the image's, so only what follows them is kept.
func (l *Launch) addCommand(argv []string, env []clientconfig.Setting) {
	if run, err := dockerrun.Parse(argv); err == nil {
		l.addRun(run, env)
		return
	}
	for _, setting := range env {
		l.setWritten(setting.Name, setting.Value)
	}
	if len(argv) == 0 {
		return
	}
	program := 0
	if name := dockerrun.Program(argv[0]); slices.Contains(runners, strings.TrimRight(name, "0123456789.")) {
		program = slices.IndexFunc(argv, func(arg string) bool { return slices.Contains(scriptExtensions, path.Ext(arg)) })
		if module := slices.Index(argv, "-m"); module > 0 {
			program = module + 1
		}
	}
	// Where a runner starts a package by its name, the server's flags come last.
	if program < 0 {
		program = len(argv) - 1
		if slices.ContainsFunc(argv[max(program-1, 0):], func(arg string) bool { return strings.HasPrefix(arg, "--") }) {
			l.Unread = append(l.Unread, "the arguments of "+dockerrun.Program(argv[0]))
		}
	}
	for _, arg := range argv[min(program+1, len(argv)):] {
		filled, _, _ := fillReferences("", arg)
		l.args, l.appends = append(l.args, filled), true
	}
}

var (
	runners          = strings.Fields("node npx npm bun deno tsx python uv uvx poetry java dotnet")
	scriptExtensions = strings.Fields(".js .mjs .cjs .ts .py .jar .dll")
	userConfig       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{user_config\.([^}]*)\}`) })
)

// written returns the input's values for a command. Where its own name and type
// suggest no dummy, it is a reference, so that the name it is given under can.
func (in input) written() []string {
	values, isDummy := in.values()
	if isDummy && values[0] == plainDummy {
		return []string{"<value>"}
	}
	return values
}

// bundleLaunch reads the mcp_config of a bundle, with the defaults of its user_config.
func bundleLaunch(root *document.Node) Launch {
	var l Launch
	config := root.Get("server", "mcp_config")
	linux := config.Get("platform_overrides", "linux")
	// fill reports false for a text with an optional input that has no default.
	fill := func(text string) (string, bool) {
		isSet := true
		return userConfig().ReplaceAllStringFunc(text, func(reference string) string {
			name := userConfig().FindStringSubmatch(reference)[1]
			values := l.fill(func() []string { return input{name: name, node: root.Get("user_config", name)}.written() })
			isSet = isSet && values != nil
			return strings.Join(values, "\x00")
		}), isSet
	}
	argv := cmp.Or(linux.Get("command"), config.Get("command")).Texts()
	for _, arg := range cmp.Or(linux.Get("args"), config.Get("args")).Texts() {
		if filled, isSet := fill(arg); isSet {
			argv = append(argv, strings.Split(filled, "\x00")...)
		} else if last := len(argv) - 1; last > 0 && strings.HasPrefix(argv[last], "--") && !strings.HasPrefix(arg, "-") && !strings.Contains(argv[last], "=") {
			argv = argv[:last] // the flag that it is the value of
		}
	}
	var env []clientconfig.Setting
	for _, field := range slices.Concat(config.Get("env").Fields(), linux.Get("env").Fields()) {
		if filled, isSet := fill(field.Value.Text()); isSet {
			env = append(env, clientconfig.Setting{Name: field.Key, Value: strings.ReplaceAll(filled, "\x00", ",")})
		}
	}
	l.addCommand(argv, env)
	return l
}

// smitheryLaunch reads the object that a commandFunction returns, where that is
// spelled in literals and the properties of its config.
func smitheryLaunch(start *document.Node) Launch {
	var l Launch
	source := start.Get("commandFunction")
	if !source.Is(document.String) {
		return l
	}
	s := &smithery{launch: &l, start: start}
	const longestFunction = 16 << 10
	if len(source.Text()) <= longestFunction {
		if tree, err := js.Parse(parse.NewInputString("(\n"+strings.TrimRight(source.Text(), "; \n")+"\n)"), js.Options{}); err == nil {
			js.Walk(s, tree)
		}
	}
	l.addCommand(s.argv, s.env)
	if s.commands != 1 || s.unread {
		l.Unread = append(l.Unread, "part of its commandFunction")
	}
	return l
}

type smithery struct {
	launch   *Launch
	start    *document.Node
	argv     []string
	env      []clientconfig.Setting
	commands int
	unread   bool
}

func (s *smithery) Exit(js.INode) {}

func (s *smithery) Enter(node js.INode) js.IVisitor {
	object, ok := node.(*js.ObjectExpr)
	if !ok || property(object, "command") == nil {
		return s
	}
	s.commands++
	s.argv = s.values(property(object, "command"))
	s.argv = append(s.argv, s.values(property(object, "args"))...)
	env, ok := property(object, "env").(*js.ObjectExpr)
	if !ok {
		s.unread = s.unread || property(object, "env") != nil
		return nil
	}
	for _, member := range env.List {
		if values := s.values(member.Value); member.Name != nil && values != nil {
			s.env = append(s.env, clientconfig.Setting{Name: keyOf(member), Value: strings.Join(values, ",")})
		}
	}
	return nil
}

func keyOf(member js.Property) string {
	return strings.Trim(member.Name.String(), `"'`)
}

func property(object *js.ObjectExpr, key string) js.IExpr {
	for _, member := range object.List {
		if member.Name != nil && keyOf(member) == key {
			return member.Value
		}
	}
	return nil
}

// values returns nil for an expression that is undefined, empty or not understood.
func (s *smithery) values(expression js.IExpr) []string {
	var values []string
	switch e := expression.(type) {
	case nil:
	case *js.LiteralExpr:
		if text := strings.Trim(string(e.Data), `"'`); text != "" {
			values = []string{text}
		}
	case *js.ArrayExpr:
		for _, element := range e.List {
			values = append(values, s.values(element.Value)...)
		}
	case *js.DotExpr:
		schema, name := s.start.Get("configSchema"), e.Y.String()
		in := input{name: name, node: schema.Get("properties", name), required: slices.Contains(schema.Get("required").Texts(), name)}
		values = s.launch.fill(in.written)
		if example := s.start.Get("exampleConfig", name).Texts(); example != nil && in.required && in.node.Get("default") == nil {
			values = s.launch.fill(func() []string { return example })
		}
		s.unread = s.unread || in.node == nil
	case *js.BinaryExpr:
		values = s.values(e.X)
		if values == nil {
			values = s.values(e.Y)
		}
		s.unread = s.unread || e.Op != js.OrToken && e.Op != js.NullishToken
	case *js.CallExpr:
		if e.X.String() == "String" && len(e.Args.List) == 1 {
			return s.values(e.Args.List[0].Value)
		}
		s.unread = true
	default:
		s.unread = true
	}
	return values
}
