package document

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// ErrUnsafe is wrapped by the error for a change that could alter something else.
var ErrUnsafe = errors.New("it cannot be rewritten safely")

func unsafef(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnsafe, fmt.Sprintf(format, args...))
}

// A File is one that is being changed in place. Changes refer to the file as it
// was opened, and must not overlap. One that fails leaves the others as they are.
type File struct {
	Path string
	// Text is the content, as [Text] gives it.
	Text string

	data    []byte
	splices []splice

	syntax Syntax
	root   *Node
	// wanted holds the value that each changed node must have afterwards.
	wanted map[*Node]any
	// edited holds the changes within each string.
	edited map[*Node][]splice
}

// A splice replaces a range of a text.
type splice struct {
	start, end int
	text       string
}

// Open reads a file that may be changed. Its errors name the file.
func Open(path string) (*File, error) {
	data, err := readBytes(path)
	if err != nil {
		return nil, err
	}
	return NewFile(path, data)
}

// NewFile is like [Open] for content that is already read.
func NewFile(path string, data []byte) (*File, error) {
	text, err := Text(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{Path: path, Text: text, data: data, wanted: map[*Node]any{}, edited: map[*Node][]splice{}}, nil
}

// Parse returns the tree whose nodes the file's methods take.
func (f *File) Parse() (*Node, error) {
	if f.root != nil {
		return f.root, nil
	}
	root, err := Parse(f.Path, f.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	f.syntax, f.root = SyntaxOf(f.Path, f.Text), root
	return root, nil
}

// Splice replaces a range of Text in a file that is not data, such as a page.
func (f *File) Splice(start, end int, text string) {
	// Lines that stay are left out, so that each keeps its own ending.
	old := f.Text[start:end]
	for old != "" && text != "" && old[0] == text[0] && old[0] < utf8.RuneSelf {
		old, text, start = old[1:], text[1:], start+1
	}
	for old != "" && text != "" && old[len(old)-1] == text[len(text)-1] && old[len(old)-1] < utf8.RuneSelf {
		old, text, end = old[:len(old)-1], text[:len(text)-1], end-1
	}
	if old != text {
		f.splices = append(f.splices, splice{start, end, text})
	}
}

// Changed reports whether there is anything to save.
func (f *File) Changed() bool { return len(f.splices) > 0 }

// Bytes returns the changed content, in the file's own encoding and line ends.
// For data, it first proves that exactly the intended values have changed.
func (f *File) Bytes() ([]byte, error) {
	codec := encodingOf(f.data)
	saved, err := codec.NewDecoder().String(string(f.data))
	if again, _ := codec.NewEncoder().String(saved); err != nil || again != string(f.data) {
		return nil, unsafef("it is not valid UTF-8 or UTF-16; save it as UTF-8")
	}
	changed, err := applyToLines(saved, f.splices)
	if err != nil {
		return nil, err
	}
	data, err := codec.NewEncoder().Bytes([]byte(changed))
	if err != nil || len(f.wanted) == 0 {
		return data, err
	}
	text, err := Text(data)
	if err != nil {
		return nil, err
	}
	root, err := f.syntax.Parse(text)
	if err != nil || !reflect.DeepEqual(f.plain(root), f.plain(f.root)) {
		return nil, unsafef("its %s is laid out in a way that the change would break", f.syntax)
	}
	return data, nil
}

func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	}
	return unicode.UTF8
}

// applyToLines applies splices whose offsets count any line end as one byte. A
// new line ends as the one before it does.
func applyToLines(text string, splices []splice) (string, error) {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	ending := "\n"
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		ending = endingAt(text[i:])
	}
	offset := 0
	take := func(until int) string {
		size := 0
		for ; offset < until; offset++ {
			if text[size] == '\r' || text[size] == '\n' {
				ending = endingAt(text[size:])
				size += len(ending)
			} else {
				size++
			}
		}
		taken := text[:size]
		text = text[size:]
		return taken
	}
	var out strings.Builder
	for _, s := range splices {
		if s.start < offset {
			return "", unsafef("two changes overlap")
		}
		out.WriteString(take(s.start))
		out.WriteString(strings.ReplaceAll(s.text, "\n", ending))
		take(s.end)
	}
	return out.String() + text, nil
}

func endingAt(text string) string {
	if strings.HasPrefix(text, "\r\n") {
		return "\r\n"
	}
	return text[:1]
}

// Save writes the changes, if there are any, unless the file is read-only or is
// no longer as it was opened. Its errors name the file.
func (f *File) Save() error {
	if !f.Changed() {
		return nil
	}
	data, err := f.Bytes()
	if err == nil {
		err = f.checkWritable()
	}
	if err == nil {
		err = WriteFile(f.Path, data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

func (f *File) checkWritable() error {
	switch info, err := os.Stat(f.Path); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Mode().Perm()&0o200 == 0:
		return errors.New("it is read-only")
	}
	now, err := readBytes(f.Path)
	if err == nil && !bytes.Equal(now, f.data) {
		return errors.New("it has changed since it was read")
	}
	return err
}

// WriteFile creates or replaces a file so that, whenever the process dies, the
// file is whole. It keeps the mode and the owner, and writes through a link.
func WriteFile(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	mode := os.FileMode(0o666)
	if err == nil {
		mode = old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), TemporaryPrefix(path)+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	if old != nil {
		copyOwner(file, old)
		_ = file.Chmod(mode) // some filesystems have no modes
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // not every system can
		folder.Close()
	}
	return nil
}

// TemporaryPrefix starts the name of the file that [WriteFile] makes beside path,
// and leaves there if it is killed.
func TemporaryPrefix(path string) string {
	return "." + filepath.Base(path) + ".rollcall-"
}
