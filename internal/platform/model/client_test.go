package model_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

const key = "secret-0123456789"

func question() model.Request {
	return model.Request{
		Model: "m", System: "Be brief.", MaxOutput: 500,
		Messages: []model.Message{{Role: model.User, Text: "What is in a.go?"}},
		Tools: []model.Tool{{
			Name: "read", Description: "Reads a file.",
			Schema: json.RawMessage(`{"properties":{"why":{"type":"string"},"path":{"type":"string"}},"type":"object"}`),
		}},
	}
}

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	t.Helper()
	for _, api := range []string{"chat", "responses"} {
		t.Run(api, func(t *testing.T) { test(t, api) })
	}
}

func always(t *testing.T, api string, r modeltest.Response) (*model.Client, *modeltest.Server) {
	t.Helper()
	server := modeltest.New(t, func(model.Request) modeltest.Response { return r })
	return connect(t, api, server), server
}

func connect(t *testing.T, api string, server *modeltest.Server) *model.Client {
	t.Helper()
	client, err := model.New(model.Options{BaseURL: server.URL(), APIKey: key, API: api})
	require.NoError(t, err)
	return client
}

// answered returns req with the reply and a result for each of its calls.
func answered(req model.Request, reply model.Reply) model.Request {
	req.Messages = append(req.Messages, reply.Message)
	for _, c := range reply.Message.Calls {
		req.Messages = append(req.Messages, model.Message{Role: model.ToolResult, CallID: c.ID})
	}
	return req
}

func throughJSON[T any](t *testing.T, value T) T {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	var back T
	require.NoError(t, json.Unmarshal(data, &back))
	return back
}

func parameters(t *testing.T, e modeltest.Exchange) map[string]string {
	t.Helper()
	var raw map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(e.Body, &raw))
	text := map[string]string{}
	for name, value := range raw {
		text[name] = string(value)
	}
	return text
}

func TestConversationArrivesAsItWasMeant(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		response := modeltest.Call("read", `{"path":"a.go"}`).And("read", `{"path":"<日本語>"}`)
		response.Text, response.Reasoning = "Looking.", "opaque<>"
		response.Usage = verdict.Usage{InputTokens: 70, OutputTokens: 9, CachedTokens: 64}
		client, server := always(t, api, response)
		req := question()
		req.Effort = "high"
		req.Messages[0].Images = []model.Image{{MediaType: "image/png", Data: []byte{0x89, 0, 0xff}}}

		reply, err := client.Complete(t.Context(), req)
		require.NoError(t, err)
		require.Equal(t, model.Done, reply.Stop)
		require.Equal(t, verdict.Usage{ModelCalls: 1, InputTokens: 70, OutputTokens: 9, CachedTokens: 64}, reply.Usage)
		require.Equal(t, "Looking.", reply.Message.Text)
		require.Equal(t, model.Call{ID: "call_000000_1", Name: "read", Arguments: `{"path":"<日本語>"}`}, reply.Message.Calls[1])
		require.Equal(t, api == "responses", strings.Contains(string(reply.Message.Reasoning), "opaque"))
		require.Equal(t, reply, throughJSON(t, reply))

		req = answered(req, reply)
		require.Equal(t, req, throughJSON(t, req))
		_, err = client.Complete(t.Context(), req)
		require.NoError(t, err)
		got := server.Requests()[1]
		require.Equal(t, req, got.Request)
		require.Equal(t, api, got.API)
		require.Equal(t, "Bearer "+key, got.Authorization)

		sent := parameters(t, got)
		require.Equal(t, `"required"`, sent["tool_choice"])
		require.Equal(t, map[string]string{"responses": "false"}[api], sent["store"])
		require.NotContains(t, sent, "response_format")
		require.Equal(t, api == "responses", strings.Contains(sent["tools"], `"strict":false`))
		require.Equal(t, "500", sent[map[string]string{"chat": "max_tokens", "responses": "max_output_tokens"}[api]])
	})
}

func TestStops(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		for _, response := range []modeltest.Response{modeltest.Refusal("No."), modeltest.Refusal(""), modeltest.Truncation("It i"), modeltest.Truncation("")} {
			client, _ := always(t, api, response)
			reply, err := client.Complete(t.Context(), model.Request{Model: "m", Messages: question().Messages})
			require.NoError(t, err)
			require.Equal(t, response.Stop, reply.Stop)
			require.Equal(t, response.Text, reply.Message.Text)
		}
	})
}

