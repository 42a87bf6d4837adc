package claim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/dockerrun"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// packageLaunch reads an OCI package of a server.json.
func packageLaunch(p *document.Node) Launch {
	var l Launch
	for _, node := range p.First("environmentVariables", "environment_variables").Items() {
		name := node.Get("name").Text()
		if value, isDummy := packageValue(input{name: name, node: node}); isDummy {
			l.setDummy(name, value)
		} else if value != "" {
			l.set(name, value)
		}
	}
	// These are meant to be the flags of "docker run", and some are its whole command.
	flags := packageArguments(p.First("runtimeArguments", "runtime_arguments"))
	flags = flags[slices.Index(flags, "run")+1:]
	const image = "\x00"
	run, err := dockerrun.Parse(slices.Concat([]string{"docker", "run"}, flags, []string{image}))
	if err != nil {
		l.Unread = append(l.Unread, "its runtimeArguments")
	} else {
		run.Args = slices.DeleteFunc(run.Args, func(arg string) bool { return arg == image })
		l.addRun(run, nil)
	}
	l.args = append(l.args, packageArguments(p.First("packageArguments", "package_arguments"))...)
	return l
}

// packageValue returns the value of an input with its {variables} filled in, or ""
// if it has none.
func packageValue(in input) (value string, isDummy bool) {
	values, isDummy := in.values()
	value = strings.Join(values, ",")
	variables := in.node.Get("variables").Fields()
	var pairs []string
	for _, field := range variables[:min(len(variables), maxSettings)] {
		if !strings.Contains(value, "{"+field.Key+"}") {
			continue
		}
		filled, made := input{name: field.Key, node: field.Value, required: in.isRequired()}.values()
		if filled == nil {
			return "", false
		}
		pairs, isDummy = append(pairs, "{"+field.Key+"}", strings.Join(filled, ",")), isDummy || made
	}
	return strings.NewReplacer(pairs...).Replace(value), isDummy
}

func packageArguments(list *document.Node) []string {
	var args []string
	for _, node := range list.Items() {
		flag := ""
		if node.Get("type").Text() != "positional" {
			flag = node.Get("name").Text()
		}
		in := input{name: cmp.Or(node.First("valueHint", "value_hint").Text(), flag), node: node}
		value, _ := packageValue(in)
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
