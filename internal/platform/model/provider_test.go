package model_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
	"github.com/skeptic/skeptic/internal/platform/model/modeltest"
)

func asProvider(t *testing.T, p modeltest.Provider, r modeltest.Response) (*model.Client, *modeltest.Server) {
	t.Helper()
	server := p.Start(t, func(model.Request) modeltest.Response { return r })
	return connect(t, p.API, server), server
}

// withAnswer returns the question with a second tool.
func withAnswer() model.Request {
	req := question()
	req.Tools = append(req.Tools, model.Tool{Name: "answer"})
	return req
}

func lastRequest(server *modeltest.Server) modeltest.Exchange {
	all := server.Requests()
	return all[len(all)-1]
}

func TestEveryProviderTakesAWholeConversation(t *testing.T) {
	response := modeltest.Call("read", "{}").And("read", "{}")
	response.Text, response.Reasoning = "Looking.", "opaque"
	for _, p := range modeltest.Providers() {
		t.Run(p.Name, func(t *testing.T) {
			client, server := asProvider(t, p, response)
			req := withAnswer()
			req.MaxOutput, req.Messages[0].Shared = 32_000, 4
			learning := 0
			for turn := range 8 {
				reply, err := client.Complete(t.Context(), req)
				require.NoError(t, err)
				if req = answered(req, throughJSON(t, reply)); turn == 0 {
					learning = len(server.Requests()) - 1
				}
			}
			// An empty reply is not sent back, so these words follow a tool's result.
			req.Messages = append(req.Messages, model.Message{Role: model.Assistant}, model.Message{Role: model.User, Text: "Answer now."})
			req.Force = "answer"

			_, err := client.Complete(t.Context(), req)

			require.NoError(t, err)
			require.Len(t, server.Requests(), learning+9, "only the first turn is ever rejected")
			got := lastRequest(server).Request
			require.Contains(t, got.Messages[len(got.Messages)-1].Text, "Answer now.")
			require.True(t, got.Force == "answer" && len(got.Tools) == 2 || got.Force == "" && len(got.Tools) == 1, "only the answer can be called")
			require.Contains(t, []int{32_000, 16_384, 8_192}, got.MaxOutput)
		})
	}
}

func TestTheProfilesRejectWhatTheirProvidersDo(t *testing.T) {
	const (
		user = `{"role":"user","content":"hi"}`
		tool = `,"tools":[{"type":"function","function":{"name":"read","parameters":{"type":"object"}}}]`
	)
	turn := func(id, extra string) string {
		return fmt.Sprintf(`%s,{"role":"assistant"%s,"tool_calls":[{"id":%q,"function":{"name":"read","arguments":"{}"}}]},{"role":"tool","tool_call_id":%[3]q}`, user, extra, id)
	}
	for _, c := range []struct {
		provider             modeltest.Provider
		messages, parameters string
		status               int
		says                 string
	}{
		{modeltest.OpenAIChat(), user, `,"max_tokens":9`, 400, "max_completion_tokens"},
		{modeltest.OpenAIChat(), user, `,"max_completion_tokens":32000`, 400, "at most 16384"},
		{modeltest.OpenAIResponses(), user, tool, 400, "v1/responses"},
		{modeltest.Azure(), user, tool, 400, "v1/responses"},
		{modeltest.Gemini(), user, `,"store":false`, 400, `[{"error"`},
		{modeltest.Gemini(), turn("a", ""), "", 400, "thought_signature"},
		{modeltest.DeepSeek(), turn("a", ""), "", 400, "reasoning_content"},
		{modeltest.DeepSeek(), turn("a", `,"reasoning_content":""`), "", 200, ""},
		{modeltest.DeepSeek(), user, tool + `,"tool_choice":"required"`, 400, "tool_choice"},
		{modeltest.OpenRouter(), turn("a", ""), "", 400, `"raw"`},
		{modeltest.OpenRouter(), user, tool + `,"tool_choice":"required"`, 404, "tool_choice"},
		{modeltest.Mistral(), user, `,"store":false`, 422, "store"},
		{modeltest.Mistral(), turn("abcdefghi", `,"reasoning_content":""`), "", 422, "reasoning_content"},
		{modeltest.Mistral(), turn("abcdefghi", "") + "," + user, "", 400, "message_order"},
		{modeltest.Mistral(), turn("a", ""), "", 400, "length of 9"},
		{modeltest.Anthropic(), user, `,"store":false,"reasoning_effort":"high"`, 200, ""},
		{modeltest.Anthropic(), user, tool + `,"tool_choice":"required"`, 400, "tool_choice"},
	} {
		_, server := asProvider(t, c.provider, modeltest.Text("hi"))
		res, err := http.Post(server.URL()+"/chat/completions", "application/json", strings.NewReader(`{"model":"m","messages":[`+c.messages+`]`+c.parameters+`}`))
		require.NoError(t, err)
		body, err := io.ReadAll(res.Body)
		require.NoError(t, err)
		require.NoError(t, res.Body.Close())
		require.Equal(t, c.status, res.StatusCode, "%s: %s", c.provider.Name, body)
		require.Contains(t, string(body), c.says)
	}
}

