package compare

import (
	"slices"

	"github.com/rollcall/rollcall/roster"
)

// A Gate is the kind of difference that a pipeline does not allow. The zero
// value is [OnBytes].
type Gate string

// The gates, strictest first.
const (
	OnBytes     Gate = "bytes"     // any difference at all
	OnInterface Gate = "interface" // the verdict [Changed]
	OnBreaking  Gate = "breaking"  // a change after which a call that worked may fail
	OnRemoved   Gate = "removed"   // a tool or platform is gone, or a tool is no longer listed by default
)

// An Outcome is what a gate makes of a diff.
type Outcome int

// The outcomes, mildest first.
const (
	Passed    Outcome = iota
	Undecided         // what could not be read leaves it open
	Failed
)

// Judge returns whether the diff passes a gate.
func (d *Diff) Judge(gate Gate) Outcome {
	lenient := gate == OnBreaking || gate == OnRemoved
	differs := d.Verdict == Changed || d.BytesDiffer && gate != OnInterface
	if len(d.RemovedPlatforms) > 0 || differs && !lenient {
		return Failed
	}
	outcome := Passed
	for _, p := range d.Platforms {
		if p.Difference != nil {
			outcome = max(outcome, gate.judge(p.Difference))
		}
	}
	return outcome
}

func (g Gate) judge(d *roster.Difference) Outcome {
	fails, harmless := d.Differs(), []roster.Part(nil)
	words := []roster.Part{roster.PartDescription, roster.PartAnnotations, roster.PartInstructions}
	switch g {
	case OnBreaking:
		fails, harmless = len(d.Breaking) > 0, words
	case OnRemoved:
		fails, harmless = len(d.Removed)+len(d.Lost()) > 0, append(words, roster.PartSchema, roster.PartOutput, roster.PartExtra)
	}
	switch {
	case fails:
		return Failed
	case slices.ContainsFunc(d.Unknown, func(doubt roster.Doubt) bool { return !slices.Contains(harmless, doubt.Part) }):
		return Undecided
	}
	return Passed
}
