package ociread

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
)

// An UnavailableError reports a registry that has been given up for this run,
// because it keeps failing or its quota of pulls is spent. Every request that
// it ends wraps the same value, so that a caller can report it once.
type UnavailableError struct {
	Host string
	// Quota is set if only the registry's limit on pulls stands in the way.
	Quota bool
	// Err is the last failure.
	Err error
}

func (e *UnavailableError) Error() string {
	if e.Quota {
		return fmt.Sprintf("the quota of pulls from %s is spent: %v", e.Host, e.Err)
	}
	return fmt.Sprintf("gave up on %s, which keeps failing: %v", e.Host, e.Err)
}

func (e *UnavailableError) Unwrap() error { return e.Err }

// Hint says what to try.
func (e *UnavailableError) Hint() string {
	if hinted, ok := errors.AsType[hinter](e.Err); ok {
		return hinted.Hint()
	}
	return "check the registry's address, the network and any HTTPS_PROXY"
}

// health is a circuit breaker for one registry.
type health struct {
	mu sync.Mutex
	// failures counts the requests in a row that failed for good.
	failures    int
	down, spent *UnavailableError
}

// admit returns why a request should not be made. A spent quota stops only
// those that it counts.
func (h *health) admit(counted bool) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case h.down != nil:
		return h.down
	case h.spent != nil && counted:
		return h.spent
	}
	return nil
}

func (h *health) succeed() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failures = 0
}

func (h *health) patient() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.failures < maxPatientFailures
}

// fail records a request that will not be tried again.
func (h *health) fail(host string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if is[*stallError](err) {
		h.failures += maxFailures / maxPatientFailures // each of these takes long
	} else {
		h.failures++
	}
	if h.failures >= maxFailures && h.down == nil {
		h.down = &UnavailableError{Host: host, Err: err}
	}
}

// spend records that the quota is spent, and returns the error that says so.
func (h *health) spend(host string, refusal *StatusError) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spent == nil {
		h.spent = &UnavailableError{Host: host, Quota: true, Err: refusal}
	}
	return h.spent
}

// isMetered reports whether a registry says that it counts pulls, as Docker Hub does.
func isMetered(header http.Header) bool {
	return header.Get("Ratelimit-Remaining") != ""
}
