// Package dockerrun reads the argument list of a "docker run" or "podman run"
// command. It starts nothing, and its errors quote no values.
package dockerrun

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrNotRun means that the command does something other than start a container.
var ErrNotRun = errors.New("not a docker run or podman run command")

// A Run is one command that starts a container.
type Run struct {
	// Image is as written, so it may hold a variable or a placeholder.
	Image string
	// Args follow the image, and replace its Cmd.
	Args []string
	// Flags are all those between "run" and the image, in order.
	Flags []Flag
}

// A Flag has its long name, without dashes, however it was spelled. A switch
// has the value "true" unless it was given another.
type Flag struct{ Name, Value string }

// Parse reads a command line, program first. It looks through wrappers that
// pass their arguments on, such as sudo, env, wsl and "cmd /c".
func Parse(argv []string) (*Run, error) {
	args, err := subcommand(argv, "container", "run")
	if err != nil {
		return nil, err
	}
	flags, args, err := runFlags().parse(args)
	if err != nil {
		return nil, err
	}
	if len(args) == 0 {
		return nil, errors.New("the run command names no image")
	}
	return &Run{Image: args[0], Args: args[1:], Flags: flags}, nil
}

// Pulled returns the image of a "docker pull" command line, or "".
func Pulled(argv []string) string {
	args, err := subcommand(argv, "image", "pull")
	if err == nil {
		_, args, err = pullFlags().parse(args)
	}
	if err != nil || len(args) == 0 {
		return ""
	}
	return args[0]
}

// subcommand returns what follows "docker [flags] [group] verb".
func subcommand(argv []string, group, verb string) ([]string, error) {
	start := slices.IndexFunc(argv, IsEngine)
	wrappers := []string{"sudo", "doas", "env", "exec", "wsl", "cmd", "flatpak-spawn"}
	if start < 0 || start > 0 && !slices.Contains(wrappers, Program(argv[0])) {
		return nil, ErrNotRun
	}
	_, args, err := globalFlags().parse(argv[start+1:])
	if err != nil && slices.Contains(argv, verb) {
		return nil, err
	}
	if len(args) > 0 && args[0] == group {
		args = args[1:]
	}
	if len(args) == 0 || args[0] != verb {
		return nil, ErrNotRun
	}
	return args[1:], nil
}

// IsEngine reports whether a program takes "run" as docker does.
func IsEngine(program string) bool {
	return slices.Contains([]string{"docker", "podman", "nerdctl"}, Program(program))
}

// Program is a command's name without its folder, on any operating system.
func Program(path string) string {
	// A variable may end in the separator, or be it, as ${/} is.
	name := path[strings.LastIndexAny(strings.TrimSuffix(path, "}"), `/\}`)+1:]
	return strings.TrimSuffix(strings.ToLower(name), ".exe")
}

// parse reads flags up to the first other argument, as spf13/pflag does for
// both programs. An unknown flag is an error unless "=" shows where it ends,
// since a guess could mistake a value for the image.
func (set flagSet) parse(args []string) (flags []Flag, rest []string, err error) {
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
		word := args[0]
		args = args[1:]
		if word == "--" {
			break
		}
		for word != "" {
			// A word is one long flag, or a row of short ones.
			name, tail := word[1:2], word[2:]
			long := name == "-"
			if long {
				name, _, _ = strings.Cut(tail, "=")
				tail = tail[len(name):]
			}
			spec, known := set[name]
			value, attached := strings.CutPrefix(tail, "=")
			word = ""
			switch {
			case !known && long && attached:
				spec.name = name
			case !known:
				name, _, _ = strings.Cut(name, " ")
				return nil, nil, fmt.Errorf("cannot tell the image, because the flag %q is unknown or shares an argument with its value", name)
			case attached, spec.takesValue && tail != "":
			case !spec.takesValue:
				value = "true"
				if tail != "" {
					word = "-" + tail
				}
			case len(args) == 0:
				return nil, nil, fmt.Errorf("the flag --%s has no value", spec.name)
			default:
				value, args = args[0], args[1:]
			}
			flags = append(flags, Flag{spec.name, value})
		}
	}
	return flags, args, nil
}

// Values returns every value given to a flag, by its long name.
func (r *Run) Values(name string) []string {
	var values []string
	for _, flag := range r.Flags {
		if flag.Name == name {
			values = append(values, flag.Value)
		}
	}
	return values
}

// Value returns the last value given to a flag, by its long name.
func (r *Run) Value(name string) (value string, given bool) {
	values := r.Values(name)
	if len(values) == 0 {
		return "", false
	}
	return values[len(values)-1], true
}

// A Variable is one --env flag.
type Variable struct {
	Name, Value string
	// Inherited is true for "-e NAME", which takes the caller's value.
	Inherited bool
}

// Env returns the variables that the command sets, in order.
func (r *Run) Env() []Variable {
	var env []Variable
	for _, setting := range r.Values("env") {
		// "-e NAME=value" as one argument leaves a space before the name.
		name, value, set := strings.Cut(setting, "=")
		env = append(env, Variable{strings.TrimSpace(name), value, !set})
	}
	return env
}

// A Mount is one --volume or --mount flag.
type Mount struct {
	// Source is a path on the host or the name of a volume, if there is one.
	Source, Target string
	ReadOnly       bool
}

// Mounts returns what the command mounts, in order.
func (r *Run) Mounts() []Mount {
	var mounts []Mount
	for _, flag := range r.Flags {
		switch flag.Name {
		case "volume":
			mounts = append(mounts, parseVolume(strings.TrimSpace(flag.Value)))
		case "mount":
			mounts = append(mounts, parseMount(flag.Value))
		}
	}
	return mounts
}

// parseVolume reads [SOURCE:]TARGET[:OPTIONS]. The colons of a drive letter
// and of a variable such as ${env:HOME} separate nothing.
func parseVolume(spec string) Mount {
	var parts []string
	start, inVariable := 0, false
	for i, c := range spec {
		drive := i == start+1 && (strings.HasPrefix(spec[i:], `:\`) ||
			strings.HasPrefix(spec[i:], ":/") && strings.Contains(spec[i+1:], ":/"))
		switch {
		case c == '{' || c == '}':
			inVariable = c == '{'
		case c == ':' && !inVariable && !drive:
			parts, start = append(parts, spec[start:i]), i+1
		}
	}
	parts = append(parts, spec[start:])
	if len(parts) == 1 {
		return Mount{Target: spec}
	}
	readOnly := len(parts) > 2 && slices.Contains(strings.Split(parts[2], ","), "ro")
	return Mount{parts[0], parts[1], readOnly}
}

func parseMount(spec string) Mount {
	var mount Mount
	for field := range strings.SplitSeq(spec, ",") {
		key, value, _ := strings.Cut(strings.Trim(field, `" `), "=")
		switch strings.ToLower(key) {
		case "source", "src":
			mount.Source = value
		case "target", "dst", "destination":
			mount.Target = value
		case "readonly", "ro":
			mount.ReadOnly = value != "false" && value != "0"
		}
	}
	return mount
}
