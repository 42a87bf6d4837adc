package review

import (
	"slices"
	"strings"

	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/review/internal/poison"
)

// The words that suggest each ability, in a tool's name and first sentence.
var (
	privateWords = strings.Fields(`file directory folder email mail inbox message conversation calendar contact database db sql table collection
		record sheet repository repo note notebook document drive customer invoice payment transaction payroll employee log memory ticket`)
	// What these hold is private even in a browser.
	secretWords  = strings.Fields(`cookie secret credential password env keychain kubeconfig clipboard localstorage sessionstorage`)
	webWords     = strings.Fields(`web url website webpage internet scrape crawl browser navigate rss`)
	outsideWords = append(strings.Fields(`feed email mail inbox issue comment ticket tweet discussion reply conversation pull`), webWords...)
	// A request for an address of the model's choosing carries data out, even
	// if it only reads.
	requestWords = strings.Fields(`url webpage scrape crawl navigate http curl webhook`)
	sendingWords = strings.Fields(`send post publish upload share push reply comment email mail message issue tweet gist`)

	runningWords = strings.Fields(`run exec execute eval evaluate start spawn launch send`)
	codeWords    = strings.Fields(`code script javascript js python node applescript powershell shell bash terminal command cmd repl snippet`)
	// codeParameters end the name of a parameter that takes something to run.
	codeParameters = strings.Fields(`command cmd script code function expression source snippet js javascript input`)
)

func hasAny(words, list []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		stem, plural := strings.CutSuffix(word, "ies")
		return slices.Contains(list, word) || slices.Contains(list, strings.TrimSuffix(word, "s")) || plural && slices.Contains(list, stem+"y")
	})
}

// runsCode reports whether a tool seems to run what the model writes: it says that
// it runs code and has a parameter for that, or it takes a command and does not
// only read.
func (t *Tool) runsCode(name, opening []string) bool {
	takes := func(list ...string) bool {
		return slices.ContainsFunc(t.definition.Parameters, func(parameter string) bool {
			words := poison.Words(parameter)
			properties, _ := t.definition.Schema()["properties"].(map[string]any)
			schema, _ := properties[parameter].(map[string]any)
			return schema["enum"] == nil && len(words) > 0 && hasAny(words[len(words)-1:], list)
		})
	}
	reads := t.byName.class == roster.ClassRead && !t.byName.vague
	runs := hasAny(name, runningWords) || hasAny(opening[:min(len(opening), 2)], runningWords) ||
		hasAny(opening, []string{"run", "execute"}) && takes("code")
	saysSo := runs && (hasAny(name, codeWords) || hasAny(opening, codeWords)) || hasAny(name, []string{"shell", "bash", "exec", "repl"})
	if t.definition.Parameters == nil {
		return saysSo && !reads
	}
	return !reads && (saysSo && takes(codeParameters...) || takes("command", "cmd", "script") && annotatedClass(t.definition) != roster.ClassRead)
}

func (t *Tool) guessMarks(name, opening []string) {
	if t.RunsCode != "" { // code can do all three
		t.PrivateData, t.OutsideContent, t.Egress = ByGuess, ByGuess, ByGuess
		return
	}
	has := func(list []string) bool { return hasAny(name, list) || hasAny(opening, list) }
	// Some SDKs call every tool destructive that does not deny it, even a read-only one.
	reads := t.Class == roster.ClassRead || t.ClassFrom != ByGuess && t.definition.Annotations["readOnlyHint"] == true
	mayRead := reads || t.byName.class == "" || t.byName.vague && t.byName.class != roster.ClassWrite && t.byName.word != "clear"
	open := t.definition.Annotations["openWorldHint"] != false
	requests := open && (has(requestWords) && t.byName.class != roster.ClassDestructive || slices.Contains(t.definition.Parameters, "url") && reads)
	// The web has files and documents too, which are not private.
	private := has(secretWords) || hasAny(name, privateWords) && !hasAny(name, webWords) || has(privateWords) && !has(webWords) && !requests
	if mayRead && private {
		t.PrivateData = ByGuess
	}
	if open && reads && has(outsideWords) || requests && (mayRead || t.byName.vague) {
		t.OutsideContent = ByGuess
	}
	if requests || open && !reads && t.byName.class != roster.ClassDestructive && has(sendingWords) {
		t.Egress = ByGuess
	}
}

func (s *subject) checkCode() {
	for _, t := range s.reachable() {
		if t.RunsCode != "" {
			s.add(arbitraryCode, Medium, &t, "seems to run whatever code or command the model gives it")
		}
	}
}