func TestReplyThatFillsTheCapIsTruncatedWhateverItsStatus(t *testing.T) {
	client, _ := always(t, "responses", modeltest.Response{Text: "It i", Usage: verdict.Usage{InputTokens: 1, OutputTokens: 500}})
	reply, err := client.Complete(t.Context(), question())
	require.NoError(t, err)
	require.Equal(t, model.Truncated, reply.Stop)
}

func TestBotchedTurnDoesNotSpoilTheNext(t *testing.T) {
	sameID := model.Call{ID: "1", Name: "read", Arguments: "{}"}
	cases := map[string]modeltest.Response{
		"broken arguments": modeltest.Call("read", `{"path": "a`).And("read", "").And("read", "[1]"),
		"broken names":     modeltest.Call("read<|channel|>", "{}").And("", "{}").And(strings.Repeat("x", 99), "{}"),
		"no ids":           {Calls: modeltest.Call("read", "{}").And("read", "{}").Calls, OmitIDs: true},
		"one id":           {Calls: []model.Call{sameID, sameID}},
		"only reasoning":   {Reasoning: "opaque", Stop: model.Truncated},
	}
	eachAPI(t, func(t *testing.T, api string) {
		for name, response := range cases {
			client, _ := always(t, api, response)
			req, ids := question(), map[string]bool{}
			for range 3 {
				reply, err := client.Complete(t.Context(), req)
				require.NoError(t, err, name)
				for i, c := range reply.Message.Calls {
					require.Equal(t, response.Calls[i].Arguments, c.Arguments, name)
					ids[c.ID] = true
				}
				req = answered(req, reply)
			}
			require.Len(t, ids, 3*len(response.Calls), name)
		}
	})
}

func TestMissingIDsAndUsageAreSuppliedTheSameEachTime(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		client, _ := always(t, api, modeltest.Response{Calls: modeltest.Call("read", "{}").Calls, OmitIDs: true, OmitUsage: true})
		first, err := client.Complete(t.Context(), question())
		require.NoError(t, err)
		second, err := client.Complete(t.Context(), question())
		require.NoError(t, err)
		require.Equal(t, first, second)
		require.NotEmpty(t, first.Message.Calls[0].ID)
		require.Equal(t, question().Tokens(), first.Usage.InputTokens)
		require.Positive(t, first.Usage.OutputTokens)
	})
}

func TestArgumentsGivenAsAnObject(t *testing.T) {
	client, _ := always(t, "chat", modeltest.Raw(200, `{"choices":[{"message":{"content":null,"tool_calls":[{"function":{"name":"read","arguments":{"path":"a"}}}]}}]}`))
	reply, err := client.Complete(t.Context(), question())
	require.NoError(t, err)
	require.Empty(t, reply.Message.Text)
	require.JSONEq(t, `{"path":"a"}`, reply.Message.Calls[0].Arguments)
}

func TestRejectedParameterIsDroppedAndRemembered(t *testing.T) {
	for api, rejected := range map[string][]string{"chat": {"tool_choice", "max_tokens"}, "responses": {"tool_choice", "include", "prompt_cache_key"}} {
		response := modeltest.Call("read", "{}")
		response.Reasoning = "opaque"
		client, server := always(t, api, response)
		server.RejectParameters(rejected...)
		reply, err := client.Complete(t.Context(), question())
		require.NoError(t, err)
		_, err = client.Complete(t.Context(), answered(question(), reply))
		require.NoError(t, err)
		requests := server.Requests()
		require.Len(t, requests, len(rejected)+2)
		require.Equal(t, 500, requests[len(requests)-1].Request.MaxOutput)
	}
}

func TestAdaptingEnds(t *testing.T) {
	// Responses stores by default, so "store" is never given up there.
	for api, rejected := range map[string][]string{"chat": {"max_tokens", "max_completion_tokens"}, "responses": {"store"}} {
		client, server := always(t, api, modeltest.Text("hi"))
		server.RejectParameters(rejected...)
		require.Equal(t, model.Rejected, failure(t, client, question()).Kind)
		require.LessOrEqual(t, len(server.Requests()), 2)
	}
}

func TestCancellingReturnsTheContextsError(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server := modeltest.New(t, func(model.Request) modeltest.Response {
			cancel()
			return modeltest.Hang()
		})
		_, err := connect(t, api, server).Complete(ctx, question())
		require.Equal(t, context.Canceled, err)
	})
}

func TestASlowModelNamesTheTimeout(t *testing.T) {
	server := modeltest.New(t, func(model.Request) modeltest.Response { return modeltest.Hang() })
	client, err := model.New(model.Options{BaseURL: server.URL(), Timeout: 50 * time.Millisecond})
	require.NoError(t, err)

	_, err = client.Complete(t.Context(), question())

	var failure *model.Error
	require.ErrorAs(t, err, &failure)
	require.Equal(t, model.Temporary, failure.Kind)
	require.Contains(t, failure.Message, "raise SKEPTIC_MODEL_TIMEOUT")
}

