package model

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// looseString decodes a string, and any other value as its JSON text. Servers
// disagree on whether an error's code or a call's arguments are strings.
type looseString string

// UnmarshalJSON implements [json.Unmarshaler].
func (s *looseString) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = looseString(data)
	}
	return nil
}

func (i Image) dataURL() string {
	return "data:" + i.MediaType + ";base64," + base64.StdEncoding.EncodeToString(i.Data)
}

// parameters returns the schema as the SDK takes it. Its members stay raw, since
// a model writes properties in the order in which it sees them.
func (t Tool) parameters() (map[string]any, error) {
	if len(t.Schema) == 0 {
		return map[string]any{"type": "object", "properties": struct{}{}}, nil
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(t.Schema, &members); err != nil {
		return nil, fmt.Errorf("the schema of tool %q is not a JSON object: %w", t.Name, err)
	}
	parameters := make(map[string]any, len(members))
	for name, value := range members {
		parameters[name] = value
	}
	return parameters, nil
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// resendable returns a call in a form that servers accept in a later request. A server
// passes on a bad name or bad arguments from the model, but rejects them when they are
// sent back.
func (c Call) resendable() Call {
	const longestName = 64
	c.Name = notInName.ReplaceAllString(c.Name, "_")
	if c.Name = c.Name[:min(len(c.Name), longestName)]; c.Name == "" {
		c.Name = "unnamed"
	}
	switch arguments := strings.TrimSpace(c.Arguments); {
	case arguments == "":
		c.Arguments = "{}"
	case arguments[0] != '{' || !json.Valid([]byte(arguments)):
		quoted, _ := json.Marshal(c.Arguments) // A string always encodes.
		c.Arguments = `{"invalid_json":` + string(quoted) + `}`
	}
	return c
}

// isEmpty reports whether a server would reject m for saying nothing.
func (m Message) isEmpty() bool {
	return m.Role == Assistant && m.Text == "" && len(m.Calls) == 0
}

// finish supplies what the server left out of its reply to req.
func (r Reply) finish(req Request) Reply {
	r.Message.Role = Assistant
	taken := map[string]bool{"": true}
	for _, m := range req.Messages {
		for _, c := range m.Calls {
			taken[c.ID] = true
		}
	}
	for i := range r.Message.Calls {
		call := &r.Message.Calls[i]
		for n := 0; taken[call.ID]; n++ {
			// Nine letters and digits is the one form that every chat template takes.
			call.ID = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, len(req.Messages), i, n)))[:9]
		}
		taken[call.ID] = true
	}

	r.Usage.ModelCalls = 1
	if r.Usage.InputTokens <= 0 {
		r.Usage.InputTokens = req.Tokens()
	}
	if r.Usage.OutputTokens <= 0 {
		r.Usage.OutputTokens = r.Message.tokens()
	}
	return r
}
