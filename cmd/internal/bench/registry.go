package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// A registry is docker-registry on a port of loopback.
type registry struct {
	host    string
	process *exec.Cmd
}

func startRegistry(ctx context.Context) (*registry, error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &registry{host: free.Addr().String()}
	config := filepath.Join(*dir, "registry.yml")
	settings := fmt.Sprintf("version: 0.1\nlog: {level: error, accesslog: {disabled: true}}\n"+
		"storage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n", filepath.Join(*dir, "registry"), r.host)
	if err := errors.Join(free.Close(), os.WriteFile(config, []byte(settings), 0o644)); err != nil {
		return nil, err
	}
	r.process = exec.CommandContext(ctx, "docker-registry", "serve", config)
	if err := r.process.Start(); err != nil {
		return nil, err
	}
	for range 200 {
		if conn, err := net.Dial("tcp", r.host); err == nil {
			return r, conn.Close()
		}
		time.Sleep(50 * time.Millisecond)
	}
	r.stop()
	return nil, errors.New("docker-registry did not start with " + config)
}

func (r *registry) stop() {
	_ = r.process.Process.Kill() // it may have ended with the context
	_ = r.process.Wait()
}

// A link is the network between a client and the registry.
type link string

const (
	noLink   link = "none"
	loopback link = "loopback"
	slowLink link = "slow"

	// The slow link adds delay to each request, and each byte of any response keeps
	// it busy for perByte.
	delay   = 40 * time.Millisecond
	perByte = time.Second / 25e6
)

// A proxy serves a registry through the slow link, and counts what crosses it.
type proxy struct {
	*httptest.Server
	bytes atomic.Int64

	mu        sync.Mutex
	busyUntil time.Time
}

func (r *registry) behindSlowLink() *proxy {
	p := &proxy{}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: r.host})
	forward.ErrorLog = log.New(io.Discard, "", 0) // a client may stop reading once it has its file
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		time.Sleep(delay)
		forward.ServeHTTP(pacedWriter{w, p}, req)
	}))
	return p
}

// send returns when n more bytes have crossed the link.
func (p *proxy) send(n int) {
	// A sleep that ran over is made up for, or the link would be slower than stated.
	const catchUp = 5 * time.Millisecond
	p.bytes.Add(int64(n))
	p.mu.Lock()
	if idle := time.Since(p.busyUntil); idle > catchUp {
		p.busyUntil = time.Now().Add(-catchUp)
	}
	p.busyUntil = p.busyUntil.Add(time.Duration(n) * perByte)
	arrival := p.busyUntil
	p.mu.Unlock()
	time.Sleep(time.Until(arrival))
}

type pacedWriter struct {
	http.ResponseWriter
	proxy *proxy
}

func (w pacedWriter) Write(data []byte) (int, error) {
	w.proxy.send(len(data))
	return w.ResponseWriter.Write(data)
}
