package mcp

import (
	"encoding/base64"
	"errors"
	"net/http"
	"os"
	"strconv"
	"strings"
)

// Header returns the headers that go with a message. The version is "" until
// one is agreed, and the method is "" for an answer.
func Header(version, method, sessionID string) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for name, value := range map[string]string{"MCP-Protocol-Version": version, "Mcp-Method": method, sessionHeader: sessionID} {
		if value != "" {
			header.Set(name, value)
		}
	}
	return header
}

// MirrorParams adds the headers in which a modern request repeats its target,
// and the arguments that a tool's input schema marks with x-mcp-header.
func MirrorParams(header http.Header, target string, schema, arguments map[string]any) {
	if target != "" {
		header.Set("Mcp-Name", headerValue(target))
	}
	properties, _ := schema["properties"].(map[string]any)
	for key, property := range properties {
		property, _ := property.(map[string]any)
		var text string
		switch value := arguments[key].(type) {
		case map[string]any:
			MirrorParams(header, "", property, value)
			continue
		case string:
			text = value
		case bool:
			text = strconv.FormatBool(value)
		case float64:
			text = strconv.FormatFloat(value, 'f', -1, 64)
		default:
			continue
		}
		if name, _ := property["x-mcp-header"].(string); name != "" {
			header.Set("Mcp-Param-"+name, headerValue(text))
		}
	}
}

// headerValue wraps in base64 a text that a header cannot carry as it is.
func headerValue(text string) string {
	const prefix, suffix = "=?base64?", "?="
	unsafe := strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || text != strings.TrimSpace(text) || strings.HasPrefix(text, prefix) && strings.HasSuffix(text, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(text)) + suffix
	}
	return text
}

// ParseHeader reads "Name: text with $VARIABLE" or "Name=VARIABLE". Values come
// from variables because other users can read a command line. Its errors
// continue a sentence about the header, and quote nothing of it.
func ParseHeader(spec string, lookup func(variable string) string) (name, value string, err error) {
	at := strings.IndexAny(spec, ":=")
	if at < 1 || strings.ContainsFunc(spec[:at], func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", "", errors.New("does not start with a header's name")
	}
	name, value = spec[:at], strings.TrimSpace(spec[at+1:])
	if spec[at] == '=' && !strings.Contains(value, "$") {
		value = "${" + value + "}"
	}
	var taken, unset bool
	value = os.Expand(value, func(variable string) string {
		found := strings.TrimSpace(lookup(variable))
		taken, unset = true, unset || found == ""
		return found
	})
	switch {
	case !taken:
		return "", "", errors.New("takes no variable")
	case unset:
		return "", "", errors.New("names a variable that is not set")
	}
	return name, value, nil
}
