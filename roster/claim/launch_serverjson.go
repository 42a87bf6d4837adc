package claim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// packageLaunch reads an OCI package of a server.json.
func packageLaunch(p *document.Node) Launch {
	var l Launch
	for _, node := range p.First("environmentVariables", "environment_variables").Items() {
		name := node.Get("name").Text()
		if value, isDummy := l.packageValue(input{name: name, node: node}); isDummy {
			l.setDummy(name, value)
		} else if value != "" {
			l.set(name, value)
		}
	}
	// These are meant to be the flags of "docker run", and some are its whole command.
	flags := l.packageArguments(p.First("runtimeArguments", "runtime_arguments"))
	flags = flags[slices.Index(flags, "run")+1:]
	const image = "\x00"
	run, err := dockerrun.Parse(slices.Concat([]string{"docker", "run"}, flags, []string{image}))
	if err != nil {
		l.Unread = append(l.Unread, "its runtimeArguments")
	} else {
		run.Args = slices.DeleteFunc(run.Args, func(arg string) bool { return arg == image })
		l.addRun(run, nil)
	}
	args := l.packageArguments(p.First("packageArguments", "package_arguments"))
	l.args = append(l.args, args...)
	return l
}

// packageValue returns the value of an input with its {variables} filled in, or ""
// if it has none.
func (l *Launch) packageValue(in input) (value string, isDummy bool) {
	values, isDummy := in.values()
	isSet := true
	value = variablePattern().ReplaceAllStringFunc(strings.Join(values, ","), func(reference string) string {
		filled := l.fill(func() []string {
			name := strings.Trim(reference, "{}")
			node := in.node.Get("variables", name)
			if node == nil {
				return []string{reference}
			}
			values, made := input{name: name, node: node, required: in.isRequired()}.values()
			isDummy = isDummy || made
			return values
		})
		isSet = isSet && filled != nil
		return strings.Join(filled, ",")
	})
	if !isSet {
		return "", false
	}
	return value, isDummy
}

var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]+\}`) })

func (l *Launch) packageArguments(list *document.Node) []string {
	var args []string
	for _, node := range list.Items() {
		flag := ""
		if node.Get("type").Text() != "positional" {
			flag = node.Get("name").Text()
		}
		in := input{name: cmp.Or(node.First("valueHint", "value_hint").Text(), flag), node: node}
		value, _ := l.packageValue(in)
		isSwitch := node.Get("format").Text() == "boolean"
		takesValue := !isSwitch && (in.isSecret() || node.First("value", "default", "format", "choices", "placeholder", "valueHint", "value_hint") != nil)
		// A flag that is described, and neither required nor set, is only offered.
		isOffered := !in.isRequired() && node.First("description", "isRequired", "is_required", "format") != nil
		switch {
		case flag == "" && value != "":
			args = append(args, value)
		case flag == "":
		case isSwitch && node.First("value", "default") != nil:
			if strings.EqualFold(value, "true") {
				args = append(args, flag)
			}
		case !takesValue && !isOffered, node.Get("value").Is(document.String) && node.Get("value").Text() == "" && value == "" && !isOffered:
			args = append(args, flag)
		case !takesValue || value == "":
		case strings.HasSuffix(flag, "="):
			args = append(args, flag+value)
		default:
			args = append(args, flag, value)
		}
	}
	return args
}
