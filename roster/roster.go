// Package roster describes the tools that an MCP server declares. It holds
// plain values and their comparison, and does no I/O.
//
// A [Roster] marshals to the document that "rollcall tools --format json"
// prints.
package roster

// Format is the version of the JSON form of a [Roster].
const Format = 1

// Status says how much of a roster is known.
type Status string

// No roster, an empty roster and a partly read roster are three answers.
const (
	Complete Status = "complete" // Tools is exactly what the server lists
	Partial  Status = "partial"  // Tools is a lower bound, and Gaps says why
	Absent   Status = "absent"   // no roster was found, and Tools is nil
)

// Reading says how a roster was obtained.
type Reading string

// The kinds of reading.
const (
	Static   Reading = "static"   // from source code, without running it
	Emulated Reading = "emulated" // from the answers of the server, run in the emulator
	Live     Reading = "live"     // from those of the server in a sandbox, or hosted
)

// A Roster is the tools that one server declares in one configuration.
type Roster struct {
	Format  int     `json:"format"`
	Image   Image   `json:"image"`
	Reading Reading `json:"reading"`
	Status  Status  `json:"status"`
	// Scheme names the method behind the fingerprints. Those of different
	// schemes are not comparable.
	Scheme string `json:"scheme,omitempty"`
	Server Server `json:"server,omitzero"`
	// Live is set in an emulated or a live reading.
	Live *Session `json:"live,omitempty"`

	// Tools are certainly listed when the server starts in this configuration.
	Tools []Tool `json:"tools"`
	// OptionalTools are declared but switched off; each has a When.
	OptionalTools []Tool `json:"optionalTools"`
	// OptionalComplete is false if there may be more optional tools.
	OptionalComplete bool `json:"optionalComplete"`
	// PossibleTools may or may not be listed. Only a partial roster has any.
	PossibleTools []Tool `json:"possibleTools"`

	// Gaps say why a roster is partial or absent.
	Gaps        []Gap      `json:"gaps"`
	NamedList   *NamedList `json:"namedList,omitempty"`
	Assumptions []string   `json:"assumptions"`
	// Hint says what to try when the roster is not complete.
	Hint string `json:"hint,omitempty"`
}

// Image names the bytes that a roster was read from.
type Image struct {
	Reference      string  `json:"reference"`
	IndexDigest    string  `json:"indexDigest,omitempty"`
	ManifestDigest string  `json:"manifestDigest,omitempty"`
	Platform       string  `json:"platform,omitempty"`
	Layers         []Layer `json:"layers,omitempty"`
}

// A Layer is one layer of an image. They are listed from the base up.
type Layer struct {
	Digest string `json:"digest"`
	Size   int64  `json:"size"`
	// Read is false for a layer that the reading had no need of.
	Read bool `json:"read"`
}

// Server is what a server says of itself.
type Server struct {
	Name         string `json:"name,omitempty"`
	Version      string `json:"version,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// SDK is the MCP library that the server is built on.
	SDK string `json:"sdk,omitempty"`
	// Transport is "stdio" or "http", where a static reading can tell.
	Transport string `json:"transport,omitempty"`
	// Package and PackageVersion name the npm package, Python distribution or
	// Go module that holds the entry point.
	Package        string `json:"package,omitempty"`
	PackageVersion string `json:"packageVersion,omitempty"`
	// Libraries holds the version of each SDK and schema library that shapes what
	// a statically read server serves.
	Libraries map[string]string `json:"libraries,omitempty"`
	// Source is where the server is created.
	Source Source `json:"source,omitzero"`
	// Unread holds [PartInstructions] if they could not be read.
	Unread []Part `json:"unread,omitempty"`
}

// Source is a place in an image.
type Source struct {
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	Layer string `json:"layer,omitempty"`
}

// A Gap is something unresolved that could change a roster.
type Gap struct {
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
	// Network is set where the names of tools depend on what a network answers,
	// which no reading without one can settle.
	Network bool `json:"network,omitempty"`
}

// A NamedList is a literal list of tool names in the source, such as
// MCP_TOOL_NAMES.
type NamedList struct {
	Marker string   `json:"marker"`
	Names  []string `json:"names"`
	Source Source   `json:"source,omitzero"`
	// Adopted says that the roster's tools are only these names.
	Adopted bool `json:"adopted,omitempty"`
}

// IsNamedList reports whether the tools are only the names of r.NamedList.
func (r *Roster) IsNamedList() bool { return r.NamedList != nil && r.NamedList.Adopted }

// New returns a roster that is absent until its reader says otherwise.
func New(reading Reading) *Roster {
	return &Roster{
		Format:        Format,
		Reading:       reading,
		Status:        Absent,
		OptionalTools: []Tool{},
		PossibleTools: []Tool{},
		Gaps:          []Gap{},
		Assumptions:   []string{},
	}
}
