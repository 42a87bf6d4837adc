package sarif

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

type text struct{ Text string }

type run struct {
	Tool struct {
		Driver struct {
			Rules []struct{ ShortDescription, FullDescription, Help text }
		}
	}
	Results []struct {
		Level     Level
		Message   text
		Locations []struct {
			PhysicalLocation struct {
				ArtifactLocation struct{ URI string }
				Region           struct{ StartLine int }
			}
		}
	}
}

func written(t *testing.T, rule Rule, results ...Result) run {
	t.Helper()
	var out bytes.Buffer
	var log struct{ Runs []run }
	if err := Write(&out, "1", []Rule{rule}, results); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestEveryResultHasALocation(t *testing.T) {
	inside, _ := filepath.Abs("docs/a b.md")
	for want, result := range map[string]Result{
		"rollcall":              {},
		"example.org/notes/1.2": {Subject: "example.org/notes:1.2"},
		"oci/tmp/layout/1":      {Subject: "oci:/tmp/layout:1"},
		"https/example.org/mcp": {Subject: "https://example.org/mcp"},
		"docs/a%20b.md":         {Path: inside, Subject: "notes"},
		"./a:b.md":              {Path: "a:b.md"},
	} {
		got := written(t, Rule{}, result).Results[0].Locations[0].PhysicalLocation
		if got.ArtifactLocation.URI != want || got.Region.StartLine != 1 {
			t.Errorf("%+v: got %+v, want %s", result, got, want)
		}
	}
}

func TestLimitsOfGitHub(t *testing.T) {
	results := make([]Result, maxResults+2)
	for i := range results {
		results[i].Level = Note
	}
	results[maxResults+1].Level = Error
	got := written(t, Rule{Summary: strings.Repeat("é", 2000)}, results...)
	if len(got.Results) != maxResults || got.Results[0].Level != Error || !strings.Contains(got.Results[maxResults-1].Message.Text, "2 more") {
		t.Errorf("got %d results, the first a %s", len(got.Results), got.Results[0].Level)
	}
	if rule := got.Tool.Driver.Rules[0]; len([]rune(rule.FullDescription.Text)) != maxDescription || rule.Help.Text == "" {
		t.Errorf("got the rule %.50v", rule)
	}
}
