package claim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// A Launch is how a record says to start its server. None of it comes from the
// environment of this process. Its String and its JSON show no secret.
type Launch struct {
	// Env holds NAME=value pairs. What the record leaves to its user has a dummy.
	Env []string
	// Entrypoint, unless it is nil, and WorkingDir replace the image's.
	Entrypoint []string
	WorkingDir string
	// Unread names the settings that could not be applied.
	Unread []string

	args []string
	// expands says that $NAME in args stands for a variable of Env, and appends
	// that args follow the image's Cmd rather than replace it.
	expands, appends bool
	// private is set for a user's own file, any value of which may be a secret.
	private bool
	// hidden holds what to show for a value of Env, and for args under "".
	hidden map[string]string
	filled int
}

// IsZero reports whether the launch leaves the image's config as it is.
func (l Launch) IsZero() bool {
	return l.Env == nil && l.args == nil && l.Entrypoint == nil && l.WorkingDir == "" && l.Unread == nil
}

// Args returns the server's arguments, in place of the image's Cmd, or nil if that
// stays as it is.
func (l Launch) Args(cmd []string) []string {
	args := slices.Clone(l.args)
	l.filled = 0
	for i := 0; l.expands && i < len(args); i++ {
		args[i] = l.expand(args[i])
	}
	if l.appends && args != nil {
		return slices.Concat(cmd, args)
	}
	return args
}

// With returns the launch with a user's own variables, and arguments unless nil,
// in place of the record's.
func (l Launch) With(env, args []string) Launch {
	l.Env, l.hidden = slices.Clone(l.Env), maps.Clone(l.hidden)
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		l.set(name, value)
		l.hide(name, "<given>")
	}
	if args != nil {
		l.args, l.expands, l.appends = args, false, false
		l.hide("", "<given>")
	}
	return l
}

// Bare returns the launch without what may choose a mode: it keeps only secrets,
// addresses and paths.
func (l Launch) Bare() Launch {
	env := slices.DeleteFunc(slices.Clone(l.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return l.hidden[name] == "" && !secret.IsName(name) && dummy(name, "") == plainDummy
	})
	return Launch{Env: env, private: l.private, hidden: l.hidden}
}

// Public returns the values that are known to be no secrets.
func (l Launch) Public() []string {
	var values []string
	for _, pair := range l.Env {
		name, value, _ := strings.Cut(pair, "=")
		if l.showVariable(pair) == pair || l.hidden[name] == shownDummy && (!l.private || value == dummy(name, "")) {
			values = append(values, value)
		}
	}
	for i, arg := range l.showArgs(l.args, l.hidden[""]) {
		if l.hidden[""] == "" && arg == l.args[i] {
			values = append(values, arg)
		}
	}
	return values
}

func (l Launch) index(name string) int {
	prefix := name + "="
	return slices.IndexFunc(l.Env, func(pair string) bool { return strings.HasPrefix(pair, prefix) })
}

func (l Launch) variable(name string) string {
	if i := l.index(name); i >= 0 {
		return l.Env[i][len(name+"="):]
	}
	return ""
}

// The limits of one launch. The largest real ones have about 100 variables.
const (
	maxSettings = 1000
	// maxFilled bounds the bytes that references bring in, which could otherwise
	// double with each variable.
	maxFilled = 32 << 10
)

func (l *Launch) passLimit() {
	l.filled, l.Unread = maxFilled+1, []string{fmt.Sprintf("settings past the limit of %d, or %d KiB", maxSettings, maxFilled>>10)}
}

// fill returns what a reference stands for, or nothing once that is past the limit.
func (l *Launch) fill(lookUp func() []string) []string {
	if l.filled > maxFilled {
		return nil
	}
	values := lookUp()
	l.filled += len(strings.Join(values, ",")) + maxFilled/maxSettings
	if l.filled > maxFilled {
		l.passLimit()
		return nil
	}
	return values
}

// expand replaces $NAME and ${NAME} by the launch's own variables.
func (l *Launch) expand(text string) string {
	return os.Expand(text, func(name string) string {
		return strings.Join(l.fill(func() []string { return []string{l.variable(name)} }), "")
	})
}

func (l *Launch) set(name, value string) {
	delete(l.hidden, name)
	if len(l.Env) >= maxSettings {
		l.passLimit()
	} else if i := l.index(name); i >= 0 {
		l.Env[i] = name + "=" + value
	} else if name != "" && !strings.Contains(name, "=") {
		l.Env = append(l.Env, name+"="+value)
	}
}

const shownDummy = "<dummy>"

// setDummy sets a variable whose value the record leaves to its user.
func (l *Launch) setDummy(name, value string) {
	l.set(name, value)
	l.hide(name, shownDummy)
}

