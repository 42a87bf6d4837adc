// Package lock keeps approvals of MCP servers in a lock file: which bytes a
// reviewer approved, how each tool was defined, what the reviewer made of it,
// and every approval before.
//
// [Read] reads a server for an approval, and [Pin] writes that. [Load] reads a
// file, [Server.During] finds earlier approvals, and [File.Check] holds one
// against the server as it is now.
package lock

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rollcall/rollcall/roster"
)

const (
	// DefaultPath is where a project keeps its lock file.
	DefaultPath = "rollcall.lock.json"
	// Kind is the value of "kind" by which a lock file is known.
	Kind = "rollcall.lock"
	// Format is the newest version of the file that this package reads.
	Format = 1
	// AllPlatforms is the [Reading.Platform] of an approval for which every
	// platform was read.
	AllPlatforms = "all"
)

// A File is the approvals of many servers, in order of name.
type File struct {
	Kind    string    `json:"kind"`
	Format  int       `json:"format"`
	Servers []*Server `json:"servers"`

	// path is the file's own. Its relative paths start at its folder.
	path string
}

// A Server is one server's latest approval, and those before it.
type Server struct {
	Name string `json:"name"`
	Approval
	// History holds the earlier approvals, oldest first.
	History []Approval `json:"history,omitempty"`
	// Line is where the server starts in the file that it was loaded from.
	Line int `json:"-"`
}

// An Approval is one reviewer's decision about one image or hosted server.
type Approval struct {
	Approver   string    `json:"approver"`
	ApprovedAt time.Time `json:"approvedAt"`
	// WithdrawnAt, if set, ends the approval without a new one.
	WithdrawnAt  time.Time `json:"withdrawnAt,omitzero"`
	WithdrawnBy  string    `json:"withdrawnBy,omitempty"`
	WithdrawnFor string    `json:"withdrawnFor,omitempty"`
	Trust        Trust     `json:"trust"`
	// ReviewEveryDays is how long the approval lasts.
	ReviewEveryDays int `json:"reviewEveryDays"`

	// These say whether the reviewer has checked who publishes the server, that
	// the image is theirs, and what the server connects to.
	Publisher Standing `json:"publisher"`
	Artefact  Standing `json:"artefact"`
	Endpoint  Standing `json:"endpoint"`

	// Credentials says which ones the server holds, where, and what they reach.
	Credentials string `json:"credentials"`
	// Endpoints are those that the server backs.
	Endpoints []string `json:"endpoints"`
	Note      string   `json:"note"`
	Transport string   `json:"transport"`

	// ClientConfirms says that a client which the guard cannot have ask the user
	// confirms destructive calls by itself.
	ClientConfirms bool `json:"clientConfirms,omitempty"`
	// CallsPerMinute, unless it is 0, limits each session of the guard.
	CallsPerMinute int `json:"callsPerMinute,omitempty"`

	Image   Image   `json:"image"`
	Reading Reading `json:"reading"`

	ServerName    string `json:"serverName,omitempty"`
	ServerVersion string `json:"serverVersion,omitempty"`
	Instructions  string `json:"instructions"`
	// Unread holds [roster.PartInstructions] if they could not be read.
	Unread []roster.Part `json:"unread,omitempty"`
	// OptionalComplete is false if there may be more optional tools.
	OptionalComplete bool `json:"optionalComplete"`
	// Tools holds default and optional tools, in order of name.
	Tools []Tool `json:"tools"`
}

// Image names the approved bytes and where they came from.
type Image struct {
	// Reference is the image as it was named. A relative path in it starts at
	// the lock file's folder. For a hosted server it is the URL, with placeholders
	// for its secrets, and the other fields are empty.
	Reference string `json:"reference"`
	// Digest is that of the index, or of the manifest where there is no index.
	Digest string `json:"digest"`
	// Platforms maps each platform to the digest of its manifest.
	Platforms map[string]string `json:"platforms"`
	// Source and Revision are what the image says it was built from.
	Source   string `json:"source,omitempty"`
	Revision string `json:"revision,omitempty"`
	// Signer is set only if a signature was verified.
	Signer string `json:"signer,omitempty"`
}

// Trust is the reviewer's view of who stands behind a server.
type Trust string

// The trust classes.
const (
	FirstParty Trust = "first-party"
	Vendor     Trust = "vendor"
	Community  Trust = "community"
)

// ReviewEveryDays returns the review interval that suits the class.
func (t Trust) ReviewEveryDays() int {
	switch t {
	case FirstParty:
		return 365
	case Vendor:
		return 180
	}
	return 90
}

// A Standing says whether a check was made or put off.
type Standing string

