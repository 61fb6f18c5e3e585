package model

import (
	"encoding/json"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// completion is the part of a Chat Completions answer that is read.
type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      *struct {
			state
			Refusal   string
			ToolCalls []struct {
				state
				ID       looseString
				Function struct{ Name, Arguments looseString }
			} `json:"tool_calls"`
		}
	}
	Usage struct {
		Input   int `json:"prompt_tokens"`
		Output  int `json:"completion_tokens"`
		Total   int `json:"total_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
		// CacheHits is DeepSeek's name for the cached tokens.
		CacheHits int `json:"prompt_cache_hit_tokens"`
	}
	Fingerprint string `json:"system_fingerprint"`
	Timings     *struct{}
}

func (c completion) fromOllama() bool   { return c.Fingerprint == "fp_ollama" }
func (c completion) fromLlamaCpp() bool { return c.Timings != nil }

// state is the fields of a message or a call in which servers keep the model's reasoning.
// Each goes back exactly as it came, even if it is empty, and none goes that did not come.
type state struct {
	ReasoningContent *json.RawMessage `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp
	ReasoningDetails *json.RawMessage `json:"reasoning_details,omitempty"` // OpenRouter
	ExtraContent     *json.RawMessage `json:"extra_content,omitempty"`     // Gemini
	// Content is kept only as a list, in which Mistral has the reasoning beside the text.
	Content *json.RawMessage `json:"content,omitempty"`
}

func (s state) encode() json.RawMessage {
	if s == (state{}) {
		return nil
	}
	encoded, _ := json.Marshal(s) // It was decoded from JSON.
	return encoded
}

// text returns the content's words, and whether it is a list of parts.
func (s state) text() (text string, isList bool) {
	if s.Content == nil {
		return "", false
	}
	var parts []struct{ Text string }
	if json.Unmarshal(*s.Content, &parts) != nil {
		var whole looseString
		_ = whole.UnmarshalJSON(*s.Content) // It takes any value.
		return string(whole), false
	}
	for _, part := range parts {
		text += part.Text
	}
	return text, true
}

// stateFields returns an encoded state as the SDK takes extra fields.
func stateFields(encoded json.RawMessage) map[string]any {
	fields, _ := rawMembers(encoded) // There are none if there is no state.
	return fields
}

func readCompletion(body []byte) (completion, error) {
	var answer completion
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 {
		return answer, notACompletion(body)
	}
	choice := answer.Choices[0]
	if choice.FinishReason == "error" || choice.FinishReason == "abort" || choice.Message == nil && answer.stop() == Done {
		return answer, notACompletion(body)
	}
	return answer, nil
}

func (c completion) stop() Stop {
	switch choice := c.Choices[0]; {
	// Gemini adds the filter's name.
	case strings.HasPrefix(choice.FinishReason, "content_filter"), choice.Message != nil && choice.Message.Refusal != "":
		return Refused
	case choice.FinishReason == "length", choice.FinishReason == "model_length":
		return Truncated
	}
	return Done
}

func (c completion) reply() Reply {
	used := c.Usage
	reply := Reply{Stop: c.stop(), Usage: verdict.Usage{
		InputTokens: used.Input, OutputTokens: used.Output, CachedTokens: max(used.Details.Cached, used.CacheHits),
	}}
	if used.Input > 0 {
		// Gemini counts the reasoning, which it bills, only in the total.
		reply.Usage.OutputTokens = max(used.Output, used.Total-used.Input)
	}
	sent := c.Choices[0].Message
	if sent == nil {
		return reply
	}
	text, isList := sent.text()
	if sent.Refusal != "" {
		text = sent.Refusal
	}
	kept := sent.state
	// The caller may shorten a text that was cut off.
	if !isList || reply.Stop != Done {
		kept.Content = nil
	}
	reply.Message = Message{Text: text, State: kept.encode()}
	for _, call := range sent.ToolCalls {
		reply.Message.Calls = append(reply.Message.Calls, Call{
			ID: string(call.ID), Name: string(call.Function.Name), Arguments: string(call.Function.Arguments), State: call.encode(),
		})
	}
	return reply
}
