package ociread

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/cli/cli/config/configfile"
	"github.com/docker/cli/cli/config/types"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/rollcall/rollcall/ociread/internal/textfile"
)

// A keychain follows containers-auth.json(5). go-containerregistry's reads only
// the first file that exists, and takes any namespace's login for its host's.
type keychain struct{}

// Resolve returns the first login that any file has for the repository. A file
// or helper that fails is an error only if no other has one.
func (keychain) Resolve(repo authn.Resource) (authn.Authenticator, error) {
	var failure error
	for _, file := range authFiles() {
		login, err := loginIn(file, repo)
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", file, err))
		} else if login != (authn.AuthConfig{}) {
			return authn.FromConfig(login), nil
		}
	}
	return authn.Anonymous, failure
}

// legacyAuthFile holds only what other files have under "auths".
const legacyAuthFile = ".dockercfg"

func authFiles() []string {
	primary := os.Getenv("REGISTRY_AUTH_FILE")
	if primary == "" && runtime.GOOS == "linux" {
		primary = filepath.Join("/run/containers", strconv.Itoa(os.Getuid()), "auth.json")
		if dir := os.Getenv("XDG_RUNTIME_DIR"); dir != "" {
			primary = filepath.Join(dir, "containers", "auth.json")
		}
	}
	files := []string{
		primary,
		within(configHome(), "containers", "auth.json"),
		within(cmp.Or(os.Getenv("DOCKER_CONFIG"), inHome(".docker")), "config.json"),
		inHome(legacyAuthFile),
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

func configHome() string {
	return cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config"))
}

func inHome(parts ...string) string {
	home, _ := os.UserHomeDir() // a service's account may have none
	return within(home, parts...)
}

// within returns "" for a path in a folder that is not known.
func within(dir string, parts ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(parts...))
}

// readConfig returns nil for a file that is not there, or is another user's.
func readConfig(file string) ([]byte, error) {
	text, err := textfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return nil, nil
	}
	return bytes.TrimSpace(text), err
}

func loginIn(file string, repo authn.Resource) (authn.AuthConfig, error) {
	text, err := readConfig(file)
	if err != nil {
		return authn.AuthConfig{}, err
	}
	if len(text) > 0 && filepath.Base(file) == legacyAuthFile {
		text = fmt.Appendf(nil, `{"auths":%s}`, text)
	}
	config := configfile.New(file)
	if err := config.LoadFromReader(bytes.NewReader(text)); err != nil {
		return authn.AuthConfig{}, err
	}

	// Docker's lookup is left one entry to find, under the key that it asks for.
	key := repo.RegistryStr()
	if key == name.DefaultRegistry {
		key = authn.DefaultAuthKey
	}
	entry, scope := narrowest(config.AuthConfigs, repo.String())
	config.AuthConfigs = map[string]types.AuthConfig{key: entry}
	if helper, _ := narrowest(config.CredentialHelpers, repo.RegistryStr()); helper != "" {
		config.CredentialHelpers = map[string]string{key: helper}
	} else if strings.Contains(scope, "/") {
		config.CredentialsStore = "" // it knows hosts, and no namespaces
	}
	found, err := config.GetAuthConfig(key)
	return authn.AuthConfig{
		Username: found.Username, Password: found.Password,
		IdentityToken: found.IdentityToken, RegistryToken: found.RegistryToken,
	}, err
}

// narrowest returns the entry for the longest part of a repository's name.
func narrowest[V any](entries map[string]V, repo string) (entry V, scope string) {
	repo = canonicalScope(repo)
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		candidate := canonicalScope(key)
		better := len(candidate) > len(scope) || key == scope
		if better && strings.HasPrefix(repo+"/", candidate+"/") {
			entry, scope = entries[key], candidate
		}
	}
	return entry, scope
}

// canonicalScope respells "HOST[/NAMESPACE]". An older key is a URL, whose path
// is no namespace.
func canonicalScope(key string) string {
	if _, address, isURL := strings.Cut(key, "://"); isURL {
		key, _, _ = strings.Cut(address, "/")
	}
	host, namespace, _ := strings.Cut(strings.ToLower(key), "/")
	if host == name.DefaultRegistry || host == "registry-1.docker.io" {
		host = dockerHub
	}
	return strings.TrimSuffix(host+"/"+namespace, "/")
}

const dockerHub = "docker.io"
