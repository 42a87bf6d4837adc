package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/mcp"
	"github.com/rollcall/rollcall/roster/internal/secret"
)

// An Endpoint is a hosted server, which speaks Streamable HTTP or the older
// HTTP+SSE.
type Endpoint struct {
	URL string
	// Header goes with every request. Its values, and those of the URL's query,
	// are kept out of the reading and of errors.
	Header http.Header
	// Transport, unless nil, replaces [http.DefaultTransport].
	Transport http.RoundTripper
}

// ReadEndpoint asks a hosted server. It follows a redirect only within the
// URL's origin.
func ReadEndpoint(ctx context.Context, endpoint Endpoint, opts Options) (*roster.Roster, error) {
	name := secret.RedactURL(endpoint.URL)
	u, err := url.Parse(endpoint.URL)
	switch {
	case err != nil || u.Host == "":
		return nil, &Error{Err: errors.New("the endpoint's URL is not valid"), Advice: "write https://HOST/PATH"}
	case u.User != nil:
		return nil, &Error{Err: fmt.Errorf("%s has credentials in its URL", name), Advice: mcp.AdviceHeader}
	}
	if endpoint.Transport == nil {
		endpoint.Transport = http.DefaultTransport
	}
	masker := secret.NewMasker(secret.FromHeader(endpoint.Header), secret.FromURL(endpoint.URL))
	clock := newRealTime()
	defer clock.stop()
	rec, err := newServer(clock, masker, opts).askURL(ctx, endpoint, forever, true)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, cmp.Or(context.Cause(ctx), masker.Err(err)))
	}
	r := rec.roster(roster.Live, masker)
	r.Image.Reference = name
	r.Assumptions = append(r.Assumptions, "a hosted server may list other tools for another account, or later")
	return r, nil
}
