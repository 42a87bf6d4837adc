package roster

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A Difference is what [Diff] can prove of two rosters, and what it cannot.
// Tools are in order of name.
type Difference struct {
	// Added and Removed name tools, default or optional, that only one roster
	// has. A tool that moves between default and optional is in Changed.
	Added   []string     `json:"added"`
	Removed []string     `json:"removed"`
	Changed []ToolChange `json:"changed"`
	// Breaking lists the changes after which a call that worked may fail. What is
	// in Unknown may hide more.
	Breaking []Break `json:"breaking"`
	// Definitions holds the tools that Added and Removed name. The optional
	// ones have a When.
	Definitions map[string]Tool `json:"definitions,omitempty"`
	// Instructions is set if the server's instructions changed.
	Instructions *Change `json:"instructions,omitempty"`
	// Unknown lists what may have changed unseen.
	Unknown []Doubt `json:"unknown,omitempty"`
	// Scope says what the comparison left out because of the kinds of reading.
	Scope string `json:"scope,omitempty"`
}

// A ToolChange is the changes to one tool that both rosters have.
type ToolChange struct {
	Name    string   `json:"name"`
	Changes []Change `json:"changes"`
	// Source is where the newer roster declares the tool.
	Source Source `json:"source,omitzero"`
}

// A Doubt is a question that two rosters leave open.
type Doubt struct {
	// Tool is empty if the doubt is about the whole server.
	Tool string `json:"tool,omitempty"`
	// Part is empty if the doubt is about which tools there are.
	Part   Part   `json:"part,omitempty"`
	Reason string `json:"reason"`
}

// Differs reports whether any change is proven.
func (d *Difference) Differs() bool {
	return len(d.Added)+len(d.Removed)+len(d.Changed) > 0 || d.Instructions != nil
}

// Same reports whether the rosters are proven to be alike. It is not the
// opposite of [Difference.Differs]: a comparison may prove neither.
func (d *Difference) Same() bool {
	return !d.Differs() && len(d.Unknown) == 0
}

// Summary counts the proven changes, as in "2 tools added, 1 changed". It is
// empty if there are none.
func (d *Difference) Summary() string {
	var parts []string
	count := func(n int, kind ChangeKind) {
		switch {
		case n == 0:
		case parts != nil:
			parts = append(parts, fmt.Sprintf("%d %s", n, kind))
		case n == 1:
			parts = append(parts, fmt.Sprintf("1 tool %s", kind))
		default:
			parts = append(parts, fmt.Sprintf("%d tools %s", n, kind))
		}
	}
	count(len(d.Added), Addition)
	count(len(d.Removed), Removal)
	count(len(d.Changed), Edit)
	if d.Instructions != nil {
		parts = append(parts, "instructions "+string(d.Instructions.Kind))
	}
	return strings.Join(parts, ", ")
}

// Gained names the tools that are newly listed by default: those added, and
// those that were optional.
func (d *Difference) Gained() []string {
	return d.byDefault(d.Added, func(c Change) any { return c.New })
}

// Lost names the tools that are no longer listed by default: those removed,
// and those that became optional.
func (d *Difference) Lost() []string {
	return d.byDefault(d.Removed, func(c Change) any { return c.Old })
}

func (d *Difference) byDefault(tools []string, value func(Change) any) []string {
	names := []string{}
	for _, name := range tools {
		if d.Definitions[name].When == "" {
			names = append(names, name)
		}
	}
	for _, tool := range d.Changed {
		if first := tool.Changes[0]; first.Field == FieldListed && value(first) == listedByDefault {
			names = append(names, tool.Name)
		}
	}
	slices.Sort(names)
	return names
}

const (
	mixedScope = "a static reading against a running server: optional tools are left out, " +
		"and schemas are compared by parameter names and the descriptions that both have"
	servedScope = "what the servers list in this configuration: optional tools were not all read"
)

// NewDifference returns one that holds no change.
func NewDifference() *Difference {
	return &Difference{Added: []string{}, Removed: []string{}, Changed: []ToolChange{}, Breaking: []Break{}, Definitions: map[string]Tool{}}
}

