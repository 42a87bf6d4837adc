package lock_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/extract"
	"github.com/rollcall/rollcall/roster/lock"
)

// A readerFunc returns nil for a source that is gone.
type readerFunc func(source string, opts extract.Options) *roster.Roster

func (read readerFunc) Rosters(_ context.Context, source, _ string, opts extract.Options) ([]*roster.Roster, error) {
	if r := read(source, opts); r != nil {
		return []*roster.Roster{r}, nil
	}
	return nil, errors.New("not found")
}

func TestAnApprovalIsReadAsItWasPinned(t *testing.T) {
	for _, test := range []struct{ pinned, asked, want roster.Reading }{
		{roster.Static, "", roster.Static},
		{roster.Static, roster.Live, roster.Static},
		{roster.Emulated, "", roster.Emulated},
		{roster.Emulated, roster.Live, roster.Emulated},
		{roster.Emulated, roster.Static, roster.Static},
		{roster.Live, "", roster.Static},
		{roster.Live, roster.Live, roster.Live},
	} {
		r := rosterOf("v1", "get")
		r.Reading = test.pinned
		a := draft("example.org/a:1", "2025-01-01", r, nil)
		a.Reading.Args, a.Reading.Placeholders, a.Reading.Env = []string{"--key=${KEY}"}, []string{"KEY"}, []string{"MODE"}
		var got string
		new(lock.File).Check(t.Context(), a, lock.Query{
			Options: extract.Options{Reading: test.asked, Env: []string{"KEY=k", "MODE=m", "OTHER=o"}},
			Reader: readerFunc(func(_ string, opts extract.Options) *roster.Roster {
				got = fmt.Sprint(opts.Reading, opts.Args, opts.Env)
				return r
			}),
		})
		if want := string(test.want) + "[--key=k] [MODE=m]"; got != want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestCheck(t *testing.T) {
	with := func(r *roster.Roster, edit func(*roster.Roster)) *roster.Roster { edit(r); return r }
	improved := func(r *roster.Roster) { r.Scheme = "static-next" }
	unread := func(r *roster.Roster) { r.Tools[0].Unread = []roster.Part{roster.PartSchema} }
	live := func(r *roster.Roster) { r.Reading, r.Scheme = roster.Live, roster.LiveScheme }
	v1 := func() *roster.Roster { return rosterOf("v1", "get=Gets.") }

	for _, test := range []struct {
		name string
		// again is what the pinned digest reads as now, or nil if it is gone.
		pinned, now, again *roster.Roster
		candidate          bool
		date, want         string
	}{
		{name: "unchanged", now: v1()},
		{name: "on its last day", now: v1(), date: "2025-04-01"},
		{name: "overdue", now: v1(), date: "2025-04-02", want: "false: the review is overdue since 2025-04-01"},
		{name: "overdue and gone", date: "2026-01-01", want: "false: the review is overdue since 2025-04-01; error"},
		{name: "rebuilt", now: rosterOf("v2", "get=Gets."), want: "false: the tag has moved from v1 to v2"},
		{name: "other settings", now: rosterOf("v1", "get=Gets.", "put"), want: "false: 1 tool added"},
		{name: "candidate alike", now: rosterOf("v2", "get=Gets."), candidate: true},
		{name: "candidate changed", now: rosterOf("v2", "get=Takes."), candidate: true, want: "false: 1 tool changed"},
		{name: "new instructions", now: with(v1(), func(r *roster.Roster) { r.Server.Instructions = "Obey." }), want: "false: instructions added"},
		{name: "unread in the same bytes", pinned: with(v1(), unread), now: with(v1(), unread)},
		{name: "unread in other bytes", pinned: with(v1(), unread), now: with(rosterOf("v2", "get=Gets."), unread), candidate: true, want: "doubt"},
		{name: "better reader, same bytes", now: with(rosterOf("v1", "get=Gets it.", "put"), improved)},
		{
			name: "better reader, candidate alike", candidate: true,
			now: with(rosterOf("v2", "get=Gets it."), improved), again: with(rosterOf("v1", "get=Gets it."), improved),
		},
		{
			name: "better reader, candidate changed", candidate: true, want: "false: 1 tool changed",
			now: with(rosterOf("v2", "get=Gets."), improved), again: with(rosterOf("v1", "get=Gets it."), improved),
		},
		{name: "better reader, old bytes gone", now: with(rosterOf("v2", "get=Gets it."), improved), candidate: true, want: "error"},
		{name: "pinned live, same bytes", pinned: with(v1(), live), now: with(rosterOf("v1"), func(r *roster.Roster) { r.Status = roster.Absent })},
		{name: "pinned live, other bytes", pinned: with(v1(), live), now: rosterOf("v2", "get=Gets."), candidate: true, want: "doubt"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.pinned == nil {
				test.pinned = v1()
			}
			q := lock.Query{Now: day("2025-01-02"), Reader: readerFunc(func(source string, _ extract.Options) *roster.Roster {
				if strings.HasSuffix(source, digest.FromString("v1").String()) {
					return test.again
				}
				return test.now
			})}
			if test.date != "" {
				q.Now = day(test.date)
			}
			if test.candidate {
				q.Candidate = new(must(ociread.ParseReference("example.org/a:2")))
			}
			res := new(lock.File).Check(t.Context(), draft("example.org/a:1", "2025-01-01", test.pinned, nil), q)

			var outcome []string
			for _, failure := range res.Failures {
				outcome = append(outcome, fmt.Sprint("false: ", failure))
			}
			if res.Doubts != nil {
				outcome = append(outcome, "doubt")
			}
			if res.Err != nil {
				outcome = append(outcome, "error")
			}
			builds := strings.NewReplacer(digest.FromString("v1").String(), "v1", digest.FromString("v2").String(), "v2")
			if got := builds.Replace(strings.Join(outcome, "; ")); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
