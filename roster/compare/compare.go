// Package compare holds published images against each other: two of them, as
// a release pipeline does with [Comparer.Diff], or the tags of a repository,
// as a reviewer does with [Comparer.Table].
//
// To compare two rosters that are already read, use [roster.Diff].
package compare

import (
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster/extract"
)

// A Comparer reads every image in one way. It is safe for concurrent use.
type Comparer struct {
	Client  *ociread.Client
	Reader  *extract.Reader
	Options extract.Options
	// Platform limits a diff to one platform, and chooses that of a table.
	Platform string

	// FailOn is the question that a diff is to settle. It emulates the servers only
	// where their source leaves that, or the verdict, open.
	FailOn Gate
	// Path limits the files that a diff lists to those at or beneath it, and Patch
	// adds the changed lines of text files.
	Path  string
	Patch bool
}

// each calls f for 0 to n-1, at most limit at once.
func each(n, limit int, f func(int)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error { f(i); return nil })
	}
	_ = group.Wait()
}

// both calls f for a and b at once.
func both[In, Out any](a, b In, f func(In) (Out, error)) (forA, forB Out, err error) {
	var group sync.WaitGroup
	var errA, errB error
	group.Go(func() { forA, errA = f(a) })
	forB, errB = f(b)
	group.Wait()
	return forA, forB, extract.Gravest(errA, errB)
}
