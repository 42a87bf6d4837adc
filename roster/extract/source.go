package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/live"
	"github.com/rollcall/rollcall/tarwalk"
)

// platformsAtOnce overlaps round trips.
const platformsAtOnce = 4

// A Kind is what the name of a source stands for.
type Kind int

// The kinds of source.
const (
	Image  Kind = iota // a reference, as [ociread.ParseReference] takes it
	Saved              // the path of a file that "rollcall tools --format json" wrote
	Hosted             // the URL of a running server
)

// KindOf tells by its spelling alone what a source is. A saved roster's path is
// absolute, or starts with "./" or "../".
func KindOf(source string) Kind {
	scheme, _, isURL := strings.Cut(strings.ToLower(source), "://")
	first, _, isPath := strings.Cut(filepath.ToSlash(source), "/")
	switch {
	case isURL && (scheme == "https" || scheme == "http"):
		return Hosted
	case isPath && (first == "" || first == "." || first == ".."), filepath.IsAbs(source):
		return Saved
	}
	return Image
}

// Name returns a source as it may be shown: a URL loses its credentials and query.
func Name(source string) string {
	if strings.Contains(source, "://") {
		return secret.RedactURL(source)
	}
	return source
}

// A Verifier returns who signed an image, or an error if nobody acceptable did.
type Verifier func(context.Context, *ociread.Root) (signer string, err error)

// A Source is an image, a saved roster or a hosted server. An image's tag is
// resolved once, so that all that is read of it comes from the same bytes.
type Source struct {
	Kind Kind
	// Name is fit to show.
	Name string
	// Root is nil unless the source is an image.
	Root *ociread.Root
	// Signer is what [Options.Verify] returned.
	Signer string

	reader *Reader
	given  string
}

// Open resolves a source and, with [Options.Verify], checks its signature. It
// reads no layer.
func (r *Reader) Open(ctx context.Context, source string, opts Options) (*Source, error) {
	s := &Source{Kind: KindOf(source), Name: Name(source), reader: r, given: source}
	if s.Kind != Image {
		if opts.Verify != nil {
			return nil, fmt.Errorf("%s is not an image, so it has no signature to check", s.Name)
		}
		return s, nil
	}
	ref, err := ociread.ParseReference(source)
	if err := cmp.Or(refuseFile(source), err); err != nil {
		return nil, err
	}
	if s.Root, err = r.client.Resolve(ctx, ref); err != nil {
		return nil, err
	}
	if opts.Verify != nil {
		if s.Signer, err = opts.Verify(ctx, s.Root); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// refuseFile catches a file whose name is also a valid reference, as "image.tar"
// is, before that name is sent to a registry.
func refuseFile(source string) error {
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() || filepath.Ext(source) == "" {
		return nil
	}
	return &ociread.Error{
		Err:    fmt.Errorf("%s is a file, not an image in a registry", source),
		Advice: "name it as " + cmp.Or(imagePrefix(source), "./") + source + ", or add a tag if you do mean the registry's",
	}
}

// A Server is what a source holds for one platform.
type Server struct {
	Roster *roster.Roster
	// Image and Config are nil unless the source is an image. Config is as
	// published, so its Env may hold secrets.
	Image  *ociread.Image
	Config *v1.Image

	reader *Reader
}

// Files returns all the files of the server's image, and fetches no layer that
// its reading has. They should be closed after use.
func (s *Server) Files(ctx context.Context) (*tarwalk.FS, error) {
	return s.reader.Files(ctx, s.Image, FileOptions{AllLayers: true})
}

// RostersOf returns the roster of each server.
func RostersOf(servers []*Server) []*roster.Roster {
	var rosters []*roster.Roster
	for _, server := range servers {
		rosters = append(rosters, server.Roster)
	}
	return rosters
}

// Read returns the server for a platform, which may be "" for the default, or
// one for each with [AllPlatforms]. It returns at least one, or an error.
func (s *Source) Read(ctx context.Context, platform string, opts Options) ([]*Server, error) {
	switch {
	case s.Kind == Saved:
		rosters, err := loadPlatform(s.given, platform)
		var servers []*Server
		for _, saved := range rosters {
			servers = append(servers, &Server{Roster: saved})
		}
		return servers, err
	case s.Kind == Hosted:
		served, err := s.reader.readHosted(ctx, s.given, opts)
		if err != nil {
			return nil, err
		}
		return []*Server{{Roster: served}}, nil
	case platform == AllPlatforms:
		return s.readPlatforms(ctx, opts)
	}
	img, err := s.Root.Image(ctx, platform)
	if err != nil {
		return nil, err
	}
	server, err := s.readImage(ctx, img, opts)
	if err != nil {
		return nil, err
	}
	return []*Server{server}, nil
}

func (s *Source) readPlatforms(ctx context.Context, opts Options) ([]*Server, error) {
	children, err := s.Root.Platforms(ctx)
	if err != nil {
		return nil, err
	}
	if len(children) == 0 {
		return nil, &ociread.PlatformError{Reference: s.Root.Reference, Wanted: ociread.DefaultPlatform}
	}
	servers := make([]*Server, len(children))
	failures := make([]error, len(children))
	var group errgroup.Group
	group.SetLimit(platformsAtOnce)
	for i, child := range children {
		group.Go(func() error {
			img, err := s.Root.Open(ctx, child)
			if err == nil {
				servers[i], err = s.readImage(ctx, img, opts)
			}
			if err != nil {
				failures[i] = fmt.Errorf("%s: %w", child.Platform, err)
			}
			return nil
		})
	}
	_ = group.Wait()
	if err := Gravest(failures...); err != nil {
		return nil, err
	}
	return servers, nil
}

func (s *Source) readImage(ctx context.Context, img *ociread.Image, opts Options) (*Server, error) {
	result, err := s.reader.Read(ctx, img, opts)
	if err != nil {
		return nil, err
	}
	config, err := img.Config(ctx)
	return &Server{Roster: result, Image: img, Config: config, reader: s.reader}, err
}

func (r *Reader) readHosted(ctx context.Context, source string, opts Options) (*roster.Roster, error) {
	u, err := url.Parse(source)
	if err != nil {
		return nil, errors.New("the endpoint's URL is not valid") // err would quote its query
	}
	transport, err := r.client.Transport(u)
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	return live.ReadEndpoint(ctx, live.Endpoint{URL: source, Header: opts.Headers[source], Transport: transport}, opts.Session)
}
