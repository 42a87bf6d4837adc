package claim

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/lock"
)

// ErrUnknownFormat is wrapped by the error for a file that is well formed, but
// of no format that holds claims.
var ErrUnknownFormat = errors.New("not a catalogue entry, manifest, README, client config or list of tools")

// errLock is how a lock file, which has a package of its own, leaves the readers.
var errLock = fmt.Errorf("a lock file is %w", ErrUnknownFormat)

// A Source is a file or a folder of claims.
type Source struct {
	Path    string
	Records []*Record
	// Locks are the paths of lock files, which [lock.Load] reads.
	Locks []string
	// Broken holds an error for each file of a folder that could not be read.
	Broken []error
	// Folder says that Path is one.
	Folder bool

	toFix bool
	// The indexes are made for the first lookup.
	indexed              sync.Once
	byName, byRepository map[string][]*Record
}

// Load reads a file, with the files that it refers to, or every file of a known
// format beneath a folder.
func Load(path string) (*Source, error) { return (&Source{Path: path}).load() }

// LoadToFix is like [Load], and keeps the files in memory for [Fix].
func LoadToFix(path string) (*Source, error) { return (&Source{Path: path, toFix: true}).load() }

func (s *Source) load() (*Source, error) {
	if info, err := os.Stat(s.Path); err == nil && info.IsDir() {
		return s, s.addFolder()
	}
	return s, s.add(s.Path)
}

func (s *Source) add(path string) error {
	f, content, err := s.openFile(path)
	if err != nil {
		return err
	}
	records, err := f.read(content)
	if errors.Is(err, errLock) {
		s.Locks, err = append(s.Locks, path), nil
	}
	s.Records = append(s.Records, records...)
	return err
}

func (s *Source) openFile(path string) (file, *document.File, error) {
	content, err := document.Open(path)
	f := file{path: path, open: s.openData}
	if s.toFix {
		f.editor = content
	}
	return f, content, err
}

// openData does not wait on a pipe or a device that a file refers to.
func (s *Source) openData(path string) (file, *document.Node, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return file{}, nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, content, err := s.openFile(path)
	if err != nil {
		return f, nil, err
	}
	root, err := content.Parse()
	return f, root, err
}

// Parse reads the content of one file, and opens no other. The name is for
// messages and for [Record.Path].
func Parse(name string, data []byte) ([]*Record, error) {
	content, err := document.NewFile(name, data)
	if err != nil {
		return nil, err
	}
	return file{path: name, open: openNothing}.read(content)
}

func openNothing(string) (file, *document.Node, error) {
	return file{}, nil, os.ErrNotExist
}

// A file is one that is being read.
type file struct {
	path string
	// editor is nil unless the file is to be fixed.
	editor *document.File
	// open reads another file that this one refers to.
	open func(path string) (file, *document.Node, error)
}

// A reader returns the records of a document, and false if that is not of its
// format.
type reader func(file, *document.Node) ([]*Record, bool)

// readers are tried in order, so the most particular come first.
var readers = []reader{
	file.savedRoster,
	file.serverJSON,
	file.dockerServer,
	file.dockerCatalog,
	file.bundle,
	file.marketplace,
	file.entry,
	file.catalogue,
	file.toolList,
	file.manifest,
	file.clientConfig,
}

func (f file) read(content *document.File) ([]*Record, error) {
	records, err := f.recognise(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	for _, r := range records {
		r.Listed = r.Listed || len(records) > 1
	}
	return records, nil
}

// recognise goes by the content. Any text is valid Markdown and much is valid
// YAML, so the name settles only what to do with one that is nothing else.
func (f file) recognise(content *document.File) ([]*Record, error) {
	text := content.Text
	extension := strings.ToLower(filepath.Ext(f.path))
	isData := slices.Contains(dataExtensions, extension) || looksLikeJSON(text)
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("it is empty, and so %w", ErrUnknownFormat)
	}
	if !isData && slices.Contains(pageExtensions, extension) {
		return f.readme(text)
	}
	root, err := content.Parse()
	if err == nil {
		if root.Get("kind").Text() == lock.Kind {
			return nil, errLock
		}
		if records, ok := f.firstOf(root, readers...); ok {
			return records, nil
		}
	}
	if records, ok := f.plainList(text); ok && !isData {
		return records, nil
	}
	switch {
	case err != nil && (isData || errors.Is(err, document.ErrLimit)):
		return nil, errors.Unwrap(err) // without its path
	case isData:
		return nil, ErrUnknownFormat
	}
	return f.readme(text)
}

// looksLikeJSON is false of a page that opens with a link.
func looksLikeJSON(text string) bool {
	rest, isList := strings.CutPrefix(strings.TrimSpace(text), "[")
	rest = strings.TrimSpace(rest)
	return strings.HasPrefix(rest, "{") || isList && strings.HasPrefix(rest, `"`)
}

var (
	dataExtensions = []string{".json", ".jsonc", ".yaml", ".yml", ".toml"}
	pageExtensions = []string{".md", ".markdown", ".mdx"}
)

func (f file) firstOf(root *document.Node, readers ...reader) ([]*Record, bool) {
	for _, read := range readers {
		if records, ok := read(f, root); ok {
			return records, true
		}
	}
	return nil, false
}

// beside returns the path of a file in the same folder.
func (f file) beside(name string) string {
	return filepath.Join(filepath.Dir(f.path), name)
}
