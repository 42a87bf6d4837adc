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

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/tarwalk"
)

// This file decides whether a changed file is out of a server's reach, without
// knowing what the server does.
//
// A program finds a file by a name that it has from the image or its launch, or
// by listing a folder. Any folder may be listed but the shared ones below, which
// hold everyone's files. So a path is out of reach if it passes through a shared
// folder by a name that nothing mentions, and neither the launch, a link nor the
// server's own code points at that folder itself.

var sharedFolders = []string{
	"/", "/etc", "/opt", "/tmp", "/usr", "/usr/local", "/usr/local/share", "/usr/share", "/usr/share/doc", "/var", "/var/lib", "/var/log",
}

const (
	// maxNames bounds the passes over the image. More changes are no mere rebuild.
	maxNames = 16
	// scanChunk is how much of a file is searched at once.
	scanChunk = 1 << 20
)

// A program is what is known of a server without reading it.
type program struct {
	// launch holds the arguments, variables and mounted files.
	launch []string
	// pointedAt holds the folders that the launch names, and own those of the
	// server's own code.
	pointedAt, own []string
}

func newProgram(r *roster.Roster, config v1.ImageConfig, opts extract.Options) *program {
	args := slices.Concat(config.Entrypoint, config.Cmd, opts.Entrypoint, opts.Args)
	p := &program{launch: slices.Concat(args, config.Env, opts.Env)}
	for _, content := range opts.Mounts {
		p.launch = append(p.launch, string(content))
	}
	for _, word := range strings.FieldsFunc(strings.Join(p.launch, " "), isSeparator) {
		if path.IsAbs(word) {
			p.pointedAt = append(p.pointedAt, path.Clean(word))
		}
	}
	places := []string{r.Server.Source.Path}
	for _, tool := range slices.Concat(r.Tools, r.OptionalTools, r.PossibleTools) {
		places = append(places, tool.Source.Path)
	}
	for _, gap := range r.Gaps {
		places = append(places, gap.Path)
	}
	for _, word := range strings.FieldsFunc(strings.Join(args, " "), isSeparator) {
		if strings.Contains(word, "/") || path.Ext(word) != "" {
			places = append(places, word)
		}
	}
	dir := path.Join("/", config.WorkingDir)
	if opts.WorkingDir != "" {
		dir = path.Join("/", opts.WorkingDir)
	}
	for _, place := range places {
		if path.IsAbs(place) {
			p.own = append(p.own, path.Dir(place))
		} else if place != "" {
			p.own = append(p.own, path.Dir(path.Join(dir, place)))
		}
	}
	if dir != "/" {
		p.own = append(p.own, dir)
	}
	p.own = distinct(p.own)
	p.pointedAt = append(p.pointedAt, p.own...)
	return p
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`=:,;*", r) }

// unaffected reports whether every difference is out of the program's reach.
func (p *program) unaffected(ctx context.Context, was, is *tarwalk.FS) (bool, error) {
	s := &search{program: p, changed: map[string]bool{}}
	for change, err := range tarwalk.Diff(was, is) {
		if err != nil {
			return false, err
		}
		isFolder := (change.Old == nil || change.Old.IsDir()) && (change.New == nil || change.New.IsDir())
		if isFolder && slices.Contains(sharedFolders, change.Path) {
			continue
		}
		entrance := entranceOf(change.Path)
		folder, name := path.Dir(entrance), path.Base(entrance)
		if slices.Contains(p.pointedAt, folder) || entrance == change.Path && !isFolder && !isInert(name) {
			return false, nil
		}
		s.changed[change.Path] = true
		s.names, s.folders = distinct(append(s.names, name)), distinct(append(s.folders, folder))
		if len(s.names) > maxNames {
			return false, nil
		}
	}
	if len(s.names) == 0 {
		return true, nil
	}
	err := s.run(ctx, is)
	if errors.Is(err, errReached) {
		return false, nil
	}
	return err == nil, err
}

// entranceOf returns the first part of a path that is not a shared folder.
func entranceOf(name string) string {
	for !slices.Contains(sharedFolders, path.Dir(name)) {
		name = path.Dir(name)
	}
	return name
}

// isInert is false for code and settings, whose names runtimes and libraries put
// together themselves, as in ld-musl-x86_64.path or /etc/NAMErc.
func isInert(name string) bool {
	return slices.Contains([]string{"", ".txt", ".md", ".log"}, path.Ext(name)) && !strings.HasSuffix(name, "rc")
}

var errReached = errors.New("the program may reach a change")

// A search looks through an image for a way to the changed paths.
type search struct {
	*program
	names, folders []string
	// changed holds the paths themselves, which cannot lead to one another.
	changed map[string]bool
	buffer  []byte
}

func (s *search) run(ctx context.Context, fsys *tarwalk.FS) error {
	if s.mentions([]byte(strings.Join(s.launch, "\n")), true) {
		return errReached
	}
	s.buffer = make([]byte, scanChunk)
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

func (s *search) link(name, target string) error {
	if !path.IsAbs(target) {
		target = path.Join(path.Dir(name), target)
	}
	if slices.Contains(s.folders, path.Clean(target)) || s.mentions([]byte(target), true) {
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
	var binary, executable, script bool
	// Chunks overlap by more than the longest name.
	const overlap = 512
	for kept := 0; ; kept = copy(s.buffer, s.buffer[scanChunk-overlap:]) {
		n, err := io.ReadFull(file, s.buffer[kept:])
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return err
		}
		chunk := s.buffer[:kept+n]
		if kept == 0 {
			binary = bytes.IndexByte(chunk[:min(n, overlap)], 0) >= 0
			executable, script = bytes.HasPrefix(chunk, []byte("\x7fELF")), bytes.HasPrefix(chunk, []byte("#!"))
		}
		packed := executable && slices.ContainsFunc(packers, func(mark []byte) bool { return bytes.Contains(chunk, mark) })
		if packed || s.mentions(chunk, binary || script) || !binary && s.isOwn("/"+name) && s.pointsAtFolder(chunk) {
			return errReached
		}
		if err != nil {
			return nil
		}
	}
}

// mentions looks for the names. In source, a name starts a string or follows a
// slash. In a script or a compiled program it may stand anywhere.
func (s *search) mentions(text []byte, anywhere bool) bool {
	return slices.ContainsFunc(s.names, func(name string) bool {
		return occurs(text, name, func(before byte, _ []byte) bool {
			if anywhere {
				return before != '.' && before != '-' // as in .note.gnu.build-id
			}
			return strings.IndexByte("/\"'`=", before) >= 0
		})
	})
}

