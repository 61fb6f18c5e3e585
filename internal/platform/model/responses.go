package model

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func (c *Client) askResponses(ctx context.Context, req Request, d dialect) (Reply, error) {
	params, err := responsesParams(req, d)
	if err != nil {
		return Reply{}, err
	}
	service := responses.NewResponseService(c.options...)
	body, err := exchange(func(opts ...option.RequestOption) error {
		_, err := service.New(ctx, params, opts...)
		return err
	})
	if err != nil {
		return Reply{}, err
	}
	return responsesReply(body, req.MaxOutput)
}

func responsesParams(req Request, d dialect) (responses.ResponseNewParams, error) {
	params := responses.ResponseNewParams{Model: req.Model, Store: openai.Bool(false)}
	params.Reasoning.Effort = shared.ReasoningEffort(req.Effort)
	switch {
	case req.System != "" && d.marksPrefixes():
		// The field for instructions cannot carry a mark.
		params.Input.OfInputItemList = []inputItem{messageItem(inputContent{markedInputText(req.System)}, responses.EasyInputMessageRoleSystem)}
	case req.System != "":
		params.Instructions = openai.String(req.System)
	}
	for _, m := range req.Messages {
		items, err := inputItems(m, d)
		if err != nil {
			return params, err
		}
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, items...)
	}
	for _, t := range req.Tools {
		parameters, err := t.parameters()
		if err != nil {
			return params, err
		}
		// This API takes a tool as strict unless it is told otherwise.
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: t.Name, Description: openai.String(t.Description), Parameters: parameters, Strict: openai.Bool(false),
		}})
	}
	switch {
	case req.Force != "":
		params.ToolChoice.OfFunctionTool = &responses.ToolChoiceFunctionParam{Name: req.Force}
	case len(req.Tools) > 0 && !d.noToolChoice:
		params.ToolChoice.OfToolChoiceMode = param.NewOpt(responses.ToolChoiceOptionsRequired)
	}
	if !d.noCacheKey {
		params.PromptCacheKey = openai.String(req.cacheKey())
	}
	if !d.noInclude {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if req.MaxOutput > 0 {
		const smallestCap = 16 // The API rejects less.
		params.MaxOutputTokens = openai.Int(int64(max(req.MaxOutput, smallestCap)))
	}
	return params, nil
}

type (
	inputItem    = responses.ResponseInputItemUnionParam
	inputContent = responses.ResponseInputMessageContentListParam
)

func inputItems(m Message, d dialect) ([]inputItem, error) {
	switch m.Role {
	case User:
		return []inputItem{userItem(m, d)}, nil
	case ToolResult:
		item := responses.ResponseInputItemParamOfFunctionCallOutput(m.Text)
		item.OfFunctionCallOutput.CallID = openai.String(m.CallID)
		return []inputItem{item}, nil
	case Assistant:
		return assistantItems(m)
	}
	return nil, fmt.Errorf("a message has the role %q", m.Role)
}

// messageItem spells out the item's type, which llama.cpp does not infer.
func messageItem[T string | inputContent](content T, role responses.EasyInputMessageRole) inputItem {
	item := responses.ResponseInputItemParamOfMessage(content, role)
	item.OfMessage.Type = responses.EasyInputMessageTypeMessage
	return item
}

func markedInputText(text string) responses.ResponseInputContentUnionParam {
	part := responses.ResponseInputContentParamOfInputText(text)
	part.OfInputText.PromptCacheBreakpoint = responses.NewResponseInputTextPromptCacheBreakpointParam()
	return part
}

func userItem(m Message, d dialect) inputItem {
	start, rest := m.split(d.marksPrefixes())
	if start == "" && len(m.Images) == 0 {
		return messageItem(rest, responses.EasyInputMessageRoleUser)
	}
	var parts inputContent
	if start != "" {
		parts = append(parts, markedInputText(start))
	}
	if rest != "" {
		parts = append(parts, responses.ResponseInputContentParamOfInputText(rest))
	}
	for _, image := range m.Images {
		parts = append(parts, responses.ResponseInputContentUnionParam{OfInputImage: &responses.ResponseInputImageParam{
			Detail: responses.ResponseInputImageDetailAuto, ImageURL: openai.String(image.dataURL()),
		}})
	}
	return messageItem(parts, responses.EasyInputMessageRoleUser)
}

