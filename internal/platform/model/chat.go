package model

import (
	"context"
	"fmt"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"
)

func (c *Client) askChat(ctx context.Context, req Request, d *dialect) (Reply, error) {
	params, err := chatParams(req, *d)
	if err != nil {
		return Reply{}, err
	}
	service := openai.NewChatCompletionService(c.options...)
	body, err := exchange(func(opts ...option.RequestOption) error {
		_, err := service.New(ctx, params, opts...)
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	answer, err := readCompletion(body)
	if err == nil && answer.fromOllama() {
		err = c.checkOllama(ctx, req)
	}
	if err != nil {
		return Reply{}, err
	}
	// These two take a choice that names a tool, and then ignore it.
	d.noNamedChoice = d.noNamedChoice || answer.fromOllama() || answer.fromLlamaCpp()
	return answer.reply(), nil
}

func chatParams(req Request, d dialect) (openai.ChatCompletionNewParams, error) {
	params := openai.ChatCompletionNewParams{Model: req.Model, ReasoningEffort: shared.ReasoningEffort(req.Effort)}
	switch {
	case req.System != "" && d.marksPrefixes():
		params.Messages = append(params.Messages, openai.SystemMessage([]openai.ChatCompletionContentPartTextParam{markedChatText(req.System)}))
	case req.System != "":
		params.Messages = append(params.Messages, openai.SystemMessage(req.System))
	}
	for _, m := range req.Messages {
		message, err := chatMessage(m, d)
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
	switch {
	case req.Force != "":
		params.ToolChoice = openai.ToolChoiceOptionFunctionToolChoice(openai.ChatCompletionNamedToolChoiceFunctionParam{Name: req.Force})
	case len(req.Tools) > 0 && !d.noToolChoice:
		params.ToolChoice.OfAuto = openai.String("required")
	}
	// Not storing is this API's default, and Gemini and Mistral reject the field.
	if d.isOpenAI {
		params.Store = openai.Bool(false)
	}
	if d.takesCacheHints() && !d.noCacheKey {
		params.PromptCacheKey = openai.String(req.cacheKey())
	}
	switch {
	case req.MaxOutput > 0 && d.newCapName:
		params.MaxCompletionTokens = openai.Int(int64(req.MaxOutput))
	case req.MaxOutput > 0:
		params.MaxTokens = openai.Int(int64(req.MaxOutput))
	}
	return params, nil
}

func chatMessage(m Message, d dialect) (openai.ChatCompletionMessageParamUnion, error) {
	switch m.Role {
	case User:
		return chatUser(m, d), nil
	case ToolResult:
		return openai.ToolMessage(m.Text, m.CallID), nil
	case Assistant:
		return openai.ChatCompletionMessageParamUnion{OfAssistant: chatAssistant(m, d)}, nil
	}
	return openai.ChatCompletionMessageParamUnion{}, fmt.Errorf("a message has the role %q", m.Role)
}

func markedChatText(text string) openai.ChatCompletionContentPartTextParam {
	return openai.ChatCompletionContentPartTextParam{Text: text, PromptCacheBreakpoint: openai.NewChatCompletionContentPartTextPromptCacheBreakpointParam()}
}

func chatUser(m Message, d dialect) openai.ChatCompletionMessageParamUnion {
	start, rest := m.split(d.marksPrefixes())
	if start == "" && len(m.Images) == 0 {
		return openai.UserMessage(rest)
	}
	var parts []openai.ChatCompletionContentPartUnionParam
	if start != "" {
		parts = append(parts, openai.ChatCompletionContentPartUnionParam{OfText: new(markedChatText(start))})
	}
	if rest != "" {
		parts = append(parts, openai.TextContentPart(rest))
	}
	for _, image := range m.Images {
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: image.dataURL()}))
	}
	return openai.UserMessage(parts)
}

func chatAssistant(m Message, d dialect) *openai.ChatCompletionAssistantMessageParam {
	var message openai.ChatCompletionAssistantMessageParam
	if m.Text != "" {
		message.Content.OfString = openai.String(m.Text)
	}
	if !d.noState {
		message.SetExtraFields(stateFields(m.State))
	}
	for _, call := range m.Calls {
		call = call.resendable()
		function := openai.ChatCompletionMessageFunctionToolCallParam{
			ID:       call.ID,
			Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
		}
		function.SetExtraFields(stateFields(call.State))
		message.ToolCalls = append(message.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{OfFunction: &function})
	}
	return &message
}