// Diff compares the interfaces of two rosters: their tools, optional ones
// included, and their instructions. Order and place of declaration do not
// count.
//
// It reports only what the rosters prove. A tool that a partial roster lacks,
// or a part of a definition that was not read, goes in Unknown. Emulated and
// live readings are compared in full, and either with a static one by what both
// can know.
func Diff(before, after *Roster) *Difference {
	c := &comparison{Difference: NewDifference(), old: newSide("old", before), new: newSide("new", after)}
	c.mixed = c.old.served != c.new.served
	c.respelled = !c.old.served && !c.new.served && before.Scheme != after.Scheme
	c.withOptional = !c.mixed && before.Reading != Live && after.Reading != Live
	c.doubtCoverage(c.old)
	c.doubtCoverage(c.new)
	if before.Status == Absent || after.Status == Absent {
		return c.Difference
	}
	switch {
	case c.mixed:
		c.Scope = mixedScope
	case c.respelled:
		c.doubt("", PartSchema, "the rosters were read by different versions of rollcall, which may spell a schema differently")
	case !c.withOptional && len(before.OptionalTools)+len(after.OptionalTools) > 0:
		c.Scope = servedScope
	}
	c.compareLibraries()
	c.compareInstructions()

	for _, name := range keysOfEither(c.old.tools, c.new.tools) {
		was, is := c.old.tools[name], c.new.tools[name]
		doubts := len(c.Unknown)
		switch {
		case was == nil:
			c.onlyIn(is[0], c.old, &c.Added)
		case is == nil:
			c.onlyIn(was[0], c.new, &c.Removed)
		default:
			c.inBoth(was, is)
		}
		// What two servers serve is settled by their answers, so an optional tool
		// stays in doubt only if there is some sign that it changed.
		if c.old.served && c.new.served && len(c.Unknown) > doubts && slices.EqualFunc(was, is, sameOptional) {
			c.Unknown, c.Scope = c.Unknown[:doubts], servedScope
		}
	}
	c.breakRemoved()
	return c.Difference
}

func sameOptional(was, is entry) bool {
	a, b := *was.Tool, *is.Tool
	a.Source, b.Source = Source{}, Source{}
	return was.standing == optional && is.standing == optional && reflect.DeepEqual(decoded[any](a), decoded[any](b))
}

// A comparison is one run of [Diff].
type comparison struct {
	*Difference
	old, new side
	// mixed is set for a static reading and a served one.
	mixed bool
	// respelled is set for static readings of different schemes.
	respelled bool
	// withOptional is set if both readings can tell of optional tools.
	withOptional bool
}

// A standing says which of a roster's three lists holds a tool.
type standing int

const (
	listed standing = iota
	optional
	possible
)

type entry struct {
	*Tool
	standing standing
	// served is set for a definition as a server sent it, not as its source has it.
	served bool
}

// A side is one roster, with its tools by name. A name may have several
// definitions: for different settings, or because the server lists it twice.
type side struct {
	*Roster
	label string
	// served is set if the server ran.
	served bool
	tools  map[string][]entry
}

func newSide(label string, r *Roster) side {
	s := side{Roster: r, label: label, served: r.Reading != Static, tools: make(map[string][]entry, len(r.Tools))}
	for list, tools := range [][]Tool{listed: r.Tools, optional: r.OptionalTools, possible: r.PossibleTools} {
		for i := range tools {
			s.tools[tools[i].Name] = append(s.tools[tools[i].Name], entry{&tools[i], standing(list), s.served && standing(list) == listed})
		}
	}
	return s
}

// holdsAll reports whether the side is sure to hold every tool of a standing.
func (s side) holdsAll(st standing) bool {
	return s.Status == Complete && st != possible && (st == listed || s.OptionalComplete)
}

func (c *comparison) doubt(tool string, part Part, format string, args ...any) {
	c.Unknown = append(c.Unknown, Doubt{Tool: tool, Part: part, Reason: fmt.Sprintf(format, args...)})
}

func (c *comparison) doubtCoverage(s side) {
	switch {
	case s.Status != Complete:
		c.doubt("", "", "the %s roster is %s", s.label, s.Status)
	case s.OptionalComplete || !c.withOptional:
	case s.served:
		c.Scope = servedScope
	default:
		c.doubt("", "", "the %s roster may have more optional tools", s.label)
	}
}

