package review

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/internal/clientconfig"
	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/lock"
)

// A Fix is what became of an approved entry that did not launch by digest through
// the guard.
type Fix struct {
	// Server is the entry's name.
	Server string
	// Image is what the entry launches now, unless Err says why it was left.
	Image string
	Err   error
}

// FixConfig rewrites the approved entries of a client config to launch the
// approved digest through the guard, and keeps every other byte. The servers are
// from [Read], and must be read again for a review of the result.
func FixConfig(path string, servers []Server) ([]Fix, error) {
	fixes, plan := []Fix{}, map[int]relaunch{}
	// An entry takes several edits, so each is tried on a copy that is thrown away.
	trial, entries, err := openConfig(path)
	if err != nil {
		return nil, err
	}
	seen := map[*Launch]bool{}
	for _, s := range servers {
		l := s.Launch
		if l == nil || l.Place.Path != path || seen[l] {
			continue
		}
		seen[l] = true
		if l.index >= len(entries) || entries[l.index].Name != l.Name {
			return nil, errors.New(path + " has changed since it was read")
		}
		r, err := s.relaunch()
		if err == nil && r == nil {
			continue
		}
		if err == nil {
			err = entries[l.index].Relaunch(trial, r.image, r.guard)
		}
		fix := Fix{Server: l.Name, Err: err}
		if err == nil {
			fix.Image, plan[l.index] = r.image, *r
		}
		fixes = append(fixes, fix)
	}
	file, entries, err := openConfig(path)
	if err != nil {
		return nil, err
	}
	if file.Text != trial.Text {
		return nil, errors.New(path + " has changed since it was read")
	}
	for i, r := range plan {
		if err := entries[i].Relaunch(file, r.image, r.guard); err != nil {
			return nil, err
		}
	}
	return fixes, file.Save()
}

func openConfig(path string) (*document.File, []clientconfig.Entry, error) {
	file, err := document.Open(path)
	if err != nil {
		return nil, nil, err
	}
	root, err := file.Parse()
	entries, _ := clientconfig.Entries(root)
	return file, entries, err
}

// A relaunch is the image that an entry should run, and the guard that it lacks.
type relaunch struct {
	image string
	guard *clientconfig.Guard
}

// relaunch returns nil for an entry that is not approved, or needs no change.
func (s *Server) relaunch() (*relaunch, error) {
	l, now := s.Launch, time.Now()
	approved := s.approvedAs(now)
	switch {
	case approved == nil || approved.Lapse(now) != nil || l.Disabled || l.guard != nil && (l.Kind != Image || approved.IsHosted()):
		return nil, nil
	case l.Kind == Remote:
		return nil, errors.New("it is hosted; give it the command rollcall guard " + approved.Name + ", and its secrets as variables")
	case l.Err != nil:
		return nil, l.Err
	}
	r := &relaunch{image: l.run.Image}
	if ref, _ := ociread.ParseReference(l.Target); !approved.Covers(ref.Digest.String()) {
		r.image = pinnedLike(ref, &approved.Approval)
	}
	if l.guard != nil {
		if r.image == l.run.Image {
			return nil, nil
		}
		return r, nil
	}
	// Clients start a server in a folder of their own choice.
	lockPath, err := filepath.Abs(s.Lock.Path())
	r.guard = &clientconfig.Guard{Server: approved.Name, Lock: lockPath}
	return r, err
}

// pinnedLike names the approved bytes in the repository of ref, which may be a
// mirror. The tag is the approved one, since any other would mislead.
func pinnedLike(ref ociread.Reference, a *lock.Approval) string {
	pinned, _ := ociread.ParseReference(a.Pinned()) // pin wrote it
	ref.Tag, ref.Digest = pinned.Tag, pinned.Digest
	return ref.String()
}
