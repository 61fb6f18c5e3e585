package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// Providers returns a profile of each hosted service. Where a service's models differ,
// its profile is as strict as the strictest.
func Providers() []Provider {
	return []Provider{OpenAIChat(), OpenAIResponses(), Azure(), Gemini(), DeepSeek(), OpenRouter(), Mistral(), Anthropic()}
}

// usual are the parameters of Chat Completions that every service knows.
var usual = []string{"model", "messages", "tools", "tool_choice", "max_tokens", "reasoning_effort"}

func openAIRules() []rule {
	return []rule{
		only(badRequest, "Unknown parameter: '%s'.", append([]string{
			"max_completion_tokens", "store", "prompt_cache_key", "input", "instructions", "include", "reasoning", "max_output_tokens",
		}, usual...)...),
		when(func(r request) bool { return r.has("max_tokens") },
			badRequest("Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")),
		// OpenAI takes this, but its answers get worse. The fake can only show that by failing.
		when(func(r request) bool {
			return slices.ContainsFunc(r.input, func(it item) bool { return it.Role == "assistant" && it.Phase == "" })
		}, badRequest("An assistant message has lost its phase.")),
	}
}

// OpenAIChat is a model from before GPT-5.6, through Chat Completions.
func OpenAIChat() Provider {
	return Provider{
		Name: "OpenAI chat", API: "chat", cache: byBlocks,
		Blocks: apiError(http.StatusBadRequest, "invalid_request_error", "invalid_prompt", "Your prompt was flagged as potentially violating our usage policy."),
		rules: append(openAIRules(),
			when(request.hasBreakpoint, badRequest("prompt_cache_breakpoint is not supported on this model")),
			ceiling(16384, badRequest, "max_tokens is too large: %d. This model supports at most %d completion tokens.")),
	}
}

// OpenAIResponses is GPT-5.6 or later, which takes tools only through Responses.
func OpenAIResponses() Provider {
	return Provider{
		Name: "OpenAI Responses", API: "responses", cache: byBreakpoints,
		Blocks: apiError(http.StatusBadRequest, "invalid_request", "cyber_policy", "This request has been flagged for potentially high-risk cyber activity."),
		rules: append(openAIRules(), when(func(r request) bool { return r.API == "chat" && r.has("tools") },
			badRequest("Function tools with reasoning_effort are not supported for this model in /v1/chat/completions. Please use /v1/responses instead."))),
	}
}

// Azure is such a model at Azure's /openai/v1, with no API named.
func Azure() Provider {
	p := OpenAIResponses()
	p.Name, p.API = "Azure", ""
	p.Blocks = Raw(http.StatusBadRequest, `{"error":{"message":"The response was filtered due to the prompt triggering Azure OpenAI's content management policy.",`+
		`"type":null,"param":"prompt","code":"content_filter","status":400,"innererror":{"code":"ResponsibleAIPolicyViolation"}}}`)
	return p
}

func googleError(message string) string {
	return fmt.Sprintf(`{"error":{"code":400,"message":%s,"status":"INVALID_ARGUMENT"}}`, mustJSON(message))
}

const unsigned = "Function call is missing a thought_signature in functionCall parts."

// Gemini is Gemini 3 at Google's compatible endpoint.
func Gemini() Provider {
	fail := func(message string) *Fault { return Raw(http.StatusBadRequest, "["+googleError(message)+"]").Fault }
	return Provider{
		Name: "Gemini", cache: byBlocks,
		Blocks: Raw(http.StatusOK, `{"choices":[{"finish_reason":"content_filter: PROHIBITED_CONTENT","index":0}]}`),
		sign: func(id string) (message, call state) {
			return state{}, state{ExtraContent: fmt.Appendf(nil, `{"google":{"thought_signature":"c2ln+/%s=="}}`, id)}
		},
		rules: []rule{
			only(fail, `Invalid JSON payload received. Unknown name "%s": Cannot find field.`, append([]string{"max_completion_tokens"}, usual...)...),
			signed(fail(unsigned)),
		},
	}
}

