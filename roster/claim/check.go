package claim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
)

// An Outcome says whether a claim is true.
type Outcome string

// The outcomes.
const (
	Holds   Outcome = "holds"
	False   Outcome = "false"
	Unknown Outcome = "unknown" // the roster leaves it open
	Skipped Outcome = "skipped" // the image says nothing to compare it with
)

// A Verdict is the result of one check.
type Verdict struct {
	Outcome Outcome `json:"verdict"`
	// Found says what the image has, as in "15 tools".
	Found string `json:"found,omitempty"`
	// Matches says of a count that holds whether it is that of the "default"
	// tools, of "all", with the optional ones, or of the record's own "list".
	Matches string `json:"matches,omitempty"`
	// Missing are claimed, and proven not to be in the image.
	Missing []string `json:"missing,omitempty"`
	// Unconfirmed are claimed and not found, where the image may have more.
	Unconfirmed []string `json:"unconfirmed,omitempty"`
	// Off are claimed as default tools, and are optional.
	Off []string `json:"off,omitempty"`
	// Extra are listed by default and not claimed.
	Extra []string `json:"extra,omitempty"`
	// Differences are in the definitions. They bear on the outcome only under
	// [Judge.Strict], as do the tools in Uncompared, whose definitions are not read.
	Differences []Difference `json:"differences,omitempty"`
	Uncompared  []string     `json:"uncompared,omitempty"`
	// Stale says that the Differences make the claim false.
	Stale bool `json:"stale,omitempty"`
}

// A Difference is a part of a tool that a claim words otherwise than the image.
type Difference struct {
	Tool    string `json:"tool"`
	Field   string `json:"field"` // "description" or "parameters"
	Claimed string `json:"claimed"`
	Found   string `json:"found"`
}

// A Judge holds claims against one reading of an image.
type Judge struct {
	Roster *roster.Roster
	// Labels are those of the image's config.
	Labels map[string]string
	// Strict makes a list false if it words a tool otherwise than the image does.
	Strict bool
	// Unsure says that the server was not started quite as the claims assume, so
	// that which of its tools are on is not known.
	Unsure bool
}

// Check judges a claim by an image's roster and the labels of its config. A
// roster that is not complete proves only what it can: it may refute a count,
// but confirms no more than a lower bound.
func Check(c Claim, r *roster.Roster, labels map[string]string) Verdict {
	return Judge{Roster: r, Labels: labels}.check(c)
}

// Check returns a verdict for each claim of one record, as the function [Check]
// does. A list may name some of the optional tools, so a count of that list is as
// true as the list.
func (j Judge) Check(claims []Claim) []Verdict {
	verdicts := make([]Verdict, len(claims))
	lists := map[int]Outcome{}
	for i, c := range claims {
		verdicts[i] = j.check(c)
		if v := verdicts[i]; c.Kind == List && c.Bound == Exact && v.Missing == nil && v.Extra == nil {
			lists[c.Count] = holdsIf(v.Unconfirmed == nil && j.Roster.Status == roster.Complete, false)
		}
	}
	for i, c := range claims {
		if outcome, listed := lists[c.Count]; listed && c.Kind == Count && c.Bound == Exact && verdicts[i].Outcome != Holds {
			verdicts[i].Outcome = outcome
			if outcome == Holds {
				verdicts[i].Matches = "list"
			}
		}
	}
	return verdicts
}

func (j Judge) check(c Claim) Verdict {
	switch c.Kind {
	case Name:
		return checkName(c.Value, j.Labels[NameLabel])
	case Digest:
		return checkDigest(c.Value, j.Roster.Image)
	}
	if j.Roster.Status == roster.Absent {
		return Verdict{Outcome: Unknown, Found: "no roster that could be found"}
	}
	k := know(j.Roster)
	v := Verdict{Found: k.String()}
	if c.Bound == Default {
		v.Found = k.defaults().String()
	}
	if c.Kind == Count {
		v.Outcome, v.Matches = k.checkCount(c)
	} else {
		k.checkList(c, &v)
		k.compareDefinitions(c.Definitions, &v)
	}
	// Other settings could switch on or off any tool that the image has.
	varies := len(k.declared) > len(k.listed) || !k.closed
	if j.Unsure && v.Outcome == False && v.Missing == nil && (c.Kind == List || c.Count < len(k.declared)) && varies {
		v.Outcome = Unknown
	}
	switch {
	case !j.Strict:
		v.Uncompared = nil
	case v.Differences != nil:
		v.Outcome, v.Stale = False, true
	case v.Uncompared != nil && v.Outcome == Holds:
		v.Outcome = Unknown
	}
	return v
}

// CheckNamedList holds the list that an image's source keeps of its tools
// against what it registers. It reports false unless that is proven wrong.
func CheckNamedList(r *roster.Roster) (Claim, Verdict, bool) {
	if r.NamedList == nil {
		return Claim{}, Verdict{}, false
	}
	c := NewList(Exact, r.NamedList.Names)
	c.Origin = r.NamedList.Marker
	if source := r.NamedList.Source; source.Path != "" {
		c.Origin += fmt.Sprintf(" in %s:%d", source.Path, source.Line)
	}
	v := Check(c, r, nil)
	return c, v, v.Outcome == False
}

func checkName(claimed, label string) Verdict {
	if label == "" {
		return Verdict{Outcome: Skipped, Found: "no label " + NameLabel + ", which the official registry requires"}
	}
	return Verdict{Outcome: holdsIf(label == claimed, true), Found: "the label " + NameLabel + "=" + label}
}

