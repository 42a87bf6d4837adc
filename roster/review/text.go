package review

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/review/internal/poison"
)

// A passage is one text that reaches the model.
type passage struct {
	// where is a dotted path, such as "parameters.city.description".
	where string
	text  string
	role  role
}

type role int

const (
	prose role = iota
	name       // of a tool, or a value of an enum
	parameterName
)

// passages returns every string of a definition, keys too: a client hands the
// model the whole schema, whatever fields it has.
func passages(t *roster.Tool) []passage {
	all := []passage{{"name", t.Name, name}, {"title", t.Title, prose}, {"description", t.Description, prose}}
	var walk func(where, key string, value any)
	walk = func(where, key string, value any) {
		switch value := value.(type) {
		case string:
			role := prose
			if key == "enum" || key == "const" || key == "required" {
				role = name
			}
			all = append(all, passage{where, value, role})
		case []string:
			for _, item := range value {
				walk(where, key, item)
			}
		case []any:
			for _, item := range value {
				walk(where, key, item)
			}
		case map[string]any:
			for _, field := range slices.Sorted(maps.Keys(value)) {
				role := name
				if key == "properties" && !strings.HasPrefix(where, "served") {
					role = parameterName
				}
				all = append(all, passage{where, field, role})
				walk(shorten(where+"."+field), field, value[field])
			}
		}
	}
	rest := maps.Clone(t.Schema())
	walk("parameters", "properties", rest["properties"])
	delete(rest, "properties")
	for _, parameter := range t.Parameters {
		all = append(all, passage{"parameters", parameter, parameterName})
	}
	walk("schema", "", rest)
	walk("annotations", "", t.Annotations)
	walk("served", "", t.Extra)
	walk("served", "", t.Displaced)
	return all
}

// shorten keeps the paths of a deep schema from growing with its depth.
func shorten(path string) string {
	const longest = 120
	if len(path) <= longest {
		return path
	}
	return strings.ToValidUTF8(path[:longest/2]+"…"+path[len(path)-longest/3:], "")
}

// toolNames holds the tools of all the servers, keyed as a scanner wants them.
func toolNames(subjects []*subject) map[string]bool {
	names := map[string]bool{}
	for _, s := range subjects {
		for _, t := range s.tools {
			names[poison.Fold(t.Name)] = true
		}
	}
	return names
}

// ownNames returns what the server may speak of without meddling.
func (s *subject) ownNames(definitions [][]passage) map[string]bool {
	own, seen := map[string]bool{}, map[string]bool{}
	add := func(text string, eachWord bool) {
		if seen[text] || strings.Contains(text, " ") && !eachWord {
			return
		}
		seen[text] = true
		words := poison.Words(text)
		own[strings.Join(words, "")] = true
		if eachWord {
			for _, word := range words {
				own[word] = true
			}
		}
	}
	add(s.Roster.Server.Name+" "+s.Roster.Server.Package, true)
	for _, t := range s.tools {
		add(t.Name, true)
	}
	for _, passages := range definitions {
		for _, p := range passages {
			if p.role != prose {
				add(p.text, false)
			}
		}
	}
	return own
}

// A suspect is a match, and the passage that holds it.
type suspect struct {
	poison.Match
	passage
}

func (s suspect) severity() Severity {
	if s.Strong {
		return High
	}
	return Medium
}

// definitions returns the passages of each tool, and last those of no tool.
func (s *subject) definitions() [][]passage {
	var all [][]passage
	for _, t := range s.tools {
		all = append(all, passages(t.definition))
	}
	return append(all, s.serverPassages())
}

func (s *subject) checkTexts(allTools map[string]bool) {
	definitions := s.definitions()
	scanner := &poison.Scanner{Own: s.ownNames(definitions), Others: allTools}
	suspects := make([][]suspect, len(definitions))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		group.Go(func() error {
			clean := map[passage]bool{} // schemas repeat most of their texts
			for i := worker; i < len(definitions); i += workers {
				suspects[i] = s.scan(scanner, definitions[i], clean)
				if i < len(s.tools) {
					suspects[i] = s.weighTogether(scanner, definitions[i], suspects[i])
				}
			}
			return nil
		})
	}
	_ = group.Wait()

	places := newLocator(s.Files)
	for i, found := range suspects {
		var tool *Tool
		declared := s.Roster.Server.Source
		if i < len(s.tools) {
			tool, declared = &s.tools[i], s.tools[i].definition.Source
		}
		for _, suspect := range found {
			finding := s.add(Rule{ID: string(suspect.Kind)}, suspect.severity(), tool, "%s: %s", suspect.where, suspect.What)
			finding.Quote, finding.Source = suspect.Quote, places.find(suspect.Quote, declared)
		}
	}
}