// DeepSeek is a model in thinking mode, which is the default. Its reasoning is sometimes empty.
func DeepSeek() Provider {
	return Provider{
		Name: "DeepSeek", cache: byBlocks,
		Blocks: Response{Fault: badRequest("Content Exists Risk")},
		sign: func(id string) (message, call state) {
			thought := ""
			if strings.ContainsAny(id, "1357") {
				thought = "If a < b, I must read on: " + id
			}
			return state{ReasoningContent: json.RawMessage(mustJSON(thought))}, state{}
		},
		rules: []rule{
			when(request.demandsACall, badRequest("Thinking mode does not support this tool_choice")),
			signed(badRequest("The `reasoning_content` in the thinking mode must be passed back to the API.")),
			ceiling(8192, badRequest, "Invalid max_tokens value, the valid range of max_tokens is [1, %[2]d]"),
		},
	}
}

// OpenRouter is Gemini 3 through OpenRouter, at a host that takes no choice of tool.
func OpenRouter() Provider {
	return Provider{
		Name: "OpenRouter", cache: byBlocks,
		Blocks: Raw(http.StatusForbidden, `{"error":{"message":"This model requires moderation. Your input was flagged for \"illicit\"","code":403,"metadata":{"reasons":["illicit"]}}}`),
		sign: func(id string) (message, call state) {
			return state{ReasoningDetails: fmt.Appendf(nil, `[{"type":"reasoning.encrypted","data":"c2ln","id":%q,"format":"google-gemini-v1","index":0}]`, id)}, state{}
		},
		rules: []rule{
			when(request.demandsACall, Raw(http.StatusNotFound, `{"error":{"message":"No endpoints found that support the provided 'tool_choice' value.","code":404}}`).Fault),
			signed(Raw(http.StatusBadRequest, fmt.Sprintf(`{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":%s}}}`, mustJSON(googleError(unsigned)))).Fault),
		},
	}
}

var shortID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)

// Mistral is one of Mistral's older servers.
func Mistral() Provider {
	extra := func(name string) *Fault {
		return Raw(http.StatusUnprocessableEntity, fmt.Sprintf(`{"object":"error","message":{"detail":[{"type":"extra_forbidden","loc":["body",%q],`+
			`"msg":"Extra inputs are not permitted"}]},"type":"invalid_request_error","param":null,"code":null}`, name)).Fault
	}
	fail := func(typ, message string) *Fault {
		return Raw(http.StatusBadRequest, fmt.Sprintf(`{"object":"error","message":%q,"type":%q,"param":null,"code":"3230"}`, message, typ)).Fault
	}
	return Provider{
		Name: "Mistral", shortIDs: true, Blocks: Refusal(""),
		rules: []rule{
			only(extra, "%s", usual...),
			when(request.hasState, extra("reasoning_content")),
			when(request.hasUserAfterTool, fail("invalid_request_message_order", "Unexpected role 'user' after role 'tool'")),
			when(func(r request) bool {
				return slices.ContainsFunc(r.chat, func(m chatMessage) bool { return m.Role == "tool" && !shortID.MatchString(m.ToolCallID) })
			}, fail("invalid_function_call", "Tool call id must be a-z, A-Z, 0-9, with a length of 9.")),
		},
	}
}

// Anthropic is Anthropic's compatibility layer, which ignores the parameters that it lacks.
func Anthropic() Provider {
	return Provider{
		Name: "Anthropic", Blocks: Refusal(""),
		rules: []rule{
			when(request.demandsACall, badRequest(`tool_choice: type "tool" and "any" are not supported for this model.`)),
			ceiling(8192, badRequest, "max_tokens: %d > %d, which is the maximum allowed number of output tokens for claude-3-5-haiku-20241022"),
		},
	}
}