func TestAContentPolicyIsARefusal(t *testing.T) {
	for _, p := range modeltest.Providers() {
		client, _ := asProvider(t, p, p.Blocks)
		reply, err := client.Complete(t.Context(), question())
		require.NoError(t, err, p.Name)
		require.Equal(t, model.Refused, reply.Stop, p.Name)
	}
	for _, code := range []string{"cyber_policy", "bio_policy", "invalid_prompt", "misalignment_policy_violation"} {
		body := `{"status":"failed","error":{"code":"` + code + `","message":"Not with {key}."}}`
		for _, response := range []modeltest.Response{modeltest.Raw(200, body), modeltest.Raw(400, body), wrapped(body)} {
			client, _ := always(t, "responses", response)
			reply, err := client.Complete(t.Context(), question())
			require.NoError(t, err, code)
			require.Equal(t, verdict.Usage{ModelCalls: 1, Blocked: 1}, reply.Usage)
			require.Contains(t, reply.Message.Text, "Not with [key].")
		}
	}
}

// resent returns the assistant's message as it goes back after a chat reply that held it.
func resent(t *testing.T, message string) string {
	t.Helper()
	client, server := always(t, "chat", modeltest.Raw(200, `{"choices":[{"message":`+message+`}]}`))
	reply, err := client.Complete(t.Context(), question())
	require.NoError(t, err)
	require.Equal(t, "Hi.", reply.Message.Text)
	_, _ = client.Complete(t.Context(), answered(question(), reply)) // The plain fake may reject it.
	var sent struct{ Messages []json.RawMessage }
	require.NoError(t, json.Unmarshal(lastRequest(server).Body, &sent))
	return string(sent.Messages[2])
}

func TestReasoningGoesBackAsItCame(t *testing.T) {
	for _, message := range []string{
		`{"role":"assistant","content":"Hi."}`,
		`{"role":"assistant","content":"Hi.","reasoning_content":""}`,
		`{"role":"assistant","content":"Hi.","reasoning_details":[]}`,
		`{"role":"assistant","content":"Hi.","extra_content":{"google":{"thought_signature":"a+/="}}}`,
		`{"role":"assistant","content":[{"type":"thinking","thinking":[{"type":"text","text":"{Hm}"}]},{"type":"text","text":"Hi."}]}`,
	} {
		require.JSONEq(t, message, resent(t, message))
	}
	require.JSONEq(t, `{"role":"assistant","content":"Hi."}`, resent(t, `{"content":"Hi.","reasoning_content":null}`))
}

func TestReasoningThatTheServerWillNotTakeBackIsLeftOut(t *testing.T) {
	client, _ := asProvider(t, modeltest.Mistral(), modeltest.Text("hi"))
	req := question()
	req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: "Hi.", State: json.RawMessage(`{"reasoning_content":"Hm."}`)}, req.Messages[0])
	_, err := client.Complete(t.Context(), req)
	require.NoError(t, err)
}

func TestEachMessageKeepsItsPhase(t *testing.T) {
	message := `{"type":"message","phase":%q,"content":[{"type":"output_text","text":%q}]}`
	client, server := always(t, "responses", modeltest.Raw(200,
		`{"status":"completed","output":[`+fmt.Sprintf(message, "commentary", "Looking. ")+","+fmt.Sprintf(message, "final_answer", "Done.")+`]}`))
	reply, err := client.Complete(t.Context(), question())
	require.NoError(t, err)
	require.Equal(t, "Looking. Done.", reply.Message.Text)

	_, err = client.Complete(t.Context(), answered(question(), throughJSON(t, reply)))

	require.NoError(t, err)
	require.Equal(t, []model.Part{{Text: "Looking. ", Phase: "commentary"}, {Text: "Done.", Phase: "final_answer"}}, lastRequest(server).Request.Messages[1].Parts)
}

func TestUsageInOtherProvidersWords(t *testing.T) {
	client, _ := always(t, "chat", modeltest.Raw(200,
		`{"choices":[{"message":{"content":"hi"}}],"usage":{"prompt_tokens":100,"completion_tokens":5,"total_tokens":150,"prompt_cache_hit_tokens":64}}`))
	reply, err := client.Complete(t.Context(), question())
	require.NoError(t, err)
	require.Equal(t, verdict.Usage{ModelCalls: 1, InputTokens: 100, OutputTokens: 50, CachedTokens: 64}, reply.Usage)
}

func TestLlamaCppGetsOnlyTheToolThatItMustCall(t *testing.T) {
	client, server := always(t, "chat", modeltest.Raw(200, `{"choices":[{"message":{"content":"hi"}}],"timings":{"prompt_n":9}}`))
	req := withAnswer()
	for _, force := range []string{"", "answer"} {
		req.Force = force
		_, err := client.Complete(t.Context(), req)
		require.NoError(t, err)
	}
	require.Len(t, lastRequest(server).Request.Tools, 1)
	require.Equal(t, `"required"`, parameters(t, lastRequest(server))["tool_choice"])
}

func TestSettingsThatTheServerRejectsAreNamed(t *testing.T) {
	req := question()
	req.Effort = "max"
	client, server := always(t, "chat", modeltest.Text("hi"))
	server.RejectParameters("reasoning_effort")
	require.Contains(t, failure(t, client, req).Message, "SKEPTIC_MODEL_EFFORT")

	client, _ = always(t, "chat", modeltest.Raw(400, `{"error":"max_tokens is too large"}`))
	require.Contains(t, failure(t, client, req).Message, "SKEPTIC_MODEL_OUTPUT")

	chosen := modeltest.Azure()
	chosen.API = "chat"
	client, _ = asProvider(t, chosen, modeltest.Text("hi"))
	require.Contains(t, failure(t, client, req).Message, "SKEPTIC_MODEL_API=responses")
}
