package claim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rollcall/rollcall/ociread"
)

// Usable returns the images that the record's claims are about.
func (r *Record) Usable() []ociread.Reference {
	var refs []ociread.Reference
	seen := map[ociread.Reference]bool{}
	for _, image := range r.Images {
		if ref, err := ociread.ParseReference(image.Reference); err == nil && image.Unusable == "" && !seen[ref] {
			refs, seen[ref] = append(refs, ref), true
		}
	}
	return refs
}

// About returns the records to check an image against: any that stands alone,
// whichever image it names, and of a catalogue those that [Source.Named] gives.
func (s *Source) About(image string) []*Record {
	named := map[*Record]bool{}
	for _, r := range s.Named(image) {
		named[r] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Records), func(r *Record) bool { return r.Listed && !named[r] })
}

// Named returns the records of that name, or else those that name that image.
// Failing both, it returns those that name another version of it, provided that
// they agree on which.
func (s *Source) Named(name string) []*Record {
	s.indexed.Do(s.index)
	var exact, related []*Record
	versions := map[string]bool{}
	repository, wanted := repositoryOf(name), versionsOf(name)
	byName := s.byName[name]
	for _, r := range s.byRepository[repository] {
		same := slices.DeleteFunc(slices.Clone(r.Images), func(i Image) bool {
			// A page that starts several servers is about none of them.
			return r.Format == Readme && i.Unusable != "" || repositoryOf(i.Reference) != repository
		})
		switch {
		case len(same) == 0:
		case slices.ContainsFunc(same, func(i Image) bool { return overlap(versionsOf(i.Reference), wanted) }):
			exact = append(exact, r)
		default:
			related, versions[versionsOf(same[0].Reference)[0]] = append(related, r), true
		}
	}
	switch {
	case byName != nil && exact == nil:
		return byName
	case exact != nil || len(versions) > 1:
		return exact
	}
	return related
}

func (s *Source) index() {
	s.byName, s.byRepository = map[string][]*Record{}, map[string][]*Record{}
	for _, r := range s.Records {
		s.byName[r.Name] = append(s.byName[r.Name], r)
		for _, image := range r.Images {
			repository := repositoryOf(image.Reference)
			if known := s.byRepository[repository]; len(known) == 0 || known[len(known)-1] != r {
				s.byRepository[repository] = append(known, r)
			}
		}
	}
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(s string) bool { return slices.Contains(b, s) })
}

// repositoryOf also knows the repository of a reference whose tag is a placeholder.
func repositoryOf(reference string) string {
	ref, err := ociread.ParseReference(reference)
	if at := strings.IndexAny(reference, "${<%"); at > 0 {
		if end := strings.LastIndexAny(reference[:at], ":@/"); end > 0 && reference[end] != '/' {
			ref, err = ociread.ParseReference(strings.TrimSuffix(reference[:end], "@sha256"))
		}
	}
	if err != nil {
		return reference
	}
	return ref.Repository()
}

// versionsOf returns the tag and the digest of a reference, as far as it has them.
func versionsOf(reference string) []string {
	ref, err := ociread.ParseReference(reference)
	switch {
	case err != nil:
		return []string{reference}
	case ref.Digest != "" && ref.Tag != "":
		return []string{ref.Tag, ref.Digest.String()}
	}
	return []string{cmp.Or(ref.Tag, ref.Digest.String(), "latest")}
}
