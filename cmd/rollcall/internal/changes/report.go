package changes

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/cmd/rollcall/internal/term"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/compare"
	"github.com/rollcall/rollcall/tarwalk"
)

// A Report is the diff of two images, and the gate that it was held to. This file
// has the words that its formats share.
type Report struct {
	*compare.Diff
	Gate compare.Gate
}

// headline is what follows the verdict on its line.
func (r Report) headline() string {
	switch r.Verdict {
	case compare.Identical:
		return "the same bytes"
	case compare.Unknown:
		return "no change was found, but not everything could be read"
	case compare.SameInterface:
		first := slices.IndexFunc(r.Platforms, func(p *compare.PlatformDiff) bool { return p.Verdict != compare.Identical })
		if first < 0 {
			return "the same images, under another index"
		}
		summary := "the same program and launch"
		if is := r.Platforms[first].New; is.Status == roster.Complete {
			summary = "the same " + term.Count(len(is.Tools), "tool")
		}
		if r.BytesDiffer {
			summary += ", from other bytes"
		}
		return summary
	}
	parts := []string{r.Summary()}
	if len(r.AddedPlatforms) > 0 {
		parts = append(parts, term.List(r.AddedPlatforms, "and")+" added")
	}
	if len(r.RemovedPlatforms) > 0 {
		parts = append(parts, term.List(r.RemovedPlatforms, "and")+" removed")
	}
	return strings.TrimPrefix(strings.Join(parts, ", "), ", ")
}

// outcome says what the gate made of the diff, and why. It is empty where
// nothing differs.
func (r Report) outcome() string {
	flag := "--fail-on " + string(r.Gate)
	var why string
	switch outcome := r.Judge(r.Gate); {
	case outcome == compare.Undecided:
		return "cannot settle " + flag + ": see what is unknown"
	case outcome == compare.Passed && r.Verdict == compare.Identical:
		return ""
	case outcome == compare.Passed:
		return "passes " + flag
	case r.Gate == compare.OnBreaking:
		why = term.Count(len(r.Breaking), "breaking change")
	case r.Gate == compare.OnRemoved:
		lost := slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Removed, r.Lost(), r.RemovedPlatforms))))
		why = "lost " + Some(lost, 6)
	case r.Verdict == compare.Changed:
		why = "the interface differs"
	default:
		why = "the bytes differ"
	}
	return "fails " + flag + ": " + why
}

// overview has an entry for each tool that differs, whose remark says how.
func (r Report) overview() []Entry {
	var entries []Entry
	for _, name := range r.Added {
		tool := r.Definitions[name]
		entries = append(entries, Entry{Kind: roster.Addition, Tool: name, Remark: strings.TrimSpace(remark(tool.When, roster.Source{}) + " " + opening(tool.Description))})
	}
	for _, name := range r.Removed {
		entries = append(entries, Entry{Kind: roster.Removal, Tool: name, Remark: remark(r.Definitions[name].When, roster.Source{})})
	}
	for _, tool := range r.Changed {
		entries = append(entries, Entry{Kind: roster.Edit, Tool: tool.Name, Remark: Some(topics(tool.Changes), 8)})
	}
	if r.Instructions != nil {
		entries = append(entries, Entry{Kind: roster.Edit, Remark: "instructions"})
	}
	return entries
}

// topics names the parts of a definition that changed, as in "reworded, +limit, ~path".
func topics(changes []roster.Change) []string {
	var words []string
	for _, c := range changes {
		parts := strings.SplitN(c.Field, ".", 3)
		switch {
		case c.Field == "description" || c.Field == "title":
			words = append(words, "reworded")
		case c.Field == roster.FieldListed:
			words = append(words, fmt.Sprint("listed ", c.New))
		case parts[0] == "parameters" && len(parts) == 2:
			words = append(words, Sign(c.Kind)+parts[1])
		case parts[0] == "parameters":
			words = append(words, Sign(roster.Edit)+parts[1])
		case parts[0] == "annotations":
			words = append(words, parts[0])
		default:
			words = append(words, parts[min(1, len(parts)-1)])
		}
	}
	return slices.Compact(words)
}

// doubts words what is unknown, and the gaps behind that.
func (r Report) doubts() []string {
	lines := Doubts(r.Difference)
	for _, p := range r.Platforms {
		if p.Difference == nil || len(p.Difference.Unknown) == 0 {
			continue
		}
		was, is := Gaps(p.OldReading.Gaps), Gaps(p.NewReading.Gaps)
		for _, gap := range slices.Concat(was, is) {
			side := "both"
			if !slices.Contains(is, gap) {
				side = "old"
			} else if !slices.Contains(was, gap) {
				side = "new"
			}
			lines = appendNew(lines, side+": "+gap)
		}
	}
	return lines
}

