package claim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rollcall/rollcall/roster/claim"
)

func TestLaunch(t *testing.T) {
	t.Setenv("MODE", "from the user")
	archive, err := txtar.ParseFile("testdata/launches.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		want, text, _ := strings.Cut(string(file.Data), "\n")
		records, err := claim.Parse(file.Name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		launch := records[0].LaunchOf("example.org/notes:2")
		if got := fmt.Sprintf("%s | %s", launch, strings.Join(launch.Args([]string{"CMD"}), " ")); strings.TrimSpace(got) != want {
			t.Errorf("%s:\ngot  %s\nwant %s", file.Name, got, want)
		}
		if slices.ContainsFunc(launch.Public(), func(value string) bool { return strings.Contains(value, "hunter2") }) {
			t.Errorf("%s: a secret is among %q", file.Name, launch.Public())
		}
	}
}

func TestUserWinsWithinArguments(t *testing.T) {
	records, err := claim.Parse("catalog.yaml", []byte("registry: {a: {image: a, env: [{name: CAPS, value: pdf}], command: [--caps=$CAPS]}}"))
	if err != nil {
		t.Fatal(err)
	}
	mine := records[0].Launch.With([]string{"CAPS=vision"}, nil)
	if got := fmt.Sprintln(mine.Args(nil), mine, records[0].Launch.Args(nil)); got != "[--caps=vision] -e CAPS=<given> -- --caps=$CAPS [--caps=pdf]\n" {
		t.Errorf("got %s", got)
	}
}

func TestReferencesCannotGrowWithoutBound(t *testing.T) {
	text := "registry: {a: {image: a, env: [{name: A, value: xx}" + strings.Repeat(", {name: A, value: $A$A}", 100) + "]}}"
	records, err := claim.Parse("catalog.yaml", []byte(text))
	if err != nil || !strings.Contains(records[0].Launch.String(), "not applied: settings past the limit") {
		t.Errorf("got %.100v, %v", records[0].Launch.Unread, err)
	}
}
