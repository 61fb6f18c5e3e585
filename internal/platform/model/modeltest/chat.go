package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/skeptic/skeptic/internal/platform/model"
)

// chat is the Chat Completions API.
type chat struct{}

func (chat) name() string { return "chat" }

type chatCall struct {
	ID       string `json:"id,omitempty"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type chatMessage struct {
	Role       string          `json:"role"`
	Content    json.RawMessage `json:"content"`
	Refusal    string          `json:"refusal,omitempty"`
	ToolCalls  []chatCall      `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
}

func (chat) decode(body []byte) (model.Request, error) {
	var wire struct {
		Model    string
		Messages []chatMessage
		Tools    []struct{ Function function }
		OldCap   int `json:"max_tokens"`
		NewCap   int `json:"max_completion_tokens"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return model.Request{}, err
	}
	req := model.Request{Model: wire.Model, MaxOutput: cmp.Or(wire.NewCap, wire.OldCap)}
	for _, t := range wire.Tools {
		req.Tools = append(req.Tools, t.Function.tool())
	}
	for _, sent := range wire.Messages {
		m := model.Message{Role: model.Role(sent.Role), CallID: sent.ToolCallID}
		if err := decodeContent(&m, sent.Content, "text", "image_url"); err != nil {
			return req, err
		}
		for _, c := range sent.ToolCalls {
			m.Calls = append(m.Calls, model.Call{ID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments})
		}
		switch sent.Role {
		case "system", "developer":
			req.System += m.Text
		case "user", "assistant", "tool":
			req.Messages = append(req.Messages, m)
		default:
			return req, fmt.Errorf("%q is not a role", sent.Role)
		}
	}
	return req, nil
}

type chatChoice struct {
	Message      chatMessage `json:"message"`
	FinishReason string      `json:"finish_reason"`
}

type chatUsage struct {
	Input  int `json:"prompt_tokens"`
	Output int `json:"completion_tokens"`
}

func (chat) encode(n int, e Exchange, r Response) any {
	choice := chatChoice{Message: chatMessage{Role: "assistant"}, FinishReason: "stop"}
	for _, c := range r.calls(n) {
		call := chatCall{ID: c.ID, Type: "function"}
		call.Function.Name, call.Function.Arguments = c.Name, c.Arguments
		choice.Message.ToolCalls, choice.FinishReason = append(choice.Message.ToolCalls, call), "tool_calls"
	}
	switch {
	case r.Stop == model.Refused && r.Text == "":
		choice.FinishReason = "content_filter"
	case r.Stop == model.Refused:
		choice.Message.Refusal = r.Text
	case r.Text != "":
		choice.Message.Content = json.RawMessage(mustJSON(r.Text))
	}
	if r.Stop == model.Truncated {
		choice.FinishReason = "length"
	}
	var usage *chatUsage
	if used := r.usage(e); !r.OmitUsage {
		usage = &chatUsage{used.InputTokens, used.OutputTokens}
	}
	return struct {
		ID      string       `json:"id"`
		Object  string       `json:"object"`
		Model   string       `json:"model"`
		Choices []chatChoice `json:"choices"`
		Usage   *chatUsage   `json:"usage,omitempty"`
	}{fmt.Sprintf("chatcmpl-%d", n), "chat.completion", e.Request.Model, []chatChoice{choice}, usage}
}
