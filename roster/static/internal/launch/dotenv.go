package launch

import (
	"maps"
	"strings"
)

// ParseDotenv reads a .env file in the dialect that Node and python-dotenv
// share. Whether ${NAME} expands differs between readers, so a value that has
// one is [Unread].
func ParseDotenv(text string) map[string]string {
	values := map[string]string{}
	for text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"); text != ""; {
		line, rest, _ := strings.Cut(text, "\n")
		name, value, ok := strings.Cut(line, "=")
		name = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(name), "export "))
		if value = strings.TrimLeft(value, " \t"); !ok || name == "" || name[0] == '#' {
			text = rest
			continue
		}
		if quoted := text[len(line)-len(value):]; strings.IndexAny(value, `"'`) == 0 {
			if inner, after, closed := strings.Cut(quoted[1:], quoted[:1]); closed {
				if value = inner; quoted[0] == '"' {
					value = strings.ReplaceAll(inner, `\n`, "\n")
				}
				_, rest, _ = strings.Cut(after, "\n")
			}
		} else {
			value, _, _ = strings.Cut(" "+value, " #")
			value = strings.TrimSpace(value)
		}
		if strings.Contains(value, "${") {
			value = Unread
		}
		values[name], text = value, rest
	}
	return values
}

// envFile adds the variables of a .env file that are not set already.
func (r *resolver) envFile(c command, name string) command {
	if !Known(name) {
		c.envOpen = true
	} else if file, ok := r.fs.PeekFirst(c.abs(name)); ok {
		data, _ := r.fs.Read(file)
		env := ParseDotenv(string(data))
		maps.Copy(env, c.env)
		c.env = env
	}
	return c
}
