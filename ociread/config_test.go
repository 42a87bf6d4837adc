package ociread

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
)

// useHome gives the test a home that holds the files.
func useHome(t *testing.T, files map[string]string) {
	home := t.TempDir()
	for variable, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "REGISTRY_AUTH_FILE": filepath.Join(home, "primary.json"), "XDG_CONFIG_HOME": "", "DOCKER_CONFIG": "",
	} {
		t.Setenv(variable, value)
	}
	for file, text := range files {
		file = filepath.Join(home, file)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhichLoginIsUsed(t *testing.T) {
	logins := func(pairs ...string) string {
		var entries []string
		for pair := range slices.Chunk(pairs, 2) {
			entries = append(entries, fmt.Sprintf(`%q:{"auth":%q}`, pair[0], base64.StdEncoding.EncodeToString([]byte(pair[1]+":x"))))
		}
		return "{" + strings.Join(entries, ",") + "}"
	}
	auths := func(pairs ...string) string { return `{"auths":` + logins(pairs...) + "}" }
	useHome(t, map[string]string{
		"primary.json":                 auths("a.test/red", "red", "a.test/blue", "blue", "a.test/blue/deep", "deep", "both.test", "podman", "docker.io/acme", "acme"),
		".config/containers/auth.json": "\ufeff" + auths("second.test", "second"),
		".docker/config.json":          auths("both.test", "docker", "https://index.docker.io/v1/", "hub", "https://url.test/v2/", "url"),
		".dockercfg":                   logins("old.test", "old"),
	})
	for repo, want := range map[string]string{
		"a.test/red/app": "red", "a.test/blue/app": "blue", "a.test/blue/deep": "deep", "a.test/green/app": "", "a.test/reddish/app": "",
		"both.test/app": "podman", "second.test/app": "second", "url.test/app": "url", "old.test/app": "old",
		"node": "hub", "acme/app": "acme", "both.test:5000/app": "",
	} {
		parsed, _ := name.NewRepository(repo)
		authenticator, err := keychain{}.Resolve(parsed)
		if err != nil {
			t.Fatal(err)
		}
		if login, _ := authenticator.Authorization(); login.Username != want {
			t.Errorf("%s: logged in as %q, want %q", repo, login.Username, want)
		}
	}
}

func TestWhereMirrorsAre(t *testing.T) {
	useHome(t, map[string]string{
		".docker/daemon.json": `{"debug": true, "registry-mirrors": ["https://one.test/", "http://two.test:5000/hub"]}`,
		".config/containers/registries.conf": `[[registry]]
			prefix = "*.corp.test"
			mirror = [{location = "wild.test/corp"}]
			[[registry]]
			location = "docker.io"
			mirror = [{location = "replaced.test"}]`,
		".config/containers/registries.conf.d/hub.conf": `[[registry]]
			location = "docker.io"
			insecure = true
			mirror-by-digest-only = true
			mirror = [{location = "near.test", insecure = true}]`,
	})
	t.Setenv("CONTAINERS_REGISTRIES_CONF", "")
	for reference, want := range map[string]string{
		"node":             "near.test/library/node insecure digest-only, one.test/library/node, two.test:5000/hub/library/node insecure, index.docker.io/library/node",
		"eu.corp.test/app": "wild.test/corp/app, eu.corp.test/app",
		"corp.test/app":    "corp.test/app",
	} {
		// Opening a store makes no request.
		m, err := NewClient(Options{}).openMirrored(Reference{Transport: Registry, Location: reference})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, at := range append(m.mirrors, mirror{registry: m.registry}) {
			words := at.auth.repo.Name()
			if at.host.opts.Insecure {
				words += " insecure"
			}
			got = append(got, strings.TrimSpace(words+" "+at.pulls))
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", reference, got, want)
		}
	}
}

func TestTagAdvice(t *testing.T) {
	tags := []string{"1.2.0", "1.3.0", "latest", "stable"}
	for missing, want := range map[string]string{
		"v1.2.0": "did you mean 1.2.0?", "lastest": "did you mean latest?", "Stable": "did you mean stable?",
		"1.3": "did you mean 1.3.0?", "1.20.": "did you mean 1.2.0?", "1.4.0": "did you mean 1.2.0 or 1.3.0?",
		"nightly": "name one of its tags: 1.2.0, 1.3.0, latest and stable",
	} {
		if got := tagAdvice(missing, tags); got != want {
			t.Errorf("%s: got %q, want %q", missing, got, want)
		}
	}
}
