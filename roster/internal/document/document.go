// Package document reads the files that users bring: text in the encodings
// that editors save, and JSON (with comments), YAML and TOML as one tree with
// line numbers. A [File] changes one in place, and keeps every other byte.
//
// Errors give a position and a cause but never quote the file, whose values
// may be secrets.
package document

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on one file.
const (
	MaxSize   = 64 << 20  // bytes
	MaxDepth  = 200       // levels of nesting
	MaxValues = 4_000_000 // values, counting each use of a YAML alias in full
)

// ErrLimit is wrapped by the error for a file that is past a limit.
var ErrLimit = errors.New("past the limit")

var (
	errTooLarge = fmt.Errorf("the file is %w of %d MiB", ErrLimit, MaxSize>>20)
	errTooDeep  = fmt.Errorf("nesting is %w of %d levels", ErrLimit, MaxDepth)
	errTooMany  = fmt.Errorf("the file is %w of %d values", ErrLimit, MaxValues)
)

// Load reads and parses a file. Its errors name the file.
func Load(path string) (*Node, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	root, err := Parse(path, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return root, nil
}

// ReadText reads a file as [Text] does. Its errors name the file.
func ReadText(path string) (string, error) {
	data, err := readBytes(path)
	if err != nil {
		return "", err
	}
	text, err := Text(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// readBytes stops one byte past the limit.
func readBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxSize+1))
}

// Text decodes UTF-8, or UTF-16 with a byte order mark. Its lines end in "\n".
func Text(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", errTooLarge
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n")
	if strings.ContainsRune(text, 0) {
		return "", errors.New("the file has NUL bytes, so it is not UTF-8 text; save it as UTF-8")
	}
	return text, nil
}

// Syntax is a notation for structured data.
type Syntax string

// The syntaxes that [Parse] reads.
const (
	JSON Syntax = "JSON"
	YAML Syntax = "YAML"
	TOML Syntax = "TOML"
)

// tomlStart matches a table header or an assignment.
var tomlStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\[\[?\s*[A-Za-z_][^,\]]*\]\]?\s*(#.*)?$|[\w."-]+\s*=)`)
})

// SyntaxOf tells the syntax from the first line that is not blank or a
// comment. The name settles only that a .yaml file may be in flow style.
func SyntaxOf(name, text string) Syntax {
	if ext := strings.ToLower(filepath.Ext(name)); ext == ".yaml" || ext == ".yml" {
		return YAML
	}
	commented := false
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "":
		case line[0] == '#':
			commented = true
		case line[0] != '{' && tomlStart().MatchString(line):
			return TOML
		case !commented && strings.ContainsAny(line[:1], "{[/"):
			return JSON
		default:
			return YAML
		}
	}
	return YAML
}

// Parse reads the result of [Text] in the syntax that [SyntaxOf] gives. An
// empty text is a null, and a YAML stream of several documents is a list.
func Parse(name, text string) (*Node, error) {
	if strings.HasPrefix(strings.TrimSpace(text), "```") {
		return nil, errors.New("it starts with a Markdown fence; remove the lines of ``` around its content")
	}
	return SyntaxOf(name, text).Parse(text)
}

// Parse is like the function [Parse] where the syntax is known.
func (s Syntax) Parse(text string) (*Node, error) {
	switch s {
	case JSON:
		return parseJSON(text)
	case TOML:
		return parseTOML(text)
	default:
		return parseYAML(text)
	}
}

// lineCounter turns offsets into line numbers, quickly if they mostly rise.
type lineCounter struct {
	text             string
	offset, newlines int
}

func (c *lineCounter) at(offset int) int {
	if offset >= c.offset {
		c.newlines += strings.Count(c.text[c.offset:offset], "\n")
	} else {
		c.newlines -= strings.Count(c.text[offset:c.offset], "\n")
	}
	c.offset = offset
	return c.newlines + 1
}
