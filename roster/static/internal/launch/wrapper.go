package launch

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/start"
)

// options are the flags that were given to a launcher, in order.
type options []option

type option struct{ name, value string }

// parseOptions splits args at the first operand. valued lists, with spaces
// between, the flags that take a value.
func parseOptions(args []string, valued string) (options, []string) {
	var found options
	takesValue := strings.Fields(valued)
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			break
		}
		name, value, attached := strings.Cut(arg, "=")
		switch {
		case arg[1] != '-' && len(name) > 2 && slices.Contains(takesValue, arg[:2]):
			name, value = arg[:2], arg[2:]
		case !attached && len(args) > 0 && slices.Contains(takesValue, name):
			value, args = args[0], args[1:]
		}
		found = append(found, option{name, value})
	}
	return found, args
}

// parseMixed is like parseOptions where flags may also follow operands.
func parseMixed(args []string, valued string) (found options, operands []string) {
	for len(args) > 0 {
		more, rest := parseOptions(args, valued)
		found = append(found, more...)
		if len(rest) == 0 {
			break
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
	return found, operands
}

// cutDashes splits args around the first "--".
func cutDashes(args []string) (before, after []string) {
	if i := slices.Index(args, "--"); i >= 0 {
		return args[:i], args[i+1:]
	}
	return args, nil
}

func (o options) all(names ...string) []string {
	var values []string
	for _, option := range o {
		if slices.Contains(names, option.name) {
			values = append(values, option.value)
		}
	}
	return values
}

func (o options) has(names ...string) bool { return o.all(names...) != nil }

func (o options) get(names ...string) string {
	if values := o.all(names...); values != nil {
		return values[len(values)-1]
	}
	return ""
}

// wrappers run the command that follows their flags and operands.
var wrappers = map[string]struct {
	valued   string
	operands int
	// user is set for one that starts it as another user.
	user bool
}{
	"tini":                     {valued: "-p -e"},
	"tini-static":              {valued: "-p -e"},
	"docker-init":              {valued: "-p -e"},
	"dumb-init":                {valued: "-r --rewrite"},
	"catatonit":                {},
	"busybox":                  {},
	"gosu":                     {operands: 1, user: true},
	"su-exec":                  {operands: 1, user: true},
	"s6-setuidgid":             {operands: 1},
	"with-contenv":             {},
	"setpriv":                  {valued: "--reuid --regid --groups --inh-caps --bounding-set"},
	"runuser":                  {valued: "-u --user -g --group", user: true},
	"sudo":                     {valued: "-u --user -g --group", user: true},
	"chpst":                    {valued: "-u -U"},
	"nice":                     {valued: "-n --adjustment"},
	"nohup":                    {},
	"setsid":                   {},
	"stdbuf":                   {valued: "-i -o -e"},
	"timeout":                  {valued: "-s --signal -k --kill-after", operands: 1},
	"xvfb-run":                 {valued: "-n --server-num -s --server-args -e --error-file -f --auth-file -w"},
	"ddtrace-run":              {},
	"opentelemetry-instrument": {valued: "--traces_exporter --metrics_exporter --logs_exporter --service_name"},
}

func (r *resolver) unwrap(c command) *Plan {
	wrapper := wrappers[path.Base(c.argv[0])]
	flags, rest := parseOptions(c.argv[1:], wrapper.valued)
	if wrapper.user {
		c = c.asOtherUser(path.Base(c.argv[0]) == "sudo" && !flags.has("-E", "--preserve-env"))
	}
	return r.resolve(c.run(rest[min(wrapper.operands, len(rest)):]...))
}

// asOtherUser returns c as it starts for another user, who may get a fresh environment.
func (c command) asOtherUser(fresh bool) command {
	return c.with("USER", Unread).losing(func(name string) bool { return name == "HOME" || fresh && name != "PATH" })
}

func (r *resolver) env(c command) *Plan {
	flags, rest := parseOptions(c.argv[1:], "-u --unset -C --chdir -S --split-string")
	rest = append(strings.Fields(flags.get("-S", "--split-string")), rest...)
	c.env, c.dir = maps.Clone(c.env), c.abs(flags.get("-C", "--chdir"))
	if flags.has("-i", "--ignore-environment") {
		c.env, c.envOpen = map[string]string{"PATH": start.DefaultPath}, false
	}
	for _, name := range flags.all("-u", "--unset") {
		delete(c.env, name)
	}
	for ; len(rest) > 0 && strings.Contains(rest[0], "="); rest = rest[1:] {
		name, value, _ := strings.Cut(rest[0], "=")
		c.env[name] = value
	}
	return r.resolve(c.run(rest...))
}

func (r *resolver) su(c command) *Plan {
	flags, operands := parseMixed(c.argv[1:], "-c --command -s --shell -g --group")
	c = c.asOtherUser(flags.has("-l", "--login") || slices.Contains(operands, "-"))
	return r.resolve(c.run("sh", "-c", flags.get("-c", "--command")))
}

// proxy follows a bridge from HTTP to a server on standard input and output.
func (r *resolver) proxy(c command) *Plan {
	name := path.Base(c.argv[0])
	before, server := cutDashes(c.argv[1:])
	flags, rest := parseOptions(before, "--stdio --port --host --sse-port --sse-host --allow-origin --transport "+
		"--server --endpoint --apiKey --outputTransport --baseUrl --ssePath --messagePath --logLevel --log-level "+
		"--streamableHttpPath --healthEndpoint")
	server = slices.Concat(rest, server)
	if flags.has("--stdio") {
		server = []string{"sh", "-c", flags.get("--stdio")}
	}
	if flags.has("--sse", "--streamableHttp") || len(server) > 0 && strings.Contains(server[0], "://") {
		return c.relay(name)
	}
	if len(server) == 0 || flags.has("-e", "--env", "--named-server", "--named-server-config") {
		return c.stop(Unknown, "%s relays a server that its options choose", name)
	}
	// Of the two programs called mcp-proxy, Python's keeps its environment to itself.
	if name == "mcp-proxy" && !flags.has("--pass-environment") {
		c = c.losing(func(name string) bool { return name != "PATH" && name != "HOME" })
	}
	return r.resolve(c.run(server...))
}
