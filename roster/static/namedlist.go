package static

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/imagefs"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
	"github.com/rollcall/rollcall/roster/static/internal/launch"
	"github.com/rollcall/rollcall/roster/static/internal/survey"
)

const maxSearched = 1 << 30

var (
	sourceSuffixes = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".py"}
	// A list in these folders is not the image's own, unless it ran or was named.
	foreignFolders = []string{"node_modules", "site-packages", "dist-packages", "test", "tests", "examples", ".git"}
	// These calls leave the names of a list as they are.
	keepers = []string{"freeze", "Set", "frozenset", "set", "tuple", "list"}
)

// addNamedList looks for the list in the file that opts name, or else in the
// files that ran. Only where the list would be the roster does it search the
// image.
func addNamedList(ctx context.Context, r *roster.Roster, image *imagefs.FS, plan *launch.Plan, ran survey.Coverage, opts Options) error {
	marker := cmp.Or(opts.Marker, DefaultMarker)
	lists := namedLists(ran.Files, marker)
	// Where start-up could not be followed, there may be a server after all.
	noServer := r.Status == roster.Absent && !ran.Holes && !slices.Contains([]launch.Kind{launch.Compiled, launch.Download, launch.Relay}, plan.Kind)
	if opts.File != "" || len(lists) == 0 && (opts.Marker != "" || noServer) {
		paths, err := candidates(ctx, image, opts.File)
		if err != nil {
			return err
		}
		var files []*ir.File
		searched := 0
		for _, name := range paths {
			text, err := image.Read(name)
			image.Memory.Release(int64(len(text)))
			searched += len(text)
			if searched > maxSearched {
				r.Gaps = append(r.Gaps, roster.Gap{Reason: fmt.Sprintf("the search for %s ends after %d MiB of source", marker, maxSearched>>20)})
				return nil
			}
			if err != nil || !bytes.Contains(text, []byte(marker)) {
				continue
			}
			if file, err := image.Parse(name, parse); err == nil {
				files = append(files, file)
			}
		}
		lists = namedLists(files, marker)
	}
	lists = slices.CompactFunc(lists, func(a, b *roster.NamedList) bool { return slices.Equal(a.Names, b.Names) })
	switch {
	case len(lists) == 1:
		r.NamedList = lists[0]
		if opts.Marker != "" || noServer {
			adopt(r)
		}
	case len(lists) > 1 && (opts.Marker != "" || noServer):
		var paths []string
		for _, list := range lists {
			paths = append(paths, list.Source.Path)
		}
		return fmt.Errorf("%s differs between %s; choose one with --file", marker, strings.Join(paths, ", "))
	case opts.Marker != "":
		*r = *withoutTools(r)
		r.Gaps = append(r.Gaps, roster.Gap{Reason: fmt.Sprintf("no source file assigns a literal list of names to %s", marker)})
	}
	return nil
}

func withoutTools(r *roster.Roster) *roster.Roster {
	empty := roster.New(r.Reading)
	empty.Scheme, empty.Server, empty.NamedList = r.Scheme, r.Server, r.NamedList
	return empty
}

// adopt makes the named list the roster.
func adopt(r *roster.Roster) {
	*r = *withoutTools(r)
	r.Status, r.Tools, r.NamedList.Adopted = roster.Complete, []roster.Tool{}, true
	r.Assumptions = append(r.Assumptions, r.NamedList.Marker+" names exactly the tools that are served")
	seen := map[string]bool{}
	for _, name := range r.NamedList.Names {
		tool := roster.Tool{Name: name, Source: r.NamedList.Source, Unread: []roster.Part{roster.PartAnnotations, roster.PartDescription, roster.PartExtra, roster.PartOutput, roster.PartSchema}}
		if !seen[name] && tool.Seal() == nil {
			r.Tools, seen[name] = append(r.Tools, tool), true
		}
	}
}

// candidates returns the one file whose path ends in suffix or, without a
// suffix, the image's own source files.
func candidates(ctx context.Context, image *imagefs.FS, suffix string) ([]string, error) {
	var paths []string
	for folders := []string{"/"}; len(folders) > 0 && ctx.Err() == nil; folders = folders[1:] {
		entries, _ := image.List(folders[0])
		for _, entry := range entries {
			name := path.Join(folders[0], entry.Name())
			switch {
			case entry.IsDir() && (suffix != "" || !slices.Contains(foreignFolders, entry.Name())):
				folders = append(folders, name)
			case !entry.Type().IsRegular():
			case suffix != "" && strings.HasSuffix(name, path.Join("/", suffix)), suffix == "" && slices.Contains(sourceSuffixes, path.Ext(name)):
				paths = append(paths, name)
			}
		}
	}
	switch {
	case ctx.Err() != nil || suffix == "" || len(paths) == 1:
		return paths, ctx.Err()
	case len(paths) == 0:
		return nil, fmt.Errorf("no file's path ends in %s", suffix)
	}
	return nil, fmt.Errorf("several paths end in %s: %s", suffix, strings.Join(paths, ", "))
}

// namedLists returns what the top level of each file assigns to marker.
func namedLists(files []*ir.File, marker string) []*roster.NamedList {
	var lists []*roster.NamedList
	for _, file := range files {
		if file.Body == nil {
			continue
		}
		for _, s := range file.Body.List {
			do, ok := s.(*ir.Do)
			if !ok {
				continue
			}
			if names, ok := literalNames(assigned(do.X, marker)); ok {
				pos, ok := file.Find(firstOf(names))
				if !ok {
					pos = ir.Pos(max(strings.Index(file.Text, marker), 0))
				}
				lists = append(lists, &roster.NamedList{Marker: marker, Names: names, Source: roster.Source{Path: file.Path, Line: file.Line(pos)}})
			}
		}
	}
	return lists
}

func firstOf(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[0]
}

// assigned returns the value that e assigns to a variable or member called
// marker, or nil.
func assigned(e ir.Expr, marker string) ir.Expr {
	assign, ok := e.(*ir.Assign)
	if !ok || assign.Op != "" || nameOf(assign.Target) != marker {
		return nil
	}
	return assign.Value
}

func nameOf(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Name:
		return e.Name
	case *ir.Member:
		return e.Name
	}
	return ""
}

// literalNames reads a list of string literals, and nothing that is computed.
func literalNames(e ir.Expr) ([]string, bool) {
	if call, ok := e.(*ir.Call); ok && len(call.Args) == 1 && slices.Contains(keepers, nameOf(call.Fn)) {
		return literalNames(call.Args[0].Value)
	}
	list, ok := e.(*ir.List)
	if !ok {
		return nil, false
	}
	names := []string{}
	for _, item := range list.Items {
		literal, _ := item.Value.(*ir.Const)
		if literal == nil || item.Spread != ir.Single {
			return nil, false
		}
		name, ok := literal.Value.(string)
		if !ok {
			return nil, false
		}
		names = append(names, name)
	}
	return names, true
}
