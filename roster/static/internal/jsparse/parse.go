// Package jsparse lowers JavaScript and TypeScript to the form of package ir.
//
// What that form lacks becomes an [ir.Intrinsic]; the constants below name them.
package jsparse

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"

	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// The intrinsics, with their arguments.
const (
	This        = "this"
	Arguments   = "arguments"
	NewTarget   = "new.target"
	Caught      = "caught"
	SuperCall   = "super()"   // a list of arguments
	SuperMember = "super[]"   // a key
	SuperMethod = "super.()"  // a key and a list of arguments
	Typeof      = "typeof"    // a value
	Delete      = "delete"    // an object and a key
	Keys        = "for-in"    // an object
	RegExp      = "regexp"    // a pattern and flags
	Strings     = "strings"   // a tagged template's lists of cooked and raw text
	Iterate     = "for-of"    // what a loop runs over
	Awaited     = "for-await" // likewise
	Take        = "take"      // as the key in an object pattern: the first elements, for an array pattern
	Unset       = "unset"     // the variables of a module that cannot be read before their declaration
	Hole        = "hole"
	BigInt      = "bigint"
	Effects     = "effects"  // the specifier of a require whose result is not used
	ImportCall  = "import()" // a specifier, and whether there are attributes
	ImportMeta  = "import.meta"
	Unsupported = "unsupported" // what is

	// Export is the first statement of an ES module, and of nothing else. It has
	// pairs of a local and an exported name.
	Export = "export"
	// Import has a specifier, then pairs of an imported and a local name, and
	// Reexport likewise. The name * is the namespace, or as both, all its names.
	Import   = "import"
	Reexport = "export from"
	// Linked follows those. It says whether the rest of the module awaits.
	Linked = "linked"
)

// Both libraries recurse without a limit on some input, and a stack overflow
// cannot be recovered from. Counting bytes bounds the depth whatever strings and
// comments hide.
const (
	maxDepth      = 10_000    // of brackets, as they appear
	maxBrackets   = 1_000_000 // in a file
	maxNesters    = 60_000    // in a file for esbuild, whose frames are large
	maxTranslated = 2 << 20   // bytes of such a file
)

// Both libraries take quadratic time, or worse, on contrived input.
var timeLimit = 20 * time.Second

// ErrTooSlow means that parsing was given up. It cannot be stopped and still
// takes a processor, so the caller had better parse no more files.
var ErrTooSlow = errors.New("parsing takes too long")

var loaders = map[string]api.Loader{
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX, ".jsx": api.LoaderJSX,
}

// TypeScript holds the options of tsconfig.json that change what a program does.
type TypeScript struct {
	Target                  string `json:"target,omitempty"`
	UseDefineForClassFields *bool  `json:"useDefineForClassFields,omitempty"`
	ExperimentalDecorators  bool   `json:"experimentalDecorators"`
	VerbatimModuleSyntax    bool   `json:"verbatimModuleSyntax"`
}

// Parse is [TypeScript.Parse] with the default options.
func Parse(name string, text []byte) (*ir.File, error) { return TypeScript{}.Parse(name, text) }

// Parse lowers a script or module, and takes ownership of text. The bodies of
// functions are lowered when they are first called.
func (ts TypeScript) Parse(name string, text []byte) (*ir.File, error) {
	type result struct {
		file *ir.File
		err  error
	}
	done := make(chan result, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- result{err: fmt.Errorf("the parser failed: %v", cause)}
			}
		}()
		file, err := ts.parseAny(name, text)
		done <- result{file, err}
	}()
	select {
	case <-time.After(timeLimit):
		return nil, ErrTooSlow
	case r := <-done:
		return r.file, r.err
	}
}

func (ts TypeScript) parseAny(name string, text []byte) (*ir.File, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if bytes.HasPrefix(text, []byte("#!")) {
		copy(text, "//")
	}
	if loader, ok := loaders[path.Ext(name)]; ok {
		return ts.translate(name, text, loader)
	}
	file, err := lower(name, text)
	if syntax := (*parse.Error)(nil); errors.As(err, &syntax) {
		// esbuild knows newer syntax, such as using and decorators.
		if file, err := ts.translate(name, text, api.LoaderJS); err == nil {
			return file, nil
		}
		return nil, fmt.Errorf("line %d: %s", syntax.Line, syntax.Message)
	}
	return file, err
}

func lower(name string, text []byte) (*ir.File, error) {
	if err := checkBrackets(text); err != nil {
		return nil, err
	}
	text = slices.Grow(text, 1) // or the parser would work on a copy
	tree, err := js.Parse(parse.NewInputBytes(text), js.Options{})
	if syntax := (*parse.Error)(nil); errors.As(err, &syntax) && strings.Contains(syntax.Message, "return") {
		tree, err = js.Parse(parse.NewInputBytes(text), js.Options{Inline: true})
	}
	if err != nil {
		return nil, err
	}
	file := &ir.File{Path: name, Text: view(text)}
	file.Body = (&lowerer{file: file, constants: map[*js.Var]bool{}}).module(&tree.BlockStmt)
	return file, nil
}

// view returns b as a string without a copy, so that it can be found in its file.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func checkBrackets(text []byte) error {
	depth, count := 0, 0
	for _, c := range text {
		switch c {
		case '[', '{':
			depth, count = depth+1, count+1
			if depth > maxDepth {
				return fmt.Errorf("brackets nest more than %d deep", maxDepth)
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	if count > maxBrackets {
		return fmt.Errorf("it has more than %d brackets", maxBrackets)
	}
	return nil
}

// nesters can each take a parser one level deeper.
var nesters = []string{"(", "[", "{", "<", "!", "~", "+", "-", "*", "=", "?", ":", ".", "`", "@",
	"do", "new", "void", "await", "yield", "delete", "typeof", "keyof", "readonly", "extends"}

func (ts TypeScript) translate(name string, text []byte, loader api.Loader) (*ir.File, error) {
	if len(text) > maxTranslated {
		return nil, fmt.Errorf("it needs translating and is larger than %d MiB", maxTranslated>>20)
	}
	count := 0
	for _, token := range nesters {
		count += bytes.Count(text, []byte(token))
	}
	if count > maxNesters {
		return nil, fmt.Errorf("it needs translating and has more than %d operators and brackets", maxNesters)
	}
	config, _ := json.Marshal(map[string]TypeScript{"compilerOptions": ts}) // it holds plain values
	result := api.Transform(string(text), api.TransformOptions{
		Loader: loader, Charset: api.CharsetUTF8, Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		Supported:   map[string]bool{"using": false, "decorators": false, "import-assertions": false, "import-attributes": false},
		TsconfigRaw: string(config),
	})
	if len(result.Errors) > 0 {
		e := result.Errors[0]
		if e.Location != nil {
			return nil, fmt.Errorf("line %d: %s", e.Location.Line, e.Text)
		}
		return nil, errors.New(e.Text)
	}
	file, err := lower(name, result.Code)
	if err != nil {
		return nil, err
	}
	if positions, err := sourcemap.Parse("", result.Map); err == nil {
		file.MapLine = func(line, column int) int {
			_, _, original, _, _ := positions.Source(line+1, column)
			return max(original, 1)
		}
	}
	return file, nil
}
