package ocitest

import (
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"time"
)

// A Fault is what goes wrong with one request. The zero value is nothing.
type Fault struct {
	// Status, if set, replaces the answer, with Message as the registry's words.
	Status  int
	Message string
	// Header is added to the answer, for Retry-After, Location and the like.
	Header http.Header
	// Hang sends nothing at all until the client leaves.
	Hang bool
	// Delay is a silence before the answer, and Drip one before each byte of it.
	Delay, Drip time.Duration
	// Drop closes the connection halfway through the body, and Stall falls silent
	// there until the client leaves.
	Drop, Stall bool
	// Flip changes one bit in the middle of a manifest or blob.
	Flip bool
	// IgnoreRange answers a request for a part with the whole.
	IgnoreRange bool
	// ExpireTokens refuses every token issued so far.
	ExpireTokens bool
}

// Times returns a choice for [Registry.Misbehave] that spoils the first n
// requests of a kind.
func Times(n int, kind Kind, fault Fault) func(Request) Fault {
	return func(r Request) Fault {
		if r.Kind != kind || n == 0 {
			return Fault{}
		}
		n--
		return fault
	}
}

// Random returns a choice for [Registry.Misbehave] that spoils a share of all
// requests, between 0 and 1, in every way that a network or registry might.
func Random(seed uint64, share float64) func(Request) Fault {
	faults := []Fault{
		{Status: http.StatusInternalServerError},
		{Status: http.StatusServiceUnavailable},
		{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"0"}}},
		{Hang: true}, {Drop: true}, {Drop: true, IgnoreRange: true}, {Stall: true},
		{Flip: true}, {IgnoreRange: true}, {ExpireTokens: true},
	}
	random := rand.New(rand.NewPCG(seed, 0))
	return func(Request) Fault {
		if random.Float64() >= share {
			return Fault{}
		}
		return faults[random.IntN(len(faults))]
	}
}

// deliver sends what the fault leaves of the right answer.
func (f Fault) deliver(w http.ResponseWriter, req *http.Request, answer *httptest.ResponseRecorder) {
	if f.Hang {
		<-req.Context().Done()
		return
	}
	pause := func(d time.Duration) bool {
		select {
		case <-time.After(d):
			return true
		case <-req.Context().Done():
			return false
		}
	}
	if f.Delay > 0 && !pause(f.Delay) {
		return
	}
	if f.Status != 0 {
		answer = httptest.NewRecorder()
		refuse(answer, f.Status, f.Message)
	}
	body := answer.Body.Bytes()
	// Only content has a digest by which a client could notice.
	if kind := parseRequest(req).Kind; f.Flip && len(body) > 0 && (kind == ManifestRequest || kind == BlobRequest || kind == StoreRequest) {
		body[len(body)/2] ^= 1
	}
	maps.Copy(w.Header(), answer.Header())
	maps.Copy(w.Header(), f.Header)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(answer.Code)
	for f.Drip > 0 && len(body) > 0 && pause(f.Drip) {
		_, _ = w.Write(body[:1])
		_ = http.NewResponseController(w).Flush()
		body = body[1:]
	}
	if !f.Drop && !f.Stall {
		_, _ = w.Write(body) // the client may have gone
		return
	}
	_, _ = w.Write(body[:len(body)/2])
	_ = http.NewResponseController(w).Flush()
	if f.Stall {
		<-req.Context().Done()
	}
	panic(http.ErrAbortHandler)
}
