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
	state
	ID       string `json:"id,omitempty"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

type chatMessage struct {
	state
	Role       string          `json:"role"`
	Content    json.RawMessage `json:"content"`
	Refusal    string          `json:"refusal,omitempty"`
	ToolCalls  []chatCall      `json:"tool_calls,omitempty"`
	ToolCallID string          `json:"tool_call_id,omitempty"`
}

func (chat) decode(e *Exchange) error {
	var wire struct {
		Model    string
		Messages []chatMessage
		Tools    []struct{ Function function }
		OldCap   int             `json:"max_tokens"`
		NewCap   int             `json:"max_completion_tokens"`
		Choice   json.RawMessage `json:"tool_choice"`
		Effort   string          `json:"reasoning_effort"`
		CacheKey string          `json:"prompt_cache_key"`
	}
	if err := json.Unmarshal(e.Body, &wire); err != nil {
		return err
	}
	e.Request = model.Request{Model: wire.Model, MaxOutput: cmp.Or(wire.NewCap, wire.OldCap), Force: forcedTool(wire.Choice, e.API), Effort: wire.Effort}
	e.CacheKey = wire.CacheKey
	req := &e.Request
	for _, t := range wire.Tools {
		req.Tools = append(req.Tools, t.Function.tool())
	}
	for _, sent := range wire.Messages {
		m := model.Message{Role: model.Role(sent.Role), CallID: sent.ToolCallID}
		if err := decodeContent(&m, sent.Content, "text", "image_url"); err != nil {
			return err
		}
		for _, c := range sent.ToolCalls {
			m.Calls = append(m.Calls, model.Call{ID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments})
		}
		switch sent.Role {
		case "system", "developer":
			req.System, e.marked = req.System+m.Text, m.Shared > 0
		case "user", "assistant", "tool":
			req.Messages = append(req.Messages, m)
		default:
			return fmt.Errorf("%q is not a role", sent.Role)
		}
	}
	return nil
}

type chatChoice struct {
	Message      chatMessage `json:"message"`
	FinishReason string      `json:"finish_reason"`
}

type chatUsage struct {
	Input   int          `json:"prompt_tokens"`
	Output  int          `json:"completion_tokens"`
	Details cachedTokens `json:"prompt_tokens_details"`
}

type cachedTokens struct {
	Cached int `json:"cached_tokens"`
}

func (chat) encode(n int, e Exchange, r Response, p Provider) any {
	choice := chatChoice{Message: chatMessage{Role: "assistant"}, FinishReason: "stop"}
	for i, c := range r.calls(n) {
		call := chatCall{ID: c.ID, Type: "function"}
		if p.shortIDs {
			call.ID = fmt.Sprintf("c%06d%02d", n, i)
		}
		if i == 0 && p.sign != nil {
			choice.Message.state, call.state = p.sign(call.ID)
		}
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
		usage = &chatUsage{used.InputTokens, used.OutputTokens, cachedTokens{used.CachedTokens}}
	}
	return struct {
		ID      string       `json:"id"`
		Object  string       `json:"object"`
		Model   string       `json:"model"`
		Choices []chatChoice `json:"choices"`
		Usage   *chatUsage   `json:"usage,omitempty"`
	}{fmt.Sprintf("chatcmpl-%d", n), "chat.completion", e.Request.Model, []chatChoice{choice}, usage}
}
