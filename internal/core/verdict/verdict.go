// Package verdict holds skeptic's records and the rules that compute a verdict from
// them. Start with [Record] and [Findings.Decide] for an issue, and with [Contract]
// and [Ratification] for other work.
//
// The package does no I/O, reads no clock and imports nothing from this module, so
// workflow code may call all of it. The records' JSON names are a public
// interface: add fields freely, and rename none.
package verdict

import "encoding/json"

// Format is the version of the JSON records that this release writes.
const Format = 1

// Rules is the revision of the rules, and is part of every run's id. Raise it with
// any change to how a verdict is reached. Otherwise verdicts that were stored under
// the old rules would be returned as current.
const Rules = 2

// List is a slice that is encoded as [] when it is empty, never as null.
type List[T any] []T

// MarshalJSON implements [json.Marshaler].
func (l List[T]) MarshalJSON() ([]byte, error) {
	if l == nil {
		return []byte("[]"), nil
	}
	return json.Marshal([]T(l))
}

// Usage counts what a model was asked.
type Usage struct {
	ModelCalls   int `json:"model_calls"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// CachedTokens is the part of InputTokens that the server read from its prompt cache.
	CachedTokens int `json:"cached_tokens,omitempty"`
	// Blocked counts the calls that the provider refused under its content policy.
	Blocked int `json:"blocked,omitempty"`
	// Unanswered counts the questions to which the model gave no usable answer.
	Unanswered int `json:"unanswered,omitempty"`
}

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		u.ModelCalls + v.ModelCalls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens,
		u.CachedTokens + v.CachedTokens, u.Blocked + v.Blocked, u.Unanswered + v.Unanswered,
	}
}

// Tokens returns input and output tokens together.
func (u Usage) Tokens() int { return u.InputTokens + u.OutputTokens }
