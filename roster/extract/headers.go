package extract

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/mcp"
)

// ParseHeaders returns [Options.Headers] for the hosted servers among sources,
// which must all be of one origin. Each spec is "Name: text with $VARIABLE" or
// "Name=VARIABLE", and is filled in by lookup.
func ParseHeaders(specs, sources []string, lookup func(variable string) string) (map[string]http.Header, error) {
	headers := map[string]http.Header{}
	if len(specs) == 0 {
		return headers, nil
	}
	header := http.Header{}
	for i, spec := range specs {
		name, value, err := mcp.ParseHeader(spec, lookup)
		if err != nil {
			// What was typed may be the secret itself, so it is not repeated.
			return nil, &ociread.Error{
				Err:    fmt.Errorf("--header number %d %w", i+1, err),
				Advice: "export the value, and write --header 'Authorization: Bearer $TOKEN' in single quotes, or --header X-Api-Key=VARIABLE",
			}
		}
		header.Add(name, value)
	}
	origins := map[string]bool{}
	for _, source := range sources {
		if u, err := url.Parse(source); err == nil && KindOf(source) == Hosted {
			headers[source], origins[u.Scheme+"://"+u.Host] = header, true
		}
	}
	switch len(origins) {
	case 0:
		return nil, errors.New("--header needs the URL of a hosted server")
	case 1:
		return headers, nil
	}
	return nil, &ociread.Error{
		Err:    fmt.Errorf("--header would send the same credentials to %d hosts", len(origins)),
		Advice: "save each roster with tools --format json, and compare the files",
	}
}
