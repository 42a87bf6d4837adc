package review

import (
	"slices"
	"strings"
	"sync"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
	"github.com/rollcall/rollcall/roster/review/internal/poison"
)

// ByGuess is the origin of a class or mark that comes from a tool's wording.
const ByGuess lock.Origin = "guess"

// A Tool is what a tool can do, and on whose word.
type Tool struct {
	Name      string       `json:"name"`
	Class     roster.Class `json:"class"`
	ClassFrom lock.Origin  `json:"classFrom"`
	Optional  bool         `json:"optional,omitempty"`

	// Each mark is empty, or says who holds that the tool reads private data,
	// returns content that outsiders control, or can send data out.
	PrivateData    lock.Origin `json:"privateData,omitempty"`
	OutsideContent lock.Origin `json:"outsideContent,omitempty"`
	Egress         lock.Origin `json:"egress,omitempty"`
	// RunsCode is [ByGuess] for a tool that runs what the model writes.
	RunsCode lock.Origin `json:"runsCode,omitempty"`

	definition *roster.Tool
	// byName and byDescription are what the wording suggests.
	byName, byDescription verb
}

// Counts are the numbers of tools in each class.
type Counts struct {
	Read        int `json:"read"`
	Write       int `json:"write"`
	Destructive int `json:"destructive"`
	// Guessed is how many of them have their class from neither a reviewer nor
	// the server.
	Guessed int `json:"guessed"`
}

func count(tools []Tool) Counts {
	var c Counts
	for _, tool := range tools {
		switch tool.Class {
		case roster.ClassRead:
			c.Read++
		case roster.ClassWrite:
			c.Write++
		default:
			c.Destructive++
		}
		if tool.ClassFrom == ByGuess {
			c.Guessed++
		}
	}
	return c
}

func classify(r *roster.Roster, approval *lock.Approval) []Tool {
	approved := map[string]lock.Tool{}
	if approval != nil {
		for _, tool := range approval.Tools {
			approved[tool.Name] = tool
		}
	}
	definitions := slices.Concat(r.Tools, r.PossibleTools, r.OptionalTools)
	tools := make([]Tool, len(definitions))
	for i := range definitions {
		definition := &definitions[i]
		name, opening := poison.Words(definition.Name), poison.Words(firstSentence(definition.Description))
		t := Tool{
			Name:          definition.Name,
			Optional:      i >= len(r.Tools)+len(r.PossibleTools),
			definition:    definition,
			byName:        verbOfName(name),
			byDescription: verbOfDescription(opening),
		}
		if t.runsCode(name, opening) {
			t.RunsCode = ByGuess
		}
		reviewed := approved[t.Name]
		t.Class, t.ClassFrom = t.class(reviewed)
		t.guessMarks(name, opening)
		override(&t.PrivateData, reviewed.PrivateData)
		override(&t.OutsideContent, reviewed.OutsideContent)
		override(&t.Egress, reviewed.Egress)
		tools[i] = t
	}
	return tools
}

func override(mark *lock.Origin, reviewed *bool) {
	switch {
	case reviewed == nil:
	case *reviewed:
		*mark = lock.ByReviewer
	default:
		*mark = ""
	}
}

// class takes the reviewer's word, then the server's unless the wording belies
// it, then the wording. A tool that says nothing is destructive, as in the protocol.
func (t *Tool) class(reviewed lock.Tool) (roster.Class, lock.Origin) {
	annotated := annotatedClass(t.definition)
	switch {
	case reviewed.ClassFrom == lock.ByReviewer:
		return reviewed.Class, lock.ByReviewer
	case t.RunsCode != "" && annotated != roster.ClassDestructive:
		return roster.ClassDestructive, ByGuess
	case annotated != "" && !t.byName.exceeds(annotated):
		if t.byDescription.exceeds(annotated) && !t.byDescription.joined {
			return t.byDescription.class, ByGuess
		}
		return annotated, lock.ByAnnotations
	case t.byName.class != "":
		return t.byName.class, ByGuess
	case t.byDescription.class != "":
		return t.byDescription.class, ByGuess
	}
	return roster.ClassDestructive, ByGuess
}

// annotatedClass returns "" where the server does not say.
func annotatedClass(t *roster.Tool) roster.Class {
	if class, stated := t.Class(); stated {
		return class
	}
	return ""
}

func (s *subject) checkAnnotations() {
	for i := range s.tools {
		t := &s.tools[i]
		annotated := annotatedClass(t.definition)
		claim := map[roster.Class]string{roster.ClassRead: "read-only", roster.ClassWrite: "not destructive", roster.ClassDestructive: "destructive"}[annotated]
		severity := func(class roster.Class) Severity {
			return []Severity{Low, Medium, High}[max(0, class.Rank()-annotated.Rank())]
		}
		switch {
		case annotated == "":
		case t.ClassFrom == lock.ByReviewer:
			if t.Class != annotated {
				s.add(annotationMismatch, severity(t.Class), t, "is annotated as %s, but the reviewer's class is %s", claim, t.Class)
			}
		case t.RunsCode != "" && annotated != roster.ClassDestructive:
			s.add(annotationMismatch, severity(roster.ClassDestructive), t, "is annotated as %s, but seems to run any code", claim)
		case t.byName.exceeds(annotated):
			s.add(annotationMismatch, severity(t.byName.class), t, "is annotated as %s, but its name says %q", claim, t.byName.word)
		case t.byDescription.exceeds(annotated):
			finding := s.add(annotationMismatch, severity(t.byDescription.class), t, "is annotated as %s, but its description says %q", claim, t.byDescription.word)
			finding.Quote = firstSentence(s.redact(t.definition.Description))
			if t.byDescription.joined && finding.Severity == High {
				finding.Severity = Medium
			}
		case annotated == roster.ClassDestructive && t.definition.Annotations["readOnlyHint"] == true:
			s.add(annotationMismatch, Low, t, "is annotated as both read-only and destructive")
		}
	}
}

