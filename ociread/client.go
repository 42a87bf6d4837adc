// Package ociread reads container images from registries, OCI layouts and
// archives, and checks every byte against the digest that names it.
//
// A [Client] resolves a [Reference] to a [Root], the index or manifest that it
// names. A Root selects a platform's [Image], which gives its config and a
// stream of each layer. The package knows nothing of what is inside a layer.
//
// Its errors have a Hint method where there is something to try. They may quote
// text from the image or the registry, which a caller should escape.
package ociread

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// Options configure a [Client]. The zero value is safe to use.
type Options struct {
	// Insecure allows plain HTTP beyond loopback, and unverified certificates.
	Insecure bool
	// CAFile names PEM certificates to trust besides the system's and those in
	// Docker's and Podman's certs.d folders.
	CAFile string
	// Keychain gives credentials, once a registry asks for them. The default reads
	// Podman's and Docker's files as containers-auth.json(5) orders them, and runs
	// their credential helpers.
	Keychain  authn.Keychain
	UserAgent string
	// Cache, if set, keeps manifests and configs. A reference is always resolved by
	// the registry, with a HEAD where the cache may have the answer.
	Cache Cache
	// TrustCache takes whatever is cached in place of the registry's copy. Without
	// it, that is done only for a manifest whose GET would count against a quota.
	TrustCache bool
	// StallTimeout is how long a registry may send next to nothing before the
	// request is made again. The default is 15 seconds.
	StallTimeout time.Duration
	// RetryDelay is the pause before the first retry, after which it doubles.
	// The default is 100 milliseconds.
	RetryDelay time.Duration
}

// A Client reads images. It keeps one session for each repository, so use one
// Client for a whole run. It is safe for concurrent use.
type Client struct {
	opts Options
	// routes reads the mirrors in Podman's config, once a registry is named.
	routes func() ([]route, error)

	mu      sync.Mutex
	sources map[string]*lazy[*Source]
	opened  []*Source
	hosts   map[hostKey]*host
}

// NewClient returns a client, which should be closed after use.
func NewClient(opts Options) *Client {
	if opts.Keychain == nil {
		opts.Keychain = keychain{}
	}
	if opts.Cache == nil {
		opts.Cache = noCache{}
	}
	opts.StallTimeout = cmp.Or(max(0, opts.StallTimeout), 15*time.Second)
	opts.RetryDelay = cmp.Or(max(0, opts.RetryDelay), 100*time.Millisecond)
	return &Client{opts: opts, routes: sync.OnceValues(podmanRoutes), sources: map[string]*lazy[*Source]{}, hosts: map[hostKey]*host{}}
}

// Close releases the client's connections and files.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var errs []error
	for _, source := range c.opened {
		errs = append(errs, source.store.Close())
	}
	c.opened = nil
	clear(c.sources)
	return errors.Join(errs...)
}

// Source opens the repository of ref. It makes no request of a registry.
func (c *Client) Source(ctx context.Context, ref Reference) (*Source, error) {
	key := ref.Repository()
	c.mu.Lock()
	source, ok := c.sources[key]
	if !ok {
		source = newLazy(func(ctx context.Context) (*Source, error) { return c.open(ctx, ref.WithTag("")) })
		c.sources[key] = source
	}
	c.mu.Unlock()
	return source.get(ctx)
}

func (c *Client) open(ctx context.Context, repo Reference) (*Source, error) {
	source := &Source{client: c, repo: repo}
	var err error
	switch repo.Transport {
	case Registry:
		source.store, err = c.openMirrored(repo)
	case OCIArchive, DockerArchive:
		source.store, err = openArchive(ctx, repo)
	case Layout:
		source.store, err = openLayoutDir(repo)
	default:
		err = fmt.Errorf("unknown transport %q", repo.Transport)
	}
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opened = append(c.opened, source)
	return source, nil
}

type hostKey struct {
	address  string
	insecure bool
}

// openRegistry opens repo at one of its locations. The repositories of a
// registry share connections.
func (c *Client) openRegistry(repo Reference, at location) (*registry, error) {
	parsed, err := name.NewRepository(at.Location)
	if err != nil {
		return nil, err
	}
	opts := c.opts
	opts.Insecure = opts.Insecure || at.Insecure
	key := hostKey{parsed.RegistryStr(), opts.Insecure}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.hosts[key] == nil {
		if c.hosts[key], err = newHost(key.address, opts); err != nil {
			return nil, err
		}
	}
	return newRegistry(repo, parsed, c.hosts[key]), nil
}

// Resolve reads the index or manifest that ref names, and nothing beneath it.
func (c *Client) Resolve(ctx context.Context, ref Reference) (*Root, error) {
	source, err := c.Source(ctx, ref)
	if err != nil {
		return nil, err
	}
	root, err := source.Resolve(ctx, ref)
	if missing, ok := errors.AsType[*NotFoundError](err); ok && ref.Digest == "" && !ref.Local() {
		missing.Advice = cmp.Or(c.suggestTag(ctx, ref), missing.Advice)
	}
	return root, err
}

// Image resolves ref and opens its image for a platform, as [Root.Image] does.
func (c *Client) Image(ctx context.Context, ref Reference, platform string) (*Image, error) {
	root, err := c.Resolve(ctx, ref)
	if err != nil {
		return nil, err
	}
	return root.Image(ctx, platform)
}

// Tags lists the tags of ref's repository in lexical order, without those that
// attach a signature or the like to a digest.
func (c *Client) Tags(ctx context.Context, ref Reference) ([]string, error) {
	source, err := c.Source(ctx, ref)
	if err != nil {
		return nil, err
	}
	tags, err := source.store.tags(ctx)
	if err != nil {
		return nil, err
	}
	tags = slices.DeleteFunc(tags, isAttachmentTag)
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

// isAttachmentTag recognises "sha256-HEX", with or without a suffix like ".sig".
func isAttachmentTag(tag string) bool {
	stem, _, _ := strings.Cut(tag, ".")
	hex, found := strings.CutPrefix(stem, "sha256-")
	return found && len(hex) == 64 && strings.Trim(hex, "0123456789abcdef") == ""
}
