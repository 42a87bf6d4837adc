package ociread

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

// An authorizer answers the challenges to one repository's requests. It waits
// to be challenged, where other clients spend a round trip on asking first.
//
// It sits beneath the client that follows redirects, and keeps a grant for each
// origin, so no Authorization header is ever forwarded.
type authorizer struct {
	host  *host
	repo  name.Repository
	login *lazy[*authn.AuthConfig]

	mu     sync.Mutex
	grants map[string]*grant
}

// A grant is the Authorization header that one challenge earned.
type grant = lazy[string]

func newAuthorizer(host *host, repo name.Repository) *authorizer {
	a := &authorizer{host: host, repo: repo, grants: map[string]*grant{}}
	a.login = newLazy(func(ctx context.Context) (*authn.AuthConfig, error) {
		// A credential helper may wait for its user.
		return interruptible(ctx, func() (*authn.AuthConfig, error) {
			authenticator, err := authn.Resolve(ctx, host.opts.Keychain, repo)
			if err != nil {
				return nil, err
			}
			return authn.Authorization(ctx, authenticator)
		})
	})
	return a
}

func (a *authorizer) RoundTrip(req *http.Request) (*http.Response, error) {
	origin := req.URL.Scheme + "://" + req.URL.Host
	own := a.host.owns(req.URL)
	if scheme := a.host.scheme.Load(); own && (scheme == nil || req.URL.Scheme == "" || req.URL.Scheme == *scheme) {
		origin = ""
	}
	a.mu.Lock()
	used := a.grants[origin]
	a.mu.Unlock()
	// The third try is for a grant that expired before this request could use it.
	for tries := 1; ; tries++ {
		req := req.Clone(req.Context())
		var header string
		if used != nil {
			var err error
			if header, err = used.get(req.Context()); err != nil {
				a.replace(origin, used, nil)
				return nil, err
			}
		}
		if header != "" {
			req.Header.Set("Authorization", header)
		}
		resp, err := a.host.RoundTrip(req)
		if err != nil || resp.StatusCode != http.StatusUnauthorized || tries == 3 {
			return resp, err
		}
		// Sending a refused password again could lock its account.
		challenge, ok := parseChallenge(resp.Header.Values("WWW-Authenticate"))
		if !ok || challenge.Scheme == "basic" && used != nil {
			return resp, nil
		}
		discard(resp)
		used = a.replace(origin, used, newLazy(func(ctx context.Context) (string, error) {
			return a.answer(ctx, challenge, origin == "")
		}))
	}
}

// replace swaps a spent grant, unless another request already has, and returns
// the one now in force.
func (a *authorizer) replace(origin string, spent, next *grant) *grant {
	a.mu.Lock()
	defer a.mu.Unlock()
	if current := a.grants[origin]; current == spent || current == nil {
		a.grants[origin] = next
	}
	return a.grants[origin]
}

// answer returns the header that meets a challenge, or "". Only the registry's
// own challenges are answered with credentials.
func (a *authorizer) answer(ctx context.Context, challenge *transport.Challenge, own bool) (string, error) {
	var login authn.AuthConfig
	if own {
		// A broken credential helper must not keep anyone from a public image.
		// advice reports it if access is then denied.
		if found, err := a.login.get(ctx); err == nil {
			login = *found
		} else if ctx.Err() != nil {
			return "", err
		}
	}
	switch {
	case login.RegistryToken != "":
		return "Bearer " + login.RegistryToken, nil
	case challenge.Scheme == "bearer":
		return a.exchange(ctx, challenge, login)
	case login.Username != "" || login.Password != "":
		return "Basic " + base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password)), nil
	}
	return "", nil
}

func (a *authorizer) exchange(ctx context.Context, challenge *transport.Challenge, login authn.AuthConfig) (string, error) {
	realm, err := url.Parse(challenge.Parameters["realm"])
	if err != nil || realm.Host == "" {
		return "", &Error{Err: errors.New("the registry asks for a token, but names no token service")}
	}
	// Where a realm may be is for host.permit to say. The library's own rule
	// would refuse a token service on another port of a private registry.
	service, err := name.NewRegistry(realm.Host)
	if err != nil {
		return "", &Error{Err: err}
	}
	challenge.Insecure = true
	scope := cmp.Or(challenge.Parameters["scope"], a.repo.Scope(transport.PullScope))
	token, err := transport.Exchange(ctx, service, authn.FromConfig(login), tokenService{a.host}, strings.Fields(scope), challenge)
	if token != nil && err == nil {
		return "Bearer " + cmp.Or(token.AccessToken, token.Token), nil
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return "", fmt.Errorf("token service %s: %w", realm.Host, failed.Err)
	}
	// The library's message may quote the answer, and so a secret.
	return "", fmt.Errorf("token service %s gave no token", realm.Host)
}

// tokenService reports a refusal as the registry's own are, with Retry-After.
type tokenService struct{ host *host }

func (t tokenService) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.host.RoundTrip(req)
	if err == nil && req.Method == http.MethodPost && resp.StatusCode/100 == 3 {
		// A 307 or 308 has the form sent again, and that holds the refresh token.
		if to, err := resp.Location(); err == nil && (to.Scheme != req.URL.Scheme || !strings.EqualFold(to.Host, req.URL.Host)) {
			discard(resp)
			return nil, &Error{
				Err:    fmt.Errorf("refused to follow a redirect that would send the refresh token to %s", to.Host),
				Advice: "credentials go only to the token service that the registry names; ask its operator to name the right one",
			}
		}
	}
	// A 404 to a POST tells the library to try the older GET.
	if err != nil || resp.StatusCode < 400 || req.Method == http.MethodPost && resp.StatusCode == http.StatusNotFound {
		return resp, err
	}
	refusal := newStatusError(resp)
	refusal.Message, refusal.ofTokenService = "", true // it may echo credentials
	return nil, refusal
}

// advice says what to try once access has been denied.
func (a *authorizer) advice(ctx context.Context) string {
	switch login, err := a.login.get(ctx); {
	case err != nil:
		return fmt.Sprintf("no credentials were sent, because they could not be read: %v", err)
	case *login == authn.AuthConfig{}:
		return "check the name; if the repository is private, run docker login " + a.host.name
	}
	return "the stored credentials gave no access; check the name, or run docker login " + a.host.name + " again"
}

// challengePart matches a scheme, or a parameter and its value (RFC 9110 §11).
var challengePart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w-]+)(\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?`)
})

// parseChallenge returns the Bearer challenge, or else the Basic one.
func parseChallenge(headers []string) (*transport.Challenge, bool) {
	byScheme := map[string]map[string]string{}
	parameters := map[string]string{}
	for _, part := range challengePart().FindAllStringSubmatch(strings.Join(headers, ","), -1) {
		if word := strings.ToLower(part[1]); part[2] == "" {
			parameters = map[string]string{}
			byScheme[word] = parameters
		} else {
			parameters[word] = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(part[3]) + part[4]
		}
	}
	for _, scheme := range []string{"bearer", "basic"} {
		if parameters, ok := byScheme[scheme]; ok {
			return &transport.Challenge{Scheme: scheme, Parameters: parameters}, true
		}
	}
	return nil, false
}
