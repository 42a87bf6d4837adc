package ocitest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/opencontainers/go-digest"
	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// RegistryOptions say how a [Registry] behaves when all is well. The zero value
// is an open registry on plain HTTP.
type RegistryOptions struct {
	// Token makes it ask for bearer tokens. They are free unless Username is set.
	Token bool
	// Username and Password are needed for a token, or else for every request.
	Username, Password string
	// TLS makes it serve HTTPS, with the certificate in [Registry.CA].
	TLS bool
	// Redirect sends blob requests to a second server, which like an object store
	// refuses any that carry an Authorization header.
	Redirect bool
	// PageSize, if set, is the most tags or referrers in one response.
	PageSize int
	// Referrers turns on the referrers API.
	Referrers bool
}

// A Kind is what a request asks for.
type Kind string

// The kinds of request.
const (
	ManifestRequest  Kind = "manifests"
	BlobRequest      Kind = "blobs"
	TagsRequest      Kind = "tags"
	ReferrersRequest Kind = "referrers"
	TokenRequest     Kind = "token"
	// StoreRequest is for a blob, after a redirect.
	StoreRequest Kind = "store"
)

// A Request is one that a [Registry] received.
type Request struct {
	Kind       Kind
	Repository string
	// ID is a tag or a digest.
	ID     string
	Method string
	Header http.Header
}

// A Registry serves OCI layouts as repositories, on loopback. It reads them
// anew for each request and verifies nothing, so it serves damage faithfully.
type Registry struct {
	// Host is its address and port.
	Host string

	opts          RegistryOptions
	server, store *httptest.Server

	mu       sync.Mutex
	dirs     map[string]string
	requests []Request
	choose   func(Request) Fault
	// Tokens are numbered, and those up to expired are refused.
	issued, expired int
}

// NewRegistry starts a registry, which should be closed after use.
func NewRegistry(opts RegistryOptions) *Registry {
	r := &Registry{opts: opts, dirs: map[string]string{}}
	r.server, r.store = r.start(), r.start()
	r.Host = r.server.Listener.Addr().String()
	return r
}

func (r *Registry) start() *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(r.handle))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.EnableHTTP2 = r.opts.TLS
	if r.opts.TLS {
		server.StartTLS()
	} else {
		server.Start()
	}
	return server
}

// Close stops the registry.
func (r *Registry) Close() {
	for _, server := range []*httptest.Server{r.server, r.store} {
		server.CloseClientConnections()
		server.Close()
	}
}

// CA returns, as PEM, the certificate to trust for [RegistryOptions.TLS].
func (r *Registry) CA() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw})
}

// Serve publishes the layout in dir, and returns "HOST/REPOSITORY".
func (r *Registry) Serve(repository, dir string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.dirs[repository] = dir
	return r.Host + "/" + repository
}

// Requests returns the requests received since it was last called.
func (r *Registry) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests := r.requests
	r.requests = nil
	return requests
}

// Misbehave has choose pick the fault of each request, one call at a time. With
// nil the registry behaves again.
func (r *Registry) Misbehave(choose func(Request) Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.choose = choose
}

func parseRequest(req *http.Request) Request {
	parts := strings.Split(req.URL.Path, "/")
	if len(parts) < 5 {
		return Request{Kind: Kind(parts[1]), Method: req.Method, Header: req.Header}
	}
	last := len(parts) - 1
	return Request{Kind(parts[last-1]), strings.Join(parts[2:last-1], "/"), parts[last], req.Method, req.Header}
}

func (r *Registry) handle(w http.ResponseWriter, req *http.Request) {
	request := parseRequest(req)
	r.mu.Lock()
	r.requests = append(r.requests, request)
	var fault Fault
	if r.choose != nil {
		fault = r.choose(request)
	}
	if fault.ExpireTokens {
		r.expired = r.issued
	}
	dir := r.dirs[request.Repository]
	r.mu.Unlock()

	if fault.IgnoreRange {
		req.Header = req.Header.Clone()
		req.Header.Del("Range")
	}
	answer := httptest.NewRecorder()
	if req.Method == http.MethodHead {
		req = req.Clone(req.Context())
		req.Method = http.MethodGet // the server drops the body, and keeps its length
	}
	r.answer(answer, req, request, dir)
	fault.deliver(w, req, answer)
}

func (r *Registry) answer(w http.ResponseWriter, req *http.Request, request Request, dir string) {
	switch {
	case request.Kind == TokenRequest:
		r.issueToken(w, req)
	case request.Kind == StoreRequest && req.Header.Get("Authorization") != "":
		refuse(w, http.StatusBadRequest, "only one auth mechanism allowed")
	case request.Kind != StoreRequest && !r.admit(w, req, request.Repository):
		refuse(w, http.StatusUnauthorized, "authentication required")
	case req.URL.Path == "/v2/":
	case dir == "":
		refuse(w, http.StatusNotFound, "repository name not known to registry")
	case request.Kind == BlobRequest && r.opts.Redirect:
		http.Redirect(w, req, fmt.Sprintf("%s/v2/%s/store/%s?signature=secret", r.store.URL, request.Repository, request.ID), http.StatusTemporaryRedirect)
	case request.Kind == BlobRequest || request.Kind == StoreRequest:
		serveBlob(w, req, dir, digest.Digest(request.ID))
	case request.Kind == ManifestRequest:
		serveManifest(w, req, dir, request.ID)
	case request.Kind == TagsRequest:
		r.serveTags(w, req, dir)
	case request.Kind == ReferrersRequest && r.opts.Referrers:
		r.serveReferrers(w, req, dir, digest.Digest(request.ID))
	default:
		http.NotFound(w, req)
	}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	writeJSON(w, map[string]any{"errors": []any{map[string]string{"code": "UNKNOWN", "message": message}}})
}