func checkDigest(claimed string, image roster.Image) Verdict {
	found := cmp.Or(image.IndexDigest, image.ManifestDigest)
	if claimed == image.ManifestDigest {
		found = claimed
	}
	if found == "" {
		return Verdict{Outcome: Unknown, Found: "no known digest"}
	}
	return Verdict{Outcome: holdsIf(found == claimed, true), Found: "the digest " + found}
}

// holdsIf returns the outcome of a claim that is proven, or else refuted, or neither.
func holdsIf(proven, refuted bool) Outcome {
	switch {
	case proven:
		return Holds
	case refuted:
		return False
	}
	return Unknown
}

// knowledge is what a roster proves, with each name counted once.
type knowledge struct {
	// listed are the default tools, in order.
	listed []string
	// declared are the tools that a claim may name.
	declared map[string]*roster.Tool
	// complete says that listed lacks nothing, and closed that declared does not.
	complete, closed bool
}

func know(r *roster.Roster) knowledge {
	k := knowledge{declared: map[string]*roster.Tool{}, complete: r.Status == roster.Complete}
	k.closed = k.complete && r.OptionalComplete
	for i, tool := range r.Tools {
		if k.declared[tool.Name] == nil {
			k.listed, k.declared[tool.Name] = append(k.listed, tool.Name), &r.Tools[i]
		}
	}
	for i, tool := range r.OptionalTools {
		if k.declared[tool.Name] == nil {
			k.declared[tool.Name] = &r.OptionalTools[i]
		}
	}
	return k
}

// defaults returns what is known of the default tools alone.
func (k knowledge) defaults() knowledge {
	declared := make(map[string]*roster.Tool, len(k.listed))
	for _, name := range k.listed {
		declared[name] = k.declared[name]
	}
	return knowledge{k.listed, declared, k.complete, k.complete}
}

func (k knowledge) String() string {
	text := tools(len(k.listed))
	switch optional := len(k.declared) - len(k.listed); {
	case !k.complete:
		return "at least " + text + " (the roster is partial)"
	case optional > 0 && k.closed:
		return fmt.Sprintf("%s by default, and %d with the optional ones", text, len(k.declared))
	case optional > 0:
		return fmt.Sprintf("%s by default, and at least %d with the optional ones", text, len(k.declared))
	case !k.closed:
		return text + " by default, and perhaps optional ones"
	}
	return text
}

func (k knowledge) checkCount(c Claim) (outcome Outcome, matches string) {
	if c.Bound == Default {
		k = k.defaults()
	}
	n, listed, all := c.Count, len(k.listed), len(k.declared)
	if c.Bound == MoreThan {
		n++
	}
	lowerBound := c.Bound == AtLeast || c.Bound == MoreThan
	switch {
	case lowerBound && n <= listed, k.complete && n == listed:
		return Holds, "default"
	case lowerBound && n <= all, k.closed && n == all:
		return Holds, "all"
	}
	return holdsIf(false, k.closed || n < listed || k.complete && n < all), ""
}

func (k knowledge) checkList(c Claim, v *Verdict) {
	allowed := k
	if c.Bound == Default {
		allowed = k.defaults()
	}
	claimed := make(map[string]bool, len(c.Names))
	for _, name := range c.Names {
		claimed[name] = true
		switch {
		case allowed.declared[name] != nil:
		case k.declared[name] != nil:
			v.Off = append(v.Off, name)
		case k.closed:
			v.Missing = append(v.Missing, name)
		default:
			v.Unconfirmed = append(v.Unconfirmed, name)
		}
	}
	for _, name := range k.listed {
		if !claimed[name] && c.Bound != Partial {
			v.Extra = append(v.Extra, name)
		}
	}
	allFound := len(v.Off)+len(v.Missing)+len(v.Unconfirmed) == 0
	v.Outcome = holdsIf(allFound && v.Extra == nil && (k.complete || c.Bound == Partial), v.Extra != nil || !allFound && allowed.closed)
}

func (k knowledge) compareDefinitions(definitions []roster.Tool, v *Verdict) {
	for _, claimed := range definitions {
		found := k.declared[claimed.Name]
		if found == nil {
			continue
		}
		described := strings.Join(strings.Fields(claimed.Description), " ")
		isAlike := func(text string) bool { return described == strings.Join(strings.Fields(text), " ") }
		if described != "" && found.Knows(roster.PartDescription) && !isAlike(found.Description) && !isAlike(beforeArgs(found.Description)) {
			v.Differences = append(v.Differences, Difference{claimed.Name, "description", described, strings.Join(strings.Fields(found.Description), " ")})
		}
		if a, b := sorted(claimed.Parameters), sorted(found.Parameters); claimed.Parameters != nil && found.Parameters != nil && !slices.Equal(a, b) {
			v.Differences = append(v.Differences, Difference{claimed.Name, "parameters", strings.Join(a, ", "), strings.Join(b, ", ")})
		}
		if described != "" && !found.Knows(roster.PartDescription) || claimed.Parameters != nil && found.Parameters == nil {
			v.Uncompared = append(v.Uncompared, claimed.Name)
		}
	}
}

// beforeArgs cuts a docstring before its section of arguments, as Docker's
// catalogue does.
func beforeArgs(description string) string {
	size := 0
	for line := range strings.Lines(description) {
		if strings.HasPrefix(strings.ToLower(strings.TrimSpace(line)), "args:") {
			return strings.TrimSpace(description[:size])
		}
		size += len(line)
	}
	return description
}
