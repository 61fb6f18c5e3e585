package modeltest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/model"
)

// Response is what the server does with one request. The functions of this
// package return the usual ones.
type Response struct {
	Text string
	// Calls that have no ID are given one, unless OmitIDs is set.
	Calls   []model.Call
	OmitIDs bool
	// Stop is [model.Done] when empty. With [model.Refused], Text is the refusal.
	Stop model.Stop
	// Reasoning is sent by the Responses API only, and as encrypted content only
	// if the request asks for that.
	Reasoning string
	// Usage defaults to a token for every four bytes. OmitUsage sends none.
	Usage     verdict.Usage
	OmitUsage bool

	// Fault is sent in place of a completion.
	Fault *Fault
	// Hang sends nothing until the client gives up.
	Hang bool
	// Drop closes the connection without an answer.
	Drop bool
}

// Fault is an HTTP answer, sent as it is but for "{key}" in Body, which becomes
// the request's key.
type Fault struct {
	Status int
	Header http.Header
	Body   string
}

func (f Fault) write(w http.ResponseWriter, key string) {
	if json.Valid([]byte(f.Body)) {
		w.Header().Set("Content-Type", "application/json")
	}
	for name, values := range f.Header {
		w.Header()[name] = values
	}
	w.WriteHeader(f.Status)
	fmt.Fprint(w, strings.ReplaceAll(f.Body, "{key}", key))
}

// Text answers in words.
func Text(text string) Response { return Response{Text: text} }

// Call answers with one tool call. Arguments that are a string are sent as they
// are, broken or not; any other value is encoded as JSON.
func Call(name string, arguments any) Response { return Response{}.And(name, arguments) }

// And returns r with one more tool call, made as by [Call].
func (r Response) And(name string, arguments any) Response {
	text, ok := arguments.(string)
	if !ok {
		text = mustJSON(arguments)
	}
	r.Calls = append(r.Calls[:len(r.Calls):len(r.Calls)], model.Call{Name: name, Arguments: text})
	return r
}

// Refusal declines to answer.
func Refusal(why string) Response { return Response{Text: why, Stop: model.Refused} }

// Truncation answers with text that ends at the output cap.
func Truncation(text string) Response { return Response{Text: text, Stop: model.Truncated} }

// Hang never answers.
func Hang() Response { return Response{Hang: true} }

// Raw answers with any status and body.
func Raw(status int, body string) Response {
	return Response{Fault: &Fault{Status: status, Header: http.Header{}, Body: body}}
}

// Quota is OpenAI's permanent 429.
func Quota() Response {
	return apiError(http.StatusTooManyRequests, "insufficient_quota", "insufficient_quota", "You exceeded your current quota.")
}

// RateLimit is a passing 429, with Retry-After in whole seconds unless wait is 0.
func RateLimit(wait time.Duration) Response {
	r := apiError(http.StatusTooManyRequests, "requests", "rate_limit_exceeded", "Rate limit reached.")
	if wait > 0 {
		r.Fault.Header.Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
	}
	return r
}

// ServerError is a 5xx.
func ServerError(status int) Response {
	return apiError(status, "server_error", "", "The server had an error while processing your request.")
}

// BadKey is a 401 that echoes the key.
func BadKey() Response {
	return apiError(http.StatusUnauthorized, "invalid_request_error", "invalid_api_key", "Incorrect API key provided: {key}.")
}

// UnknownModel is the 404 for a model that the server does not have.
func UnknownModel() Response {
	return apiError(http.StatusNotFound, "invalid_request_error", "model_not_found", "The model does not exist.")
}

// Vendor is a kind of server.
type Vendor string

// The servers whose errors the fake can give.
const (
	OpenAI   Vendor = "OpenAI"
	LlamaCpp Vendor = "llama.cpp"
	Ollama   Vendor = "Ollama"
	VLLM     Vendor = "vLLM"
)

// Overflow is the vendor's answer to a request that does not fit the context.
func Overflow(vendor Vendor) Response {
	const status = http.StatusBadRequest
	switch vendor {
	case LlamaCpp:
		return Raw(status, `{"error":{"code":400,"type":"exceed_context_size_error","message":"the request is larger than the context"}}`)
	case Ollama:
		return apiError(status, "invalid_request_error", "", "the input length exceeds the context length")
	case VLLM:
		return Raw(status, `{"object":"error","code":400,"type":"BadRequestError","message":"This model's maximum context length is 4096 tokens."}`)
	}
	return apiError(status, "invalid_request_error", "context_length_exceeded", "Your input is too long for this model.")
}

func apiError(status int, typ, code, message string) Response {
	nullable := "null"
	if code != "" {
		nullable = mustJSON(code)
	}
	return Raw(status, fmt.Sprintf(`{"error":{"message":%s,"type":%s,"param":null,"code":%s}}`, mustJSON(message), mustJSON(typ), nullable))
}

func mustJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("modeltest: %v", err))
	}
	return string(data)
}

// calls returns the calls as they are sent in answer to the nth request.
func (r Response) calls(n int) []model.Call {
	calls := make([]model.Call, len(r.Calls))
	for i, c := range r.Calls {
		if c.ID == "" && !r.OmitIDs {
			c.ID = fmt.Sprintf("call_%06d_%d", n, i) // of one length, so that later requests cost the same whatever their turn
		}
		calls[i] = c
	}
	return calls
}

func (r Response) usage(e Exchange) verdict.Usage {
	if r.Usage != (verdict.Usage{}) {
		return r.Usage
	}
	written := len(r.Text)
	for _, c := range r.Calls {
		written += len(c.Name) + len(c.Arguments)
	}
	return verdict.Usage{InputTokens: len(e.Body) / 4, OutputTokens: written/4 + 1}
}