func writeJSON(w io.Writer, value any) {
	_ = json.NewEncoder(w).Encode(value) // the client may have gone
}

func (r *Registry) loggedIn(req *http.Request) bool {
	username, password, _ := req.BasicAuth()
	return r.opts.Username == "" || username == r.opts.Username && password == r.opts.Password
}

func (r *Registry) issueToken(w http.ResponseWriter, req *http.Request) {
	if !r.loggedIn(req) {
		refuse(w, http.StatusUnauthorized, "incorrect username or password")
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.issued++
	writeJSON(w, map[string]string{"token": fmt.Sprintf("%s#%d", req.FormValue("scope"), r.issued)})
}

// admit checks a request's credentials, and sets the challenge if they fail.
func (r *Registry) admit(w http.ResponseWriter, req *http.Request, repository string) bool {
	challenge, admitted := `Basic realm="ocitest"`, r.loggedIn(req)
	if r.opts.Token {
		scope := "repository:" + repository + ":pull"
		number, _ := strconv.Atoi(strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer "+scope+"#"))
		r.mu.Lock()
		defer r.mu.Unlock()
		challenge, admitted = fmt.Sprintf(`Bearer realm="%s/token",service="ocitest",scope=%q`, r.server.URL, scope), number > r.expired
	}
	if !admitted {
		w.Header().Set("WWW-Authenticate", challenge)
	}
	return admitted
}

func readBlob(dir string, d digest.Digest) ([]byte, bool) {
	if d.Validate() != nil {
		return nil, false
	}
	content, err := os.ReadFile(blobPath(dir, d))
	return content, err == nil
}

func readEntries(dir string) []v1.Descriptor {
	var index v1.Index
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(dir, v1.ImageIndexFile))), &index))
	return index.Manifests
}

func serveBlob(w http.ResponseWriter, req *http.Request, dir string, d digest.Digest) {
	if content, ok := readBlob(dir, d); ok {
		http.ServeContent(w, req, "", time.Time{}, bytes.NewReader(content))
	} else {
		refuse(w, http.StatusNotFound, "blob unknown to registry")
	}
}

func serveManifest(w http.ResponseWriter, req *http.Request, dir, id string) {
	d := digest.Digest(id)
	if d.Validate() != nil {
		for _, entry := range readEntries(dir) {
			if entry.Annotations[v1.AnnotationRefName] == id {
				d = entry.Digest
			}
		}
	}
	content, ok := readBlob(dir, d)
	var manifest v1.Manifest
	_ = json.Unmarshal(content, &manifest) // a damaged one is served all the same
	if !ok || json.Valid(content) && !strings.Contains(strings.Join(req.Header.Values("Accept"), ","), manifest.MediaType) {
		refuse(w, http.StatusNotFound, "manifest unknown")
		return
	}
	w.Header().Set("Content-Type", cmp.Or(manifest.MediaType, v1.MediaTypeImageManifest))
	w.Header().Set("Docker-Content-Digest", d.String())
	must(w.Write(content))
}

func (r *Registry) serveTags(w http.ResponseWriter, req *http.Request, dir string) {
	var tags []string
	for _, entry := range readEntries(dir) {
		if tag := entry.Annotations[v1.AnnotationRefName]; tag != "" {
			tags = append(tags, tag)
		}
	}
	writeJSON(w, map[string]any{"tags": r.page(w, req, tags)})
}

func (r *Registry) serveReferrers(w http.ResponseWriter, req *http.Request, dir string, subject digest.Digest) {
	byDigest := map[string]v1.Descriptor{}
	for _, entry := range readEntries(dir) {
		var manifest v1.Manifest
		content, _ := readBlob(dir, entry.Digest)
		if json.Unmarshal(content, &manifest) == nil && manifest.Subject != nil && manifest.Subject.Digest == subject {
			byDigest[entry.Digest.String()] = entry
		}
	}
	var found []v1.Descriptor
	for _, key := range r.page(w, req, slices.Collect(maps.Keys(byDigest))) {
		found = append(found, byDigest[key])
	}
	writeJSON(w, index(found))
}

// page returns the keys that a request asks for, and links to the rest.
func (r *Registry) page(w http.ResponseWriter, req *http.Request, keys []string) []string {
	slices.Sort(keys)
	keys = slices.DeleteFunc(keys, func(key string) bool { return key <= req.FormValue("last") })
	asked, _ := strconv.Atoi(req.FormValue("n"))
	size := min(len(keys), cmp.Or(asked, len(keys)), cmp.Or(r.opts.PageSize, len(keys)))
	if size < len(keys) {
		next := url.Values{"n": {strconv.Itoa(size)}, "last": {keys[size-1]}}
		w.Header().Set("Link", fmt.Sprintf(`<%s?%s>; rel="next"`, req.URL.Path, next.Encode()))
	}
	return keys[:size]
}
