package ociread

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// acceptManifests must name all four types, or a published image answers 404.
const acceptManifests = v1.MediaTypeImageIndex + ", " + v1.MediaTypeImageManifest + ", " + dockerIndex + ", " + dockerManifest

// A registry is a store that speaks the OCI distribution protocol, for one
// repository.
type registry struct {
	repo   Reference
	host   *host
	auth   *authorizer
	client *http.Client
}

func newRegistry(repo Reference, parsed name.Repository, host *host) *registry {
	r := &registry{repo: repo, host: host, auth: newAuthorizer(host, parsed)}
	r.client = &http.Client{Transport: r.auth, CheckRedirect: func(req *http.Request, via []*http.Request) error {
		req.Header.Del("Referer") // the last address may be signed
		if len(via) > maxRedirects {
			return &Error{Err: fmt.Errorf("redirected more than %d times", maxRedirects)}
		}
		return nil
	}}
	return r
}

func (r *registry) Close() error {
	r.host.transport.CloseIdleConnections()
	return nil
}

// url leaves the scheme for the host to fill in.
func (r *registry) url(kind, id string) *url.URL {
	return &url.URL{Host: r.host.name, Path: "/v2/" + r.auth.repo.RepositoryStr() + "/" + kind + "/" + id}
}

// do makes one attempt. Any status but success is a [*StatusError].
func (r *registry) do(ctx context.Context, method string, u *url.URL, header http.Header) (*http.Response, error) {
	counted := method == http.MethodGet && path.Base(path.Dir(u.Path)) == "manifests"
	if err := r.host.health.admit(counted); err != nil {
		return nil, err
	}
	req := &http.Request{Method: method, URL: u, Header: header}
	resp, err := r.client.Do(req.WithContext(ctx))
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, failed.Err // without the URL, whose query may be a secret
	}
	if resp.StatusCode == http.StatusOK || resp.StatusCode == http.StatusPartialContent {
		return resp, nil
	}
	refusal := newStatusError(resp)
	if !r.host.owns(resp.Request.URL) {
		refusal.redirectedTo = resp.Request.URL.Host
	}
	if counted && refusal.quotaSpent {
		return nil, r.host.health.spend(r.host.name, refusal)
	}
	return nil, refusal
}

// A reply is a whole, small response.
type reply struct {
	body   []byte
	header http.Header
	from   *url.URL
}

// fetch reads a response of at most limit bytes, trying again as need be.
func (r *registry) fetch(ctx context.Context, u *url.URL, accept, what string, limit int64) (reply, error) {
	attempt := func() (reply, error) {
		resp, err := r.do(ctx, http.MethodGet, u, http.Header{"Accept": {accept}})
		if err != nil {
			return reply{}, err
		}
		defer resp.Body.Close()
		body, err := readAtMost(resp.Body, what, limit)
		return reply{body, resp.Header, resp.Request.URL}, err
	}
	for retry := (backoff{host: r.host}); ; {
		got, err := attempt()
		if err == nil {
			r.host.health.succeed()
			return got, nil
		}
		if err = retry.wait(ctx, err); err != nil {
			return reply{}, r.explain(ctx, err)
		}
	}
}

// explain adds what to try to a final failure.
func (r *registry) explain(ctx context.Context, err error) error {
	if status, ok := errors.AsType[*StatusError](err); ok && status.denied() {
		denied := *status // other requests may share the original
		denied.advice = r.auth.advice(ctx)
		return fmt.Errorf("access denied: %w", &denied)
	}
	switch {
	case ctx.Err() != nil || is[hinter](err):
		return err
	case errors.Is(err, http.ErrSchemeMismatch):
		return &Error{Err: fmt.Errorf("%s speaks only plain HTTP", r.host.name), Advice: adviceInsecure}
	case is[*tls.CertificateVerificationError](err):
		return &Error{Err: err, Advice: "if a private authority issued its certificate, name that with --ca-file"}
	}
	return &Error{Err: err, Advice: "check the registry's address, the network and any HTTPS_PROXY"}
}

type hinter interface {
	error
	Hint() string
}

func (r *registry) manifest(ctx context.Context, ref Reference) ([]byte, v1.Descriptor, error) {
	want := v1.Descriptor{Size: -1}
	id := cmp.Or(ref.Digest.String(), ref.Tag, "latest")
	if ref.Digest == "" && !isTag(id) {
		return nil, want, fmt.Errorf("%.200q is not a tag", id)
	}
	if raw, desc, ok := r.cachedManifest(ctx, id); ok {
		return raw, desc, nil
	}
	got, err := r.fetch(ctx, r.url("manifests", id), acceptManifests, "its manifest", maxManifestSize)
	if hasStatus(err, http.StatusNotFound) {
		return nil, want, &NotFoundError{What: "image " + ref.String(), Advice: "check the repository's name and the tag or digest"}
	}
	if err != nil {
		return nil, want, fmt.Errorf("%s: %w", ref, err)
	}
	want.MediaType = got.header.Get("Content-Type")
	// The digest of a signed schema 1 manifest is not that of its bytes.
	if strings.HasPrefix(want.MediaType, "application/vnd.docker.distribution.manifest.v1") {
		return nil, want, fmt.Errorf("%s: %w", ref, errSchema1)
	}
	if stated := digest.Digest(got.header.Get("Docker-Content-Digest")); checkDigest(stated) == nil {
		want.Digest = stated
	}
	r.keepManifest(id, got)
	return got.body, want, nil
}

// isTag holds a tag to the distribution spec's grammar.
func isTag(s string) bool {
	const word = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return s != "" && len(s) <= 128 && strings.Contains(word, s[:1]) && strings.Trim(s, word+".-") == ""
}
