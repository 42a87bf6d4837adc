package claim

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/document"
)

// A Case is a claim that was judged. One claim has several if it was held against
// several images or platforms.
type Case struct {
	// Record is nil for a claim that is in none.
	Record  *Record
	Claim   Claim
	Verdict Verdict
	Judge   Judge
	// Left is set by [Fix] to why a false claim was not rewritten.
	Left error
}

// A Change is one claim that was rewritten.
type Change struct {
	Path string `json:"path"`
	// Line is where the claim stood.
	Line   int    `json:"line"`
	Server string `json:"server,omitempty"`
	// Old and New are the words of a count.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
	// Added, Removed and Reworded are tools of a list.
	Added    []string `json:"added,omitempty"`
	Removed  []string `json:"removed,omitempty"`
	Reworded []string `json:"reworded,omitempty"`
}

// A site is where a file makes a claim. It has one of its two functions.
type site struct {
	file *document.File
	// recount returns the claim's new words.
	recount func(n int) (string, error)
	relist  func(correction) error
}

// A correction is what would make a claim true.
type correction struct {
	count  int
	remove []string
	add    []*roster.Tool
	// reword holds the image's definitions of the tools in stale.
	reword map[string]*roster.Tool
	stale  []Difference
}

// Fix rewrites the false claims of sources from [LoadToFix], each file atomically,
// and keeps every other byte. A source can be fixed once; load it again to check it.
func Fix(ctx context.Context, cases []*Case) []Change {
	f := fixer{bySite: map[*site][]*Case{}, lengths: map[tally]int{}, edits: map[*document.File][]edit{}}
	for _, c := range cases {
		f.bySite[c.Claim.site] = append(f.bySite[c.Claim.site], c)
	}
	// A count may follow its record's list.
	for _, kind := range []Kind{List, Count, Name, Digest} {
		for _, c := range cases {
			if c.Claim.Kind == kind {
				f.fix(c)
			}
		}
	}
	var changes []Change
	for _, file := range f.files {
		err := context.Cause(ctx)
		if err == nil {
			err = file.Save()
		}
		for _, e := range f.edits[file] {
			if err == nil {
				changes = append(changes, e.change)
			}
			f.leave(e.site, err)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int {
		if a.Path != b.Path {
			return strings.Compare(a.Path, b.Path)
		}
		return a.Line - b.Line
	})
	return changes
}

type fixer struct {
	bySite map[*site][]*Case
	// lengths holds the new length of each false list, or -1 if it stays false.
	lengths map[tally]int
	files   []*document.File
	edits   map[*document.File][]edit
}

// A tally is the length of a record's full list.
type tally struct {
	record *Record
	length int
}

type edit struct {
	site   *site
	change Change
}

func (f *fixer) fix(c *Case) {
	site, isWhole := c.Claim.site, c.Claim.Kind == List && c.Claim.Bound == Exact
	switch {
	case c.Verdict.Outcome != False:
		return
	case site == nil:
		c.Left = errors.New("it is not a count or a list that rollcall rewrites")
		if c.Claim.Path == "" {
			c.Left = errors.New("it is not in a file")
		}
		return
	}
	wanted, err := f.agreed(f.bySite[site])
	if first := slices.IndexFunc(f.bySite[site], func(c *Case) bool { return c.Verdict.Outcome == False }); err == nil && c == f.bySite[site][first] {
		err = f.apply(c, wanted)
	}
	if err != nil {
		f.leave(site, err)
	}
	if isWhole && c.Left != nil {
		f.lengths[tally{c.Record, c.Claim.Count}] = -1
	} else if isWhole && c.Verdict.Unconfirmed == nil {
		f.lengths[tally{c.Record, c.Claim.Count}] = wanted.count
	}
}

func (f *fixer) leave(site *site, why error) {
	for _, c := range f.bySite[site] {
		if c.Verdict.Outcome == False {
			c.Left = why
		}
	}
}

// agreed returns the correction that every reading of a claim calls for.
func (f *fixer) agreed(cases []*Case) (correction, error) {
	var first correction
	for i, c := range cases {
		wanted, err := f.correct(c)
		if err != nil {
			return correction{}, err
		}
		if i == 0 {
			first = wanted
		}
		if c.Verdict.Outcome != False || !reflect.DeepEqual(wanted.names(), first.names()) {
			return correction{}, errors.New("the images or platforms that it is about disagree")
		}
	}
	return first, nil
}

// names returns the correction as a change, with its count in New.
func (c correction) names() Change {
	change := Change{New: strconv.Itoa(c.count), Removed: c.remove}
	for _, tool := range c.add {
		change.Added = append(change.Added, tool.Name)
	}
	for _, d := range c.stale {
		change.Reworded = append(change.Reworded, d.Tool)
	}
	change.Reworded = slices.Compact(change.Reworded)
	return change
}

func (f *fixer) correct(c *Case) (correction, error) {
	k := know(c.Judge.Roster)
	switch {
	case !k.complete:
		return correction{}, errors.New("the roster is not complete")
	case c.Judge.Unsure:
		return correction{}, errors.New("the server could not be started as the record says")
	case c.Claim.Kind == Count:
		n, err := f.count(c, k)
		return correction{count: n}, err
	}
	wanted := correction{count: c.Claim.Count - len(c.Verdict.Missing) + len(c.Verdict.Extra), remove: c.Verdict.Missing}
	for _, name := range c.Verdict.Extra {
		wanted.add = append(wanted.add, k.declared[name])
	}
	if c.Verdict.Stale {
		wanted.stale, wanted.reword = c.Verdict.Differences, k.declared
	}
	return wanted, nil
}

// count returns the number that a false count should be.
func (f *fixer) count(c *Case, k knowledge) (int, error) {
	claimed, listed, all := c.Claim.Count, len(k.listed), len(k.declared)
	length, countsList := f.lengths[tally{c.Record, claimed}]
	switch {
	case c.Claim.Bound == MoreThan && all < 2, c.Claim.Bound == AtLeast && all == 0:
		return 0, fmt.Errorf("the image has %s, which no bound suits", tools(all))
	case c.Claim.Bound == MoreThan:
		return all - 1, nil
	case c.Claim.Bound == AtLeast:
		return all, nil
	case length < 0:
		// Beside a larger count, a page's stale list would pass for a partial one.
		return 0, errors.New("it counts a list that could not be rewritten")
	case countsList:
		return length, nil
	case k.closed && claimed < all && all-claimed < claimed-listed:
		return all, nil
	}
	return listed, nil
}

func (f *fixer) apply(c *Case, wanted correction) (err error) {
	site, change := c.Claim.site, wanted.names()
	change.Path, change.Line, change.New = c.Claim.Path, c.Claim.Line, ""
	if c.Record.Format != Readme {
		change.Server = c.Record.Name
	}
	if c.Claim.Kind == Count {
		change.Old = c.Claim.Quote
		if change.Old == "" {
			change.Old = strconv.Itoa(c.Claim.Count)
		}
		change.New, err = site.recount(wanted.count)
	} else {
		err = site.relist(wanted)
	}
	if err != nil {
		return err
	}
	if f.edits[site.file] == nil {
		f.files = append(f.files, site.file)
	}
	f.edits[site.file] = append(f.edits[site.file], edit{site, change})
	return nil
}