// The standings.
const (
	Confirmed Standing = "confirmed"
	Deferred  Standing = "deferred"
)

// Path returns the path that the file was read from.
func (f *File) Path() string { return f.path }

// Server returns the server of that name, or nil.
func (f *File) Server(name string) *Server {
	for _, s := range f.Servers {
		if s.Name == name {
			return s
		}
	}
	return nil
}

// Approvals returns every approval of the server, oldest first.
func (s *Server) Approvals() []*Approval {
	all := make([]*Approval, 0, len(s.History)+1)
	for i := range s.History {
		all = append(all, &s.History[i])
	}
	return append(all, &s.Approval)
}

// A Term is an approval and the time for which it stood.
type Term struct {
	*Approval
	// Until is when it was replaced or withdrawn, and zero if it still stands.
	Until time.Time `json:"until,omitzero"`
	// Previous is the approval that it replaced, or nil.
	Previous *Approval `json:"-"`
}

// Terms returns every approval of the server, oldest first.
func (s *Server) Terms() []Term {
	var terms []Term
	for i, a := range s.Approvals() {
		term := Term{Approval: a, Until: a.WithdrawnAt}
		if i > 0 {
			last := &terms[i-1]
			if last.Until.IsZero() || last.Until.After(a.ApprovedAt) {
				last.Until = a.ApprovedAt
			}
			term.Previous = last.Approval
		}
		terms = append(terms, term)
	}
	return terms
}

// During returns the approvals that stood at any moment between from and to,
// both included.
func (s *Server) During(from, to time.Time) []Term {
	return slices.DeleteFunc(s.Terms(), func(t Term) bool {
		ended := !t.Until.IsZero() && !t.Until.After(from)
		// One that was replaced within its first second still stood.
		return t.ApprovedAt.After(to) || ended && t.ApprovedAt.Before(from)
	})
}

// Due returns when the next review is due.
func (a *Approval) Due() time.Time {
	return a.ApprovedAt.AddDate(0, 0, a.ReviewEveryDays)
}

// Withdrawn reports whether the approval was withdrawn by that time.
func (a *Approval) Withdrawn(now time.Time) bool {
	return !a.WithdrawnAt.IsZero() && !a.WithdrawnAt.After(now)
}

// Lapse returns why the approval no longer stands at that time, or nil.
func (a *Approval) Lapse(now time.Time) error {
	switch {
	case a.Withdrawn(now):
		return fmt.Errorf("the approval was withdrawn on %s", a.WithdrawnAt.Format(time.DateOnly))
	case now.After(a.Due()):
		return fmt.Errorf("the review is overdue since %s", a.Due().Format(time.DateOnly))
	}
	return nil
}

// Covers reports whether a digest is the approved one, or that of one of its
// platforms.
func (a *Approval) Covers(digest string) bool {
	return digest != "" && (digest == a.Image.Digest || slices.Contains(slices.Collect(maps.Values(a.Image.Platforms)), digest))
}

// Pinned returns the reference that names the approved bytes by their digest.
func (a *Approval) Pinned() string {
	name, _, _ := strings.Cut(a.Image.Reference, "@sha")
	return name + "@" + a.Image.Digest
}

// Roster returns the approved definitions.
func (a *Approval) Roster() *roster.Roster {
	r := roster.New(a.Reading.Kind)
	r.Status, r.Scheme, r.OptionalComplete = roster.Complete, a.Reading.Scheme, a.OptionalComplete
	r.Image = roster.Image{Reference: a.Image.Reference, ManifestDigest: a.Image.Platforms[a.Reading.Platform], Platform: a.Reading.Platform}
	if a.Image.Digest != r.Image.ManifestDigest {
		r.Image.IndexDigest = a.Image.Digest
	}
	r.Server = roster.Server{Name: a.ServerName, Version: a.ServerVersion, Instructions: a.Instructions, Unread: a.Unread}
	r.Tools = []roster.Tool{}
	for _, t := range a.Tools {
		tool := *t.Definition
		tool.Fingerprint, tool.When = t.Fingerprint, t.When
		if t.When == "" {
			r.Tools = append(r.Tools, tool)
		} else {
			r.OptionalTools = append(r.OptionalTools, tool)
		}
	}
	return r
}

func (f *File) sort() {
	slices.SortFunc(f.Servers, func(a, b *Server) int { return strings.Compare(a.Name, b.Name) })
	for _, s := range f.Servers {
		sortTools(s.Tools)
	}
}

// sortTools keeps the order of a name's definitions, by which they are paired
// when compared.
func sortTools(tools []Tool) {
	slices.SortStableFunc(tools, func(a, b Tool) int { return cmp.Compare(a.Name, b.Name) })
}