func (l *Launch) hide(name, shown string) {
	if l.hidden == nil {
		l.hidden = map[string]string{}
	}
	l.hidden[name] = shown
}

func (l Launch) showVariable(pair string) string {
	name, value, _ := strings.Cut(pair, "=")
	if l.private && !secret.Harmless(name, value) {
		value = secret.Redacted
	}
	return name + "=" + cmp.Or(l.hidden[name], secret.Redact(name, value))
}

func (l Launch) showArgs(args []string, hidden string) []string {
	switch {
	case hidden != "" && len(args) > 0:
		return []string{hidden}
	case l.private:
		args, _ = secret.Placeholders(args, l.Env)
	}
	return secret.RedactArgs(args)
}

// shownLaunch is a launch without its secrets.
type shownLaunch struct {
	Env        []string `json:"env,omitempty"`
	Entrypoint []string `json:"entrypoint,omitempty"`
	WorkingDir string   `json:"workingDir,omitempty"`
	Args       []string `json:"args,omitempty"`
	Unread     []string `json:"unread,omitempty"`
}

func (l Launch) shown() shownLaunch {
	shown := shownLaunch{Entrypoint: l.showArgs(l.Entrypoint, ""), WorkingDir: l.WorkingDir, Args: l.showArgs(l.args, l.hidden[""]), Unread: l.Unread}
	for _, pair := range l.Env {
		shown.Env = append(shown.Env, l.showVariable(pair))
	}
	return shown
}

// MarshalJSON writes env, entrypoint, workingDir, args and unread.
func (l Launch) MarshalJSON() ([]byte, error) { return json.Marshal(l.shown()) }

// String spells the launch as flags, as in "-e TOKEN=<dummy> -- --read-only".
func (l Launch) String() string {
	var words []string
	add := func(flag string, values ...string) {
		if len(values) > 0 {
			words = append(words, flag)
		}
		for _, value := range values {
			if value == "" || strings.ContainsAny(value, " \t\n\"'") {
				value = strconv.Quote(value)
			}
			words = append(words, value)
		}
	}
	shown := l.shown()
	for _, pair := range shown.Env {
		add("-e", pair)
	}
	add("--entrypoint", shown.Entrypoint...)
	if l.WorkingDir != "" {
		add("--workdir", l.WorkingDir)
	}
	add("--", shown.Args...)
	if l.Unread != nil {
		words = append(words, "(not applied: "+strings.Join(l.Unread, ", ")+")")
	}
	return strings.Join(words, " ")
}

// An input is a value that a record declares for its user to give. The formats
// spell the same few facts about one in many ways.
type input struct {
	name string
	node *document.Node
	// required is for a format that says so outside the node.
	required bool
}

func (in input) is(keys ...string) bool { return in.node.First(keys...).Text() == "true" }
func (in input) isSecret() bool         { return in.is("isSecret", "is_secret", "secret", "sensitive") }
func (in input) isRequired() bool {
	return in.required || in.is("isRequired", "is_required", "required")
}

// values returns the input's value or default, which may be a list. Failing
// those, one that is required has a dummy.
func (in input) values() (values []string, isDummy bool) {
	for _, key := range []string{"value", "default"} {
		if values := in.node.Get(key).Texts(); values != nil {
			return values, false
		}
	}
	if !in.isRequired() {
		return nil, false
	}
	for _, key := range []string{"example", "examples", "placeholder", "choices", "enum"} {
		if values := in.node.Get(key).Texts(); values != nil && !secret.IsReference(values[0]) {
			return values[:1], in.isSecret()
		}
	}
	return []string{dummy(in.name, in.node.First("format", "type").Text())}, true
}

// setInput sets a variable to the value of an input, if it has one.
func (l *Launch) setInput(name string, in input) {
	if values, isDummy := in.values(); isDummy {
		l.setDummy(name, values[0])
	} else if values != nil {
		l.set(name, strings.Join(values, ","))
	}
}

const (
	plainDummy  = "placeholder"
	dummyFolder = "/tmp" // which nearly every image has
)

// dummy returns a value of the shape that a setting's type or name calls for,
// since servers check that before they list their tools.
func dummy(name, kind string) string {
	words := append([]string{""}, prose.Words(name)...)
	has := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool {
			return kind == ending || strings.HasSuffix(words[len(words)-1], ending)
		})
	}
	switch {
	case kind == "boolean":
		return "false"
	case kind == "number", kind == "integer", slices.Contains(words, "port"):
		return "1"
	case has("url", "uri", "endpoint"):
		return "https://example.invalid"
	case has("host", "hostname", "domain"):
		return "example.invalid"
	case has("email"):
		return "user@example.invalid"
	case has("filepath", "path", "paths", "dir", "directory", "directories", "folder"):
		return dummyFolder
	}
	return plainDummy
}