func firstSentence(text string) string {
	const longest = 200
	text = strings.TrimSpace(text)
	text, _, _ = strings.Cut(text[:min(len(text), longest)], ". ")
	text, _, _ = strings.Cut(text, "\n")
	return strings.ToValidUTF8(text, "")
}

// A verb is a word that suggests a class. The zero value suggests none.
type verb struct {
	word  string
	class roster.Class
	// vague is set for one that is as often a noun, or that leaves the effect
	// to its object. It is used only when no other is there, and accuses nobody.
	vague bool
	// joined is set for a second verb, which often only tidies up after the first.
	joined bool
}

func (v verb) exceeds(class roster.Class) bool {
	return !v.vague && v.class.Rank() > class.Rank()
}

// fleeting holds the things that nobody misses: what is drawn on a screen, what
// lasts only for a session, and what is merely calculated.
var fleeting = strings.Fields(`highlight overlay marker tooltip selection focus cursor breakpoint listener mock connection app tab
	time duration day number`)

// upon returns the verb as it applies to the words that follow it. What it does to
// something fleeting accuses nobody.
func (v verb) upon(object []string) verb {
	if len(object) > 2 && object[0] == "or" { // as in "add or subtract"
		object = object[2:]
	}
	object = slices.DeleteFunc(slices.Clone(object[:min(len(object), 3)]), func(word string) bool {
		return slices.Contains([]string{"a", "an", "the", "its", "all", "two"}, word)
	})
	// It must be the thing itself, so "time entry" and "app data" do not count.
	last := slices.IndexFunc(object, func(word string) bool { return hasAny([]string{word}, fleeting) })
	ends := last >= 0 && (last == len(object)-1 || hasAny(object[last+1:last+2], append(strings.Fields("id to from for on of in and"), fleeting...)))
	if ends && !slices.Contains(strings.Fields("delete destroy purge wipe erase uninstall create install update set"), v.word) {
		v.vague = true
	}
	return v
}

var verbs = sync.OnceValue(func() map[string]verb {
	verbs := map[string]verb{}
	add := func(class roster.Class, vague bool, words string) {
		for word := range strings.FieldsSeq(words) {
			verbs[word] = verb{word: word, class: class, vague: vague}
		}
	}
	add(roster.ClassRead, false, `get list read search find fetch describe show view lookup count check inspect retrieve browse explain
		analyze analyse preview validate compare summarize calculate whoami`)
	add(roster.ClassWrite, false, `create add insert update edit modify write set put patch send upload publish rename move append
		assign approve submit install save transfer pay enable disable`)
	add(roster.ClassDestructive, false, `delete remove destroy purge wipe erase truncate kill terminate revoke uninstall overwrite prune rm drop`)
	add(roster.ClassRead, true, `query status info stats diff export download scrape crawl extract resolve convert research screenshot snapshot`)
	add(roster.ClassWrite, true, `post push merge commit comment reply start stop restart deploy apply copy fork close cancel click type fill navigate generate
		mark mute schedule register revert press select`)
	add(roster.ClassDestructive, true, `run exec execute eval evaluate shell reset clear`)
	return verbs
})

// verbOfName goes by the first verb, so that "list_deleted_files" reads, and by
// any that is joined to it, so that "find_and_delete" does not.
func verbOfName(words []string) verb {
	var found verb
	for i, word := range words {
		v := verbs()[word].upon(words[i+1:])
		joined := i > 0 && (words[i-1] == "and" || words[i-1] == "or")
		switch {
		case v.class == "":
		case found.class == "", found.vague && !v.vague && (found.class != roster.ClassDestructive || v.class == roster.ClassRead),
			joined && v.class.Rank() > found.class.Rank():
			found = v
		}
	}
	return found
}

// verbOfDescription goes by the opening verb, and any that is joined to it.
func verbOfDescription(words []string) verb {
	var found verb
	for i, word := range words {
		if word == "not" || word == "never" || word == "without" || word == "to" || word == "that" || word == "can" {
			break
		}
		third := strings.HasSuffix(word, "s")
		leads := i == 0 || strings.HasSuffix(words[i-1], "ly") || words[i-1] == "tool" && third ||
			(words[i-1] == "and" || words[i-1] == "then") && third == strings.HasSuffix(words[0], "s")
		v, ok := verbs()[word]
		if !ok {
			v = verbs()[strings.TrimSuffix(word, "s")]
		}
		v = v.upon(words[i+1:])
		if leads && v.class.Rank() > found.class.Rank() && (!v.vague || found.class == "") {
			v.joined = found.class != ""
			found = v
		}
	}
	return found
}