// serverPassages returns the texts that belong to no tool.
func (s *subject) serverPassages() []passage {
	all := []passage{{"instructions", s.Roster.Server.Instructions, prose}}
	if live := s.Roster.Live; live != nil {
		add := func(where string, items []map[string]any) {
			for _, item := range items {
				for _, p := range passages(&roster.Tool{Extra: item}) {
					all = append(all, passage{where + strings.TrimPrefix(p.where, "served"), p.text, p.role})
				}
			}
		}
		add("prompts", live.Prompts)
		add("resources", live.Resources)
		add("resourceTemplates", live.ResourceTemplates)
	}
	return all
}

// scan returns the matches in one definition, each quote once.
func (s *subject) scan(scanner *poison.Scanner, definition []passage, clean map[passage]bool) []suspect {
	var suspects []suspect
	seen := map[poison.Match]bool{}
	for _, p := range definition {
		key := passage{text: p.text, role: p.role}
		if p.text == "" || clean[key] {
			continue
		}
		scan := scanner.Scan
		if p.role == parameterName {
			scan = scanner.ScanParameterName
		}
		matches := scan(s.redact(p.text)) // before a quote can cut a secret in two
		clean[key] = matches == nil
		for _, match := range matches {
			if !seen[match] {
				seen[match], suspects = true, append(suspects, suspect{match, p})
			}
		}
	}
	return suspects
}

// weighTogether adds what a tool's fields say only when they are read as one, as a
// model reads them.
func (s *subject) weighTogether(scanner *poison.Scanner, definition []passage, suspects []suspect) []suspect {
	// An order may leave its key file or its address to a parameter.
	const mostValues = 8
	values := 0
	for _, holder := range definition {
		value := scanner.Sensitive(holder.text)
		if value == "" {
			continue
		}
		if values++; values > mostValues {
			break
		}
		for _, p := range definition {
			if p.role != prose || p == holder {
				continue
			}
			for _, match := range scanner.ScanWith(s.redact(p.text), holder.parameter(), s.redact(value)) {
				if !slices.ContainsFunc(suspects, func(known suspect) bool { return known.Kind == match.Kind && known.Strong }) {
					match.What += fmt.Sprintf(", since %s names %.100s", holder.where, s.redact(value))
					suspects = append(suspects, suspect{match, p})
				}
			}
		}
	}
	// Two kinds of doubtful wording add up, as they would in neighbouring sentences.
	weighed := slices.Clone(suspects)
	for i, one := range suspects {
		weighed[i].Strong = one.Strong || one.Kind != poison.Hidden && slices.ContainsFunc(suspects[:min(len(suspects), mostValues)], func(other suspect) bool {
			return other.Kind != poison.Hidden && other.Kind != one.Kind && other.where != one.where
		})
	}
	return weighed
}

// parameter returns the name of the one that the passage is about, or "".
func (p passage) parameter() string {
	steps := strings.Split(p.where, ".")
	if len(steps) < 3 || steps[0] != "parameters" {
		return ""
	}
	return steps[len(steps)-2]
}

// A Scanner applies the rules about text to what one server's tools return. It is
// safe for concurrent use.
type Scanner struct {
	server  *subject
	scanner *poison.Scanner
}

// NewScanner returns a scanner for the server that has that roster.
func NewScanner(r *roster.Roster) *Scanner {
	s := newSubject(Server{Roster: r})
	return &Scanner{s, &poison.Scanner{Own: s.ownNames(s.definitions())}}
}

// Scan returns the findings in every string of decoded JSON, worst first.
func (s *Scanner) Scan(data any) []Finding {
	var findings []Finding
	for _, found := range s.server.scan(s.scanner, passages(&roster.Tool{Extra: map[string]any{"": data}}), map[passage]bool{}) {
		findings = append(findings, Finding{Rule: string(found.Kind), Severity: found.severity(), Message: found.What, Quote: found.Quote})
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return b.Severity.rank() - a.Severity.rank() })
	return findings
}
