package ociread

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"
)

// A download is a blob's body that resumes where it drops or stalls. It gives
// up only after several attempts in a row have brought nothing new.
type download struct {
	ctx      context.Context
	cancel   context.CancelFunc
	registry *registry
	desc     v1.Descriptor
	retry    backoff

	resp *http.Response
	// start is where in the blob resp began to be of use.
	start, offset int64
	// meagre counts the responses that broke off before they had brought much.
	meagre int
}

func (r *registry) blob(ctx context.Context, desc v1.Descriptor) (io.ReadCloser, error) {
	d := &download{registry: r, desc: desc, retry: backoff{host: r.host}}
	d.ctx, d.cancel = context.WithCancel(ctx)
	if err := d.connect(); err != nil {
		d.cancel()
		if hasStatus(err, http.StatusNotFound) {
			return nil, missingBlob(r.repo, desc)
		}
		return nil, fmt.Errorf("blob %s of %s: %w", desc.Digest, r.repo, err)
	}
	return d, nil
}

// holds asks by HEAD. Whatever keeps that from a plain yes, a GET will explain.
func (r *registry) holds(ctx context.Context, desc v1.Descriptor) bool {
	resp, err := r.do(ctx, http.MethodHead, r.url("blobs", desc.Digest.String()), http.Header{})
	if err != nil {
		return false
	}
	discard(resp)
	return resp.ContentLength == desc.Size
}

func (d *download) connect() error {
	for {
		err := d.request()
		if err == nil {
			return nil
		}
		if err = d.pause(err); err != nil {
			return err
		}
	}
}

func (d *download) pause(cause error) error {
	if err := d.retry.wait(d.ctx, cause); err != nil {
		return d.registry.explain(d.ctx, err)
	}
	return nil
}

// request starts at the registry each time, since a signed address expires.
func (d *download) request() error {
	header := http.Header{}
	if d.offset > 0 {
		// Some registries refuse a range with no end.
		header.Set("Range", fmt.Sprintf("bytes=%d-%d", d.offset, d.desc.Size-1))
	}
	resp, err := d.registry.do(d.ctx, http.MethodGet, d.registry.url("blobs", d.desc.Digest.String()), header)
	if hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
		// Either the blob is short or ranges are not served. The whole will tell.
		resp, err = d.registry.do(d.ctx, http.MethodGet, d.registry.url("blobs", d.desc.Digest.String()), http.Header{})
	}
	if err != nil {
		return err
	}
	if resp.StatusCode == http.StatusOK {
		_, err = io.CopyN(io.Discard, resp.Body, d.offset)
	} else if !strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.offset)) {
		err = errors.New("the registry sent another range than was asked for")
	}
	if err != nil {
		resp.Body.Close()
		return err
	}
	d.resp, d.start = resp, d.offset
	return nil
}

func (d *download) Read(p []byte) (int, error) {
	for {
		n, err := d.resp.Body.Read(p)
		d.offset += int64(n)
		if n > 0 || err == nil {
			return n, nil // a body repeats its error
		}
		if d.offset >= d.desc.Size || errors.Is(err, io.EOF) && !d.mayHaveMore() {
			d.registry.host.health.succeed()
			return 0, io.EOF
		}
		d.resp.Body.Close()
		if d.offset-d.start < minProgress {
			d.meagre++
		}
		if d.offset > d.start && d.meagre <= maxMeagreResumes {
			d.retry.failures = 0
		}
		if err := d.pause(fmt.Errorf("the download broke off at byte %d of %d: %w", d.offset, d.desc.Size, err)); err != nil {
			return 0, err
		}
		if err := d.connect(); err != nil {
			return 0, err
		}
	}
}

// mayHaveMore reports whether an early but clean end could be the network's
// doing. If so, it is too soon to call the blob damaged.
func (d *download) mayHaveMore() bool {
	return d.offset > d.start && (d.resp.ContentLength < 0 || d.resp.StatusCode == http.StatusPartialContent)
}

// Close may be called during a Read, to end it.
func (d *download) Close() error {
	d.cancel()
	return nil
}
