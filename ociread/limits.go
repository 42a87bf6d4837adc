package ociread

import (
	"fmt"
	"time"
)

// Each limit is above what real images need. docs/limits.md lists them.
const (
	// maxManifestSize is what the distribution spec asks registries to accept.
	maxManifestSize = 4 << 20
	maxConfigSize   = 16 << 20
	// maxListingSize bounds a layout's index.json, or all pages of a list.
	maxListingSize = 32 << 20
	maxIndexDepth  = 8
	// maxChildren counts the entries of an index and of those nested in it.
	maxChildren = 1024
	// maxLayers is twice what Docker can mount.
	maxLayers = 256
	// maxOverrun is how far an overlong blob is read to learn its true digest.
	maxOverrun = 64 << 20

	maxTags = 500_000
	// maxPages allows 100,000 tags from a registry that sends 50 at a time.
	maxPages     = 2000
	maxRedirects = 10
	// maxAttempts counts the tries in a row that bring nothing new.
	maxAttempts = 6
	// maxHedges counts the copies of a request that is met with silence.
	maxHedges = 4
	// minProgress is what a body must bring in each stall timeout. One that keeps
	// coming, but brings less than maxDrip, is not asked for again.
	minProgress = 16 << 10
	maxDrip     = 1 << 10
	// maxMeagreResumes counts the resumptions of a blob that gain less than minProgress.
	maxMeagreResumes = 24
	// After maxPatientFailures requests in a row have failed for good, a registry
	// gets one try for each, and after maxFailures no more requests.
	maxPatientFailures = 3
	maxFailures        = 24
	// maxRetryAfter is the longest pause that is waited out rather than reported.
	maxRetryAfter = time.Minute
	// maxErrorSize is how much of an error's body is read.
	maxErrorSize = 64 << 10

	// maxArchiveSize bounds an archive, or a layer within it, once decompressed.
	maxArchiveSize    = 64 << 30
	maxArchiveMembers = 100_000
	maxMemberName     = 1024
)

// A LimitError reports input that is past one of the reader's limits.
type LimitError struct {
	What  string
	Limit int64
	Unit  string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("%s is past the limit of %d %s", e.What, e.Limit, e.Unit)
}

// Hint says what to try.
func (e *LimitError) Hint() string {
	return "real images stay well within this limit; check that the reference names the right one"
}
