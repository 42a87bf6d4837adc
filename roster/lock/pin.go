package lock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// The reasons for which a source cannot be approved.
var (
	ErrIncomplete      = errors.New("so it is not pinned")
	ErrPlatformsDiffer = errors.New("have different rosters")
)

// A Request says what to read for an approval.
type Request struct {
	// Source is an image or the URL of a hosted server.
	Source, Platform string
	Options          extract.Options
	// Headers are those of Options for a hosted server, as they were written with
	// variables: "Authorization: Bearer $TOKEN".
	Headers []string
}

// A Subject is a server as it was read for an approval.
type Subject struct {
	Roster  *roster.Roster
	Image   Image
	Reading Reading
}

// Read reads a server with the arguments and variables that it is really given,
// and returns what a lock file may keep of that.
func Read(ctx context.Context, reader *extract.Reader, req Request) (*Subject, error) {
	if extract.KindOf(req.Source) == extract.Saved {
		return nil, &ociread.Error{Err: fmt.Errorf("%s is a file, and only an image or a URL can be pinned", req.Source), Advice: "name a layout as oci:DIR:TAG"}
	}
	source, err := reader.Open(ctx, req.Source, req.Options)
	if err != nil {
		return nil, err
	}
	servers, err := readWhole(ctx, source, req)
	if err != nil {
		return nil, err
	}
	s := &Subject{Roster: servers[0].Roster}
	if source.Kind == extract.Hosted {
		return s, s.describeHosted(req)
	}
	s.Reading = readingOf(req.Options)
	s.Reading.Platform = s.Roster.Image.Platform
	if req.Platform == extract.AllPlatforms {
		s.Reading.Platform = AllPlatforms
	}
	return s, s.describeImage(ctx, source, servers[0])
}

// readWhole fails unless every platform has the same complete roster.
func readWhole(ctx context.Context, source *extract.Source, req Request) ([]*extract.Server, error) {
	servers, err := source.Read(ctx, req.Platform, req.Options)
	if err != nil {
		return nil, err
	}
	// A text that was not read cannot be approved, and the guard would withhold it.
	if req.Options.Reading == "" && hasUnread(servers[0].Roster) {
		req.Options.Reading = roster.Emulated
		served, err := source.Read(ctx, req.Platform, req.Options)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(served, func(s *extract.Server) bool {
			return s.Roster.Reading == roster.Static || s.Roster.Status != roster.Complete
		}) {
			servers = served
		}
	}
	first := servers[0].Roster
	for _, r := range extract.RostersOf(servers) {
		if r.Status != roster.Complete {
			return nil, &ociread.Error{
				Err:    fmt.Errorf("the roster of %s is %s, %w", r.Image.Reference, r.Status, ErrIncomplete),
				Advice: cmp.Or(r.Hint, "rollcall tools says why"),
			}
		}
		if d := roster.Diff(first, r); d.Differs() {
			return nil, &ociread.Error{
				Err:    fmt.Errorf("%s and %s %w: %s", first.Image.Platform, r.Image.Platform, ErrPlatformsDiffer, d.Summary()),
				Advice: "pin each with its own --platform and --name",
			}
		}
	}
	return servers, nil
}

func hasUnread(r *roster.Roster) bool {
	unread := len(r.Server.Unread) > 0 || slices.ContainsFunc(r.Tools, func(t roster.Tool) bool { return len(t.Unread) > 0 })
	return unread && r.Status == roster.Complete
}

func (s *Subject) describeHosted(req Request) (err error) {
	s.Image.Platforms = map[string]string{}
	if s.Image.Reference, s.Reading.Placeholders, err = keepURL(req.Source); err != nil {
		return err
	}
	for _, spec := range req.Headers {
		header, placeholders, err := keepHeader(spec)
		if err != nil {
			return err
		}
		s.Reading.Headers = append(s.Reading.Headers, header)
		s.Reading.Placeholders = append(s.Reading.Placeholders, placeholders...)
	}
	return nil
}