// assumptions words what the verdict rests on.
func (r Report) assumptions() []string {
	lines := appendNew(nil, Scope(r.Difference))
	for _, p := range r.Platforms {
		if p.Rebuild {
			lines = appendNew(lines, "Not everything could be read, but the launch and all that the server could load are the same.")
		} else if p.Difference != nil {
			lines = appendNew(lines, slices.Concat(p.OldReading.Assumptions, p.NewReading.Assumptions)...)
		}
	}
	return lines
}

func appendNew(lines []string, more ...string) []string {
	for _, line := range more {
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// Hint says what to try if the gate could not be settled.
func (r Report) Hint() (hint string) {
	for _, p := range r.Platforms {
		if p.Difference != nil && r.Judge(r.Gate) == compare.Undecided {
			hint = cmp.Or(hint, p.NewReading.Hint, p.OldReading.Hint)
		}
	}
	return hint
}

// platformWords gives a platform's verdict, how it was read and, unless the
// sides' own digests already do, its manifests.
func (r Report) platformWords(p *compare.PlatformDiff) string {
	words := []string{string(p.Verdict)}
	if p.Difference != nil {
		words = append(words, strings.Join(appendNew(nil, string(p.OldReading.Reading), string(p.NewReading.Reading)), " -> "))
	}
	if p.OldManifest != "" && p.NewManifest != "" && (p.OldManifest != r.Old.Digest || p.NewManifest != r.New.Digest) {
		words = append(words, "manifest "+strings.Join(appendNew(nil, term.ShortDigest(p.OldManifest), term.ShortDigest(p.NewManifest)), " -> "))
	}
	return strings.Join(words, ", ")
}

// A section is one part of a diff, for the platforms on which it is alike.
type section[T any] struct {
	title string
	items []T
}

// sections groups the platforms by a part, and leaves out those where it is nil.
func sections[T any](r Report, title string, part func(*compare.PlatformDiff) []T) []section[T] {
	var all []section[T]
	var platforms [][]string
	for _, p := range r.Platforms {
		items := part(p)
		if items == nil {
			continue
		}
		i := slices.IndexFunc(all, func(s section[T]) bool { return reflect.DeepEqual(items, s.items) })
		if i < 0 {
			i = len(all)
			all, platforms = append(all, section[T]{title, items}), append(platforms, nil)
		}
		platforms[i] = append(platforms[i], p.Platform)
	}
	for i := range all {
		if len(platforms[i]) < len(r.Platforms) {
			all[i].title += " on " + term.List(platforms[i], "and")
		}
	}
	return all
}

func interfaceOf(p *compare.PlatformDiff) []Entry {
	if p.Difference == nil {
		return nil
	}
	return Entries(p.Difference, Full)
}

func configOf(p *compare.PlatformDiff) []Field {
	if p.Config == nil {
		return nil
	}
	return Fields(p.Config...)
}

type layerLine struct {
	kind roster.ChangeKind
	compare.Layer
}

func layersOf(p *compare.PlatformDiff) (lines []layerLine) {
	for _, change := range p.Layers {
		if change.Old != nil {
			lines = append(lines, layerLine{roster.Removal, *change.Old})
		}
		if change.New != nil {
			lines = append(lines, layerLine{roster.Addition, *change.New})
		}
	}
	return lines
}

// A fileLine is a path, or a folder that stands for count of them.
type fileLine struct {
	kind              roster.ChangeKind
	path, size, patch string
	count             int
}

var fileKinds = map[tarwalk.ChangeKind]roster.ChangeKind{
	tarwalk.Added: roster.Addition, tarwalk.Deleted: roster.Removal, tarwalk.Changed: roster.Edit,
}

func filesOf(p *compare.PlatformDiff) []fileLine {
	if p.Files == nil {
		return nil
	}
	lines := []fileLine{}
	for _, file := range p.Files {
		var sizes []string
		for _, size := range []*int64{file.OldSize, file.NewSize} {
			if size != nil {
				sizes = append(sizes, term.Size(*size))
			}
		}
		if !file.Folded {
			lines = append(lines, fileLine{fileKinds[file.Kind], file.Path, strings.Join(slices.Compact(sizes), " -> "), file.Patch, 1})
		}
	}
	for _, folder := range p.Folders {
		growth := "+" + term.Size(folder.Growth)
		if folder.Growth < 0 {
			growth = "-" + term.Size(-folder.Growth)
		}
		words := fmt.Sprintf("%s: %d added, %d deleted, %d changed", growth, folder.Added, folder.Deleted, folder.Changed)
		lines = append(lines, fileLine{roster.Edit, folder.Path + "/", words, "", folder.Added + folder.Deleted + folder.Changed})
	}
	slices.SortStableFunc(lines, func(a, b fileLine) int { return cmp.Compare(a.path, b.path) })
	return lines
}

func filesTitle(s section[fileLine]) string {
	count := 0
	for _, line := range s.items {
		count += line.count
	}
	return fmt.Sprintf("%s: %d", s.title, count)
}
