package launch

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

// utilities are never the server, and change no file that they do not name.
var utilities = strings.Fields("awk base64 basename cat chgrp chmod chown cp curl cut date df dig dirname env envsubst find getent grep groupmod head " +
	"hostname id install jq kill ln logger ls mkdir mktemp mv nc openssl pg_isready pgrep ping printenv ps pwd readlink realpath rm sed seq " +
	"sleep sort stat tail tee touch tr uname update-ca-certificates usermod wc wget which whoami xargs Xvfb")

// escapes are the signs, in a command line, that a utility runs or writes more.
var escapes = map[string][]string{"env": {" "}, "xargs": {" "}, "find": {" -delete", " -exec"}, "awk": {">", "|", "system", " -f", " -i"}}

// isUtility also holds of a program that only prints its version.
func isUtility(argv []string) bool {
	name := path.Base(argv[0])
	if len(argv) == 2 && argv[1] == "--version" && launcherFor(name) != nil {
		return true
	}
	doesMore := slices.ContainsFunc(escapes[name], func(sign string) bool { return strings.Contains(strings.Join(argv, " "), sign) })
	return slices.Contains(utilities, name) && !doesMore
}

// touch notes that a script changes what is at a path, or below it.
func (sh *shell) touch(s *state, name string) {
	known, _, vague := strings.Cut(imagefs.Abs(s.dir, name), Unread)
	if strings.HasPrefix(name, Unread) {
		known = "/"
	} else if vague {
		known = path.Dir(known + "_")
	}
	sh.fs.Touch(known)
}

// peek returns what is known to be at a path, or nil.
func (sh *shell) peek(s *state, name string) (info fs.FileInfo) {
	name = imagefs.Abs(s.dir, name)
	if !sh.fs.Unsettled(name) {
		info, _ = sh.fs.Peek(name)
	}
	return info
}

// redirect notes the file that a statement's output goes to.
func (sh *shell) redirect(s *state, r *syntax.Redirect) {
	if op := r.Op.String(); strings.Contains(op, ">") && op != ">&" {
		sh.touch(s, sh.literal(s, r.Word))
	}
}

// written returns the paths that a utility may change.
func (sh *shell) written(s *state, argv []string) []string {
	name := path.Base(argv[0])
	switch name {
	case "cp", "install", "ln", "mv":
		return sh.copied(s, argv)
	case "mkdir", "touch":
		_, operands := parseMixed(argv[1:], "-m")
		return slices.DeleteFunc(operands, func(operand string) bool {
			return sh.peek(s, operand) != nil
		})
	case "sed":
		flags, operands := parseMixed(argv[1:], "-e -f")
		if slices.ContainsFunc(flags, func(o option) bool { return strings.Contains(o.name, "i") }) {
			return operands
		}
	case "rm", "tee":
		_, operands := parseMixed(argv[1:], "")
		return operands
	case "curl", "wget", "sort", "openssl":
		for i, arg := range argv[1:] {
			// The flag may end a cluster, as in -sSo.
			output := arg == "-out" || arg == "--output" || strings.HasPrefix(arg, "-") && strings.ContainsAny(arg[len(arg)-1:], "oO")
			if output && name == "curl" && strings.HasSuffix(arg, "O") {
				return []string{"."}
			} else if output && i+2 < len(argv) {
				return argv[i+2 : i+3]
			}
		}
		if name == "wget" && !slices.ContainsFunc(argv, func(arg string) bool { return arg == "--spider" || strings.HasSuffix(arg, "O-") }) {
			return []string{"."}
		}
	}
	return nil
}

func (sh *shell) copied(s *state, argv []string) (paths []string) {
	flags, operands := parseMixed(argv[1:], "-m -o -g")
	if len(operands) < 2 || flags.has("-t", "-T", "-d") {
		return append(operands, ".")
	}
	sources, target := operands[:len(operands)-1], operands[len(operands)-1]
	if path.Base(argv[0]) == "mv" {
		paths = slices.Clone(sources)
	}
	if info := sh.peek(s, target); info == nil || !info.IsDir() {
		return append(paths, target)
	}
	for _, source := range sources {
		paths = append(paths, target+"/"+path.Base(source))
	}
	return paths
}
