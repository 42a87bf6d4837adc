package lock

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
)

// A Reader reads rosters, as an [extract.Reader] does.
type Reader interface {
	Rosters(ctx context.Context, source, platform string, opts extract.Options) ([]*roster.Roster, error)
}

// A Query says what to hold an approval against.
type Query struct {
	// Candidate, if set, is read in place of the pinned reference. Its bytes may
	// differ from the approved ones, but not its interface.
	Candidate *ociread.Reference
	Reader    Reader
	// Options give the values of the approval's variables and placeholders, and its
	// files. It is read as it was then, except that a server is run in the sandbox
	// only if they ask for that, and not at all if they ask for a static reading.
	Options extract.Options
	// Platform, if set, replaces the approval's.
	Platform string
	Now      time.Time
}

// A Result says whether an approval still holds. It does if there are no
// failures, no doubts and no error.
type Result struct {
	// Image is what was read.
	Image roster.Image
	// Failures say what no longer holds.
	Failures []string
	// Doubts say why the interface can be neither confirmed nor refuted.
	Doubts []string
	// Difference leads from the approved interface to the image's. It is nil if
	// there is nothing to show.
	Difference *roster.Difference
	// Notes do not bear on the outcome.
	Notes []string
	// Err is why the image could not be read. A review can be overdue even so.
	Err error
}

// Check holds an approval against the server that it names, or a candidate.
func (f *File) Check(ctx context.Context, a *Approval, q Query) *Result {
	res := &Result{Image: roster.Image{Reference: a.Image.Reference}}
	if err := a.Lapse(q.Now); err != nil {
		addf(&res.Failures, "%v", err)
	}
	if a.IsHosted() {
		res.Err = res.checkHosted(ctx, a, q)
	} else {
		res.Err = res.checkImage(ctx, f, a, q)
	}
	return res
}

func (res *Result) checkHosted(ctx context.Context, a *Approval, q Query) error {
	if q.Options.Reading == roster.Static {
		addf(&res.Doubts, "it is hosted, so it has no source to read")
		return nil
	}
	endpoint, err := a.Hosted(q.Options.Env, nil)
	if err != nil {
		return err
	}
	q.Options.Headers = map[string]http.Header{endpoint.URL: endpoint.Header}
	rosters, err := q.Reader.Rosters(ctx, endpoint.URL, "", q.Options)
	if err == nil {
		res.compare(a, a.Roster(), rosters[0])
	}
	return err
}

func (res *Result) checkImage(ctx context.Context, f *File, a *Approval, q Query) error {
	pinned, err := f.Reference(a)
	if err != nil {
		return err
	}
	ref := *cmp.Or(q.Candidate, &pinned)
	res.Image.Reference = ref.String()
	opts, err := a.Reading.options(q.Options)
	if err != nil {
		return err
	}
	read := func(ref ociread.Reference, reading roster.Reading) ([]*roster.Roster, error) {
		opts.Reading = reading
		return q.Reader.Rosters(ctx, ref.String(), cmp.Or(q.Platform, a.Reading.Platform), opts)
	}
	reading, mayRun := a.Reading.Kind, q.Options.Reading != roster.Static
	if !mayRun || reading == roster.Live && q.Options.Reading != roster.Live {
		reading = roster.Static
	}
	rosters, err := read(ref, reading)
	if err != nil {
		return err
	}
	first := rosters[0]
	res.Image = first.Image
	switch seen := cmp.Or(first.Image.IndexDigest, first.Image.ManifestDigest); {
	case seen == a.Image.Digest:
	case q.Candidate == nil:
		addf(&res.Failures, "the tag has moved from %s to %s", a.Image.Digest, seen)
	default:
		addf(&res.Notes, "these are not the approved bytes, which are %s", a.Image.Digest)
	}

	approved, pinned := a.Roster(), pinned.WithDigest(digest.Digest(a.Image.Digest))
	if first.Reading == a.Reading.Kind && !a.readAlike(first) && !a.hasBytesOf(rosters...) {
		// Only the same reader on both sides tells the server's changes from its own.
		again, err := read(pinned, reading)
		if err != nil {
			return fmt.Errorf("the approved image must be read again, since rollcall now reads in another way: %w", err)
		}
		approved = again[0]
	}
	res.compare(a, approved, rosters...)
	if res.Doubts == nil || res.Failures != nil || !mayRun || a.Reading.Kind != roster.Static {
		return nil
	}
	// What the two sources leave in doubt, what both serve may settle.
	if rosters, err = read(ref, roster.Emulated); err != nil || rosters[0].Reading == roster.Static {
		return err
	}
	if again, err := read(pinned, roster.Emulated); err == nil && again[0].Reading == roster.Emulated {
		res.Doubts, res.Difference = nil, nil
		res.compare(a, again[0], rosters...)
	}
	return nil
}

// readAlike reports whether r was read by the method that read the approval.
func (a *Approval) readAlike(r *roster.Roster) bool {
	return r.Reading == a.Reading.Kind && r.Scheme == a.Reading.Scheme &&
		(r.Live == nil || r.Live.ProtocolVersion == a.Reading.ProtocolVersion)
}

// hasBytesOf reports whether the rosters are of manifests that were read for
// the approval.
func (a *Approval) hasBytesOf(rosters ...*roster.Roster) bool {
	return !slices.ContainsFunc(rosters, func(r *roster.Roster) bool {
		read := a.Reading.Platform == AllPlatforms || a.Reading.Platform == r.Image.Platform
		return !read || a.IsHosted() || a.Image.Platforms[r.Image.Platform] != r.Image.ManifestDigest
	})
}

// compare stops at the first platform that differs.
func (res *Result) compare(a *Approval, approved *roster.Roster, rosters ...*roster.Roster) {
	for _, r := range rosters {
		d := roster.Diff(approved, r)
		sameBytes, unasked := a.hasBytesOf(r), r.Reading == roster.Static && a.Reading.Kind != roster.Static
		switch {
		case sameBytes && unasked:
			addf(&res.Notes, "it was pinned %s; the bytes are the approved ones, and the server was not asked again", a.Reading.Kind)
		case sameBytes && approved.Reading == a.Reading.Kind && !a.readAlike(r):
			if len(d.Added) > 0 {
				addf(&res.Notes, "rollcall now finds %s in the approved bytes; pin again to review that", strings.Join(d.Added, ", "))
			}
		case d.Differs():
			res.Image, res.Difference = r.Image, d
			addf(&res.Failures, "%s", d.Summary())
			return
		case unasked:
			addf(&res.Doubts, "it was pinned %s, so only the running server can confirm its interface", a.Reading.Kind)
		case d.Same(), sameBytes && r.Status == roster.Complete:
			// What could not be read of the same bytes is the same.
		default:
			res.Image, res.Difference = r.Image, d
			addf(&res.Doubts, "the interface could not be compared in full")
		}
	}
}

// addf adds a remark once, though each platform may give cause for it.
func addf(remarks *[]string, format string, args ...any) {
	if remark := fmt.Sprintf(format, args...); !slices.Contains(*remarks, remark) {
		*remarks = append(*remarks, remark)
	}
}
