package launch

import (
	"iter"
	"maps"
	"regexp"
	"strings"
)

var dotenvEntry = regexp.MustCompile(`(?m)^[ \t]*(?:export +)?([\w.-]+)[ \t]*([=:])(?:[ \t]*"([^"]*)"|[ \t]*'([^']*)'|(.*?))(?:[ \t]+#.*)?[ \t]*$`)

// ParseDotenv reads a .env file in the dialect that its readers share. A value on
// which they differ, as they do on $NAME, escapes and an attached #, is [Unread].
func ParseDotenv(text string) iter.Seq2[string, string] {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	return func(yield func(name, value string) bool) {
		for _, match := range dotenvEntry.FindAllStringSubmatch(text, -1) {
			name, separator, double, single, plain := match[1], match[2], match[3], match[4], strings.TrimSpace(match[5])
			value := strings.ReplaceAll(double, `\n`, "\n") + single + plain
			if separator == ":" || strings.ContainsAny(value, `$\`) || strings.ContainsAny(plain, "#`\"'") {
				value = Unread
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

// envFile adds the variables of a .env file that are not set already.
func (r *resolver) envFile(c command, name string) command {
	if !Known(name) || r.fs.Unsettled(c.abs(name)) {
		c.envOpen = true
	} else if file, ok := r.fs.PeekFirst(c.abs(name)); ok {
		data, _ := r.fs.Read(file)
		env := maps.Collect(ParseDotenv(string(data)))
		maps.Copy(env, c.env)
		c.env = env
	}
	return c
}
