package guard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/ociread"
	"github.com/rollcall/rollcall/roster"
	"github.com/rollcall/rollcall/roster/lock"
	"github.com/rollcall/rollcall/roster/review"
)

// A call is one tools/call request, on its way through the guard.
type call struct {
	request   *message
	name      string
	arguments jsontext.Value
	policy    *policy
	// tool is set once the served definition is found to be an approved one.
	tool *lock.Tool
	// question is the ID under which the user is asked to confirm the call.
	question    string
	confirmedBy Confirmer
	// seq is its place in the record.
	seq int
}

var errRate = errors.New("the approval's limit of calls in a minute is reached")

func (r *relay) call(m *message) {
	c := &call{request: m, name: m.params.text("name"), arguments: m.params["arguments"]}
	c.policy, _ = r.watch.current() // for the record; decide minds the error
	_, err := decodeObject(m.fields["params"], "name", "arguments")
	switch {
	case err != nil:
		err = fmt.Errorf("its parameters cannot be read, because %w", err)
	case m.id == "":
		err = errors.New("the call has no ID")
	default:
		err = r.resume(c)
	}
	if err != nil {
		r.refuse(c, err)
		return
	}
	r.decide(c)
}

// decide passes a call on, refuses it, or asks the user. It runs again once they
// have confirmed, since anything may have changed meanwhile.
func (r *relay) decide(c *call) {
	var err error
	if c.policy, err = r.watch.current(); err == nil {
		c.tool, err = r.servedAs(c)
	}
	if err == nil && !r.withinRate(c.policy) {
		err = errRate
	}
	if err == nil && c.tool.Class == roster.ClassDestructive && c.confirmedBy == "" {
		switch {
		case r.clientCanAsk(c.request):
			r.ask(c)
			return
		case c.policy.ClientConfirms:
			c.confirmedBy = ByClient
		default:
			err = errCannotAsk
		}
	}
	if err == nil {
		err = r.pass(c)
	}
	if err != nil {
		r.refuse(c, err)
	}
}

func (r *relay) withinRate(p *policy) bool {
	for len(r.passed) > 0 && time.Since(r.passed[0]) >= time.Minute {
		r.passed = r.passed[1:]
	}
	return p.CallsPerMinute == 0 || len(r.passed) < p.CallsPerMinute
}

// pass records a call before it sends it, so that no kill can lose the record of
// one that ran.
func (r *relay) pass(c *call) error {
	if err := r.hasRoom(c.request.id); err != nil {
		return err
	}
	entry := r.entryOf(c, Allowed)
	if err := r.record.add(entry); err != nil {
		return err
	}
	c.seq, c.request.schema = entry.Seq, c.tool.Definition.InputSchema
	if c.policy.CallsPerMinute > 0 {
		r.passed = append(r.passed, time.Now())
	}
	r.forward(c.request, func(answer *message) { r.result(c, answer) })
	return nil
}

func (r *relay) entryOf(c *call, decision Decision) *Entry {
	entry := &Entry{Event: Call, Tool: r.shownName(c.name), Approval: approvalOf(c.policy), Decision: decision, ConfirmedBy: c.confirmedBy}
	if c.tool != nil {
		entry.Fingerprint = c.tool.Fingerprint
	} else if approved := c.policy.tools[c.name]; approved != nil {
		entry.Fingerprint = approved[0].Fingerprint
	}
	entry.Arguments = maskArguments(c.arguments, r.secrets)
	return entry
}

func (r *relay) recordRefusal(c *call, reason error) {
	entry := r.entryOf(c, Refused)
	entry.Reason = reason.Error()
	if err := r.record.add(entry); err != nil {
		r.warnf("%v", err)
	}
}

func (r *relay) refuse(c *call, reason error) {
	r.recordRefusal(c, reason)
	if c.request.id == "" {
		return
	}
	err := fmt.Errorf("the call of %s is refused: %w", r.shownName(c.name), reason)
	if remedy := c.policy.remedy(reason, c.name); remedy != "" {
		err = &ociread.Error{Err: err, Advice: remedy}
	}
	r.toClient(failure(c.request.id, codeInvalidParams, err))
}

// result records the answer to a call, and then passes it on.
func (r *relay) result(c *call, answer *message) {
	body, result := answer.fields["result"], answer.fields.child("result")
	failed := answer.fields["error"].Kind() == '{'
	if failed {
		body = answer.fields["error"]
	}
	outcome := &Outcome{
		Size: len(body), Hash: fmt.Sprintf("sha256:%x", sha256.Sum256(body)), Untrusted: true,
		IsError: failed || result["isError"].Kind() == 't',
	}
	if outside := c.tool.OutsideContent; outside != nil && *outside {
		outcome.Findings = scan(c.policy.scanner(), body)
	}
	for _, finding := range outcome.Findings {
		r.warnf("a result of %s %s (%s)", c.name, finding.Message, finding.Rule)
	}
	if err := r.record.add(&Entry{Event: Result, Seq: c.seq, Tool: c.name, Result: outcome}); err != nil {
		r.toClient(failure(answer.id, codeInternal, fmt.Errorf("the call of %s ran, but its result is withheld: %w", c.name, err)))
		return
	}
	r.mu.Lock()
	if c.confirmedBy == ByUser && result.text("resultType") == inputRequired {
		remember(r.resumable, c.identity(result.text("requestState")), true)
	}
	if task := result.child("task").text("taskId") + result.text("taskId"); task != "" {
		remember(r.tasks, task, &call{name: c.name, policy: c.policy, tool: c.tool, seq: c.seq})
	}
	r.mu.Unlock()
	r.toClient(answer)
}

// remember keeps a map that a server fills within bounds, by dropping any one entry.
func remember[V any](m map[string]V, key string, value V) {
	for old := range m {
		if len(m) < maxPending {
			break
		}
		delete(m, old)
	}
	m[key] = value
}

// taskHandler treats what a task yields as a result of the call that began it.
func (r *relay) taskHandler(request *message) func(*message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.tasks[request.params.text("taskId")]
	return func(answer *message) {
		if c != nil && (request.method == "tasks/result" || answer.fields.child("result")["result"] != nil) {
			r.result(c, answer)
		} else {
			r.toClient(answer)
		}
	}
}

// scan returns the worst finding of each rule in the texts of a result.
func scan(scanner *review.Scanner, result jsontext.Value) []Finding {
	var data any
	_ = json.Unmarshal(result, &data, unpaired) // a number may be too large, and is no text
	findings := []Finding{}
	for _, found := range scanner.Scan(withoutMedia(data)) {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Rule == found.Rule }) {
			findings = append(findings, Finding{found.Rule, found.Severity, found.Message})
		}
	}
	return findings
}

// withoutMedia drops the base64 of images, audio and files from a result.
func withoutMedia(data any) any {
	result, _ := data.(map[string]any)
	content, _ := result["content"].([]any)
	for _, item := range content {
		item, _ := item.(map[string]any)
		resource, _ := item["resource"].(map[string]any)
		delete(item, "data")
		delete(resource, "blob")
	}
	return data
}
