package secret

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// A Value is something that a server is given.
type Value struct {
	// Name stands for the text where it is masked, as in ${Name}. If it is empty,
	// [Redacted] does.
	Name, Text string
	// Known says that the text is a secret, whatever its name and looks.
	Known bool
}

// FromEnv returns the values of NAME=value pairs.
func FromEnv(env []string) []Value {
	values := make([]Value, len(env))
	for i, pair := range env {
		values[i].Name, values[i].Text, _ = strings.Cut(pair, "=")
	}
	return values
}

// FromArgs returns the arguments that are not plainly harmless.
func FromArgs(args []string) []Value {
	_, values := Placeholders(args, nil)
	return values
}

// FromHeader returns the values of HTTP headers, or of a URL's query.
func FromHeader(header map[string][]string) []Value {
	var values []Value
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, text := range header[name] {
			values = append(values, Value{Name: name, Text: text})
		}
	}
	return values
}

// FromURL returns the parts of a URL that [RedactURL] leaves out.
func FromURL(rawURL string) []Value {
	var values []Value
	if u, err := url.Parse(rawURL); err == nil {
		values = append(FromHeader(u.Query()), Value{Text: u.User.String(), Known: true}, Value{Text: u.Fragment})
	}
	for _, text := range candidates("", rawURL) {
		values = append(values, Value{Text: text, Known: true})
	}
	return values
}

// FromFiles returns the contents of files, each named by its path.
func FromFiles(files map[string][]byte) []Value {
	var values []Value
	for _, path := range slices.Sorted(maps.Keys(files)) {
		values = append(values, Value{Name: path, Text: string(files[path])})
	}
	return values
}

// Given returns the values that a server is started with, but for the variables'
// values and the arguments that public holds.
func Given(env, args []string, mounts map[string][]byte, public []string) []Value {
	isPublic := func(v Value) bool {
		return slices.ContainsFunc(public, func(text string) bool {
			flag, value, _ := strings.Cut(text, "=")
			return text == v.Text || value == v.Text && isFlag(flag)
		})
	}
	return append(slices.DeleteFunc(slices.Concat(FromEnv(env), FromArgs(args)), isPublic), FromFiles(mounts)...)
}

// FoundIn returns what looks like a secret in an image's own Env and command.
func FoundIn(env, command []string) []Value {
	var values []Value
	for _, v := range FromEnv(env) {
		for _, text := range Find(v.Name, v.Text) {
			values = append(values, Value{Name: v.Name, Text: text, Known: true})
		}
	}
	for i, arg := range command {
		for _, text := range Find(flagBefore(command, i), arg) {
			values = append(values, Value{Text: text, Known: true})
		}
	}
	return values
}

// parts passes to add the pieces of a value that a server may repeat alone: what
// looks like a secret in it, the strings of its JSON, its lines and its opaque
// words. known marks those that are surely secret.
func parts(name, text string, add func(text string, known bool)) {
	for _, found := range candidates(name, text) {
		add(found, true)
		if decoded, err := url.PathUnescape(found); err == nil {
			add(decoded, true)
		}
	}
	var data any
	if json.Unmarshal([]byte(text), &data) == nil {
		leaves("", data, func(key, leaf string) {
			if len(leaf) < len(text) {
				add(leaf, IsName(key))
				parts(key, leaf, add)
			}
		})
	}
	for line := range strings.Lines(text) {
		add(strings.TrimSpace(line), false)
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !isWordByte(byte(min(r, 0x7f))) && r != '-' && r != '_' }) {
		if isOpaque(word) {
			add(word, false)
		}
	}
}

func leaves(key string, data any, add func(key, leaf string)) {
	switch data := data.(type) {
	case string:
		add(key, data)
	case []any:
		for _, item := range data {
			leaves(key, item, add)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			leaves(key, data[key], add)
		}
	}
}

// spellings returns text as programs write it in JSON, in quotes and in URLs.
func spellings(text string) []string {
	all := []string{text}
	if len(text) >= shortestUnique {
		all = append(all, base64.RawStdEncoding.EncodeToString([]byte(text)))
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f || !isWordByte(byte(r)) && !strings.ContainsRune("-_.", r) }) {
		return all
	}
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	marshalled, _ := json.Marshal(text) // a string always can be
	goJSON := unquote(string(marshalled))
	plainJSON := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(goJSON)
	var asciiJSON strings.Builder
	for _, unit := range utf16.Encode([]rune(plainJSON)) {
		if unit < 0x80 {
			asciiJSON.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&asciiJSON, `\u%04x`, unit)
		}
	}
	singleQuoted := strings.ReplaceAll(plainJSON, `\"`, `"`)
	form := url.QueryEscape(text)
	percent := strings.ReplaceAll(form, "+", "%20")
	return append(all,
		goJSON, plainJSON, asciiJSON.String(), strings.ReplaceAll(plainJSON, "/", `\/`), unquote(strconv.Quote(plainJSON)),
		singleQuoted, strings.ReplaceAll(singleQuoted, "'", `\'`),
		form, percent, url.PathEscape(text), url.User(text).String(),
		strings.ReplaceAll(percent, "%2F", "/"),                                                          // Python's quote
		strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(percent), // encodeURIComponent
	)
}