func assistantItems(m Message) ([]inputItem, error) {
	var reasoning []json.RawMessage
	if len(m.Reasoning) > 0 {
		if err := json.Unmarshal(m.Reasoning, &reasoning); err != nil {
			return nil, fmt.Errorf("a message's reasoning is not as a reply gave it: %w", err)
		}
	}
	var items []inputItem
	for _, raw := range reasoning {
		items = append(items, inputItem{OfReasoning: new(param.Override[responses.ResponseReasoningItemParam](raw))})
	}
	parts := m.Parts
	if len(parts) == 0 && m.Text != "" {
		parts = []Part{{Text: m.Text}}
	}
	for _, part := range parts {
		item := messageItem(part.Text, responses.EasyInputMessageRoleAssistant)
		item.OfMessage.Phase = responses.EasyInputMessagePhase(part.Phase)
		items = append(items, item)
	}
	for _, call := range m.Calls {
		call = call.resendable()
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(call.Arguments, call.ID, call.Name))
	}
	return items, nil
}

// response is the part of a Responses answer that is read.
type response struct {
	Status     string
	Incomplete struct{ Reason string } `json:"incomplete_details"`
	Output     []outputItem
	Usage      struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached int `json:"cached_tokens"`
		} `json:"input_tokens_details"`
	}
}

type outputItem struct {
	Type      string
	ID        string
	CallID    string `json:"call_id"`
	Name      string
	Phase     string
	Arguments looseString
	Summary   json.RawMessage
	Encrypted string `json:"encrypted_content"`
	Content   []contentPart
}

type contentPart struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal,omitempty"`
}

// reasoningItem holds the fields of an output item that are valid as input.
type reasoningItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id,omitempty"`
	Summary   json.RawMessage `json:"summary"`
	Encrypted string          `json:"encrypted_content,omitempty"`
	Content   []contentPart   `json:"content,omitempty"`
}

func responsesReply(body []byte, maxOutput int) (Reply, error) {
	var answer response
	err := json.Unmarshal(body, &answer)
	incomplete := answer.Status == "incomplete"
	finished := answer.Status == "completed" || answer.Status == "" && len(answer.Output) > 0
	if err != nil || !finished && !incomplete {
		return Reply{}, notACompletion(body)
	}
	message, refused := outputMessage(answer.Output)
	reply := Reply{
		Message: message,
		Stop:    Done,
		Usage:   verdict.Usage{InputTokens: answer.Usage.Input, OutputTokens: answer.Usage.Output, CachedTokens: answer.Usage.Details.Cached},
	}
	switch {
	case refused, answer.Incomplete.Reason == "content_filter":
		reply.Stop = Refused
	// llama.cpp calls a reply that ran into the cap "completed".
	case incomplete, maxOutput > 0 && answer.Usage.Output >= maxOutput:
		reply.Stop = Truncated
	}
	return reply, nil
}

func outputMessage(output []outputItem) (m Message, refused bool) {
	var reasoning []reasoningItem
	for _, item := range output {
		switch item.Type {
		case "message":
			text := ""
			for _, part := range item.Content {
				text += part.Text + part.Refusal
				refused = refused || part.Type == "refusal"
			}
			if m.Text += text; text != "" {
				m.Parts = append(m.Parts, Part{Text: text, Phase: item.Phase})
			}
		case "function_call":
			m.Calls = append(m.Calls, Call{ID: item.CallID, Name: item.Name, Arguments: string(item.Arguments)})
		case "reasoning":
			// An item that is only an id refers to what the server was told not to store.
			if item.Encrypted == "" && len(item.Content) == 0 {
				continue
			}
			if len(item.Summary) == 0 || string(item.Summary) == "null" {
				item.Summary = json.RawMessage("[]")
			}
			reasoning = append(reasoning, reasoningItem{item.Type, item.ID, item.Summary, item.Encrypted, item.Content})
		}
	}
	if !slices.ContainsFunc(m.Parts, func(p Part) bool { return p.Phase != "" }) {
		m.Parts = nil
	}
	if len(reasoning) > 0 {
		m.Reasoning, _ = json.Marshal(reasoning) // It was decoded from JSON.
	}
	return m, refused
}
