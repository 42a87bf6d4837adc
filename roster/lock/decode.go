package lock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/opencontainers/go-digest"
	"github.com/tailscale/hujson"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// An Error reports a lock file that cannot be used as it stands.
type Error struct {
	Path   string
	Err    error
	Advice string
}

func (e *Error) Error() string { return e.Path + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Hint says what to try.
func (e *Error) Hint() string { return e.Advice }

var (
	// ErrNotLock is wrapped by the error for a file of another kind.
	ErrNotLock = errors.New("not a rollcall lock file")
	// ErrNewer is wrapped by the error for a file from a later release.
	ErrNewer = errors.New("written by a newer rollcall")
)

// Load reads a lock file. It accepts comments and the encodings that editors
// save, and refuses whatever else it does not fully understand.
func Load(path string) (*File, error) {
	f, _, err := load(path)
	return f, err
}

// load also returns the line of the file's first comment, or 0.
func load(path string) (f *File, commentLine int, err error) {
	text, err := document.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, &ociread.Error{Err: err, Advice: "rollcall pin makes one, and --lock names another"}
	}
	if err != nil {
		return nil, 0, err
	}
	f, commentLine, err = decode(text)
	switch {
	case err == nil:
		f.path = path
		return f, commentLine, nil
	case errors.Is(err, ErrNewer):
		return nil, 0, &Error{path, err, "upgrade rollcall; the file was left as it is"}
	}
	return nil, 0, &Error{path, err, "mend the file, or restore it from version control; it was left as it is"}
}

func decode(text string) (*File, int, error) {
	if strings.TrimSpace(text) == "" {
		return nil, 0, fmt.Errorf("%w: it is empty", ErrNotLock)
	}
	if document.SyntaxOf("", text) != document.JSON {
		return nil, 0, fmt.Errorf("%w: it is not JSON", ErrNotLock)
	}
	root, err := document.Parse("", text)
	if err != nil {
		return nil, 0, err
	}
	if root.Get("kind").Text() != Kind {
		return nil, 0, fmt.Errorf(`%w: it lacks "kind": %q`, ErrNotLock, Kind)
	}
	if format, _ := strconv.Atoi(root.Get("format").Text()); format > Format {
		return nil, 0, fmt.Errorf("%w, in format %d; this one reads format %d", ErrNewer, format, Format)
	}

	data, commentLine, err := standardize(text)
	if err != nil {
		return nil, 0, err
	}
	f := &File{}
	decoder := json.NewDecoder(bytes.NewReader(data))
	// A field that is passed over would be lost by the next write.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(f); err != nil {
		return nil, 0, fieldError(err, data)
	}
	nodes := root.Get("servers").Items()
	if f.Format < 1 || !root.Get("servers").Is(document.List) || len(nodes) != len(f.Servers) || slices.Contains(f.Servers, nil) {
		return nil, 0, errors.New(`a lock file needs a "format" number and one list of "servers"`)
	}
	for i, s := range f.Servers {
		s.Line = nodes[i].Line
	}
	return f, commentLine, f.complete()
}

// standardize returns JSON without comments, with every value where it was, and
// the line of the first comment.
func standardize(text string) ([]byte, int, error) {
	root, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, 0, err
	}
	root.Standardize()
	data := root.Pack()
	// A bad merge leaves keys twice, and a decoder would keep only the last.
	for value := range root.All() {
		if object, ok := value.Value.(*hujson.Object); ok {
			seen := map[string]bool{}
			for _, member := range object.Members {
				key := member.Name.Value.(hujson.Literal).String()
				if seen[key] {
					return nil, 0, fmt.Errorf("line %d: %q appears twice", lineAt(data, member.Name.StartOffset), key)
				}
				seen[key] = true
			}
		}
	}
	for i := range len(text) {
		if text[i] == '/' && data[i] == ' ' {
			return data, lineAt(data, i), nil
		}
	}
	return data, 0, nil
}

func lineAt(data []byte, offset int) int {
	return bytes.Count(data[:min(offset, len(data))], []byte("\n")) + 1
}

// fieldError words an error of encoding/json for someone who edited the file.
func fieldError(err error, data []byte) error {
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		if strings.Contains(mismatch.Field, ".definition") {
			return fmt.Errorf("%q of a definition cannot be a %s", field, mismatch.Value)
		}
		return fmt.Errorf("line %d: %q cannot be a %s", lineAt(data, int(mismatch.Offset)), field, mismatch.Value)
	}
	if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return fmt.Errorf("line %d: unknown field %s", lineAt(data, max(0, bytes.Index(data, []byte(field+":")))), field)
	}
	return fmt.Errorf("a time must be written as 2027-03-15T09:30:00Z: %w", err)
}

