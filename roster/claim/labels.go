package claim

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster/claim/internal/prose"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// NameLabel ties an image to a server in the official registry.
const NameLabel = "io.modelcontextprotocol.server.name"

const dockerLabel = "io.docker.server.metadata"

// OfImage returns the counts and lists in the labels of an image's config.
func OfImage(labels map[string]string) []Claim {
	var claims []Claim
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		r := &Record{Name: labels["org.opencontainers.image.title"]}
		r.addLabel(key, labels[key])
		for _, c := range r.Claims {
			c.Origin, c.Line = "label "+key, 0
			claims = append(claims, c)
		}
	}
	return claims
}

// LaunchOfImage returns how the labels say to start the server.
func LaunchOfImage(labels map[string]string) Launch {
	var r Record
	r.addLabel(dockerLabel, labels[dockerLabel])
	return r.Launch
}

func (r *Record) addLabel(key, value string) {
	words := prose.Words(key)
	ofMCP := slices.Contains(words, "mcp") || slices.Contains(words, "modelcontextprotocol")
	switch ending := "." + strings.Join(words, "."); {
	case key == dockerLabel:
		if root, err := document.Parse("", value); err == nil {
			r.addDockerFields(root)
		}
	case strings.HasSuffix(ending, ".description"):
		for _, c := range prose.Counts(value, prose.Summary, r.Name) {
			r.addCount(c.N, c.Bound, 0, value[c.Start:c.End], nil)
		}
	case ofMCP && (strings.HasSuffix(ending, ".tools.count") || strings.HasSuffix(ending, ".tool.count") || strings.HasSuffix(ending, ".tools")):
		digits, open := strings.CutSuffix(strings.TrimSpace(value), "+")
		if n, err := strconv.Atoi(digits); err == nil && n >= 0 {
			r.Claims = append(r.Claims, Claim{Kind: Count, Bound: Exact, Count: n})
			if open {
				r.Claims[0].Bound = AtLeast
			}
		} else if root, err := document.Parse("", value); err == nil && root.Is(document.List) {
			r.addTools(file{}, root, Exact)
		} else if lists, ok := (file{}).plainList(value); ok && !root.Is(document.Bool) {
			r.Claims = lists[0].Claims
		}
	}
}
