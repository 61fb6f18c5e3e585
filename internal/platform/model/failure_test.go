package model_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

func failure(t *testing.T, client *model.Client, req model.Request) *model.Error {
	t.Helper()
	_, err := client.Complete(t.Context(), req)
	var failed *model.Error
	require.ErrorAs(t, err, &failed)
	return failed
}

// wrapped is a provider's error as OpenRouter passes it on.
func wrapped(raw string) modeltest.Response {
	return modeltest.Raw(400, fmt.Sprintf(`{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":%q}}}`, raw))
}

func TestFailuresAreClassifiedAndNeverRetried(t *testing.T) {
	cases := []struct {
		response modeltest.Response
		kind     model.ErrorKind
		says     string
	}{
		{modeltest.Quota(), model.Quota, "add credit"},
		{modeltest.Raw(429, `{"error":{"code":"project_spend_limit_exceeded"}}`), model.Quota, "spending limit"},
		{modeltest.RateLimit(0), model.RateLimited, "Rate limit reached"},
		{modeltest.Raw(429, `{"error":{"code":"rate_limit_exceeded","message":"Request too large for m"}}`), model.Overflow, "SKEPTIC_MODEL_CONTEXT"},
		{modeltest.Overflow(modeltest.OpenAI), model.Overflow, "SKEPTIC_MODEL_CONTEXT"},
		{modeltest.Overflow(modeltest.LlamaCpp), model.Overflow, "larger than the context"},
		{modeltest.Overflow(modeltest.Ollama), model.Overflow, "exceeds"},
		{modeltest.Overflow(modeltest.VLLM), model.Overflow, "HTTP 400: This model's maximum"},
		{modeltest.ServerError(500), model.Temporary, "HTTP 500"},
		{modeltest.Raw(502, "<html>\x1b[2JBad\ngateway"), model.Temporary, "Bad gateway"},
		{modeltest.Raw(408, ""), model.Temporary, "(HTTP 408)"},
		{modeltest.Response{Drop: true}, model.Temporary, "could not be reached"},
		{modeltest.Raw(200, "<html>Sign in</html>"), model.Temporary, "sent no completion"},
		{modeltest.Raw(200, `{}`), model.Temporary, "sent no completion"},
		{modeltest.Raw(200, `{"choices":[{}],"output":[]}`), model.Temporary, "sent no completion"},
		{modeltest.Raw(200, `{"status":"failed","error":{"code":"server_error","message":"oops"}}`), model.Temporary, "oops"},
		{modeltest.Raw(200, `{"error":{"type":"insufficient_quota"}}`), model.Quota, "add credit"},
		{modeltest.BadKey(), model.Rejected, "OPENAI_API_KEY"},
		{modeltest.Raw(401, strings.Repeat("x", 290)+"{key}"), model.Rejected, "[key]"},
		{modeltest.Raw(401, "Incorrect key: sk-secr****6789"), model.Rejected, "[key]"},
		{modeltest.UnknownModel(), model.Rejected, "SKEPTIC_MODEL and"},
		{modeltest.Raw(404, `{"error":"model 'm' not found"}`), model.Rejected, "HTTP 404: model 'm' not found"},
		{modeltest.Raw(404, "404 page not found"), model.Rejected, "/v1"},
		{modeltest.Raw(400, `[{"error":{"code":400,"message":"Please pass a valid API key"}}]`), model.Rejected, "(HTTP 400: Please pass a valid API key); set OPENAI_API_KEY"},
		{modeltest.Raw(400, `[{"error":{"message":"The input token count exceeds the maximum number of tokens allowed"}}]`), model.Overflow, "SKEPTIC_MODEL_CONTEXT"},
		{modeltest.Raw(400, `{"error":{"message":"input length and max_tokens exceed context limit: 188240 + 21333 > 200000"}}`), model.Overflow, "SKEPTIC_MODEL_CONTEXT"},
		{modeltest.Raw(400, `{"error":{"message":"Your credit balance is too low"}}`), model.Quota, "add credit"},
		{modeltest.Raw(404, `{"error":{"message":"No endpoints found that support tool use.","code":404}}`), model.Rejected, "has no tools"},
		{modeltest.Raw(200, `{"error":{"message":"Slow down","code":429}}`), model.RateLimited, "Slow down"},
		{wrapped(`{"error":{"code":"context_length_exceeded","message":"Too long."}}`), model.Overflow, "Provider returned error: Too long.)"},
		{wrapped(`{"error":{"code":400,"message":"Corrupted thought signature."}}`), model.Temporary, "Corrupted"},
		{wrapped(`no such {key}`), model.Rejected, "no such [key]"},
	}
	eachAPI(t, func(t *testing.T, api string) {
		for _, c := range cases {
			client, server := always(t, api, c.response)
			err := failure(t, client, question())
			require.Equal(t, c.kind, err.Kind, err.Message)
			require.Contains(t, err.Message, c.says)
			require.Contains(t, err.Message, `model "m"`)
			require.NotContains(t, err.Message, key[:4])
			require.NotContains(t, err.Message, "\x1b")
			require.Len(t, server.Requests(), 1)
		}
	})
}

func TestToolsThatNeedResponsesSaySo(t *testing.T) {
	client, _ := always(t, "chat", modeltest.Raw(400, `{"error":{"message":"Function tools with reasoning_effort are not supported"}}`))
	require.Contains(t, failure(t, client, question()).Message, "SKEPTIC_MODEL_API=responses")
}

func TestRetryAfter(t *testing.T) {
	for _, c := range []struct {
		header, value string
		want          time.Duration
	}{
		{"X-Other", "1", 7 * time.Second},
		{"Retry-After-Ms", "250", 250 * time.Millisecond},
		{"Retry-After", "1e99", 24 * time.Hour},
		{"Retry-After", "Fri, 01 Jan 2999 00:00:00 GMT", 24 * time.Hour},
		{"Retry-After", "-3", 0},
		{"Retry-After", "NaN", 0},
	} {
		response := modeltest.RateLimit(7 * time.Second)
		response.Fault.Header.Set(c.header, c.value)
		client, _ := always(t, "chat", response)
		require.Equal(t, c.want, failure(t, client, question()).RetryAfter, c.value)
	}
}

func TestMalformedConversationsAreRejected(t *testing.T) {
	call := model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "a", Name: "read", Arguments: "{}"}}}
	result := model.Message{Role: model.ToolResult, CallID: "a"}
	then := func(more ...model.Message) func(*model.Request) {
		return func(r *model.Request) { r.Messages = append(r.Messages, more...) }
	}
	cases := map[string]func(*model.Request){
		"no tool call found":   then(result),
		"no tool output found": then(call, model.Message{Role: model.User, Text: "Well?"}, result),
		"has the role":         then(model.Message{Text: "who?"}),
		"provide a model":      func(r *model.Request) { r.Model = "" },
		"does not match":       func(r *model.Request) { r.Tools[0].Name = "two words" },
		"of type object":       func(r *model.Request) { r.Tools[0].Schema = json.RawMessage(`{"type":"string"}`) },
		"not a JSON object":    func(r *model.Request) { r.Tools[0].Schema = json.RawMessage(`{`) },
	}
	eachAPI(t, func(t *testing.T, api string) {
		for says, spoil := range cases {
			client, _ := always(t, api, modeltest.Text("hi"))
			req := question()
			spoil(&req)
			err := failure(t, client, req)
			require.Equal(t, model.Rejected, err.Kind)
			require.Contains(t, err.Message, says)
		}
	})
}
