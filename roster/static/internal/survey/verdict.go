package survey

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/eval"
)

const maxGaps = 20 // more would only repeat the point

// A verdict is what one run proves.
type verdict struct {
	*eval.Outcome
	servers []*eval.Server // those that may answer
	served  bool           // some path connects one to a transport
	listed  cond.Cond      // the paths on which one answers
	tools   []*candidate   // in the order of their listing
	server  roster.Server
	gaps    []roster.Gap
	size    int // of the definitions that were read

	// doubted is set if the server may not start as it was read, so that no tool is certain.
	doubted bool

	// doubts could settle the names, and unread the definitions. Callers were
	// handed functions.
	doubts, unread, callers []eval.Need
}

// A candidate is every declaration of one name.
type candidate struct {
	roster.Tool
	declarations []declaration
	when         cond.Cond // where it is listed
	certain      bool
}

type declaration struct {
	eval.Tool
	server *eval.Server
}

func judge(m *eval.Outcome) *verdict {
	v := &verdict{Outcome: m, listed: cond.False}
	m.Attempt(func() {
		v.findServers()
		paths := v.listed
		if paths == cond.False {
			paths = cond.True
		}
		m.On(paths, v.examine)
	})
	if m.Stopped != nil {
		v.gaps = append(v.gaps, gapAt(m.Stopped.Site, m.Stopped.Reason))
		if len(m.Blamed) > 0 {
			v.doubts = m.Blamed
		}
	}
	return v
}

func (v *verdict) examine() {
	for _, g := range v.Gaps {
		if v.exited() || v.Overlap(g.When, v.Alive()) {
			v.addGap(g.Site, g.Reason, g.Causes...)
			v.doubted = v.doubted || g.Astray
		}
	}
	v.findTools()
	if !v.Explore {
		v.settleTools()
		v.describeServer()
	}
	if len(v.tools) == 0 || !v.served {
		v.callers = v.trace(v.Callers...).needs
	}
}

// shed releases the verdict, unless optional tools are yet to be read from it.
func (v *verdict) shed() {
	if !v.Explore {
		v.release()
	}
}

// release lets go of the program's heap.
func (v *verdict) release() {
	v.Release()
	for i, s := range v.servers {
		v.servers[i] = &eval.Server{Site: s.Site}
	}
	for _, c := range v.tools {
		c.declarations = nil
	}
}

// againSteps is the budget of a run that repeats this one with more unknown.
func (v *verdict) againSteps() int { return v.Cost + v.Cost/2 + 3_000_000 }

func (v *verdict) exited() bool { return v.Alive() == cond.False }

func (v *verdict) findServers() {
	for _, s := range v.Servers {
		s.Listed = v.And(s.Listed, v.Alive())
		serves := v.Overlap(s.Served, v.Alive())
		v.served = v.served || serves
		if s.Listed != cond.False {
			v.servers, v.listed = append(v.servers, s), v.Or(v.listed, s.Listed)
		} else if serves {
			v.gaps = append(v.gaps, gapAt(s.Site, "the server's answer to tools/list fails or never comes"))
		}
	}
}

func (v *verdict) findTools() {
	byName := map[string]*candidate{}
	for _, s := range v.servers {
		for _, t := range s.Tools {
			for _, alt := range eval.Alts(t.Name) {
				d := declaration{t, s}
				if d.When = v.And(v.And(t.When, alt.When), s.Listed); d.When == cond.False {
					continue
				}
				name, ok := alt.Value.(string)
				if !ok {
					v.addGap(t.Site, "the name of a tool is not known", alt.Value, v.Bool(alt.When))
					continue
				}
				if !v.fits(name) {
					continue
				}
				c := byName[name]
				if c == nil {
					c = &candidate{Tool: roster.Tool{Name: name}, when: cond.False}
					byName[name], v.tools = c, append(v.tools, c)
				}
				c.declarations = append(c.declarations, d)
				if t.Off == "" {
					c.when = v.Or(c.when, d.When)
				}
			}
		}
	}
}

// settleTools reads each definition, and decides which tools are certain.
func (v *verdict) settleTools() {
	for _, c := range v.tools {
		v.define(c, v.listed)
		if c.when == cond.False {
			continue
		}
		c.certain = v.Stopped == nil
		for _, s := range v.servers {
			here := cond.False
			for _, d := range c.declarations {
				if d.server == s && d.Off == "" {
					here = v.Or(here, d.When)
				}
			}
			if v.Implies(s.Listed, here) {
				continue
			}
			c.certain = false
			if here == cond.False {
				v.addGap(s.Site, "there are several servers with different tools, and it is not known which one answers", v.Bool(s.Listed))
			} else {
				v.addGap(eval.Site{}, "it is not known whether some tools are listed", v.Bool(v.Simplify(here, s.Listed)))
			}
		}
	}
}

