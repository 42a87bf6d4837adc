package roster

import "slices"

// A Class says what a tool can do to the world.
type Class string

// The classes.
const (
	ClassRead        Class = "read"
	ClassWrite       Class = "write"
	ClassDestructive Class = "destructive"
)

// Classes returns every class, the mildest first.
func Classes() []Class {
	return []Class{ClassRead, ClassWrite, ClassDestructive}
}

// Rank is higher for a class that can do more harm, and -1 for no class.
func (c Class) Rank() int {
	return slices.Index(Classes(), c)
}

// Class returns the class that the tool's annotations state. If they state
// none, it is the protocol's default, which is destructive.
//
// A tool that calls itself both read-only and destructive is destructive. The
// protocol ignores the second hint then, but a contradiction earns no trust.
func (t Tool) Class() (class Class, stated bool) {
	readOnly, destructive := t.Annotations["readOnlyHint"], t.Annotations["destructiveHint"]
	switch {
	case !t.Knows(PartAnnotations):
	case destructive == true:
		return ClassDestructive, true
	case readOnly == true:
		return ClassRead, true
	case destructive == false:
		return ClassWrite, true
	}
	return ClassDestructive, false
}
