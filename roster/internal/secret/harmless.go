package secret

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster/internal/lazy"
)

var (
	flagShape = lazy.Regexp(`^--?[A-Za-z][\w.-]*$`)
	// A number is short or round: a port, a size, a duration, a version or an address.
	numberShape = lazy.Regexp(`^-?(\d{1,5}|\d{1,3}0+|v?\d{1,4}(\.\d{1,4}){1,3}|\d{4}-\d\d-\d\d)([A-Za-z]{1,3}|%)?$`)
	wordShape   = lazy.Regexp(`^([A-Z]?[a-z]{1,14}([A-Z][a-z]{2,13}){0,3}|[A-Z]{1,8}|[a-z]{0,3}\d{1,2}[a-z]?|(python|oauth|http|sqlite|base|node)\d{1,2})$`)
	consonants  = lazy.Regexp(`(?i)[b-df-hj-np-tv-xz]{6}`)
	// Identifiers start in lower case, and seldom say that they are secret.
	passphrase  = lazy.Regexp(`^[A-Z][a-z]+[A-Z]|[a-z][A-Z][a-z]+[A-Z]|(?i:.(secret|passw)|(secret|passw(or)?d)[_-]?(key|value|token|\d))`)
	pathStart   = lazy.Regexp(`^(~|\.\.?|[A-Za-z]:)?[/\\]`)
	hostShape   = lazy.Regexp(`^(?:[a-z][a-z+]*://)?([a-z\d.-]*|\[[\da-f:]+\])(:\d{1,5})?(/.*)?$`)
	placeholder = lazy.Regexp(`^(-[\w.-]+=)?\$\{(\w+)\}$`)
)

// isSwitch reports whether a value turns something on or off, whatever its name.
func isSwitch(value string) bool {
	return len(value) <= 8 && (len(value) <= 3 && strings.Trim(value, "0123456789") == "" ||
		slices.Contains(strings.Fields("true false yes no on off none null auto all required optional enabled disabled oauth stdio http sse"), strings.ToLower(value)))
}

// isWords reports whether text is a few short words, as in "read-only" or "index.js".
func isWords(text string) bool {
	const mostWords, mostBytes = 3, 32
	words := splitWords(text)
	return len(text) <= mostBytes && len(words) <= mostWords && allWords(words) && !passphrase().MatchString(text)
}

func splitWords(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == '_' || r == '.' })
}

func allWords(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !wordShape().MatchString(word) || consonants().MatchString(word) })
}

// isOpaque reports whether text has a stretch that is neither a word nor a number.
func isOpaque(text string) bool {
	return slices.ContainsFunc(splitWords(text), func(word string) bool {
		return len(word) >= shortestUnique && !allWords([]string{word}) && !numberShape().MatchString(word)
	})
}

func isFlag(arg string) bool {
	return flagShape().MatchString(arg) && allWords(splitWords(arg))
}

func isPath(text string) bool {
	if !pathStart().MatchString(text) && !strings.Contains(text, "/") {
		return false
	}
	parts := strings.FieldsFunc(pathStart().ReplaceAllString(text, ""), func(r rune) bool { return strings.ContainsRune(`/\-_. `, r) })
	return allWords(slices.DeleteFunc(parts, numberShape().MatchString))
}

// isAddress accepts a host and port, or a URL that has only those and a path.
func isAddress(text string) bool {
	match := hostShape().FindStringSubmatch(text)
	if match == nil || match[2] == "" && !strings.Contains(text, "://") {
		return false
	}
	host, path := match[1], match[3]
	return (strings.HasPrefix(host, "[") || isPath("/"+host)) && (path == "" || isPath(path))
}

// isPlain reports whether a value is short words, numbers, paths or addresses,
// alone or in a list.
func isPlain(value string) bool {
	const longest = 1000
	return len(value) <= longest && !slices.ContainsFunc(strings.Split(value, ","), func(item string) bool {
		return item != "*" && !isWords(item) && !numberShape().MatchString(item) && !isPath(item) && !isAddress(item)
	})
}