// A trail is where vague values come from.
type trail struct {
	site     eval.Site
	what     string
	needs    []eval.Need
	settings []string
	remote   bool
}

func (v *verdict) trace(values ...eval.Value) (t trail) {
	v.Sources(func(u *eval.Unknown) {
		if t.site.File == nil {
			t.site = u.Site
		}
		t.what, t.remote = cmp.Or(t.what, u.What), t.remote || u.Remote
		if u.Need != (eval.Need{}) {
			t.needs = append(t.needs, u.Need)
		}
		if u.Setting != "" && !slices.Contains(t.settings, u.Setting) {
			t.settings = append(t.settings, u.Setting)
		}
	}, values...)
	return t
}

// addGap records a gap at site or, without one, where its causes arise.
func (v *verdict) addGap(site eval.Site, reason string, causes ...eval.Value) {
	t := v.trace(causes...)
	if t.what != "" {
		reason = fmt.Sprintf("%s: it depends on %s", reason, t.what)
	}
	v.doubts = append(v.doubts, t.needs...)
	g := gapAt(cmp.Or(site, t.site), reason)
	g.Network = t.remote
	if (len(v.gaps) < maxGaps || g.Network && !v.gaps[len(v.gaps)-1].Network) && !slices.Contains(v.gaps, g) {
		v.gaps = append(v.gaps, g)
	}
}

func sourceAt(site eval.Site) roster.Source {
	if site.File == nil {
		return roster.Source{}
	}
	return roster.Source{Path: site.File.Path, Line: site.File.Line(site.Pos)}
}

func gapAt(site eval.Site, reason string) roster.Gap {
	source := sourceAt(site)
	return roster.Gap{Path: source.Path, Line: source.Line, Reason: reason}
}

func (v *verdict) unmet(needs []eval.Need) []eval.Need {
	return slices.DeleteFunc(slices.Clone(needs), func(n eval.Need) bool { return v.Met[n] })
}

// betterThan reports whether v knows strictly more than w.
func (v *verdict) betterThan(w *verdict) bool { return slices.Compare(v.merit(), w.merit()) > 0 }

func (v *verdict) complete() bool { return v.served && len(v.gaps) == 0 }

// refutes reports whether v, which opened more, proves that w missed something.
func (v *verdict) refutes(w *verdict) bool {
	names := with(nil, w.names()...)
	return w.complete() && !v.Explore && (v.complete() && !slices.Equal(v.names(), w.names()) ||
		slices.ContainsFunc(v.tools, func(c *candidate) bool { return c.certain && !names[c.Name] }))
}

func (v *verdict) merit() []int {
	count := func(b bool) int {
		if b {
			return 1
		}
		return 0
	}
	certain, unread := 0, 0
	for _, c := range v.tools {
		certain, unread = certain+count(c.certain), unread+len(c.Unread)
	}
	return []int{count(v.served), count(v.Stopped == nil), count(len(v.tools) > 0), count(v.complete()), certain, -unread}
}

// report fills in all of r but its optional tools.
func (v *verdict) report(r *roster.Roster) {
	r.Gaps = append(r.Gaps, v.gaps...)
	r.Assumptions = append(r.Assumptions, v.Assumptions...)
	if len(v.servers) == 0 && !v.served {
		if v.Stopped == nil {
			r.Gaps = append(r.Gaps, v.whyNoServer())
		}
		return
	}
	v.doubted = v.doubted || !v.served
	if !v.served && v.Stopped == nil {
		r.Gaps = append(r.Gaps, gapAt(v.servers[0].Site, "no call was found that connects a server to a transport"))
	}
	v.server.Package, v.server.PackageVersion = r.Server.Package, r.Server.PackageVersion
	r.Server, r.Tools = v.server, []roster.Tool{}
	for _, c := range v.tools {
		if c.certain && !v.doubted {
			r.Tools = append(r.Tools, c.Tool)
		} else if c.when != cond.False {
			r.PossibleTools = append(r.PossibleTools, c.Tool)
		}
	}
	r.Status = roster.Complete
	if len(r.Gaps) > 0 {
		r.Status = roster.Partial
	}
}

func (v *verdict) whyNoServer() roster.Gap {
	if v.exited() && len(v.Failures) > 0 {
		return gapAt(v.Failures[len(v.Failures)-1].Site, "the program exits before it starts an MCP server")
	}
	gap := roster.Gap{Reason: "the program starts no server of a known MCP SDK"}
	if len(v.Files) > 0 {
		gap.Path = v.Files[0].Path
	}
	return gap
}
