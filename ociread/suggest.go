package ociread

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// suggestTag says what to name in place of a tag that a registry lacks. It
// returns "" if the registry will not soon say which tags there are.
func (c *Client) suggestTag(ctx context.Context, ref Reference) string {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	tags, err := c.Tags(ctx, ref)
	switch {
	case is[*NotFoundError](err):
		return "the registry has no such repository; check its name"
	case err != nil || len(tags) == 0:
		return ""
	}
	return tagAdvice(cmp.Or(ref.Tag, "latest"), tags)
}

// tagAdvice names the tags that are spelled most like one that is missing, or
// else the last few of the sorted tags.
func tagAdvice(missing string, tags []string) string {
	const mostSuggested, mostListed = 3, 12
	var nearest []string
	least := max(1, len(missing)/3)
	for _, tag := range tags {
		switch d := distance(missing, tag); {
		case d < least:
			nearest, least = []string{tag}, d
		case d == least:
			nearest = append(nearest, tag)
		}
	}
	switch {
	case len(nearest) > 0:
		return "did you mean " + strings.Join(nearest[max(0, len(nearest)-mostSuggested):], " or ") + "?"
	case len(tags) > mostListed:
		return fmt.Sprintf("name one of its %d tags, such as %s", len(tags), enumerate(tags[len(tags)-mostListed:]))
	}
	return "name one of its tags: " + enumerate(tags)
}

// distance counts the characters to retype to make a into b. Letter case, a
// leading "v", two neighbours swapped and a version cut short are the usual
// slips, so they cost little or nothing.
func distance(a, b string) int {
	fold := func(tag string) []byte { return []byte(strings.TrimPrefix(strings.ToLower(tag), "v")) }
	x, y := fold(a), fold(b)
	if bytes.HasPrefix(y, append(x, '.')) {
		return 1
	}
	total := 0
	for _, edit := range lcs.DiffBytes(x, y) {
		total += max(edit.End-edit.Start, edit.ReplEnd-edit.ReplStart)
	}
	slices.Sort(x)
	slices.Sort(y)
	if total == 2 && slices.Equal(x, y) {
		return 1
	}
	return total
}