// pointsAtFolder looks for a shared folder as a whole path, or as the start of
// one that is put together.
func (s *search) pointsAtFolder(text []byte) bool {
	return slices.ContainsFunc(s.folders, func(folder string) bool {
		return folder != "/" && occurs(text, folder, func(before byte, after []byte) bool {
			after = bytes.TrimPrefix(after, []byte("/"))
			return isSeparator(rune(before)) && (len(after) == 0 || isSeparator(rune(after[0])) || strings.IndexByte("${%", after[0]) >= 0)
		})
	})
}

// isOwn reports whether a file is the server's, and not a dependency's.
func (s *search) isOwn(name string) bool {
	if slices.Contains(s.launch, path.Base(name)) {
		return true
	}
	return slices.ContainsFunc(s.own, func(folder string) bool {
		if folder == "/" || path.Base(folder) == "bin" {
			return slices.Contains(s.launch, name) || folder == "/" && path.Dir(name) == "/"
		}
		return isWithin(name, folder) && !slices.ContainsFunc(strings.Split(name[len(folder):], "/"), isDependencies)
	})
}

// occurs reports whether a word is in text, in a context that fits. The start of
// the text counts as a quote.
func occurs(text []byte, word string, fits func(before byte, after []byte) bool) bool {
	for at := 0; ; at++ {
		i := bytes.Index(text[at:], []byte(word))
		if i < 0 {
			return false
		}
		at += i
		before := byte('"')
		if at > 0 {
			before = text[at-1]
		}
		if fits(before, text[at+len(word):]) {
			return true
		}
	}
}
