// Package pagetest opens pages in a real browser.
package pagetest

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"
)

// Hostile is text that would end a script or a cell, load /leak and clear the page.
const Hostile = `</script></td><img src=/leak onerror="document.body.remove()">`

// DOM serves a page, opens it with a query and a fragment such as "?q=a#b", and
// returns it as its script left it. It skips the test if Chromium is not installed.
func DOM(t *testing.T, write func(io.Writer) error, suffix string) string {
	t.Helper()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/leak" {
			t.Error("the page loaded what its text named")
		}
		if err := write(w); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
		"--dump-dom", server.URL + "/" + suffix,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it refuses to start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	out, err := exec.CommandContext(ctx, browser, args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}
