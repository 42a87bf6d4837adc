package ociread

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A route is a [[registry]] table of containers-registries.conf(5).
type route struct {
	location
	Prefix     string
	Mirror     []location
	DigestOnly bool `toml:"mirror-by-digest-only"`
}

// A location is a registry, and a namespace or repository in it.
type location struct {
	Location string
	Insecure bool
	Pulls    string `toml:"pull-from-mirror"`
}

// podmanRoutes reads registries.conf and then its drop-in files, as
// containers-registries.conf.d(5) orders them.
func podmanRoutes() ([]route, error) {
	const system = "/etc/containers/registries.conf"
	user := inHome(".config", "containers", "registries.conf")
	roots := []string{system, user}
	if _, err := os.Stat(user); err == nil {
		roots = []string{user}
	}
	files := []string{cmp.Or(os.Getenv("CONTAINERS_REGISTRIES_CONF"), roots[0])}
	for _, root := range roots {
		if root != "" {
			dropIns, _ := filepath.Glob(filepath.Join(root+".d", "*.conf")) // the pattern is sound
			files = append(files, dropIns...)
		}
	}
	var routes []route
	for _, file := range files {
		var config struct{ Registry []route }
		text, err := readConfig(file)
		if err == nil {
			err = toml.Unmarshal(text, &config)
		}
		if err != nil {
			return nil, unreadMirrors(file, err)
		}
		routes = append(routes, config.Registry...)
	}
	return routes, nil
}

func unreadMirrors(file string, err error) error {
	return &Error{Err: fmt.Errorf("%s: %w", file, err), Advice: "that file says which mirrors to use; correct it"}
}

// locate applies to a repository's name the route with the longest prefix, and
// of equal ones the last.
func locate(routes []route, name string) (primary location, mirrors []location) {
	var best route
	var longest, rest string
	for _, r := range routes {
		prefix := strings.TrimSuffix(cmp.Or(r.Prefix, r.Location), "/")
		if after, ok := cutScope(name, prefix); ok && len(prefix) >= len(longest) {
			best, longest, rest = r, prefix, after
		}
	}
	primary.Location = name
	// Only --insecure weakens the connection to a registry that the user named.
	if moved := strings.TrimSuffix(best.Location, "/") + rest; best.Location != "" && moved != name {
		primary = location{Location: moved, Insecure: best.Insecure}
	}
	for _, at := range best.Mirror {
		at.Location = strings.TrimSuffix(at.Location, "/") + rest
		if best.DigestOnly {
			at.Pulls = digestOnly
		}
		mirrors = append(mirrors, at)
	}
	return primary, mirrors
}

// cutScope returns what follows a prefix, which may be "*.DOMAIN", in a name.
func cutScope(name, prefix string) (rest string, ok bool) {
	if domain, wild := strings.CutPrefix(prefix, "*"); wild {
		host, _, _ := strings.Cut(name, "/")
		return name[len(host):], strings.HasSuffix(host, domain)
	}
	rest, ok = strings.CutPrefix(name, canonicalScope(prefix))
	return rest, ok && (rest == "" || rest[0] == '/')
}

// dockerMirrors reads "registry-mirrors", which are Docker Hub's alone, from the
// daemon.json of Docker Desktop, of a rootless engine or of the system's.
func dockerMirrors(name string) ([]location, error) {
	files := []string{inHome(".docker", "daemon.json"), within(configHome(), "docker", "daemon.json"), "/etc/docker/daemon.json"}
	var mirrors []location
	for _, file := range files {
		var config struct {
			Mirrors []string `json:"registry-mirrors"`
		}
		text, err := readConfig(file)
		if err == nil && len(text) > 0 {
			err = json.Unmarshal(text, &config)
		}
		if err != nil {
			return nil, unreadMirrors(file, err)
		}
		for _, address := range config.Mirrors {
			u, err := url.Parse(address)
			if err != nil || u.Host == "" {
				return nil, unreadMirrors(file, fmt.Errorf("the mirror %q is not a URL", withoutSecrets(address+"/")))
			}
			namespace := strings.TrimPrefix(u.Path, "/v2")
			mirrors = append(mirrors, location{Location: path.Join(u.Host, namespace, strings.TrimPrefix(name, dockerHub)), Insecure: u.Scheme == "http"})
		}
		if mirrors != nil {
			break
		}
	}
	return mirrors, nil
}
