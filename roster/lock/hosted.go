package lock

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/internal/mcp"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// IsHosted reports whether the approval is of a hosted server, and so of no bytes.
func (a *Approval) IsHosted() bool {
	return extract.KindOf(a.Image.Reference) == extract.Hosted
}

// An Endpoint is a hosted server's address and headers, with their secrets.
type Endpoint struct {
	URL    string
	Header http.Header
}

// Hosted returns where an approved hosted server is, with the placeholders filled
// from env, which holds NAME=value pairs. Any headers, written as in
// [Reading.Headers], replace the approved ones.
func (a *Approval) Hosted(env, headers []string) (*Endpoint, error) {
	values := map[string]string{}
	for _, v := range secret.FromEnv(env) {
		values[v.Name] = v.Text
	}
	var wanted []string
	lookup := func(name string) string {
		wanted = append(wanted, name)
		return values[name]
	}
	if headers == nil {
		headers = a.Reading.Headers
	}
	e := &Endpoint{URL: os.Expand(a.Image.Reference, lookup), Header: http.Header{}}
	for i, spec := range headers {
		name, value, err := mcp.ParseHeader(spec, lookup)
		if err != nil && needValues(wanted, env) == nil {
			return nil, fmt.Errorf("header number %d %w", i+1, err)
		}
		e.Header.Add(name, value)
	}
	return e, needValues(wanted, env)
}

// keepURL returns a URL as a lock file may keep it, with a placeholder for each
// part of its path and query that is not plainly harmless, and their names.
func keepURL(rawURL string) (kept string, placeholders []string, err error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Host == "" {
		return "", nil, errors.New("the endpoint's URL is not valid") // err would quote its query
	}
	placeholder := func(name string) string {
		for strings.Contains(kept, "${"+name+"}") {
			name += "_"
		}
		placeholders = append(placeholders, name)
		return "${" + name + "}"
	}
	kept = strings.ToLower(u.Scheme + "://" + u.Host)
	for _, segment := range strings.Split(u.EscapedPath(), "/")[1:] {
		if !secret.Harmless("", strings.TrimPrefix(segment, "@")) {
			segment = placeholder("URL_PATH")
		}
		kept += "/" + segment
	}
	separator := "?"
	for pair := range strings.FieldsFuncSeq(u.RawQuery, func(r rune) bool { return r == '&' }) {
		switch name, value, _ := strings.Cut(pair, "="); {
		case name == "" || !secret.Harmless("", name):
			pair = placeholder("URL_QUERY")
		case !secret.Harmless(name, value):
			pair = name + "=" + placeholder(variableFor(name))
		}
		kept, separator = kept+separator+pair, "&"
	}
	return kept, placeholders, nil
}

// keepHeader is like keepURL for a header as [mcp.ParseHeader] takes it.
func keepHeader(spec string) (kept string, placeholders []string, err error) {
	name, value, err := mcp.ParseHeader(spec, func(variable string) string {
		placeholders = append(placeholders, variable)
		return "${" + variable + "}"
	})
	if err != nil {
		return "", nil, fmt.Errorf("a header %w", err)
	}
	for word := range strings.FieldsSeq(os.Expand(value, func(string) string { return " " })) {
		if !secret.Harmless("", strings.Trim(word, "=;:")) {
			return name + ": ${" + variableFor(name) + "}", []string{variableFor(name)}, nil
		}
	}
	return name + ": " + value, placeholders, nil
}

// variableFor turns api-key into API_KEY.
func variableFor(name string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '_'
		}
		return unicode.ToUpper(r)
	}, name)
}
