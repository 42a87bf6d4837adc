package compare

import (
	"cmp"
	"context"
	"errors"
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

// maxEntrances bounds the passes over the image. More changes are no mere rebuild.
const maxEntrances = 16

// implicitPaths are where runtimes look without being told.
const implicitPaths = "/bin /sbin /lib /lib64 /root /home /node_modules"

// A program is what is known of a server without reading it.
type program struct {
	// dir is its working folder.
	dir string
	// launch holds the arguments, variables and mounted files, and the paths that
	// are known to be used.
	launch []string
	// pointedAt holds the folders that the launch names, and own those of the
	// server's own code.
	pointedAt, own []string
}

func newProgram(r *roster.Roster, config v1.ImageConfig, opts extract.Options) *program {
	p := &program{dir: path.Join("/", cmp.Or(opts.WorkingDir, config.WorkingDir))}
	args := slices.Concat(config.Entrypoint, config.Cmd, opts.Entrypoint, opts.Args)
	places := []string{r.Server.Source.Path}
	for _, tool := range slices.Concat(r.Tools, r.OptionalTools, r.PossibleTools) {
		places = append(places, tool.Source.Path)
	}
	for _, gap := range r.Gaps {
		places = append(places, gap.Path)
	}
	for _, word := range wordsOf(args) {
		if strings.Contains(word, "/") || path.Ext(word) != "" {
			places = append(places, word)
		}
	}
	for _, place := range distinct(places) {
		if path.IsAbs(place) {
			p.own = append(p.own, path.Dir(place))
		} else if place != "" {
			p.own = append(p.own, path.Dir(path.Join(p.dir, place)))
		}
	}
	if p.dir != "/" {
		p.own = append(p.own, p.dir)
	}
	p.own = distinct(p.own)
	p.launch = slices.Concat(args, config.Env, opts.Env, p.own, []string{implicitPaths})
	for _, content := range opts.Mounts {
		p.launch = append(p.launch, string(content))
	}
	for _, word := range wordsOf(p.launch) {
		if path.IsAbs(word) {
			p.pointedAt = append(p.pointedAt, path.Clean(word))
		}
	}
	return p
}

func wordsOf(texts []string) []string {
	return strings.FieldsFunc(strings.Join(texts, " "), isSeparator)
}

func isSeparator(r rune) bool { return strings.ContainsRune("\x00 \t\r\n\"'`=:,;*", r) }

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
		way := entranceOf(change.Path, isFolder)
		s.changed[change.Path] = true
		s.entrances = distinct(append(s.entrances, way))
		if p.mayTake(way) || len(s.entrances) > maxEntrances {
			return false, nil
		}
	}
	if len(s.entrances) == 0 {
		return true, nil
	}
	err := s.run(ctx, is)
	if errors.Is(err, errReached) {
		return false, nil
	}
	return err == nil, err
}

// mayTake reports whether the program may pass an entrance that nothing names.
func (p *program) mayTake(e entrance) bool {
	if e.isFile {
		return slices.Contains(p.pointedAt, e.folder) || !isInert(e.name)
	}
	// Python imports a folder of the working folder by a bare word.
	return slices.Contains(p.pointedAt, e.folder) || e.folder == p.dir
}

// An entrance is where a path leaves the shared folders.
type entrance struct {
	folder, name string
	isFile       bool
}

func entranceOf(name string, isFolder bool) entrance {
	for !slices.Contains(sharedFolders, path.Dir(name)) {
		name, isFolder = path.Dir(name), true
	}
	return entrance{path.Dir(name), path.Base(name), !isFolder}
}

// isInert is false for code and settings, whose names runtimes and libraries put
// together themselves, as in ld-musl-x86_64.path or /etc/NAMErc.
func isInert(name string) bool {
	return slices.Contains([]string{"", ".txt", ".md", ".log"}, path.Ext(name)) && !strings.HasSuffix(name, "rc")
}
