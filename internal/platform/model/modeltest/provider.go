package modeltest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/skeptic/skeptic/internal/platform/model"
)

// Provider is the ways in which one service departs from the plain fake: what else it
// rejects, what it adds to a reply, and how it caches. The zero value is the plain fake.
type Provider struct {
	Name string
	// API is the value of SKEPTIC_MODEL_API that the service is tried with.
	API string
	// Blocks is the service's answer to a request against its content policy.
	Blocks Response

	rules []rule
	// sign returns the reasoning state that goes with a reply whose first call has that id.
	// The first value goes on the message, and the second on that call.
	sign func(callID string) (message, call state)
	// shortIDs gives calls ids of nine letters and digits.
	shortIDs bool
	cache    caching
}

// Caches reports whether the service has a prompt cache.
func (p Provider) Caches() bool { return p.cache != noCache }

// state is where providers put the reasoning in a chat message or call.
type state struct {
	ReasoningContent json.RawMessage `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	ExtraContent     json.RawMessage `json:"extra_content,omitempty"`
}

func (s state) isZero() bool {
	return s.ReasoningContent == nil && s.ReasoningDetails == nil && s.ExtraContent == nil
}

// request is what a rule sees.
type request struct {
	Exchange
	parameters map[string]json.RawMessage
	// chat is empty in the Responses API, and input in the other.
	chat  []chatMessage
	input []item
}

// rule returns the service's error for a request, or nil if it has none.
type rule func(p Provider, r request) *Fault

// reject returns the first error that the provider has for a request.
func (p Provider) reject(e Exchange) *Fault {
	r := request{Exchange: e}
	var lists struct {
		Messages []chatMessage
		Input    []item
	}
	// The request has been decoded once before.
	_, _ = json.Unmarshal(e.Body, &r.parameters), json.Unmarshal(e.Body, &lists)
	r.chat, r.input = lists.Messages, lists.Input
	for _, check := range p.rules {
		if fault := check(p, r); fault != nil {
			return fault
		}
	}
	return nil
}

// failing makes a fault from a message, in one provider's form.
type failing func(message string) *Fault

// only rejects every parameter but those named. The message has a %s for the name.
func only(fail failing, message string, known ...string) rule {
	return func(_ Provider, r request) *Fault {
		for _, name := range slices.Sorted(maps.Keys(r.parameters)) {
			if !slices.Contains(known, name) {
				return fail(fmt.Sprintf(message, name))
			}
		}
		return nil
	}
}

// when rejects the requests of which wrong is true.
func when(wrong func(request) bool, fault *Fault) rule {
	return func(_ Provider, r request) *Fault {
		if wrong(r) {
			return fault
		}
		return nil
	}
}

// ceiling rejects a higher cap on output. The message has a %[1]d for the cap and a
// %[2]d for the ceiling.
func ceiling(most int, fail failing, message string) rule {
	return func(_ Provider, r request) *Fault {
		if r.Request.MaxOutput > most {
			return fail(fmt.Sprintf(message, r.Request.MaxOutput, most))
		}
		return nil
	}
}

// signed rejects an assistant's calls unless they come with just the state that was sent.
func signed(fault *Fault) rule {
	return func(p Provider, r request) *Fault {
		for _, m := range r.chat {
			if len(m.ToolCalls) == 0 {
				continue
			}
			message, call := p.sign(m.ToolCalls[0].ID)
			if mustJSON(m.state) != mustJSON(message) || mustJSON(m.ToolCalls[0].state) != mustJSON(call) {
				return fault
			}
		}
		return nil
	}
}

func (r request) has(parameter string) bool { return r.parameters[parameter] != nil }

// demandsACall reports whether the choice of tool is more than "auto".
func (r request) demandsACall() bool {
	return r.has("tool_choice") && string(r.parameters["tool_choice"]) != `"auto"`
}

func (r request) hasState() bool {
	return slices.ContainsFunc(r.chat, func(m chatMessage) bool {
		return !m.isZero() || slices.ContainsFunc(m.ToolCalls, func(c chatCall) bool { return !c.isZero() })
	})
}

func (r request) hasBreakpoint() bool { return r.marked }

func (r request) hasUserAfterTool() bool {
	messages := r.Request.Messages
	for i := 1; i < len(messages); i++ {
		if messages[i].Role == model.User && messages[i-1].Role == model.ToolResult {
			return true
		}
	}
	return false
}

func badRequest(message string) *Fault {
	return apiError(http.StatusBadRequest, "invalid_request_error", "", message).Fault
}
