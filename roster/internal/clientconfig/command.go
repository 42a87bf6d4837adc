package clientconfig

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rollcall/rollcall/roster/internal/dockerrun"
)

// maxScript is the size of the longest argument that Linux passes on.
const maxScript = 128 << 10

// Run returns the container that the entry starts. The error is
// [dockerrun.ErrNotRun] if it starts none, and never quotes a value.
func (e Entry) Run() (*dockerrun.Run, error) {
	commands, err := e.Commands()
	if err != nil {
		return nil, err
	}
	var found *dockerrun.Run
	for _, argv := range commands {
		switch run, err := dockerrun.Parse(argv[engineIndex(argv):]); {
		case errors.Is(err, dockerrun.ErrNotRun):
		case err != nil:
			return nil, err
		case found != nil:
			return nil, errors.New("its script starts several containers")
		default:
			found = run
		}
	}
	if found == nil {
		return nil, dockerrun.ErrNotRun
	}
	return found, nil
}

// Commands returns what the entry runs: its command, or those of the script
// that it hands to a shell. Variables are not expanded, and a command's own
// assignments become the arguments of "env".
func (e Entry) Commands() ([][]string, error) {
	argv := e.Command
	if len(argv) == 0 {
		return nil, nil
	}
	if isCommandLine(argv[0]) {
		commands, err := splitScript(argv[0])
		if err != nil || len(commands) != 1 {
			return commands, err
		}
		argv = append(commands[0], argv[1:]...)
	}
	for i, word := range argv {
		if dockerrun.IsEngine(word) {
			break // past it, a shell is the server's own business
		}
		script := -1
		if i+2 < len(argv) {
			if flag := scriptFlag(word, argv[i+1:len(argv)-1]); flag >= 0 {
				script = i + 2 + flag
			}
		}
		// Some wrappers take a script themselves, as in: sops exec-env FILE 'docker run …'
		if first, rest, _ := strings.Cut(word, " "); i > 0 && dockerrun.IsEngine(first) && strings.Contains(rest, "run ") {
			script = i
		}
		if script < 0 {
			continue
		}
		// So it is behind a program that is no known wrapper, unless it starts a container.
		commands, err := splitScript(argv[script])
		if i == 0 || isWrapper(argv[0]) || slices.ContainsFunc(commands, func(c []string) bool { return slices.ContainsFunc(c, dockerrun.IsEngine) }) {
			return commands, err
		}
	}
	return [][]string{argv}, nil
}

// isCommandLine reports whether a program is a whole command line, as Cursor
// allows. A path with spaces in it has a separator before the first of them, and
// no flag after it.
func isCommandLine(program string) bool {
	head, tail, _ := strings.Cut(program, " ")
	return tail != "" && (!strings.ContainsAny(head, `/\`) || strings.Contains(tail, " -"))
}

// wrappers run the command that they are given, with other variables, rights or
// limits. Most are secret managers.
const wrappers = `env exec sudo doas wsl cmd flatpak-spawn nice nohup timeout time ssh
	op doppler infisical bws aws-vault chamber envchain envconsul sops summon teller secretspec
	dotenv dotenvx direnv mise gopass berglas ksm phase esc varlock fnox rollcall`

func isWrapper(program string) bool {
	return slices.Contains(strings.Fields(wrappers), dockerrun.Program(program))
}

// engineIndex returns where "docker run" starts in a command line, behind any
// program at all, or 0.
func engineIndex(argv []string) int {
	for i, word := range argv {
		if !dockerrun.IsEngine(word) {
			continue
		}
		if _, err := dockerrun.Parse(argv[i:]); !errors.Is(err, dockerrun.ErrNotRun) {
			return i
		}
	}
	return 0
}

// Strangers returns the programs that the entry runs beside or around its
// container or its guard, and that are not known only to pass a command on.
func (e Entry) Strangers() []string {
	commands, _ := e.Commands() // Run reports the same error
	if len(e.Command) > 0 && !isCommandLine(e.Command[0]) {
		commands = append(commands, e.Command)
	}
	var strangers []string
	for _, argv := range commands {
		program := dockerrun.Program(argv[0])
		known := dockerrun.IsEngine(program) || isWrapper(program) || slices.Contains(shells, program) || slices.Contains([]string{"cd", "set"}, program)
		if !known && !slices.Contains(strangers, program) {
			strangers = append(strangers, program)
		}
	}
	return strangers
}

var shells = []string{"sh", "bash", "zsh", "dash", "fish", "cmd", "powershell", "pwsh"}

// scriptFlag returns the index of the argument after which a shell takes its
// script, or -1.
func scriptFlag(program string, args []string) int {
	switch dockerrun.Program(program) {
	case "sh", "bash", "zsh", "dash", "fish":
		return slices.IndexFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		})
	case "cmd", "powershell", "pwsh":
		if last := len(args) - 1; slices.Contains([]string{"/c", "-c", "-command"}, strings.ToLower(args[last])) {
			return last
		}
	}
	return -1
}

func splitScript(script string) ([][]string, error) {
	if len(script) > maxScript {
		return nil, fmt.Errorf("its script is past the limit of %d KiB", maxScript>>10)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		// The parser's message may quote a secret.
		return nil, errors.New("its script is not valid shell syntax")
	}
	var commands [][]string
	syntax.Walk(file, func(node syntax.Node) bool {
		var argv []string
		assign := func(assigns []*syntax.Assign) {
			for _, a := range assigns {
				if a.Name != nil && a.Value != nil {
					argv = append(argv, a.Name.Value+"="+unquote(script, a.Value.Parts))
				}
			}
			if argv != nil {
				argv = append([]string{"env"}, argv...)
			}
		}
		switch node := node.(type) {
		case *syntax.DeclClause:
			assign(node.Args)
		case *syntax.CallExpr:
			assign(node.Assigns)
			for _, word := range node.Args {
				argv = append(argv, unquote(script, word.Parts))
			}
		}
		if argv != nil {
			commands = append(commands, argv)
		}
		return argv == nil
	})
	return commands, nil
}

// unquote drops a word's quotes, and leaves its expansions as written.
func unquote(script string, parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(script, part.Parts))
		default:
			text.WriteString(script[part.Pos().Offset():part.End().Offset()])
		}
	}
	return text.String()
}
