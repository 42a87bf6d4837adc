package lock

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
)

// Reference returns the image of an approval, as seen from the working folder.
func (f *File) Reference(a *Approval) (ociread.Reference, error) {
	ref, err := ociread.ParseReference(a.Image.Reference)
	if err == nil && ref.Local() && !filepath.IsAbs(ref.Location) {
		ref.Location = filepath.Join(f.dir, ref.Location)
	}
	return ref, err
}

// Relative undoes [File.Reference]. It returns ref as the file should hold it,
// so that the file works from any folder and in any checkout.
func (f *File) Relative(ref ociread.Reference) ociread.Reference {
	if ref.Local() && !filepath.IsAbs(ref.Location) {
		if path, err := filepath.Rel(absolute(f.dir), absolute(ref.Location)); err == nil {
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

// Called returns the server of that name or, if name is an image, those that
// [File.Find] gives for it.
func (f *File) Called(name string) []*Server {
	if server := f.Server(name); server != nil {
		return []*Server{server}
	}
	if ref, err := ociread.ParseReference(name); err == nil {
		return f.Find(ref, nil)
	}
	return nil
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
