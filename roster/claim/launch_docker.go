package claim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// dockerLaunch reads a server.yaml, or a server of a catalogue or a label, as
// Docker's gateway starts it. What a user would configure has its default, or else
// the example with which Docker's registry lists a server's tools.
func dockerLaunch(server *document.Node) Launch {
	l := Launch{expands: true}
	config := server.Get("config")
	// The gateway sets every secret, and few records say which are required.
	for _, node := range cmp.Or(server.Get("secrets"), config.Get("secrets")).Items() {
		if name := node.Get("env").Text(); node.Get("required").Text() != "false" {
			values, _ := input{name: name, node: node, required: true}.values()
			l.setDummy(name, values[0])
		}
	}
	t := templates{launch: &l, schema: config.Get("parameters"), examples: map[string]string{}}
	if schemas := config.Items(); len(schemas) > 0 {
		t.schema = schemas[0]
	}
	variables := cmp.Or(server.Get("env"), config.Get("env")).Items()
	for _, node := range variables {
		if example := node.Get("example").Text(); example != "" {
			t.examples[node.Get("value").Text()] = example
		}
	}
	setVariable := func(name, text, example string) {
		values, isDummy := t.expand(text)
		value := strings.Join(values, ",")
		if !strings.Contains(text, "{{") {
			value = cmp.Or(l.expand(text), example)
		}
		switch {
		case value == "":
		case isDummy, strings.Contains(text, "$"), value == example && secret.IsName(name):
			l.setDummy(name, value)
		default:
			l.set(name, value)
		}
	}
	for _, node := range variables {
		setVariable(node.Get("name").Text(), node.Get("value").Text(), node.Get("example").Text())
	}
	for _, field := range server.Get("run", "env").Fields() {
		setVariable(field.Key, field.Value.Text(), "")
	}
	for _, arg := range cmp.Or(server.Get("command"), server.Get("run", "command")).Items() {
		values, _ := t.expand(arg.Text())
		l.args = append(l.args, values...)
		l.expand(strings.Join(values, " ")) // to learn now if that is past the limit
	}
	return l
}

// templates fills in {{server.parameter|function}}.
type templates struct {
	launch *Launch
	schema *document.Node
	// examples holds, by its text, the example of each variable's value.
	examples map[string]string
}

var templatePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{.*?\}\}`) })

// expand returns several values for a text that is one template of a list.
func (t templates) expand(text string) (values []string, isDummy bool) {
	if text != "" && templatePattern().FindString(text) == text {
		return t.lookUp(text)
	}
	isOpen := false
	filled := templatePattern().ReplaceAllStringFunc(text, func(template string) string {
		values, made := t.lookUp(template)
		isDummy, isOpen = isDummy || made, isOpen || made || values == nil
		return strings.Join(values, ",")
	})
	if example := t.examples[text]; isOpen && example != "" {
		return []string{example}, false
	}
	return []string{filled}, isDummy
}

func (t templates) lookUp(template string) (values []string, isDummy bool) {
	values = t.launch.fill(func() []string {
		values, isDummy = t.evaluate(template)
		return values
	})
	return values, isDummy
}

func (t templates) evaluate(template string) (values []string, isDummy bool) {
	parts := strings.Split(strings.Trim(template, "{} "), "|")
	in := input{node: t.schema}
	// The first step of the path is the server's name.
	for _, key := range strings.Split(strings.TrimSpace(parts[0]), ".")[1:] {
		in = input{name: key, node: in.node.Get("properties", key), required: slices.Contains(in.node.Get("required").Texts(), key)}
	}
	values, isDummy = in.values()
	if example := t.examples[template]; example != "" && in.node.Get("default") == nil {
		values, isDummy = []string{example}, false
	}
	for _, function := range parts[1:] {
		name, argument, _ := strings.Cut(strings.TrimSpace(function), ":")
		switch {
		case values == nil && name == "or" && argument != "[]":
			values = []string{argument}
		case values == nil:
		case name == "first":
			values = values[:1]
		case name == "last":
			values = values[len(values)-1:]
		case name == "volume-target": // nothing is mounted
			values = []string{dummyFolder}
		}
	}
	return values, isDummy
}
