// Package model asks a language model for one reply, over OpenAI's Responses
// API or over the Chat Completions API that most other servers speak. Start at
// [Client.Complete].
//
// It never retries a failure. It says what kind of failure it was, in an
// [*Error], and leaves the waiting to the caller. Requests and replies are plain
// values that survive encoding/json, so they can be hashed and stored.
package model

import (
	"context"
	"encoding/json"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Completer answers one request.
type Completer interface {
	// Complete returns the model's reply. It fails with ctx.Err() once ctx is
	// done, and otherwise with an [*Error].
	Complete(ctx context.Context, req Request) (Reply, error)
}

// Request is a whole conversation so far; the server keeps nothing of it.
type Request struct {
	Model    string    `json:"model"`
	System   string    `json:"system,omitempty"`
	Messages []Message `json:"messages,omitempty"`
	// Tools are offered with the demand that one be called. Some servers ignore
	// the demand and the schemas, so the caller validates every reply.
	Tools []Tool `json:"tools,omitempty"`
	// Force names the one tool that may be called. The others are still sent where the
	// server can be told that, because its prompt cache covers the tools.
	Force string `json:"force,omitempty"`
	// MaxOutput caps the reply in tokens, reasoning included. 0 sets no cap.
	MaxOutput int `json:"max_output,omitempty"`
	// Effort says how long to reason, in the server's own word. Empty leaves it to the server.
	Effort string `json:"effort,omitempty"`
}

// Role says who a message is from.
type Role string

// The roles.
const (
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one turn of a conversation.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Shared is how many bytes at the start of a [User] message's text other conversations
	// have too. Some servers cache such a prefix only if its end is marked.
	Shared int `json:"shared,omitempty"`
	// Images go with a [User] message.
	Images []Image `json:"images,omitempty"`
	// Calls are the tools that an [Assistant] message asks for. Each needs a
	// [ToolResult] before any other message follows.
	Calls []Call `json:"calls,omitempty"`
	// CallID is the call that a [ToolResult] answers.
	CallID string `json:"call_id,omitempty"`
	// Reasoning is opaque. The Responses API needs it back with the [Assistant]
	// message that it came in.
	Reasoning json.RawMessage `json:"reasoning,omitempty"`
	// Parts divide Text, if the Responses API gave it in phases. They are sent in its place.
	Parts []Part `json:"parts,omitempty"`
	// State is opaque. It holds the fields that a Chat Completions server needs back
	// with the [Assistant] message that they came in.
	State json.RawMessage `json:"state,omitempty"`
}

// Part is a piece of an [Assistant] message's text.
type Part struct {
	Text string `json:"text"`
	// Phase tells a remark on the way from the final answer.
	Phase string `json:"phase,omitempty"`
}

// Image is a picture that is sent inline.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// Tool is a function that the model may call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is the JSON Schema of the arguments, an object.
	Schema json.RawMessage `json:"schema,omitempty"`
}

// Call is the model's request to run a tool.
type Call struct {
	// ID is never empty in a reply, and is unique within the conversation.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is what the model wrote, which may not be valid JSON.
	Arguments string `json:"arguments"`
	// State is as in [Message].
	State json.RawMessage `json:"state,omitempty"`
}

// Stop says why a reply ended.
type Stop string

// The ways in which a reply ends.
const (
	Done      Stop = "done"      // with an answer, or with calls
	Truncated Stop = "truncated" // at the output cap
	Refused   Stop = "refused"   // the model or a filter declined; the text may say why
)

// Reply is the answer to one request.
type Reply struct {
	// Message is from the [Assistant], ready to append to the conversation.
	Message Message `json:"message"`
	Stop    Stop    `json:"stop"`
	// Usage counts one call. Its tokens are estimated if the server gave none.
	Usage verdict.Usage `json:"usage"`
}

// ErrorKind says what to do about a failure.
type ErrorKind string

// The kinds of failure.
const (
	// Temporary: a 5xx, a timeout, a broken connection, or a 200 that holds no
	// completion. Try again.
	Temporary ErrorKind = "temporary"
	// RateLimited: try again, after RetryAfter if that is set.
	RateLimited ErrorKind = "rate-limited"
	// Quota: the account cannot pay. Waiting does not help.
	Quota ErrorKind = "quota"
	// Overflow: the request does not fit the model's context. Send less.
	Overflow ErrorKind = "overflow"
	// Rejected: a bad key, an unknown model or another fault in the settings.
	Rejected ErrorKind = "rejected"
)

// Error is a request that got no reply.
type Error struct {
	Kind ErrorKind
	// RetryAfter is how long the server asked to be left alone, or 0.
	RetryAfter time.Duration
	// Message names the model, the cause and the remedy. It never holds the key.
	Message string
}

// Error returns the message.
func (e *Error) Error() string { return e.Message }
