package compare

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/rollcall/rollcall/tarwalk"
)

// Files are searched in chunks, which overlap by more than the longest name.
const (
	chunkSize    = 1 << 20
	chunkOverlap = 512
)

var errReached = errors.New("the program may reach a change")

// A search looks through an image for a way to the changed paths.
type search struct {
	*program
	entrances []entrance
	// changed holds the paths themselves, which nothing else leads to.
	changed map[string]bool
	buffer  []byte
}

func (s *search) run(ctx context.Context, fsys *tarwalk.FS) error {
	if s.named(strings.Join(s.launch, "\n")) {
		return errReached
	}
	s.buffer = make([]byte, chunkSize)
	return fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch full := "/" + name; {
		case err != nil || ctx.Err() != nil:
			return errors.Join(err, context.Cause(ctx))
		case s.changed[full]:
		case entry.Type() == fs.ModeSymlink:
			return s.link(full, entry.(*tarwalk.Entry).Link)
		case slices.Contains([]string{".jar", ".war", ".pyz", ".pex", ".beam"}, path.Ext(name)) || strings.HasSuffix(name, ".runtimeconfig.json"):
			return errReached // its strings are compressed, or in UTF-16
		case entry.Type().IsRegular():
			return s.file(fsys, name)
		}
		return nil
	})
}

func (s *search) named(words string) bool {
	return slices.ContainsFunc(s.entrances, func(e entrance) bool { return e.mentionIn([]byte(words), shell) != unmentioned })
}

func (s *search) link(name, target string) error {
	if !path.IsAbs(target) {
		target = path.Join(path.Dir(name), target)
	}
	if s.named(target) || slices.ContainsFunc(s.entrances, func(e entrance) bool { return e.folder == path.Clean(target) }) {
		return errReached
	}
	return nil
}

// packers mark executables whose strings cannot be searched: UPX's, PyInstaller's
// and .NET's single files.
var packers = [][]byte{[]byte("UPX!"), []byte("MEI\x0c\x0b\x0a\x0b\x0e"), []byte("DOTNET_BUNDLE_EXTRACT_BASE_DIR")}

func (s *search) file(fsys fs.FS, name string) error {
	file, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var in syntax
	var executable, hasName, hasFolder bool
	own := s.isOwn("/" + name)
	for kept := 0; ; kept = copy(s.buffer, s.buffer[chunkSize-chunkOverlap:]) {
		n, err := io.ReadFull(file, s.buffer[kept:])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		chunk := s.buffer[:kept+n]
		if kept == 0 {
			in, executable = syntaxOf(chunk[:min(n, chunkOverlap)]), bytes.HasPrefix(chunk, []byte("\x7fELF"))
		}
		reached := executable && slices.ContainsFunc(packers, func(mark []byte) bool { return bytes.Contains(chunk, mark) })
		for _, e := range s.entrances {
			found := e.mentionIn(chunk, in)
			hasName, hasFolder = hasName || found == asString, hasFolder || e.folderIn(chunk)
			// A library is handed the names of folders, and finds those in / from anywhere.
			reached = reached || found == asPath || found == asString && (!e.isFile || e.folder == "/")
		}
		// The server's own code may hand a library either half of a path.
		if reached || hasName && hasFolder || own && (hasName || hasFolder && in != compiled) {
			return errReached
		}
		if err != nil {
			return nil
		}
	}
}

// isOwn reports whether a file is the server's, and not a dependency's or the system's.
func (s *search) isOwn(name string) bool {
	return slices.Contains(s.launch, name) || slices.Contains(s.launch, path.Base(name)) || slices.ContainsFunc(s.own, func(folder string) bool {
		if folder == "/" {
			return path.Dir(name) == folder
		}
		return isWithin(name, folder) && path.Base(folder) != "bin" && !slices.ContainsFunc(strings.Split(name[len(folder):], "/"), isDependencies)
	})
}

// A syntax is the kind of text that a name is looked for in.
type syntax int

const (
	source   syntax = iota // a name starts a string or follows a slash
	shell                  // it may also be a bare word
	compiled               // Go and Rust keep their strings with nothing between them
)

func syntaxOf(start []byte) syntax {
	switch {
	case bytes.IndexByte(start, 0) >= 0:
		return compiled
	case bytes.HasPrefix(start, []byte("#!")):
		return shell
	}
	return source
}

// A mention is how a text has a name, the surest last.
type mention int

const (
	unmentioned mention = iota
	asString            // which is a path only once it is joined to its folder
	asPath
)

func (e entrance) mentionIn(text []byte, in syntax) (surest mention) {
	inName := func(c byte) bool {
		return c == '-' || c == '_' || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
	}
	eachOccurrence(text, e.name, func(before byte, rest []byte) {
		after := byte('"')
		if len(rest) > 0 {
			after = rest[0]
		}
		switch {
		case before == '-' && after == '}': // ${FILE:-name}
			surest = asPath
		case before == '.' || before == '-': // .note.gnu.build-id
		case in == compiled && before == ' ' && after == ' ':
		case in == compiled && (before != 0 || after != 0):
			surest = asPath
		case inName(before) || inName(after):
		case before == '/' || in == shell:
			surest = asPath
		case strings.IndexByte("\x00\"'`=", before) >= 0:
			surest = max(surest, asString)
		}
	})
	return surest
}

// folderIn looks for the shared folder as a whole path, or as the start of one
// that is put together.
func (e entrance) folderIn(text []byte) (found bool) {
	if e.folder == "/" {
		return false // it is in every text
	}
	eachOccurrence(text, e.folder, func(before byte, rest []byte) {
		rest = bytes.TrimPrefix(rest, []byte("/"))
		whole := len(rest) == 0 || isSeparator(rune(rest[0])) || strings.IndexByte("${%", rest[0]) >= 0
		found = found || whole && isSeparator(rune(before))
	})
	return found
}

// eachOccurrence visits what surrounds a word. The start of the text counts as a quote.
func eachOccurrence(text []byte, word string, visit func(before byte, rest []byte)) {
	for at := 0; ; at++ {
		i := bytes.Index(text[at:], []byte(word))
		if i < 0 {
			return
		}
		at += i
		before := byte('"')
		if at > 0 {
			before = text[at-1]
		}
		visit(before, text[at+len(word):])
	}
}
