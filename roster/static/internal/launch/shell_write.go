package launch

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
)

// utilities are never the server, and change no file that they do not name.
var utilities = strings.Fields("awk base64 basename cat chgrp chmod chown curl cut date df dig dirname env envsubst find getent grep groupmod head " +
	"hostname id jq kill logger ls mkdir mktemp nc openssl pg_isready pgrep ping printenv ps pwd readlink realpath rm sed seq " +
	"sleep sort stat tail tee touch tr uname update-ca-certificates usermod wc which whoami xargs Xvfb")

// doesMore matches the command lines with which a utility runs or writes something.
var doesMore = regexp.MustCompile(`^(?s)(env |xargs |find .*-(delete|exec|fprint)|awk .*([>|]|system|-[fi])|` +
	`sed( .*)? (-\w*i|--in-place)|(curl|sort|openssl)( .*)? (-\w*[oO]|--output|--remote-name))`)

// isUtility also holds of a program that only prints its version.
func isUtility(argv []string) bool {
	name := path.Base(argv[0])
	if len(argv) == 2 && argv[1] == "--version" && launcherFor(name) != nil {
		return true
	}
	line := strings.Join(append([]string{name}, argv[1:]...), " ")
	return slices.Contains(utilities, name) && !doesMore.MatchString(strings.ReplaceAll(line, "-o /dev/null", ""))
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

// redirect notes the file that a statement's output goes to.
func (sh *shell) redirect(s *state, r *syntax.Redirect) {
	if op := r.Op.String(); strings.Contains(op, ">") && op != ">&" {
		sh.touch(s, sh.literal(s, r.Word))
	}
}

// written returns the paths that a utility may change.
func (sh *shell) written(s *state, argv []string) []string {
	_, operands := parseMixed(argv[1:], "-m")
	switch path.Base(argv[0]) {
	case "mkdir", "touch":
		return slices.DeleteFunc(operands, func(operand string) bool {
			name := imagefs.Abs(s.dir, operand)
			if sh.fs.Unsettled(name) {
				return true
			}
			_, exists := sh.fs.Peek(name)
			return exists
		})
	case "rm", "tee":
		return operands
	}
	return nil
}
