// Package claim reads what catalogues, manifests and READMEs say of an MCP
// server's tools, and checks it against a roster.
//
// [Load] knows a file by its content and returns a [Record] for each server in
// it, so that a count or a list never strays to a neighbour. [Source.About]
// picks the records of one image, [OfImage] reads what an image says of itself,
// and [Check] judges one [Claim]. Nothing here contacts a registry; package
// verify does all of it for whole catalogues.
package claim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
)

// A Format is a kind of file.
type Format string

// The formats.
const (
	ServerJSON    Format = "server.json"    // the official registry's, alone or in a list
	ToolHive      Format = "toolhive"       // its server.json, spec.yaml and registry.json
	DockerServer  Format = "docker-server"  // Docker's server.yaml, with its tools.json
	DockerCatalog Format = "docker-catalog" // Docker's catalog.yaml
	Entry         Format = "entry"          // any other record with an image
	Bundle        Format = "mcpb"           // manifest.json
	Manifest      Format = "manifest"       // plugin.json, marketplace.json, smithery.yaml, package.json
	Readme        Format = "readme"
	ClientConfig  Format = "client-config"
	ToolList      Format = "tool-list" // names, definitions, or an answer to tools/list
	SavedRoster   Format = "rollcall"  // the output of "rollcall tools --format json"
)

// A Record is what one file says of one server.
type Record struct {
	Format Format `json:"format"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Name   string `json:"name,omitempty"`
	// Images are those that the record names. The claims are about each one that
	// has no Unusable.
	Images []Image `json:"images"`
	// Launch is how it starts the server, or its first image if it has several.
	Launch Launch `json:"launch,omitzero"`
	// Claims are about tools.
	Claims []Claim `json:"claims"`
	// Identity is the name that the image must bear in its label, if any.
	Identity *Claim `json:"identity,omitempty"`
	// Notes say what was passed over, and why.
	Notes []string `json:"notes,omitempty"`
	// Err is set if a file that the record refers to could not be read.
	Err error `json:"-"`
	// Listed says that the record is one of a catalogue, and so is not about
	// whichever image is at hand.
	Listed bool `json:"-"`

	file file
}

// All returns the claims about tools, and then that of the name.
func (r *Record) All() []Claim {
	if r.Identity == nil {
		return r.Claims
	}
	return append(slices.Clip(r.Claims), *r.Identity)
}

// LaunchOf returns how the record starts an image, or another in its place.
func (r *Record) LaunchOf(reference string) Launch {
	launch, related := r.Launch, false
	for _, image := range r.Images {
		switch {
		case image.launch == nil || repositoryOf(image.Reference) != repositoryOf(reference):
		case overlap(versionsOf(image.Reference), versionsOf(reference)):
			return *image.launch
		case !related:
			launch, related = *image.launch, true
		}
	}
	return launch
}

// An Image is a reference as a file writes it.
type Image struct {
	Reference string `json:"reference"`
	// Unusable, if set, says why the image is not one to check the record against.
	Unusable string `json:"unusable,omitempty"`

	// launch is set where each image has its own.
	launch *Launch
}

// A Kind is what a claim is about.
type Kind string

// The kinds of claim.
const (
	Count  Kind = "count"  // the number of tools
	List   Kind = "list"   // their names
	Name   Kind = "name"   // the server's name in the official registry
	Digest Kind = "digest" // that of the index or of the platform's manifest
)

// A Bound says how much a count or a list claims.
type Bound string

// The bounds.
const (
	// Exact claims all of the tools: the default ones, or the optional ones too.
	Exact Bound = "exact"
	// Default claims the default tools, no more and no fewer.
	Default  Bound = "default"
	AtLeast  Bound = "at-least"  // of a count
	MoreThan Bound = "more-than" // of a count
	Partial  Bound = "partial"   // of a list
)

// A Claim is one statement that an image can bear out or refute.
type Claim struct {
	Kind  Kind  `json:"kind"`
	Bound Bound `json:"bound,omitempty"`
	// Count is the number that is claimed, or the length of Names.
	Count int      `json:"count"`
	Names []string `json:"names,omitzero"`
	// Value is the name or the digest.
	Value string `json:"value,omitempty"`
	// Definitions holds the descriptions and parameters that a list gives.
	Definitions []roster.Tool `json:"-"`

	// Path and Line say where a file makes the claim. Origin says where else it
	// comes from, such as a label.
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Origin string `json:"origin,omitempty"`
	// Quote is the words of a claim in prose.
	Quote string `json:"quote,omitempty"`

	site *site
}

// NewList returns a claim of those names, each taken once.
func NewList(bound Bound, names []string) Claim {
	c := Claim{Kind: List, Bound: bound, Names: []string{}}
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" && !seen[name] {
			seen[name], c.Names = true, append(c.Names, name)
		}
	}
	c.Count = len(c.Names)
	return c
}

// String says what is claimed, as in "at least 70 tools".
func (c Claim) String() string {
	switch {
	case c.Kind == Name || c.Kind == Digest:
		return fmt.Sprintf("the %s %s", c.Kind, c.Value)
	case c.Bound == Partial:
		return "a partial list of " + tools(c.Count)
	case c.Kind == List:
		return "a list of " + tools(c.Count)
	case c.Bound == AtLeast:
		return "at least " + tools(c.Count)
	case c.Bound == MoreThan:
		return "more than " + tools(c.Count)
	}
	return tools(c.Count)
}

func tools(n int) string {
	if n == 1 {
		return "1 tool"
	}
	return fmt.Sprintf("%d tools", n)
}
