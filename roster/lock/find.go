package lock

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

// Reference returns the image of an approval, as seen from the working folder.
func (f *File) Reference(a *Approval) (ociread.Reference, error) {
	ref, err := ociread.ParseReference(a.Image.Reference)
	if err == nil && ref.Local() && !filepath.IsAbs(ref.Location) {
		ref.Location = filepath.Join(filepath.Dir(f.path), ref.Location)
	}
	return ref, err
}

// Relative undoes [File.Reference]. It returns ref as the file should hold it,
// so that the file works from any folder and in any checkout.
func (f *File) Relative(ref ociread.Reference) ociread.Reference {
	if ref.Local() && !filepath.IsAbs(ref.Location) {
		if path, err := filepath.Rel(absolute(filepath.Dir(f.path)), absolute(ref.Location)); err == nil {
			ref.Location = filepath.ToSlash(path)
		}
	}
	return ref
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

func repository(ref ociread.Reference) string {
	if ref.Local() {
		ref.Location = absolute(ref.Location)
	}
	return ref.Repository()
}

// Find returns the servers of which ref is a version: those pinned under that
// very tag or digest, or else those of its repository. One image may be pinned
// in several configurations.
//
// Some repositories keep a different server under each tag. To tell them
// apart, give the roster of ref; r may be nil.
func (f *File) Find(ref ociread.Reference, r *roster.Roster) []*Server {
	var exact, related []*Server
	wanted := repository(ref)
	for _, s := range f.Servers {
		pinned, err := f.Reference(&s.Approval)
		switch {
		case err != nil || repository(pinned) != wanted:
		case tagOf(pinned) == tagOf(ref) || ref.Tag == "" && s.Image.Digest == ref.Digest.String():
			exact = append(exact, s)
		case r == nil || r.Status == roster.Absent || s.Resembles(r):
			related = append(related, s)
		}
	}
	if exact != nil {
		return exact
	}
	return related
}

// Called returns the server of that name or else, if name is an image, those that
// [File.Find] gives for it, or, if it is a URL, those that are hosted there.
func (f *File) Called(name string) []*Server {
	if server := f.Server(name); server != nil {
		return []*Server{server}
	}
	if ref, err := ociread.ParseReference(name); err == nil {
		return f.Find(ref, nil)
	}
	kept, _, err := keepURL(name)
	return slices.DeleteFunc(slices.Clone(f.Servers), func(s *Server) bool {
		return err != nil || s.Image.Reference != name && strings.TrimSuffix(s.Image.Reference, "/") != strings.TrimSuffix(kept, "/")
	})
}

// One is like [File.Called], and fails unless there is exactly one.
func (f *File) One(name string) (*Server, error) {
	switch servers := f.Called(name); len(servers) {
	case 0:
		return nil, &ociread.Error{Err: fmt.Errorf("%s has no server called %q", f.path, extract.Name(name)), Advice: "rollcall history lists them"}
	case 1:
		return servers[0], nil
	default:
		return nil, errSeveral(extract.Name(name), servers)
	}
}

func errSeveral(name string, servers []*Server) error {
	var names []string
	for _, server := range servers {
		names = append(names, server.Name)
	}
	return &ociread.Error{Err: fmt.Errorf("%s could be %s", name, strings.Join(names, " or ")), Advice: "say which by its name; pin takes that with --name"}
}

func tagOf(ref ociread.Reference) string {
	return cmp.Or(ref.Tag, ref.Digest.String(), "latest")
}

// Resembles reports whether r looks like a version of the approved server,
// because the two share their own name or that of a tool.
func (a *Approval) Resembles(r *roster.Roster) bool {
	if a.ServerName != "" && a.ServerName == r.Server.Name {
		return true
	}
	approved := make(map[string]bool, len(a.Tools))
	for _, t := range a.Tools {
		approved[t.Name] = true
	}
	return slices.ContainsFunc(slices.Concat(r.Tools, r.OptionalTools), func(t roster.Tool) bool { return approved[t.Name] })
}

// NameFor returns a name for the server at ref, which is new to the file: its
// repository, with the tag if that is taken.
func (f *File) NameFor(ref ociread.Reference) string {
	ref = f.Relative(ref)
	name := ociread.Reference{Transport: ref.Transport, Location: ref.Location}.String()
	if f.Server(name) != nil {
		return name + ":" + tagOf(ref)
	}
	return name
}
