package eval

import (
	"fmt"
	"slices"

	"github.com/rollcall/rollcall/roster/static/internal/cond"
	"github.com/rollcall/rollcall/roster/static/internal/ir"
)

// Findings are what a run learned.
type Findings struct {
	Servers     []*Server
	Gaps        []Gap
	Assumptions []string
	// Stopped says why the run did not reach its end.
	Stopped *Gap
	// Blamed is what the run was given up for, if that is a need.
	Blamed []Need
	// Failures are the throws and exits that ran, in order.
	Failures []Failure
	// Files are those that ran.
	Files []*ir.File
	// Closed holds the packages that were imported but not opened. The language
	// adds to it.
	Closed []Need
	// Callers is the unread code that was handed a function.
	Callers []Value
	// Waiting holds on the paths that left a function with unread code, which may
	// start a server when a request comes.
	Waiting cond.Cond
	// Abridged is set if an exploring run left out some calls, or rounds of a loop.
	Abridged bool
	// SawSecret is set once the program is handed an input that is secret.
	SawSecret bool
	// Libraries holds the version of each SDK and schema library that a model stood
	// in for, or a hash of its code. The language adds to it.
	Libraries map[string]string
	// Settings holds those that were read, and whether each was given.
	Settings map[string]bool
}

// A Server is an instance of an SDK's server class. It belongs in the Host of
// that object, so that handing the object to unread code is noticed.
type Server struct {
	Site Site
	SDK  string
	// These are nil or nullish where the server has none.
	Name, Version, Instructions Value
	// Transport is "stdio", "http" or empty.
	Transport string
	// Made holds where the server exists, Served where it was connected to a
	// transport, and Listed where its listing finished.
	Made, Served, Listed cond.Cond
	Tools                []Tool
	// Host is the language's.
	Host any
}

// A Tool is a definition that a server lists when When holds. Its parts are
// plain data: constants, Lists, and Objects whose entries are the content. Any
// of that may be unknown. A part that the tool lacks is nil or nullish.
type Tool struct {
	When                     cond.Cond
	Site                     Site
	Name, Title, Description Value
	// Schema has the shape of a JSON Schema.
	Schema, Annotations Value
	// Extra is an object of every other field that is served, by its name there:
	// outputSchema, _meta, icons, execution. A nullish entry is not served.
	Extra Value
	// Off, if set, makes it a tool that is declared but not listed, and says in
	// words what would list it.
	Off string
}

// A Gap is something that could change a roster on the paths where When holds.
type Gap struct {
	When   cond.Cond
	Site   Site
	Reason string
	// Causes are the vague values behind it.
	Causes []Value
	// Astray is set where the run went on with values that may be wrong, as after a
	// model gave up during start-up. No tool is then certain.
	Astray bool
}

// A Failure is a throw or an exit.
type Failure struct {
	Site Site
	// Handling is set if it happens in the handler of another.
	Handling bool
}

// NewServer records a server that is made here.
func (m *Machine) NewServer(sdk string) *Server {
	s := &Server{Site: m.Site, SDK: sdk, Made: m.pc, Served: cond.False, Listed: cond.False}
	m.Servers = append(m.Servers, s)
	return s
}

// Serve records that s is connected to a transport on the running paths.
func (m *Machine) Serve(s *Server, transport string) {
	s.Served, s.Transport = m.Or(s.Served, m.pc), transport
}

func (m *Machine) serves() bool {
	return slices.ContainsFunc(m.Servers, func(s *Server) bool { return s.Served != cond.False })
}

// Listings calls list, once start-up is over, for each server that is served or,
// if none is, for each that was made. It runs on that server's paths, and must
// call [Machine.Declare] for each tool and then [Machine.Listed].
func (m *Machine) Listings(list func(*Server)) {
	served := m.serves()
	m.alive = m.Or(m.alive, m.parked)
	for _, s := range slices.Clone(m.Servers) {
		paths := s.Served
		if !served {
			paths = s.Made
		} else if paths != cond.False && m.alive == cond.False {
			m.alive = paths // it exits once it has served
		}
		m.pc = m.And(paths, m.alive)
		if m.Running() {
			m.Site, m.vague = s.Site, cond.True
			m.Catch(func() { list(s) })
		}
	}
}

// Declare records that s lists a tool on the running paths. Within
// [Machine.ForEach], an item that is Many makes it uncertain, as it should.
func (m *Machine) Declare(s *Server, t Tool) {
	if !m.Running() {
		return
	}
	m.Spend(10 * allocationCost)
	t.When = m.pc
	if t.Site.File == nil {
		t.Site = m.Site
	}
	s.Tools = append(s.Tools, t)
}

// Listed records that the listing of s is over on the running paths.
func (m *Machine) Listed(s *Server) { s.Listed = m.Or(s.Listed, m.pc) }

// Gap records something that could change the roster on the running paths.
func (m *Machine) Gap(reason string, causes ...Value) {
	if m.Running() {
		m.Spend(10 * allocationCost)
		astray := m.Frame != nil && m.Frame.File.Model && !m.serves() && !slices.ContainsFunc(causes, isComputed)
		m.Gaps = append(m.Gaps, Gap{m.pc, m.Site, reason, causes, astray})
	}
}

// GoAstray records a gap after which no tool is certain.
func (m *Machine) GoAstray(reason string, causes ...Value) {
	if m.Running() {
		m.Gap(reason, causes...)
		m.Gaps[len(m.Gaps)-1].Astray = true
	}
}

// isComputed reports whether v is an unknown of the program's, and not one that a
// model made for what it lacks.
func isComputed(v Value) bool {
	u, ok := v.(*Unknown)
	return Vague(v) && (!ok || len(u.From) > 0)
}

// Assume records something that the reading takes on trust.
func (m *Machine) Assume(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(m.Assumptions, text) {
		m.Assumptions = append(m.Assumptions, text)
	}
}
