package claim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// This file reads the launch in a "docker run" command, wherever one is written.

// referencePattern matches what a shell or a client fills in: ${NAME}, ${NAME:-default},
// ${input:name}, $NAME, {env:NAME} and %NAME%; and what a reader does: <name> and {name}.
var referencePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\{[^}]*\}|\$[A-Za-z_]\w*|\$\([^)]*\)|\{env:[^}]*\}|%[A-Z_]{3,}%|<[^<>]+>|\{[\w .|-]+\}`)
})

// fillReferences gives each reference its default, or else a dummy. fromHost says
// that one stands for a variable of the user's that has no default.
func fillReferences(name, text string) (filled string, isDummy, fromHost bool) {
	filled = referencePattern().ReplaceAllStringFunc(text, func(reference string) string {
		asked := strings.HasPrefix(reference, "${input:") || strings.HasPrefix(reference, "${user_config.")
		if _, fallback, found := strings.Cut(reference, ":-"); found && !asked {
			return strings.TrimSuffix(fallback, "}")
		}
		isDummy = true
		fromHost = fromHost || !asked && !secret.IsName(strings.Trim(reference, "${}%")) && (reference[0] == '$' || reference[0] == '%' || strings.HasPrefix(reference, "{env:"))
		if reference == text && name != "" {
			return dummy(name, "")
		}
		return dummy(reference, "")
	})
	return filled, isDummy, fromHost
}

// setWritten sets a variable whose value may hold references. One that only the
// user's environment would fill stays unset, unless it is a secret.
func (l *Launch) setWritten(name, text string) {
	switch value, isDummy, fromHost := fillReferences(name, text); {
	case fromHost && !secret.IsName(name):
	case isDummy:
		l.setDummy(name, value)
	default:
		l.set(name, value)
	}
}

// addRun applies a command that is started with the variables of outer.
func (l *Launch) addRun(run *dockerrun.Run, outer []clientconfig.Setting) {
	values := map[string]string{}
	for _, setting := range outer {
		values[setting.Name] = setting.Value
	}
	for _, variable := range run.Env() {
		switch value, given := values[variable.Name]; {
		case !variable.Inherited:
			l.setWritten(variable.Name, variable.Value)
		case given:
			l.setWritten(variable.Name, value)
			delete(values, variable.Name)
		case l.index(variable.Name) < 0:
			l.setWritten(variable.Name, "${"+variable.Name+"}")
		}
	}
	if program, given := run.Value("entrypoint"); given {
		l.Entrypoint = strings.Fields(program)
	}
	l.WorkingDir, _ = run.Value("workdir")
	if _, given := run.Value("env-file"); given {
		l.Unread = append(l.Unread, "--env-file")
	}
	flag := ""
	for _, arg := range run.Args {
		filled, _, _ := fillReferences(flag, arg)
		l.args, flag = append(l.args, filled), ""
		if strings.HasPrefix(arg, "-") {
			flag = arg
		}
	}
}

// common returns what several examples of one server agree on.
func common(launches []Launch) Launch {
	launches = slices.DeleteFunc(launches, func(l Launch) bool {
		return slices.ContainsFunc(l.args, func(arg string) bool { return arg == "--help" || arg == "--version" })
	})
	if len(launches) == 0 {
		return Launch{}
	}
	var agreed Launch
	first, rest := launches[0], launches[1:]
	for _, pair := range first.Env {
		name, value, _ := strings.Cut(pair, "=")
		// Examples differ in how they spell a secret, and some leave it to an --env-file.
		isOpen := first.hidden[name] != "" || secret.IsName(name)
		switch {
		case slices.ContainsFunc(rest, func(l Launch) bool { return l.index(name) < 0 && l.Unread == nil }):
		case isOpen:
			agreed.setDummy(name, cmp.Or(value, dummy(name, "")))
		case !slices.ContainsFunc(rest, func(l Launch) bool { return l.variable(name) != value }):
			agreed.set(name, value)
		}
	}
	// An example with its own entrypoint shows a shell or a test, not the server.
	if !slices.ContainsFunc(launches, func(l Launch) bool { return l.Entrypoint != nil || !slices.Equal(l.args, first.args) }) {
		agreed.args = first.args
	}
	return agreed
}
