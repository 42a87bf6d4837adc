package ociread

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A StatusError reports a registry's refusal or failure to answer a request.
type StatusError struct {
	StatusCode int
	// Code and Message are the registry's own words, if it sent any.
	Code, Message string
	// RetryAfter is the pause that the registry asked for, or zero.
	RetryAfter time.Duration

	ofTokenService bool
	// redirectedTo is the host that answered, unless that was the registry.
	redirectedTo string
	// quotaSpent tells a limit on pulls, which lasts hours, from a passing throttle.
	quotaSpent bool
	advice     string
}

func (e *StatusError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("%d %s", e.StatusCode, http.StatusText(e.StatusCode)))
	if e.redirectedTo != "" {
		text += " from " + e.redirectedTo
	}
	if e.Message != "" {
		text += fmt.Sprintf(": %.200q", e.Message)
	}
	return text
}

// Hint says what to try.
func (e *StatusError) Hint() string {
	switch {
	case e.RetryAfter > 0:
		return fmt.Sprintf("the registry asks for a pause of %s; try again then", e.RetryAfter.Round(time.Second))
	case e.StatusCode == http.StatusTooManyRequests:
		return "try again later; most registries allow more requests after docker login"
	case e.temporary():
		return "the registry is failing; try again later"
	case e.redirectedTo != "":
		return "the registry granted the request and redirected it there; check that no firewall or proxy blocks that host"
	}
	return e.advice
}

// denied reports whether the registry itself refused the credentials, or their lack.
func (e *StatusError) denied() bool {
	return e.redirectedTo == "" && (e.StatusCode == http.StatusUnauthorized || e.StatusCode == http.StatusForbidden)
}

func (e *StatusError) temporary() bool {
	return e.StatusCode == http.StatusRequestTimeout || e.StatusCode == http.StatusTooManyRequests ||
		e.StatusCode >= 500 && e.StatusCode != http.StatusNotImplemented
}

// newStatusError reads and closes resp.
func newStatusError(resp *http.Response) *StatusError {
	defer discard(resp)
	e := &StatusError{StatusCode: resp.StatusCode}
	var body struct {
		Errors []struct{ Code, Message string }
	}
	if json.NewDecoder(io.LimitReader(resp.Body, maxErrorSize)).Decode(&body) == nil && len(body.Errors) > 0 {
		e.Code, e.Message = body.Errors[0].Code, body.Errors[0].Message
	}
	if _, secret, _ := strings.Cut(resp.Request.Header.Get("Authorization"), " "); secret != "" {
		e.Message = strings.ReplaceAll(e.Message, secret, "…")
	}
	after := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		e.RetryAfter = max(0, time.Until(date))
	}
	// Docker Hub sends "0;w=21600", or on some paths only its words.
	remaining, _, _ := strings.Cut(resp.Header.Get("Ratelimit-Remaining"), ";")
	usedUp := remaining == "0" && e.RetryAfter == 0 || strings.Contains(e.Message, "pull rate limit")
	e.quotaSpent = e.StatusCode == http.StatusTooManyRequests && (usedUp || e.RetryAfter > maxRetryAfter)
	return e
}

// discard reads a short body to its end, so that the connection is kept.
func discard(resp *http.Response) {
	_, _ = io.CopyN(io.Discard, resp.Body, maxErrorSize)
	resp.Body.Close()
}

// hasStatus reports whether the registry answered with a status code.
func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*StatusError](err)
	return ok && status.StatusCode == code && !status.ofTokenService
}

// A backoff counts the failures of one piece of work.
type backoff struct {
	host     *host
	failures int
}

// wait pauses before another attempt, or returns why there should be none.
func (b *backoff) wait(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if is[*UnavailableError](err) {
		return err
	}
	if b.hopeless(err) {
		b.host.health.fail(b.host.name, err)
		return err
	}
	if !isPassing(err) {
		return err
	}
	b.failures++
	if b.failures >= maxAttempts || !b.host.health.patient() {
		b.host.health.fail(b.host.name, err)
		if b.failures > 1 {
			err = fmt.Errorf("%w (tried %d times)", err, b.failures)
		}
		return err
	}
	// Jitter keeps the layers of one image from returning all at once.
	pause := b.host.opts.RetryDelay << (b.failures - 1)
	pause += rand.N(pause/2 + 1)
	if status, ok := errors.AsType[*StatusError](err); ok {
		pause = max(pause, status.RetryAfter)
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// hopeless reports a failure of the network that another attempt would repeat.
func (b *backoff) hopeless(err error) bool {
	if stall, ok := errors.AsType[*stallError](err); ok {
		return stall.hopeless
	}
	// A registry that has answered may be restarting. One that never has is more
	// likely misspelt, or wants a client certificate.
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && (failed.Op == "dial" || failed.Op == "remote error") && b.host.scheme.Load() == nil
}

// isPassing reports whether a failure may be gone at the next attempt.
func isPassing(err error) bool {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return status.temporary() && status.RetryAfter <= maxRetryAfter
	}
	return !is[*Error](err) && !is[*LimitError](err) && !is[*tls.CertificateVerificationError](err) && !errors.Is(err, http.ErrSchemeMismatch)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