// complete checks a file, and fills in what its written form leaves out.
func (f *File) complete() error {
	seen := map[string]bool{}
	for _, s := range f.Servers {
		if s.Name == "" || seen[s.Name] {
			return fmt.Errorf("line %d: the server needs a name of its own, not %q", s.Line, s.Name)
		}
		seen[s.Name] = true
		var next *Approval
		for _, a := range slices.Backward(s.Approvals()) {
			if err := a.complete(next); err != nil {
				return fmt.Errorf("line %d: %s, as approved on %s: %w", s.Line, s.Name, a.ApprovedAt.Format("2006-01-02"), err)
			}
			next = a
		}
	}
	return nil
}

// complete checks an approval, and takes the definitions that it lacks from
// the next one.
func (a *Approval) complete(next *Approval) error {
	if err := a.checkRecord(); err != nil {
		return err
	}
	if next != nil && next.ApprovedAt.Before(a.ApprovedAt) {
		return errors.New("the next approval is dated before it")
	}
	shared := a.definitionsIn(next)
	for i := range a.Tools {
		t := &a.Tools[i]
		if t.Definition == nil {
			t.Definition = shared[t.Fingerprint]
		} else if err := t.checkFingerprint(); err != nil {
			return err
		}
		if t.Definition == nil || t.Definition.Name != t.Name {
			return fmt.Errorf("tool %q has no definition", t.Name)
		}
		if err := oneOf("class", &t.Class, roster.Classes()...); err != nil {
			return fmt.Errorf("tool %q: %w", t.Name, err)
		}
		if err := oneOf("classFrom", &t.ClassFrom, ByReviewer, ByAnnotations, ByDefault); err != nil {
			return fmt.Errorf("tool %q: %w", t.Name, err)
		}
		if class, _ := annotatedClass(t.Definition); class != t.Class {
			t.ClassFrom = ByReviewer // who edited the file
		}
	}
	return nil
}

// definitionsIn returns, by fingerprint, the definitions of next that a need
// not repeat.
func (a *Approval) definitionsIn(next *Approval) map[string]*roster.Tool {
	if next == nil || next.Reading.Scheme != a.Reading.Scheme {
		return nil
	}
	definitions := make(map[string]*roster.Tool, len(next.Tools))
	for _, t := range next.Tools {
		definitions[t.Fingerprint] = t.Definition
	}
	return definitions
}

func (a *Approval) checkRecord() error {
	const century = 36500
	switch {
	case strings.TrimSpace(a.Approver) == "":
		return errors.New(`"approver" is empty`)
	case a.ApprovedAt.IsZero():
		return errors.New(`"approvedAt" is missing`)
	case a.ReviewEveryDays < 1 || a.ReviewEveryDays > century:
		return fmt.Errorf(`"reviewEveryDays" must be from 1 to %d`, century)
	case a.CallsPerMinute < 0:
		return errors.New(`"callsPerMinute" is negative`)
	case a.Image.Reference == "" || !a.IsHosted() && !digest.DigestRegexpAnchored.MatchString(a.Image.Digest):
		return errors.New(`"image" needs a reference and a digest`)
	case a.Tools == nil:
		return errors.New(`"tools" is missing`)
	}
	return errors.Join(
		oneOf("trust", &a.Trust, FirstParty, Vendor, Community),
		oneOf("publisher", &a.Publisher, Confirmed, Deferred),
		oneOf("artefact", &a.Artefact, Confirmed, Deferred),
		oneOf("endpoint", &a.Endpoint, Confirmed, Deferred),
		oneOf("kind", &a.Reading.Kind, roster.Static, roster.Emulated, roster.Live),
	)
}

func (t *Tool) checkFingerprint() error {
	sealed := *t.Definition
	if err := sealed.Seal(); err != nil {
		return err
	}
	if sealed.Fingerprint != t.Fingerprint {
		return fmt.Errorf("the definition of %q does not match its fingerprint, so one of them was edited", t.Name)
	}
	return nil
}

// oneOf checks a word that people type, and puts it in lower case.
func oneOf[Word ~string](field string, word *Word, choices ...Word) error {
	typed := Word(strings.ToLower(strings.TrimSpace(string(*word))))
	if !slices.Contains(choices, typed) {
		return fmt.Errorf("%q is %q, not one of %q", field, *word, choices)
	}
	*word = typed
	return nil
}
