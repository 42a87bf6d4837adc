package roster

import "slices"

// Platforms is the rosters of one image's platforms, and how they differ. It
// marshals to what "rollcall tools --platform all --format json" prints.
type Platforms struct {
	Format    int       `json:"format"`
	Platforms []*Roster `json:"platforms"`
	// Differences has an entry for each platform whose roster is not proven to
	// be like the first one's.
	Differences []PlatformDifference `json:"differences"`
}

// A PlatformDifference is what changes from one platform to another.
type PlatformDifference struct {
	From string `json:"from"`
	To   string `json:"to"`
	*Difference
}

// ComparePlatforms compares each roster with the first, which must be there.
func ComparePlatforms(rosters []*Roster) *Platforms {
	p := &Platforms{Format: Format, Platforms: rosters, Differences: []PlatformDifference{}}
	for _, other := range rosters[1:] {
		if d := Diff(rosters[0], other); !d.Same() {
			p.Differences = append(p.Differences, PlatformDifference{rosters[0].Image.Platform, other.Image.Platform, d})
		}
	}
	return p
}

// Differ reports whether some platform is proven to differ from the first.
func (p *Platforms) Differ() bool {
	return slices.ContainsFunc(p.Differences, PlatformDifference.Differs)
}

// Complete reports whether every roster is.
func (p *Platforms) Complete() bool {
	return !slices.ContainsFunc(p.Platforms, func(r *Roster) bool { return r.Status != Complete })
}

// Hints returns each of the rosters' hints once.
func (p *Platforms) Hints() []string {
	var hints []string
	for _, r := range p.Platforms {
		if r.Hint != "" && !slices.Contains(hints, r.Hint) {
			hints = append(hints, r.Hint)
		}
	}
	return hints
}
