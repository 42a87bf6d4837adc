package ociread_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/ociread/ocitest"
)

func TestLoggingIn(t *testing.T) {
	f := newFixture(t)
	for _, token := range []bool{false, true} {
		registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: token, Username: "ada", Password: "hunter2", Redirect: true})
		// The store refuses any request that carries credentials.
		wantLayers(t, newClient(t, ociread.Options{Keychain: keychain{Username: "ada", Password: "hunter2"}}), repo+":v1", f.layers)

		_, _, err := pull(t.Context(), newClient(t, ociread.Options{}), repo+":v1", "")
		wantError(t, err, "access denied", "if the repository is private, run docker login "+registry.Host)

		registry.Requests()
		_, _, err = pull(t.Context(), newClient(t, ociread.Options{Keychain: keychain{Username: "ada", Password: "hunter3"}}), repo+":v1", "")
		wantError(t, err, "access denied", "the stored credentials gave no access")
		if requests := registry.Requests(); len(requests) != 2 || strings.Contains(said(err), "hunter") {
			t.Errorf("a wrong password took %d requests, and gave %s", len(requests), said(err))
		}
	}
}

func TestOneTokenServesARepository(t *testing.T) {
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: true})
	client := newClient(t, ociread.Options{})
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, _, err := pull(t.Context(), client, repo+":v1", ""); err != nil {
				t.Error(err)
			}
		})
	}
	if group.Wait(); count(registry.Requests(), ocitest.TokenRequest) != 1 {
		t.Error("more than one token was fetched")
	}
}

func TestAStoreThatChallengesGetsNoCredentials(t *testing.T) {
	registry, repo := serve(t, newFixture(t).Layout, ocitest.RegistryOptions{Username: "ada", Password: "hunter2", Redirect: true})
	registry.Misbehave(ocitest.Times(100, ocitest.StoreRequest, ocitest.Fault{Status: 401, Header: map[string][]string{"Www-Authenticate": {"Basic"}}}))
	_, _, err := pull(t.Context(), newClient(t, ociread.Options{Keychain: keychain{Username: "ada", Password: "hunter2"}}), repo+":v1", "")
	wantError(t, err, "401")
	for _, request := range registry.Requests() {
		if request.Kind == ocitest.StoreRequest && request.Header.Get("Authorization") != "" {
			t.Error("the store was sent credentials")
		}
	}
}

func TestARefreshTokenFollowsNoRedirect(t *testing.T) {
	f := newFixture(t)
	other, _ := serve(t, f.Layout, ocitest.RegistryOptions{Token: true})
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: true})
	registry.Misbehave(ocitest.Times(100, ocitest.TokenRequest, ocitest.Fault{Status: 307, Header: map[string][]string{"Location": {"http://" + other.Host + "/token"}}}))
	_, _, err := pull(t.Context(), newClient(t, ociread.Options{Keychain: keychain{IdentityToken: "hunter2"}}), repo+":v1", "")
	wantError(t, err, "refresh token to "+other.Host)
	if requests := other.Requests(); len(requests) > 0 {
		t.Errorf("the other host was sent %v", requests)
	}
}

// useDockerConfig gives the test a home with a Docker config, and returns it.
func useDockerConfig(t *testing.T, config string) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	t.Setenv("DOCKER_CONFIG", filepath.Dir(writeFile(t, filepath.Join(home, ".docker", "config.json"), []byte(config))))
	return home
}

func TestDockerConfig(t *testing.T) {
	f := newFixture(t)
	private, repo := serve(t, f.Layout, ocitest.RegistryOptions{Token: true, Username: "ada", Password: "hunter2"})
	_, public := serve(t, f.Layout, ocitest.RegistryOptions{Token: true})
	client := func() *ociread.Client {
		client := ociread.NewClient(ociread.Options{})
		t.Cleanup(func() { client.Close() })
		return client
	}

	useDockerConfig(t, fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, private.Host, base64.StdEncoding.EncodeToString([]byte("ada:hunter2"))))
	wantLayers(t, client(), repo+":v1", f.layers)

	// A helper that is missing matters only where credentials do.
	home := useDockerConfig(t, `{"credsStore":"rollcall-test"}`)
	wantLayers(t, client(), public+":v1", f.layers)
	_, _, err := pull(t.Context(), client(), repo+":v1", "")
	wantError(t, err, "could not be read", "docker-credential-rollcall-test")

	if runtime.GOOS != "windows" {
		writeFile(t, filepath.Join(home, "docker-credential-rollcall-test"), []byte("#!/bin/sh\necho '{\"Username\":\"ada\",\"Secret\":\"hunter2\"}'\n"))
		t.Setenv("PATH", home+":"+os.Getenv("PATH"))
		wantLayers(t, client(), repo+":v1", f.layers)
	}
}

func TestPrivateAuthorities(t *testing.T) {
	f := newFixture(t)
	registry, repo := serve(t, f.Layout, ocitest.RegistryOptions{TLS: true})
	home := useDockerConfig(t, "{}")
	_, _, err := pull(t.Context(), newClient(t, ociread.Options{}), repo+":v1", "")
	wantError(t, err, "certificate", "--ca-file")
	_, _, err = pull(t.Context(), newClient(t, ociread.Options{CAFile: writeFile(t, "ca.der", []byte{0x30, 0x82})}), repo+":v1", "")
	wantError(t, err, "holds no PEM certificate")

	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(registry.CA())
	for _, opts := range []ociread.Options{{Insecure: true}, {CAFile: writeFile(t, "ca.pem", registry.CA())}, {CAFile: writeFile(t, "ca.pem", utf16)}} {
		wantLayers(t, newClient(t, opts), repo+":v1", f.layers)
	}
	if runtime.GOOS != "windows" { // where a folder's name cannot hold a port
		writeFile(t, filepath.Join(home, ".docker", "certs.d", registry.Host, "ca.crt"), registry.CA())
		wantLayers(t, newClient(t, ociread.Options{}), repo+":v1", f.layers)
	}
}