// describeImage notes the digests of every platform, and what the one that was
// read says it was built from.
func (s *Subject) describeImage(ctx context.Context, source *extract.Source, server *extract.Server) error {
	root := source.Root
	said := func(key string) string {
		value := cmp.Or(server.Config.Config.Labels[key], server.Image.Manifest.Annotations[key])
		if value == "" && root.Index != nil {
			return root.Index.Annotations[key]
		}
		return value
	}
	s.Image = Image{
		Reference: root.Reference.String(), Digest: root.Descriptor.Digest.String(), Platforms: map[string]string{},
		Source: secret.Redact("", said(v1.AnnotationSource)), Revision: said(v1.AnnotationRevision), Signer: source.Signer,
	}
	children, err := root.Platforms(ctx)
	for _, child := range children {
		s.Image.Platforms[child.Platform] = child.Digest.String()
	}
	s.Image.Platforms[s.Roster.Image.Platform] = s.Roster.Image.ManifestDigest
	return err
}

// A Proposal is an approval that is not yet in the file.
type Proposal struct {
	Name string
	// Previous is the approval that it would replace, or nil.
	Approval, Previous *Approval
}

// Propose returns the approval of a subject under a name, which may be "" for the
// one that it has in the file or else a new one.
func (f *File) Propose(name string, s *Subject, d Decisions) (*Proposal, error) {
	image := s.Image
	// A hosted server goes by its URL.
	known, fresh := f.Called(image.Reference), strings.Split(image.Reference, "?")[0]
	if ref, err := ociread.ParseReference(image.Reference); err == nil {
		known, fresh = f.Find(ref, s.Roster), f.NameFor(ref)
		image.Reference = f.Relative(ref).String()
	}
	p := &Proposal{Name: name}
	switch {
	case name != "":
	case len(known) == 0:
		p.Name = fresh
	case len(known) == 1:
		p.Name = known[0].Name
	default:
		return nil, errSeveral(s.Image.Reference, known)
	}
	if server := f.Server(p.Name); server != nil {
		p.Previous = new(server.Approval)
	}
	var err error
	if p.Approval, err = Draft(s.Roster, image, s.Reading, p.Previous); err != nil {
		return nil, err
	}
	return p, d.apply(p.Approval)
}

// Pin approves a subject in the lock file at path. If shown is not nil, it fails
// unless the approval replaces the same one as that proposal would have.
func Pin(ctx context.Context, path, name string, s *Subject, d Decisions, shown *Proposal) (written *Proposal, err error) {
	err = Update(ctx, path, func(f *File) error {
		if written, err = f.Propose(name, s, d); err != nil {
			return err
		}
		if shown != nil && !sameApproval(written.Previous, shown.Previous) {
			return &ociread.Error{
				Err:    fmt.Errorf("%s was pinned by someone else meanwhile", written.Name),
				Advice: "pin again to see the change from their approval",
			}
		}
		return f.Approve(written.Name, written.Approval)
	})
	return written, err
}

func sameApproval(a, b *Approval) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.ApprovedAt.Equal(b.ApprovedAt) && a.Image.Digest == b.Image.Digest
}

// Withdraw ends the latest approval of a server in the lock file at path, without
// a new one. Of the decisions it takes who, when and the note.
func Withdraw(ctx context.Context, path, name string, d Decisions) (s *Server, err error) {
	err = Update(ctx, path, func(f *File) error {
		s, err = f.One(name)
		switch {
		case err != nil:
			return err
		case !s.WithdrawnAt.IsZero():
			return fmt.Errorf("the approval of %s was already withdrawn on %s", s.Name, s.WithdrawnAt.Format(time.DateOnly))
		case d.At.Before(s.ApprovedAt):
			return fmt.Errorf("%s has a later approval, of %s", s.Name, s.ApprovedAt.Format(time.RFC3339))
		}
		s.WithdrawnAt, s.WithdrawnBy, s.WithdrawnFor = d.At, d.Approver, d.Note
		return nil
	})
	return s, err
}