// Harmless reports whether the value of a variable or a flag is plainly no
// secret. The name may be empty.
func Harmless(name, value string) bool {
	if isSwitch(value) {
		return true
	}
	return isPlain(value) && (!IsName(name) || pathStart().MatchString(value))
}

// flagBefore returns the flag whose value args[i] may be, or "".
func flagBefore(args []string, i int) string {
	if i > 0 && flagShape().MatchString(args[i-1]) {
		return args[i-1]
	}
	return ""
}

// splitArg returns the part of args[i] that may be a secret, what precedes that
// in the argument, and the flag that names it. value is "" if all is harmless.
func splitArg(args []string, i int) (prefix, flag, value string) {
	flag, value = flagBefore(args, i), args[i]
	name, rest, assigns := strings.Cut(value, "=")
	switch {
	case isFlag(value) && (strings.HasPrefix(value, "--") || len(value) == 2 || !IsName(flag)):
		return "", "", ""
	case assigns && isFlag(name):
		prefix, flag, value = name+"=", name, rest
	case assigns && name != "" && rest != "" && isWords(name) && !IsName(flag) && Harmless(name, rest):
		return "", "", ""
	}
	if Harmless(flag, value) {
		return "", "", ""
	}
	return prefix, flag, value
}

// Placeholders returns a server's arguments as a file may keep them. Each that is
// not plainly harmless becomes ${NAME}, or --flag=${NAME}, and values holds what
// they stand for. An argument that is the value of a variable in env, which holds
// NAME=value pairs, takes its name. The rest are named after their flag or
// position, and never as a variable in env is.
func Placeholders(args, env []string) (kept []string, values []Value) {
	variables := FromEnv(env)
	taken := map[string]bool{}
	for _, v := range variables {
		taken[v.Name] = true
	}
	kept = slices.Clone(args)
	for i := range args {
		prefix, flag, text := splitArg(args, i)
		if text == "" {
			prefix, text = "", args[i]
			if name, rest, assigns := strings.Cut(text, "="); assigns && isFlag(name) {
				prefix, text = name+"=", rest
			}
			// It is harmless to look at, but a variable may show that it is not.
			if !slices.ContainsFunc(variables, func(v Value) bool { return v.Text == text && !Harmless(v.Name, text) }) {
				continue
			}
		}
		var name string
		if at := slices.IndexFunc(variables, func(v Value) bool { return v.Text == text }); at >= 0 {
			name = variables[at].Name
		} else {
			name = variableFor(flag)
			if name == "" || taken[name] {
				name = cmp.Or(name, "ARG") + "_" + strconv.Itoa(i+1)
			}
			for taken[name] {
				name += "_"
			}
			taken[name] = true
		}
		kept[i] = prefix + "${" + name + "}"
		values = append(values, Value{Name: name, Text: text})
	}
	return kept, values
}

// variableFor turns --api-key into API_KEY. It returns "" for a flag such as -k.
func variableFor(flag string) string {
	if len(flag) <= 2 || !isFlag(flag) {
		return ""
	}
	return strings.ToUpper(strings.Join(nameWord().FindAllString(flag, -1), "_"))
}

// Fill undoes [Placeholders] with the NAME=value pairs of env. It also returns
// the names that env lacks.
func Fill(kept, env []string) (args, missing []string) {
	values := map[string]string{}
	for _, v := range FromEnv(env) {
		values[v.Name] = v.Text
	}
	args = slices.Clone(kept)
	for i, arg := range kept {
		match := placeholder().FindStringSubmatch(arg)
		if match == nil {
			continue
		}
		if value, ok := values[match[2]]; ok {
			args[i] = match[1] + value
		} else if !slices.Contains(missing, match[2]) {
			missing = append(missing, match[2])
		}
	}
	return args, missing
}