func TestRequestsOverlap(t *testing.T) {
	var arrived, finished sync.WaitGroup
	arrived.Add(3)
	server := modeltest.New(t, func(model.Request) modeltest.Response {
		arrived.Done()
		arrived.Wait()
		return modeltest.Text("hi")
	})
	client, errs := connect(t, "chat", server), make([]error, 3)
	for i := range errs {
		finished.Go(func() { _, errs[i] = client.Complete(t.Context(), question()) })
	}
	finished.Wait()
	require.Equal(t, make([]error, 3), errs)
	for _, a := range server.Requests() {
		for _, b := range server.Requests() {
			require.False(t, a.Start.After(b.End))
		}
	}
}

// redirect sends every request to a fake, whichever host it names.
type redirect struct{ to *url.URL }

func (r redirect) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.URL.Scheme, req.URL.Host = r.to.Scheme, r.to.Host
	return http.DefaultTransport.RoundTrip(req)
}

func TestOpenAIsVariablesGoOnlyToOpenAI(t *testing.T) {
	for _, name := range []string{"API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"} {
		t.Setenv("OPENAI_"+name, "from-env-"+name)
	}
	t.Setenv("OPENAI_CUSTOM_HEADERS", "X-Team: from-env-team")
	for _, c := range []struct {
		opts               model.Options
		api, auth, capName string
		fromEnv            []string
	}{
		{model.Options{APIKey: key + "\r\n"}, "responses", "Bearer " + key, "max_output_tokens", []string{"Openai-Organization", "Openai-Project", "X-Team"}},
		{model.Options{APIKey: key, API: "chat"}, "chat", "Bearer " + key, "max_completion_tokens", []string{"Openai-Organization", "Openai-Project", "X-Team"}},
		{model.Options{BaseURL: "https://api.openai.com.invalid/v1/"}, "chat", "", "max_tokens", nil},
		{model.Options{BaseURL: "http://local.invalid/v1", API: "responses"}, "responses", "", "max_output_tokens", nil},
	} {
		_, server := always(t, "", modeltest.Text("hi"))
		fake, err := url.Parse(server.URL())
		require.NoError(t, err)
		client, err := model.NewWithHTTPClient(c.opts, &http.Client{Transport: redirect{fake}})
		require.NoError(t, err)
		_, err = client.Complete(t.Context(), question())
		require.NoError(t, err)

		got := server.Requests()[0]
		require.Equal(t, c.api, got.API)
		require.Equal(t, c.auth, got.Authorization)
		require.Contains(t, parameters(t, got), c.capName)
		onlyForOpenAI := c.fromEnv != nil || c.api == "responses"
		for _, field := range []string{`"store":false`, `"prompt_cache_key"`, `"prompt_cache_breakpoint"`} {
			require.Equal(t, onlyForOpenAI, strings.Contains(string(got.Body), field), field)
		}
		var fromEnv []string
		for name := range got.Header {
			if strings.Contains(got.Header.Get(name), "from-env") {
				fromEnv = append(fromEnv, name)
			}
		}
		require.ElementsMatch(t, c.fromEnv, fromEnv)
	}
}

func TestBadOptionsNameTheSetting(t *testing.T) {
	for want, opts := range map[string]model.Options{
		"set OPENAI_API_KEY":   {},
		"OPENAI_BASE_URL is":   {BaseURL: "localhost:11434"},
		"SKEPTIC_MODEL_API":    {APIKey: key, API: "completions"},
		"OPENAI_API_KEY holds": {APIKey: key + "\nmore"},
		"unencrypted":          {APIKey: key, BaseURL: "http://api.openai.com/v1"},
	} {
		_, err := model.New(opts)
		require.ErrorContains(t, err, want)
		require.NotContains(t, err.Error(), key)
	}
}

func TestTokensCountEveryPart(t *testing.T) {
	long := strings.Repeat("word", 300)
	for name, req := range map[string]model.Request{
		"system":    {System: long},
		"schema":    {Tools: []model.Tool{{Schema: json.RawMessage(long)}}},
		"arguments": {Messages: []model.Message{{Calls: []model.Call{{Arguments: long}}}}},
		"image":     {Messages: []model.Message{{Images: []model.Image{{}}}}},
		"ideograph": {Messages: []model.Message{{Text: strings.Repeat("語", 350)}}},
	} {
		require.Greater(t, req.Tokens(), 350, name)
	}
}
