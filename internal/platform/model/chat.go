package model

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func (c *Client) askChat(ctx context.Context, req Request, d dialect) (Reply, error) {
	params, err := chatParams(req, d)
	if err != nil {
		return Reply{}, err
	}
	service := openai.NewChatCompletionService(c.options...)
	body, err := exchange(func(opts ...option.RequestOption) error {
		_, err := service.New(ctx, params, opts...)
		return err
	})
	if err == nil {
		err = c.checkOllama(ctx, req, body)
	}
	if err != nil {
		return Reply{}, err
	}
	return chatReply(body)
}

func chatParams(req Request, d dialect) (openai.ChatCompletionNewParams, error) {
	params := openai.ChatCompletionNewParams{Model: req.Model}
	if req.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(req.System))
	}
	for _, m := range req.Messages {
		if m.isEmpty() {
			continue
		}
		message, err := chatMessage(m)
		if err != nil {
			return params, err
		}
		params.Messages = append(params.Messages, message)
	}
	for _, t := range req.Tools {
		parameters, err := t.parameters()
		if err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: t.Name, Description: openai.String(t.Description), Parameters: parameters,
		}))
	}
	if len(req.Tools) > 0 && !d.noToolChoice {
		params.ToolChoice.OfAuto = openai.String("required")
	}
	if !d.noStore {
		params.Store = openai.Bool(false)
	}
	switch {
	case req.MaxOutput > 0 && d.newCapName:
		params.MaxCompletionTokens = openai.Int(int64(req.MaxOutput))
	case req.MaxOutput > 0:
		params.MaxTokens = openai.Int(int64(req.MaxOutput))
	}
	return params, nil
}

func chatMessage(m Message) (openai.ChatCompletionMessageParamUnion, error) {
	switch {
	case m.Role == User && len(m.Images) == 0:
		return openai.UserMessage(m.Text), nil
	case m.Role == User:
		return openai.UserMessage(chatParts(m)), nil
	case m.Role == ToolResult:
		return openai.ToolMessage(m.Text, m.CallID), nil
	case m.Role == Assistant:
		return openai.ChatCompletionMessageParamUnion{OfAssistant: chatAssistant(m)}, nil
	}
	return openai.ChatCompletionMessageParamUnion{}, fmt.Errorf("a message has the role %q", m.Role)
}

func chatParts(m Message) []openai.ChatCompletionContentPartUnionParam {
	var parts []openai.ChatCompletionContentPartUnionParam
	if m.Text != "" {
		parts = append(parts, openai.TextContentPart(m.Text))
	}
	for _, image := range m.Images {
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: image.dataURL()}))
	}
	return parts
}

func chatAssistant(m Message) *openai.ChatCompletionAssistantMessageParam {
	var message openai.ChatCompletionAssistantMessageParam
	if m.Text != "" {
		message.Content.OfString = openai.String(m.Text)
	}
	for _, call := range m.Calls {
		call = call.resendable()
		message.ToolCalls = append(message.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID:       call.ID,
				Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
			},
		})
	}
	return &message
}

// completion is the part of a Chat Completions answer that is read.
type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      *struct {
			Content   looseString
			Refusal   string
			ToolCalls []struct {
				ID       looseString
				Function struct{ Name, Arguments looseString }
			} `json:"tool_calls"`
		}
	}
	Usage struct {
		Input  int `json:"prompt_tokens"`
		Output int `json:"completion_tokens"`
	}
}

func chatReply(body []byte) (Reply, error) {
	var answer completion
	if json.Unmarshal(body, &answer) != nil || len(answer.Choices) == 0 || answer.Choices[0].Message == nil {
		return Reply{}, notACompletion(body)
	}
	choice := answer.Choices[0]
	reply := Reply{
		Message: Message{Text: string(choice.Message.Content)},
		Stop:    Done,
		Usage:   verdict.Usage{InputTokens: answer.Usage.Input, OutputTokens: answer.Usage.Output},
	}
	for _, call := range choice.Message.ToolCalls {
		reply.Message.Calls = append(reply.Message.Calls,
			Call{ID: string(call.ID), Name: string(call.Function.Name), Arguments: string(call.Function.Arguments)})
	}
	switch {
	case choice.FinishReason == "error", choice.FinishReason == "abort":
		return Reply{}, notACompletion(body)
	case choice.Message.Refusal != "":
		reply.Stop, reply.Message.Text = Refused, choice.Message.Refusal
	case choice.FinishReason == "content_filter":
		reply.Stop = Refused
	case choice.FinishReason == "length":
		reply.Stop = Truncated
	}
	return reply, nil
}

// checkOllama fails if the answer in body came from Ollama and req may have been too
// large for the model's context. Ollama silently drops what does not fit. Only its
// list of loaded models tells the size of the context.
func (c *Client) checkOllama(ctx context.Context, req Request, body []byte) error {
	var answer struct {
		Fingerprint string `json:"system_fingerprint"`
	}
	if json.Unmarshal(body, &answer) != nil || answer.Fingerprint != "fp_ollama" {
		return nil
	}
	var loaded struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	// A proxy may not pass this request on, and then the check is skipped.
	if (&openai.Client{Options: c.options}).Get(ctx, "../api/ps", nil, &body) == nil {
		_ = json.Unmarshal(body, &loaded)
	}
	for _, m := range loaded.Models {
		same := strings.EqualFold(m.Name, req.Model) || strings.EqualFold(m.Name, req.Model+":latest")
		if same && m.Context > 0 && req.Tokens() > m.Context {
			return fmt.Errorf("it has about %d tokens, and Ollama drops what is over %d; start Ollama with a larger OLLAMA_CONTEXT_LENGTH, and give SKEPTIC_MODEL_CONTEXT the same", req.Tokens(), m.Context)
		}
	}
	return nil
}
