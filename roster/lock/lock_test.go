package lock_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/opencontainers/go-digest"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
)

const fixture = "testdata/format1.lock.json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func day(text string) time.Time { return must(time.Parse(time.DateOnly, text)) }

// rosterOf returns a roster of "name=description" tools, in an image that is
// known by the word build.
func rosterOf(build string, tools ...string) *roster.Roster {
	r := roster.New(roster.Static)
	r.Status, r.Scheme, r.OptionalComplete = roster.Complete, roster.StaticScheme, true
	r.Image = roster.Image{Platform: "linux/amd64", ManifestDigest: digest.FromString(build).String()}
	for _, tool := range tools {
		name, description, _ := strings.Cut(tool, "=")
		r.Tools = append(r.Tools, roster.Tool{Name: name, Description: description, Parameters: []string{}, Annotations: map[string]any{}})
	}
	return r
}

func draft(reference, date string, r *roster.Roster, previous *lock.Approval) *lock.Approval {
	image := lock.Image{Reference: reference, Digest: r.Image.ManifestDigest, Platforms: map[string]string{"linux/amd64": r.Image.ManifestDigest}}
	a := must(lock.Draft(r, image, lock.Reading{Platform: "linux/amd64"}, previous))
	a.Approver, a.ApprovedAt = "reviewer", day(date)
	return a
}

