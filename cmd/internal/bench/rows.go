package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread"
)

// A row is one piece of work, done by rollcall and by a peer.
type row struct {
	work     string
	link     link
	peerName string
	// target is how many times as fast as the peer rollcall should be, or 0.
	target float64
	// trials has one for each image. The times shown are those of the first.
	trials []trial
}

type trial struct {
	image      string
	ours, peer command
}

// A command is a line of bash, in which $HOST is the registry and $TMP is an
// empty folder.
type command struct {
	line string
	// shows is in the output of a run that did the work.
	shows string
	// warm times rollcall with the cache that a run before left.
	warm bool
}

// on returns a trial for each server. The lines may name its REF, ARCHIVE and
// SOURCE, and what both must show its TOOL.
func on(servers []server, ours, peer, shows string) []trial {
	var trials []trial
	for _, s := range servers {
		fill := strings.NewReplacer("REF", s.ref(), "ARCHIVE", s.archive(), "SOURCE", s.source(), "TOOL", s.tool).Replace
		trials = append(trials, trial{s.name, command{line: fill(ours), shows: fill(shows)}, command{line: fill(peer), shows: fill(shows)}})
	}
	return trials
}

// each returns a line that runs the template for every server in turn.
func each(servers []server, template string) string {
	var lines []string
	for _, t := range on(servers, "", template, "") {
		lines = append(lines, t.peer.line)
	}
	return strings.Join(lines, "; ")
}

func rows(ownBlobs []string) []row {
	const (
		export  = "crane export REF - | tar -xO SOURCE"
		getFile = "regctl image get-file REF /SOURCE"
		version = "/etc/debian_version"
	)
	var (
		first = small[:1]
		tools = on(small, "rollcall tools REF", export, "")
		cold  = command{line: "rollcall table $HOST/firecrawl --format json", shows: "firecrawl_scrape"}
		warm  = command{line: cold.line, shows: cold.shows, warm: true}
		fetch = command{line: "curl -fsS --parallel --parallel-immediate --output-dir $TMP --remote-name-all " + strings.Join(ownBlobs, " ")}
		check = command{line: "cat > $TMP/catalogue.json <<END\n" + claims(catalogue) + "\nEND\nrollcall verify --claim $TMP/catalogue.json"}
	)
	for i, s := range small {
		tools[i].ours.shows = s.tool
	}
	return []row{
		{"`verify` of ten images", slowLink, "`crane export` of each", 4,
			[]trial{{"catalogue", check, command{line: each(catalogue, "crane export REF - > /dev/null")}}}},
		{"`tools`", loopback, "`crane export \\| tar -xO`", 15, tools},
		{"`tools`", slowLink, "`crane export \\| tar -xO`", 12, tools},
		{"`table` of 8 releases", slowLink, "`curl` of their own layers", 1 / 1.2, []trial{{"firecrawl", cold, fetch}}},
		{"The same, warm", slowLink, "8 `regctl image get-file`", 5,
			[]trial{{"firecrawl", warm, command{line: each(releases, getFile), shows: cold.shows}}}},
		{"`inspect` of an archive", noLink, "`dive --json`", 2, on(small,
			"rollcall inspect docker-archive:ARCHIVE --format json", "dive docker-archive://ARCHIVE --json $TMP/out.json; grep -m 1 Bytes $TMP/out.json", "Bytes")},
		{"`ls`", loopback, "`crane export \\| tar -t`", 2.5, on(small, "rollcall ls REF", "crane export REF - | tar -t", "SOURCE")},
		{"`inspect`", loopback, "`crane validate`", 4.2, on(small, "rollcall inspect REF", "crane validate --remote REF", "")},
		{"`tools`, 24 MB of dependencies", slowLink, "`crane export \\| tar -xO`", 0, on([]server{kubernetes}, "rollcall tools REF", export, "kubectl")},
		{"`cat` from the base", loopback, "`regctl image get-file`", 0, on(first, "rollcall cat REF "+version, "regctl image get-file REF "+version, "12.")},
		{"`extract` of all", loopback, "`crane export \\| tar -x`", 0,
			on(first, "rollcall extract REF / $TMP/out; ls $TMP/out", "mkdir $TMP/out; crane export REF - | tar -xC $TMP/out; ls $TMP/out", "usr")},
		{"Starting 100 times", noLink, "`crane version`", 0, on(first, "for _ in {1..100}; do rollcall --version; done", "for _ in {1..100}; do crane version; done", "")},
	}
}

// claims is a catalogue in the official registry's format, all of it true.
func claims(servers []server) string {
	var records []string
	for _, s := range servers {
		var variables string
		if s.secret != "" {
			variables = fmt.Sprintf(`{"name": %q, "isRequired": true, "isSecret": true}`, s.secret)
		}
		records = append(records, record(s.name, s.count, s.ref(), variables))
	}
	return listOf(records)
}

func listOf(records []string) string { return `{"servers": [` + strings.Join(records, ",\n") + `]}` }

func record(name string, count int, image, variables string) string {
	return fmt.Sprintf(`{"server": {"name": "org.example/%s", "description": "Offers %d tools",
		"packages": [{"registryType": "oci", "identifier": %q, "environmentVariables": [%s]}]}}`, name, count, image, variables)
}

// ownBlobs returns the URLs of the distinct layers that the releases add to their base.
func ownBlobs(ctx context.Context) ([]string, error) {
	const baseLayers = 2
	client := ociread.NewClient(ociread.Options{})
	defer client.Close()
	var urls []string
	for _, s := range releases {
		ref, err := ociread.ParseReference("oci:" + layoutDir() + ":" + s.id())
		if err != nil {
			return nil, err
		}
		image, err := client.Image(ctx, ref, "")
		if err != nil {
			return nil, err
		}
		for _, layer := range image.Manifest.Layers[baseLayers:] {
			urls = append(urls, fmt.Sprintf("http://$HOST/v2/%s/blobs/%s", s.name, layer.Digest))
		}
	}
	slices.Sort(urls)
	return slices.Compact(urls), nil
}
