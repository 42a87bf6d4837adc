package guard

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rollcall/rollcall/roster/internal/document"
	"github.com/rollcall/rollcall/roster/internal/mcp"
)

// A legacy client is asked by an elicitation/create request, while its call
// waits. A modern one gets the question as the call's result, and makes the call
// again with the answer.
const (
	inputRequired = "input_required"
	questionKey   = "rollcall"
	// maxQuestions bounds the calls that wait for the user.
	maxQuestions = 100
)

var (
	errCannotAsk = errors.New("it is destructive, and this client cannot ask the user to confirm it")
	errDeclined  = errors.New("the user did not confirm it")
)

// canElicit reports whether a client's capabilities include forms. An empty
// elicitation capability means that they do.
func canElicit(capabilities object) bool {
	modes := capabilities.child("elicitation")
	return modes != nil && (modes["form"] != nil || modes["url"] == nil)
}

func (r *relay) clientCanAsk(request *message) bool {
	if isModern(request) {
		return canElicit(request.params.child("_meta").child(mcp.MetaPrefix + "clientCapabilities"))
	}
	return r.canAsk
}

func isModern(request *message) bool {
	return request.revision() >= mcp.FirstModern
}

func (r *relay) ask(c *call) {
	r.dropQuestions(maxQuestions-1, fmt.Errorf("%d later calls wait for confirmation, which is the limit", maxQuestions))
	c.question = ownID()
	r.questions = append(r.questions, c)

	arguments := jsontext.Value("{}")
	if c.arguments != nil {
		arguments = c.arguments.Clone()
		_ = arguments.Indent(jsontext.WithIndent("  "), jsontext.PreserveRawStrings(false)) // they were parsed before
	}
	question := map[string]any{"method": "elicitation/create", "params": map[string]any{
		"message": fmt.Sprintf("rollcall guard: %s of %s is destructive. Run it with these arguments?\n\n%s",
			c.name, c.policy.name, document.EscapeUnseen(string(arguments))),
		"requestedSchema": map[string]any{"type": "object", "properties": object{}},
	}}
	if !isModern(c.request) {
		r.toClient(compose(c.question, question))
		return
	}
	r.toClient(compose(c.request.id, map[string]any{"result": map[string]any{
		"resultType": inputRequired, "inputRequests": map[string]any{questionKey: question}, "requestState": jsontext.Value(c.question),
	}}))
}

// takeQuestion returns the first waiting call that matches, which then waits no
// longer, or nil.
func (r *relay) takeQuestion(match func(*call) bool) *call {
	i := slices.IndexFunc(r.questions, match)
	if i < 0 {
		return nil
	}
	c := r.questions[i]
	r.questions = slices.Delete(r.questions, i, i+1)
	return c
}

// dropQuestions refuses the waiting calls but the last few.
func (r *relay) dropQuestions(keep int, reason error) {
	for len(r.questions) > keep {
		c := r.takeQuestion(func(*call) bool { return true })
		if isModern(c.request) {
			r.recordRefusal(c, reason) // its request has had its answer
		} else {
			r.refuse(c, reason)
		}
	}
}

// cancelQuestion reports whether the request that the client cancels was waiting
// for the user, and if so takes the question back.
func (r *relay) cancelQuestion(id string) bool {
	c := r.takeQuestion(func(c *call) bool { return c.request.id == id && !isModern(c.request) })
	if c != nil {
		r.recordRefusal(c, errors.New("the client cancelled it before it was confirmed"))
		r.toClient(compose("", map[string]any{"method": methodCancelled, "params": object{"requestId": jsontext.Value(c.question)}}))
	}
	return c != nil
}

// answered takes a legacy client's answer to a question.
func (r *relay) answered(m *message) {
	c := r.takeQuestion(func(c *call) bool { return c.question == m.id && !isModern(c.request) })
	switch {
	case c == nil:
	case accepts(m.fields["result"]):
		c.confirmedBy = ByUser
		r.decide(c)
	default:
		r.refuse(c, errDeclined)
	}
}

// resume marks a modern call as confirmed if it brings the user's consent, or goes
// on with one that had it. Consent holds once, and for the very same arguments.
func (r *relay) resume(c *call) error {
	params := c.request.params
	state := idOf(params["requestState"])
	if !isOwn(state) {
		if params["requestState"] != nil || params["inputResponses"] != nil {
			key := c.identity(params.text("requestState"))
			r.mu.Lock()
			if r.resumable[key] {
				c.confirmedBy = ByUser
			}
			delete(r.resumable, key)
			r.mu.Unlock()
		}
		return nil
	}
	asked := r.takeQuestion(func(asked *call) bool { return asked.question == state })
	switch {
	case asked == nil || asked.identity("") != c.identity(""):
		return errors.New("its confirmation was for another call, or has been used")
	case !accepts(params.child("inputResponses")[questionKey]):
		return errDeclined
	}
	c.confirmedBy = ByUser
	delete(params, "requestState")
	delete(params, "inputResponses")
	c.request.set("params", params)
	return nil
}

func accepts(result jsontext.Value) bool {
	fields, err := decodeObject(result, "action")
	return err == nil && fields.text("action") == "accept"
}

// identity is the same for calls of one tool with the same arguments, however
// they are spelled, at one state of the server's.
func (c *call) identity(state string) string {
	arguments := c.arguments.Clone()
	_ = arguments.Format(jsontext.ReorderRawObjects(true)) // there may be none
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q%s", c.name, state, arguments)))
}