func copyOf(t *testing.T, edit func(string) string) string {
	path := filepath.Join(t.TempDir(), lock.DefaultPath)
	if err := os.WriteFile(path, []byte(edit(string(must(os.ReadFile(fixture))))), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func replacing(old, with string) func(string) string {
	return func(text string) string {
		if !strings.Contains(text, old) {
			panic("the fixture lacks " + old)
		}
		return strings.Replace(text, old, with, 1)
	}
}

func rewrite(t *testing.T, path string) error {
	return lock.Update(t.Context(), path, func(*lock.File) error { return nil })
}

// The fixture must never be edited: every later release has to open it, whole.
func TestFormat1(t *testing.T) {
	path := copyOf(t, strings.Clone)
	notes := must(lock.Load(path)).Server("example.org/acme/notes")
	var got []string
	for _, a := range notes.Approvals() {
		for _, tool := range a.Tools {
			got = append(got, fmt.Sprint(a.ApprovedAt.Month(), " ", tool.Name, " ", tool.Class, " ", tool.Exposed, " ", tool.Definition.Description))
		}
	}
	want := []string{
		"January delete_note destructive false Delete a note.",
		"January read_note read true Read a note.",
		"January share_note write false Share a note.",
		"March delete_note destructive false Delete a note.",
		"March read_note read true Read a note, with its history.",
		"March share_note write false Share a note.",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if err := rewrite(t, path); err != nil {
		t.Fatal(err)
	}
	original := strings.ReplaceAll(string(must(os.ReadFile(fixture))), "\r\n", "\n")
	if diff := cmp.Diff(original, string(must(os.ReadFile(path)))); diff != "" {
		t.Errorf("writing the file back changed it:\n%s", diff)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"BOM":            func(s string) string { return "\ufeff" + s },
		"CRLF":           func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16":         func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" },
		"comment":        replacing(`"servers": [`, `"servers": [ // by the platform team`),
		"trailing comma": replacing("\n  ]\n}", ",\n  ],\n}"),
		"capitals":       replacing(`"class": "read"`, `"Class": "Read"`),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := lock.Load(copyOf(t, edit))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(must(lock.Load(fixture)).Servers, got.Servers); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRefusedFilesAreLeftAlone(t *testing.T) {
	for want, edit := range map[string]func(string) string{
		"it is empty":                      func(string) string { return "" },
		"the file ends inside":             func(s string) string { return s[:len(s)-2] },
		"not valid JSON":                   replacing(`"servers": [`, "\"servers\": [\n<<<<<<< HEAD"),
		`lacks "kind"`:                     func(string) string { return `{"name": "a package"}` },
		"in format 2":                      replacing(`"format": 1,`, `"format": 2, "future": {},`),
		`needs a "format" number`:          replacing(`"format": 1,`, ""),
		`one list of "servers"`:            replacing(`"servers": [`, `"servers": [null,`),
		`"servers" appears twice`:          replacing("\n  ]\n}", "\n  ],\n  \"servers\": []\n}"),
		`unknown field "exposd"`:           replacing(`"exposed": true`, `"exposd": true`),
		`"exposed" cannot be a string`:     replacing(`"exposed": true`, `"exposed": "yes"`),
		`"class" is "safe"`:                replacing(`"class": "read"`, `"class": "safe"`),
		`"trust" is ""`:                    replacing(`"trust": "vendor",`, ""),
		"a time must be written as":        replacing(`"2025-03-15T09:30:00Z"`, `"15/03/2025"`),
		"dated before it":                  replacing(`"2025-03-15T09:30:00Z"`, `"2024-03-15T09:30:00Z"`),
		"does not match its fingerprint":   replacing("Read a note.", "Read any file."),
		"a name of its own":                replacing(`"name": "example.org/acme/clock"`, `"name": "example.org/acme/notes"`),
		"line 4 has a comment, which writ": replacing(`"servers": [`, `"servers": [ // by the platform team`),
	} {
		t.Run(want, func(t *testing.T) {
			path := copyOf(t, edit)
			before := must(os.ReadFile(path))
			err := rewrite(t, path)
			if _, ok := errors.AsType[*lock.Error](err); !ok || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			if string(must(os.ReadFile(path))) != string(before) || len(must(os.ReadDir(filepath.Dir(path)))) != 1 {
				t.Error("the folder was changed")
			}
		})
	}
}

func TestAnEditedClassIsTheReviewers(t *testing.T) {
	f := must(lock.Load(copyOf(t, replacing("\"delete_note\",\n          \"class\": \"destructive\"", "\"delete_note\",\n\"class\": \"write\""))))
	if tool := f.Server("example.org/acme/notes").Tools[0]; tool.Class != roster.ClassWrite || tool.ClassFrom != lock.ByReviewer {
		t.Errorf("got %s from %s", tool.Class, tool.ClassFrom)
	}
}

func TestClassesFromAnnotations(t *testing.T) {
	for want, annotations := range map[string]map[string]any{
		"destructive default true":      nil,
		"destructive default false":     {"readOnlyHint": "true", "openWorldHint": false},
		"read annotations true":         {"readOnlyHint": true, "openWorldHint": map[string]any{}},
		"write annotations true":        {"destructiveHint": false},
		"destructive annotations false": {"readOnlyHint": true, "destructiveHint": true, "openWorldHint": false},
	} {
		r := rosterOf("v1", "a")
		r.Tools[0].Annotations = annotations
		tool := draft("example.org/a", "2025-01-01", r, nil).Tools[0]
		if got := fmt.Sprint(tool.Class, " ", tool.ClassFrom, " ", tool.OpenWorld); got != want || tool.Exposed {
			t.Errorf("%v: got %s, exposed %t; want %s", annotations, got, tool.Exposed, want)
		}
	}
}

func TestDraftKeepsOnlyDecisionsThatStillHold(t *testing.T) {
	first := draft("example.org/a", "2025-01-01", rosterOf("v1", "get=Gets.", "put"), nil)
	first.Publisher, first.Artefact, first.Note = lock.Confirmed, lock.Confirmed, "ticket 7"
	if err := first.Edit("*", func(t *lock.Tool) { t.Exposed, t.Class, t.ClassFrom = true, roster.ClassRead, lock.ByReviewer }); err != nil {
		t.Fatal(err)
	}
	next := draft("example.org/a", "2025-02-01", rosterOf("v2", "wipe", "get=Gets more."), first)
	got := fmt.Sprintf("%s %s %q", next.Publisher, next.Artefact, next.Note)
	for _, tool := range next.Tools {
		got += fmt.Sprint(", ", tool.Name, " ", tool.Class, " ", tool.Exposed)
	}
	if want := `confirmed deferred "", get read true, wipe destructive false`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := next.Edit("put", nil); err == nil {
		t.Error("edited a tool that is gone")
	}
	partial := rosterOf("v3", "get")
	partial.Status = roster.Partial
	if _, err := lock.Draft(partial, first.Image, first.Reading, first); err == nil {
		t.Error("drafted a partial roster")
	}
}

func TestDuring(t *testing.T) {
	s := &lock.Server{
		History: []lock.Approval{
			{Note: "a", ApprovedAt: day("2025-01-10")},
			{Note: "b", ApprovedAt: day("2025-02-01")},
			{Note: "c", ApprovedAt: day("2025-02-01")},
		},
		Approval: lock.Approval{Note: "d", ApprovedAt: day("2025-03-01").Add(time.Hour), WithdrawnAt: day("2025-04-01")},
	}
	for date, want := range map[string]string{
		"2025-01-09": "", "2025-01-10": "a", "2025-01-31": "a", "2025-02-01": "bc", "2025-02-02": "c",
		"2025-03-01": "cd", "2025-03-31": "d", "2025-04-01": "",
	} {
		got := ""
		for _, term := range s.During(day(date), day(date).Add(24*time.Hour-1)) {
			got += term.Note
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", date, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	f := must(lock.Open(filepath.Join("config", "none.json")))
	for _, pin := range [][2]string{{"acme/notes:1.0", "note"}, {"example.org/mcp:chat", "post"}, {"example.org/mcp:git", "push"}, {"oci:build:v1", "make"}} {
		ref := must(ociread.ParseReference(pin[0]))
		if err := f.Approve(f.NameFor(ref), draft(f.Relative(ref).String(), "2025-01-01", rosterOf(pin[0], pin[1]), nil)); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct{ ref, tool, want string }{
		{"docker.io/acme/notes:2.0", "note", "acme/notes"},
		{"acme/notes:1.0", "all_renamed", "acme/notes"},
		{"acme/other:1.0", "note", ""},
		{"example.org/mcp:git-2", "push", "example.org/mcp:git"},
		{"example.org/mcp:mail", "send", ""},
		{"example.org/mcp@" + digest.FromString("example.org/mcp:chat").String(), "x", "example.org/mcp"},
		{"oci:./build:v2", "make", "oci:../build"},
	} {
		got := ""
		for _, s := range f.Find(must(ociread.ParseReference(test.ref)), rosterOf("new", test.tool)) {
			got += s.Name
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.ref, got, test.want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(must(os.ReadFile(fixture)))
	path := filepath.Join(f.TempDir(), lock.DefaultPath)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
		file, err := lock.Load(path)
		if err != nil {
			return
		}
		for _, s := range file.Servers {
			for _, a := range s.Approvals() {
				if roster.Diff(a.Roster(), a.Roster()).Differs() {
					t.Error("an approval differs from itself")
				}
			}
		}
	})
}
