package lock

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rollcall/rollcall/roster"
)

// UnknownTransport is the transport of a server until someone says otherwise.
const UnknownTransport = "unknown"

// Draft returns an approval of a complete roster, which still needs its
// approver and date. The reading's kind and scheme are taken from the roster.
//
// It keeps the decisions of previous, if there is one, as far as they can
// still hold: a new tool is not exposed, new bytes are not confirmed, and nor is
// a new source or signer.
func Draft(r *roster.Roster, image Image, reading Reading, previous *Approval) (*Approval, error) {
	if r.Status != roster.Complete {
		return nil, fmt.Errorf("the roster of %s is %s, so it cannot be approved", image.Reference, r.Status)
	}
	a := Approval{
		Trust: Community, ReviewEveryDays: Community.ReviewEveryDays(),
		Publisher: Deferred, Artefact: Deferred, Endpoint: Deferred,
		Endpoints: []string{}, Transport: UnknownTransport,
	}
	if previous != nil {
		a = *previous
		a.Approver, a.ApprovedAt, a.Note = "", time.Time{}, ""
		a.WithdrawnAt, a.WithdrawnBy, a.WithdrawnFor = time.Time{}, "", ""
		if image.Digest != a.Image.Digest {
			a.Artefact = Deferred
		}
		if image.Source != a.Image.Source || a.Image.Signer != "" && image.Signer != a.Image.Signer {
			a.Publisher = Deferred
		}
	}
	reading.Kind, reading.Scheme = r.Reading, r.Scheme
	a.Transport = cmp.Or(r.Server.Transport, a.Transport)
	if r.Live != nil {
		reading.ProtocolVersion, a.Transport = r.Live.ProtocolVersion, r.Live.Transport
	}
	a.Image, a.Reading, a.OptionalComplete = image, reading, r.OptionalComplete
	a.ServerName, a.ServerVersion, a.Instructions, a.Unread = r.Server.Name, r.Server.Version, r.Server.Instructions, r.Server.Unread

	reviewed := map[string][]Tool{}
	for _, t := range a.Tools {
		reviewed[t.Name] = append(reviewed[t.Name], t)
	}
	a.Tools = []Tool{}
	for i, definition := range slices.Concat(r.Tools, r.OptionalTools) {
		if i >= len(r.Tools) {
			definition.When = cmp.Or(definition.When, "switched on")
		}
		if err := definition.Seal(); err != nil {
			return nil, err
		}
		t := newTool(definition)
		if earlier := reviewed[t.Name]; len(earlier) > 0 {
			t.keepDecisions(earlier[0])
			reviewed[t.Name] = earlier[1:]
		}
		a.Tools = append(a.Tools, t)
	}
	sortTools(a.Tools)
	return &a, nil
}

func (t *Tool) keepDecisions(earlier Tool) {
	t.Exposed, t.PrivateData, t.OutsideContent, t.Egress = earlier.Exposed, earlier.PrivateData, earlier.OutsideContent, earlier.Egress
	if earlier.ClassFrom == ByReviewer {
		t.Class, t.ClassFrom = earlier.Class, ByReviewer
	}
}

// Approve makes a the latest approval of the named server, which may be new.
// The approval that it replaces goes to the server's history.
func (f *File) Approve(name string, a *Approval) error {
	if err := a.checkRecord(); err != nil {
		return err
	}
	s := f.Server(name)
	switch {
	case s == nil:
		f.Servers = append(f.Servers, &Server{Name: name, Approval: *a})
		f.sort()
	case a.ApprovedAt.Before(s.ApprovedAt):
		return fmt.Errorf("%s has a later approval, of %s", name, s.ApprovedAt.Format(time.RFC3339))
	default:
		s.History, s.Approval = append(s.History, s.Approval), *a
	}
	return nil
}
