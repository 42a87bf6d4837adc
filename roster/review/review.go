// Package review says what a reviewer should know before an MCP server is
// installed: how its image is named and run, what its tools can do, whether
// their text is aimed at the model, and what several servers add up to.
//
// [Read] gathers the servers of images and client configs, [Review] checks them,
// and [FixConfig] puts the approved ones behind the guard. [Rules] lists what a
// review looks for.
package review

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"time"

	v1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/internal/secret"
	"github.com/rollcall/rollcall/roster/lock"
)

// Caveat belongs with every report.
const Caveat = "This is a check of one moment, not a guarantee: a server can change, and wording can slip past the rules."

// A Server is one thing to review. Each check uses what it is given, so only
// the name is required.
type Server struct {
	Name string
	// Launch is set for an entry of a client config.
	Launch *Launch
	Roster *roster.Roster
	// Config and Files are those of the image.
	Config *v1.ImageConfig
	Files  fs.FS
	// Lock holds the approvals that a launch is held against. Their classes and
	// marks override guesses.
	Lock *lock.File
	// Err says why an image could not be read.
	Err error
}

// A Report is the result of a review. It holds no secret of a client config.
type Report struct {
	Format int `json:"format"`
	// Findings are in order of severity, worst first.
	Findings []Finding `json:"findings"`
	Servers  []Summary `json:"servers"`
	// Enabled counts the servers that are not disabled, and Unread those of them
	// whose tools were not read.
	Enabled int `json:"enabled"`
	Unread  int `json:"unread"`
	// Agents has one entry for each set of servers that are used together.
	Agents []Agent `json:"agents"`
	Caveat string  `json:"caveat"`
}

// A Finding is one thing to know.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Server and Tool are empty where the finding is not about just one.
	Server  string `json:"server"`
	Tool    string `json:"tool"`
	Message string `json:"message"`
	// Quote is the text at fault. Hidden text is given decoded.
	Quote string `json:"quote,omitempty"`
	// Source is a place in the image, and Config one in the client config.
	Source roster.Source `json:"source,omitzero"`
	Config roster.Source `json:"config,omitzero"`
}

// A Summary says what was reviewed of one server.
type Summary struct {
	Name   string  `json:"name"`
	Launch *Launch `json:"launch,omitempty"`
	// ApprovedAs is the server's name in the lock file, if it has one.
	ApprovedAs string `json:"approvedAs,omitempty"`
	// Image, Reading and Status are empty unless a roster was read.
	Image   roster.Image   `json:"image,omitzero"`
	Reading roster.Reading `json:"reading,omitempty"`
	Status  roster.Status  `json:"status,omitempty"`
	// Counts and Tools cover every declared tool, optional ones too.
	Counts Counts `json:"counts,omitzero"`
	Tools  []Tool `json:"tools,omitempty"`
}

// Review checks each server, and then those that are used together.
func Review(servers ...Server) *Report {
	report := &Report{Format: roster.Format, Findings: []Finding{}, Servers: []Summary{}, Agents: []Agent{}, Caveat: Caveat}
	subjects := make([]*subject, len(servers))
	for i, server := range servers {
		subjects[i] = newSubject(server)
	}
	names := toolNames(subjects)
	for _, s := range subjects {
		s.checkLaunch()
		s.checkApproval(time.Now())
		s.checkLists()
		if s.Roster != nil {
			s.checkImage()
			s.checkCoverage()
			s.checkAnnotations()
			s.checkCode()
			s.checkTexts(names)
			s.checkReadme()
		}
		report.Findings = append(report.Findings, s.findings...)
		report.Servers = append(report.Servers, s.summary())
		if s.Launch == nil || !s.Launch.Disabled {
			report.Enabled++
			if s.Roster == nil || s.Roster.Status == roster.Absent {
				report.Unread++
			}
		}
	}
	report.checkTogether(subjects)

	rank := map[string]int{}
	for i, rule := range Rules() {
		rank[rule.ID] = i
	}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(b.Severity.rank()-a.Severity.rank(), rank[a.Rule]-rank[b.Rule])
	})
	return report
}

// Reaches reports whether any finding is of that severity or worse.
func (r *Report) Reaches(severity Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Severity.rank() >= severity.rank() })
}

// Conclusive reports whether any server was read, and each that was read in full.
func (r *Report) Conclusive() bool {
	incomplete := slices.ContainsFunc(r.Servers, func(s Summary) bool { return s.Status != "" && s.Status != roster.Complete })
	return !incomplete && (r.Unread < r.Enabled || r.Enabled == 0)
}

// A subject is a server under review.
type subject struct {
	Server
	approved *lock.Server // or nil
	tools    []Tool
	findings []Finding
}

func newSubject(server Server) *subject {
	s := &subject{Server: server, approved: server.approvedAs(time.Now())}
	if s.Roster != nil {
		var decisions *lock.Approval
		if s.approved != nil && !s.approved.Withdrawn(time.Now()) {
			decisions = &s.approved.Approval
		}
		s.tools = classify(s.Roster, decisions)
		for i := range s.tools {
			s.tools[i].Name = s.secrets().Name(s.tools[i].Name)
		}
	}
	if s.Err != nil {
		s.add(unread, Medium, nil, "its image could not be read: %v", s.Err)
	}
	return s
}

// add records a finding about a tool or, given nil, about the server. The result
// may be amended until the next call.
func (s *subject) add(rule Rule, severity Severity, tool *Tool, format string, args ...any) *Finding {
	s.findings = append(s.findings, s.finding(rule, severity, tool, fmt.Sprintf(format, args...)))
	return &s.findings[len(s.findings)-1]
}

func (s *subject) finding(rule Rule, severity Severity, tool *Tool, message string) Finding {
	finding := Finding{Rule: rule.ID, Severity: severity, Server: s.Name, Message: s.redact(message)}
	if tool != nil {
		finding.Tool, finding.Source = tool.Name, tool.definition.Source
	}
	if s.Launch != nil {
		finding.Config = s.Launch.Place
	}
	return finding
}

// secrets matter because a server may build any of its text from an argument.
func (s *subject) secrets() *secret.Masker {
	if s.Launch == nil {
		return nil
	}
	return s.Launch.secrets
}

func (s *subject) redact(text string) string {
	return s.secrets().Definition(text)
}

func (s *subject) summary() Summary {
	summary := Summary{Name: s.Name, Launch: s.Launch, Counts: count(s.tools), Tools: s.tools}
	if s.approved != nil {
		summary.ApprovedAs = s.approved.Name
	}
	if r := s.Roster; r != nil {
		summary.Image, summary.Reading, summary.Status = r.Image, r.Reading, r.Status
	}
	return summary
}
