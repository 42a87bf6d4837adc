// Package sarif writes findings as SARIF 2.1.0, the format of code scanning
// services. GitHub rejects a whole upload for one result that breaks its rules,
// so [Write] meets them whatever it is given.
package sarif

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/plain"
)

// A Level is how serious a result is.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

// A Rule is a kind of result.
type Rule struct {
	ID      string
	Summary string // one sentence
	Help    string // why it matters; may be empty
}

// A Result is one finding. Its text may be untrusted.
type Result struct {
	Rule    string
	Level   Level
	Message string
	// Path and Line give the place, if there is one. Scanning services show a
	// result beside the code if Path is relative to the repository's root.
	Path string
	Line int
	// Subject, such as an image's reference, stands in for a missing Path.
	Subject string
	// Properties holds further facts, such as digests.
	Properties map[string]any
}

type object = map[string]any

// GitHub's limits.
const (
	maxResults     = 25_000
	maxDescription = 1024 // characters
)

// Write writes one run of the given version of rollcall.
func Write(w io.Writer, version string, rules []Rule, results []Result) error {
	descriptors := make([]object, len(rules))
	for i, rule := range rules {
		help := cmp.Or(rule.Help, rule.Summary)
		descriptors[i] = object{"id": rule.ID, "shortDescription": description(rule.Summary), "fullDescription": description(help), "help": message(help)}
	}
	results = gravest(results)
	workingDir, _ := os.Getwd() // without it, paths stay absolute
	entries := make([]object, len(results))
	for i, result := range results {
		entries[i] = result.entry(workingDir)
	}
	return plain.JSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":    object{"driver": object{"name": "rollcall", "version": version, "rules": descriptors}},
			"results": entries,
		}},
	})
}

// gravest keeps as many results as one run may have. The last says what is left out.
func gravest(results []Result) []Result {
	if len(results) <= maxResults {
		return results
	}
	levels := []Level{Error, Warning, Note}
	kept := slices.SortedStableFunc(slices.Values(results), func(a, b Result) int {
		return slices.Index(levels, a.Level) - slices.Index(levels, b.Level)
	})[:maxResults]
	kept[maxResults-1].Message += fmt.Sprintf("; %d more results are left out, and --format json has them all", len(results)-maxResults)
	return kept
}

func (r Result) entry(workingDir string) object {
	uri, line := r.uri(workingDir), max(r.Line, 1)
	sum := fmt.Sprintf("%.16x", sha256.Sum256([]byte(r.Rule+"\x00"+uri+"\x00"+r.Message)))
	fingerprints := object{"rollcall/v1": sum}
	// The upload action works this one out from the file, where there is one.
	if r.Path == "" {
		fingerprints["primaryLocationLineHash"] = sum
	}
	entry := object{
		"ruleId": r.Rule, "level": r.Level, "message": message(cmp.Or(r.Message, r.Rule)), "partialFingerprints": fingerprints,
		"locations": []object{{"physicalLocation": object{
			"artifactLocation": object{"uri": uri},
			"region":           object{"startLine": line, "startColumn": 1, "endLine": line, "endColumn": 1},
		}}},
	}
	if len(r.Properties) > 0 {
		entry["properties"] = r.Properties
	}
	return entry
}

// uri is relative, or of the file scheme. GitHub refuses any other, which is
// what the colon in an image's reference would make it.
func (r Result) uri(workingDir string) string {
	if r.Path == "" {
		name := strings.Trim(strings.NewReplacer("://", "/", ":", "/").Replace(r.Subject), "./")
		return (&url.URL{Path: filepath.ToSlash(filepath.Clean(cmp.Or(name, "rollcall")))}).String()
	}
	path := filepath.Clean(r.Path)
	if relative, err := filepath.Rel(workingDir, path); err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	uri := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		uri = url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(uri.Path, "/")}
	}
	return uri.String()
}

func description(text string) object {
	if runes := []rune(text); len(runes) > maxDescription {
		text = string(runes[:maxDescription-1]) + "…"
	}
	return message(text)
}

// message escapes what SARIF reads in plain text: [links](…) and {0}
// placeholders (sections 3.11.5 and 3.11.6).
func message(text string) object {
	escaper := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	return object{"text": escaper.Replace(plain.Line(text))}
}
