package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/skeptic/skeptic/internal/platform/model"
)

// responses is the Responses API, which here stores nothing.
type responses struct{}

func (responses) name() string { return "responses" }

// item is an entry of a request's input or of an answer's output.
type item struct {
	Type      string          `json:"type"`
	ID        string          `json:"id,omitempty"`
	Role      string          `json:"role,omitempty"`
	Phase     string          `json:"phase,omitempty"`
	Summary   json.RawMessage `json:"summary,omitempty"`
	Encrypted string          `json:"encrypted_content,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Output    *string         `json:"output,omitempty"`
}

func (responses) decode(e *Exchange) error {
	var wire struct {
		Model, Instructions string
		Input               []item
		Tools               []function
		Cap                 int             `json:"max_output_tokens"`
		Choice              json.RawMessage `json:"tool_choice"`
		Reasoning           struct{ Effort string }
		CacheKey            string `json:"prompt_cache_key"`
	}
	if err := json.Unmarshal(e.Body, &wire); err != nil {
		return err
	}
	e.Request = model.Request{Model: wire.Model, System: wire.Instructions, MaxOutput: wire.Cap, Force: forcedTool(wire.Choice, e.API), Effort: wire.Reasoning.Effort}
	e.CacheKey = wire.CacheKey
	req := &e.Request
	for _, f := range wire.Tools {
		req.Tools = append(req.Tools, f.tool())
	}
	if wire.Cap != 0 && wire.Cap < 16 {
		return errors.New("invalid 'max_output_tokens': expected a value of at least 16")
	}
	for _, it := range wire.Input {
		m, err := it.message()
		switch {
		case err != nil:
			return err
		case it.Role == "system":
			req.System, e.marked = req.System+m.Text, m.Shared > 0
		default:
			req.Messages = appendTurn(req.Messages, m)
		}
	}
	return nil
}

func (it item) message() (model.Message, error) {
	switch {
	case it.Type == "reasoning" && (it.Encrypted == "" || it.Summary == nil):
		return model.Message{}, fmt.Errorf("item %q not found: items are not persisted", it.ID)
	case it.Type == "reasoning":
		return model.Message{Role: model.Assistant, Reasoning: json.RawMessage(mustJSON([]item{it}))}, nil
	case it.Type == "function_call":
		return model.Message{Role: model.Assistant, Calls: []model.Call{{ID: it.CallID, Name: it.Name, Arguments: it.Arguments}}}, nil
	case it.Type == "function_call_output" && it.Output != nil:
		return model.Message{Role: model.ToolResult, CallID: it.CallID, Text: *it.Output}, nil
	case it.Role == "user", it.Role == "system":
		m := model.Message{Role: model.User}
		err := decodeContent(&m, it.Content, "input_text", "input_image")
		return m, err
	case it.Role == "assistant":
		m := model.Message{Role: model.Assistant}
		err := decodeContent(&m, it.Content, "output_text", "")
		if it.Phase != "" {
			m.Parts = []model.Part{{Text: m.Text, Phase: it.Phase}}
		}
		return m, err
	}
	return model.Message{}, fmt.Errorf("an input item of type %q is not valid", it.Type)
}

// appendTurn joins the items of one assistant turn into one message.
func appendTurn(messages []model.Message, m model.Message) []model.Message {
	if len(messages) == 0 || m.Role != model.Assistant || messages[len(messages)-1].Role != model.Assistant {
		return append(messages, m)
	}
	last := &messages[len(messages)-1]
	last.Text += m.Text
	last.Parts, last.Calls = append(last.Parts, m.Parts...), append(last.Calls, m.Calls...)
	return messages
}

type responsesUsage struct {
	Input   int          `json:"input_tokens"`
	Output  int          `json:"output_tokens"`
	Details cachedTokens `json:"input_tokens_details"`
}

type incomplete struct {
	Reason string `json:"reason"`
}

func (responses) encode(n int, e Exchange, r Response, _ Provider) any {
	answer := struct {
		ID         string          `json:"id"`
		Object     string          `json:"object"`
		Model      string          `json:"model"`
		Status     string          `json:"status"`
		Incomplete *incomplete     `json:"incomplete_details"`
		Output     []item          `json:"output"`
		Usage      *responsesUsage `json:"usage,omitempty"`
	}{ID: fmt.Sprintf("resp_%d", n), Object: "response", Model: e.Request.Model, Status: "completed", Output: output(n, e, r)}
	switch {
	case r.Stop == model.Truncated:
		answer.Status, answer.Incomplete = "incomplete", &incomplete{"max_output_tokens"}
	case r.Stop == model.Refused && r.Text == "":
		answer.Status, answer.Incomplete = "incomplete", &incomplete{"content_filter"}
	}
	if used := r.usage(e); !r.OmitUsage {
		answer.Usage = &responsesUsage{used.InputTokens, used.OutputTokens, cachedTokens{used.CachedTokens}}
	}
	return answer
}

func output(n int, e Exchange, r Response) []item {
	items := []item{}
	if r.Reasoning != "" {
		reasoning := item{Type: "reasoning", ID: fmt.Sprintf("rs_%d", n), Summary: json.RawMessage("[]")}
		var asked struct{ Include []string }
		if json.Unmarshal(e.Body, &asked) == nil && slices.Contains(asked.Include, "reasoning.encrypted_content") {
			reasoning.Encrypted = r.Reasoning
		}
		items = append(items, reasoning)
	}
	if r.Text != "" {
		part := `[{"type":"output_text","annotations":[],"text":%s}]`
		if r.Stop == model.Refused {
			part = `[{"type":"refusal","refusal":%s}]`
		}
		phase := "final_answer"
		if len(r.Calls) > 0 {
			phase = "commentary"
		}
		items = append(items, item{Type: "message", ID: fmt.Sprintf("msg_%d", n), Role: "assistant", Phase: phase, Content: fmt.Appendf(nil, part, mustJSON(r.Text))})
	}
	for i, c := range r.calls(n) {
		items = append(items, item{Type: "function_call", ID: fmt.Sprintf("fc_%d_%d", n, i), CallID: c.ID, Name: c.Name, Arguments: c.Arguments})
	}
	return items
}
