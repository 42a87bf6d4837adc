// Package static reads the roster of an MCP server from its source code,
// without running it.
package static

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/js"
	"github.com/rollcall/rollcall/roster/static/internal/jsparse"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
	"github.com/rollcall/rollcall/roster/static/internal/memory"
	"github.com/rollcall/rollcall/roster/static/internal/pyparse"
	"github.com/rollcall/rollcall/roster/static/internal/python"
	"github.com/rollcall/rollcall/roster/static/internal/survey"
)

// DefaultMarker is the named list that is looked for unless another is given.
const DefaultMarker = "MCP_TOOL_NAMES"

// MaxMemory bounds the estimated bytes that one reading holds. Past it there is a gap.
const MaxMemory = memory.Limit

// Options say how the server is started and what to look for.
type Options struct {
	// Env holds NAME=value pairs that add to the image's Env.
	Env []string
	// Args replace the image's Cmd unless they are nil.
	Args []string
	// Mounts holds the content of files that the server is given, by absolute path.
	Mounts map[string][]byte
	// Public holds those values of Env and Args that are no secrets.
	Public []string
	// Marker names a list in the source to take as the roster.
	Marker string
	// File is how the path of the file that holds the named list ends.
	File string
	// Reserve, if set, is told the estimated bytes that the reading holds as they
	// grow, which is never past [MaxMemory]. It may block, and its error ends the
	// reading.
	Reserve func(total int64) error
}

// A LazyFS is a filesystem whose stock base, an operating system and a language
// runtime, is read on demand. [Read] leaves that alone where it can.
type LazyFS interface {
	fs.FS
	// Peek returns a view that has every layer above the base, and reads no more.
	Peek() fs.FS
}

// Read returns the roster of the server that config starts in fsys, the root
// of an image. Source that cannot be read makes a partial or absent roster. An
// error means that fsys failed, that ctx ended or that opts cannot be met.
//
// The caller fills in the roster's Image and each source's Layer.
func Read(ctx context.Context, fsys fs.FS, config v1.ImageConfig, opts Options) (*roster.Roster, error) {
	image := imagefs.New(fsys)
	image.Memory = memory.NewMeter(ctx, opts.Reserve)
	image.Mount(opts.Mounts)
	untouched := *image
	plan := launch.Resolve(image, config, opts.Env, opts.Args)
	secrets := secretsOf(untouched, config, opts, plan)
	r := roster.New(roster.Static)
	r.Scheme = roster.StaticScheme
	r.Gaps, r.Assumptions = append(r.Gaps, plan.Gaps...), append(r.Assumptions, plan.Assumptions...)
	if build := plan.Build; build != nil {
		r.Server.Package, r.Server.PackageVersion = build.Module, build.Version
		r.Server.SDK = strings.TrimSpace(build.SDK + " " + build.SDKVersion)
	}
	var ran survey.Coverage
	var err error
	if p := load(image, plan); p != nil {
		r.Server.Package, r.Server.PackageVersion = p.Package()
		ran, err = survey.Read(ctx, p, survey.Options{Secrets: secrets, Memory: image.Memory}, r)
	}
	if err == nil {
		err = addNamedList(ctx, r, image, plan, ran, opts)
	}
	// A failed read may be why something else went wrong.
	if err := cmp.Or(image.Err(), ctx.Err(), err); err != nil {
		return nil, secrets.Masker.Err(err)
	}
	refused := image.Refused()
	if refused != nil && !slices.ContainsFunc(r.Gaps, func(gap roster.Gap) bool { return strings.Contains(gap.Reason, refused.Reason) }) {
		r.Gaps = append(r.Gaps, *refused)
	}
	// The program may not be the one that was read, or may find other files.
	if (refused != nil || len(plan.Gaps) > 0 && !r.IsNamedList()) && r.Status != roster.Absent {
		r.Status, r.OptionalComplete = roster.Partial, false
		r.PossibleTools, r.Tools = append(r.Tools, r.PossibleTools...), []roster.Tool{}
	}
	maskMessages(r, secrets.Masker)
	if plan.Kind == launch.Relay {
		r.Hint = "give the server's URL in place of the image"
	} else if r.Status != roster.Complete && plan.Kind != launch.Download {
		r.Hint = "--live starts the server in a sandbox and asks it"
	}
	return r, nil
}

// A program is the source code of a server in some language.
type program interface {
	eval.Program
	// Package names the package that holds the entry point, if one does.
	Package() (name, version string)
}

// load returns nil for a program without source code.
func load(image *imagefs.FS, plan *launch.Plan) program {
	switch plan.Kind {
	case launch.JavaScript:
		return js.New(image, plan)
	case launch.Python:
		return python.New(image, plan)
	}
	return nil
}

// parse lowers a source file, in the language that its name says.
func parse(path string, text []byte) (*ir.File, error) {
	if strings.HasSuffix(path, ".py") {
		return pyparse.Parse(path, text)
	}
	return jsparse.Parse(path, text)
}
