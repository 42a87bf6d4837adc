package imagefs

import (
	"errors"
	"slices"
	"strings"
)

// volatile names at the root are filled by the container runtime.
var volatile = []string{"dev", "proc", "sys", "run", ".dockerenv"}

var errTouched = errors.New("the start-up script changes this before the server reads it")

func within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// Touch notes that a start-up script changes what is at name, or below it. A
// later read of it is refused.
func (f *FS) Touch(name string) {
	const most = 64
	name = f.PeekReal(name)
	if len(f.touched) == most {
		f.touched = []string{"/"}
	} else if !f.Unsettled(name) {
		f.touched = append(slices.Clip(f.touched), name)
	}
}

// Unsettled reports whether what is at name is only known at run time.
func (f *FS) Unsettled(name string) bool {
	_, mounted := f.mounted(name)
	top, _, _ := strings.Cut(relative(name), "/")
	return !mounted && slices.Contains(volatile, top) || f.isTouched(name)
}

func (f *FS) isTouched(name string) bool {
	if len(f.touched) == 0 {
		return false
	}
	name = f.PeekReal(name)
	return slices.ContainsFunc(f.touched, func(dir string) bool { return within(name, dir) })
}

// TouchedBelow reports whether a start-up script may change what a folder lists.
func (f *FS) TouchedBelow(dir string) bool {
	return slices.ContainsFunc(f.touched, func(name string) bool { return within(name, f.PeekReal(dir)) })
}