// compareLibraries matters because a static reading has what the source says,
// and another SDK or schema library may serve that otherwise.
func (c *comparison) compareLibraries() {
	was, is := c.old.Server.Libraries, c.new.Server.Libraries
	if c.old.served || c.new.served || was == nil || is == nil {
		return
	}
	var changes []string
	for _, name := range keysOfEither(was, is) {
		if was[name] != is[name] {
			changes = append(changes, fmt.Sprintf("%s %.20s -> %.20s", name, cmp.Or(was[name], "none"), cmp.Or(is[name], "none")))
		}
	}
	if changes != nil {
		c.doubt("", PartSchema, "other libraries may serve the same source otherwise: %s", strings.Join(changes, ", "))
	}
}

func (c *comparison) compareInstructions() {
	knows := func(s side) bool { return !slices.Contains(s.Server.Unread, PartInstructions) }
	if !c.known("", PartInstructions, knows(c.old), knows(c.new)) {
		return
	}
	if changes := compareText(nil, "instructions", c.old.Server.Instructions, c.new.Server.Instructions); changes != nil {
		c.Instructions = &changes[0]
	}
}

// known reports whether both sides have a part, and records a doubt if not.
func (c *comparison) known(tool string, part Part, inOld, inNew bool) bool {
	switch {
	case !inOld && !inNew:
		c.doubt(tool, part, "not fully read in either roster")
	case !inOld:
		c.doubt(tool, part, "not fully read in the old roster")
	case !inNew:
		c.doubt(tool, part, "not fully read in the new roster")
	}
	return inOld && inNew
}

// onlyIn records a tool that the other side does not have.
func (c *comparison) onlyIn(e entry, other side, names *[]string) {
	switch {
	case e.standing == optional && !c.withOptional:
		// A running server does not tell of what is switched off.
	case e.standing == possible:
		c.doubt(e.Name, "", "may or may not be listed, and is not in the %s roster", other.label)
	case !other.holdsAll(e.standing):
		c.doubt(e.Name, "", "not found in the %s roster, which was not fully read", other.label)
	default:
		tool := *e.Tool
		tool.When = e.condition()
		*names = append(*names, e.Name)
		c.Definitions[e.Name] = tool
	}
}

// inBoth compares the definitions that the two sides have for one name.
func (c *comparison) inBoth(was, is []entry) {
	var changes []Change
	paired := min(len(was), len(is))
	for i := range paired {
		these := c.compareDefinition(c.compareStanding(nil, was[i], is[i]), was[i], is[i])
		for _, change := range these {
			if i > 0 {
				change.Field = fmt.Sprintf("definition %d: %s", i+1, change.Field)
			}
			changes = append(changes, change)
		}
	}
	unpaired, other, kind := is[paired:], c.old, Addition
	if len(was) > paired {
		unpaired, other, kind = was[paired:], c.new, Removal
	}
	for i, e := range unpaired {
		switch {
		case e.standing == optional && !c.withOptional:
		case other.holdsAll(e.standing):
			definition := map[string]any{FieldListed: e.listing(), "description": e.Description, "schema": e.Schema(), "annotations": e.Annotations}
			changes = append(changes, oneSided(fmt.Sprintf("definition %d", paired+i+1), kind, definition))
			if kind == Removal {
				c.breaks(e.Name, FieldListed, "lost one of its definitions")
			}
		default:
			c.doubt(e.Name, "", "has a further definition that was not found in the %s roster", other.label)
		}
	}
	if changes != nil {
		c.Changed = append(c.Changed, ToolChange{Name: is[0].Name, Changes: changes, Source: is[0].Source})
	}
}

func (c *comparison) compareStanding(changes []Change, was, is entry) []Change {
	// In a partial roster, unread code may yet list an optional tool.
	sure := func(e entry, s side) bool {
		return e.standing == listed || e.standing == optional && s.Status == Complete
	}
	switch {
	case was.standing == is.standing && (was.standing != optional || c.respelled):
	case was.standing == is.standing, sure(was, c.old) && sure(is, c.new):
		if is.standing == optional && was.listing() != is.listing() {
			c.breaks(is.Name, FieldListed, "is now listed only "+is.listing())
		}
		return compareText(changes, FieldListed, was.listing(), is.listing())
	default:
		c.doubt(is.Name, "", "may not be listed in the same cases")
	}
	return changes
}

const listedByDefault = "by default"

func (e entry) condition() string {
	if e.standing != optional {
		return ""
	}
	return cmp.Or(e.When, "switched on")
}

func (e entry) listing() string {
	if e.standing != optional {
		return listedByDefault
	}
	return "when " + e.condition()
}
