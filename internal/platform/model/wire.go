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
	parameters, err := rawMembers(t.Schema)
	if err != nil {
		return nil, fmt.Errorf("the schema of tool %q is not a JSON object: %w", t.Name, err)
	}
	return parameters, nil
}

// rawMembers returns the members of a JSON object, each as a [json.RawMessage].
func rawMembers(object json.RawMessage) (map[string]any, error) {
	var raw map[string]json.RawMessage
	if err := json.Unmarshal(object, &raw); err != nil {
		return nil, err
	}
	members := make(map[string]any, len(raw))
	for name, value := range raw {
		members[name] = value
	}
	return members, nil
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

// sendable leaves out the empty messages. It joins a user's words to the tool result or
// the user message before them: Mistral rejects them as a turn of their own, and other
// servers then drop the earlier reasoning, which spoils their cache.
func sendable(messages []Message) []Message {
	var kept []Message
	for _, m := range messages {
		switch last := len(kept) - 1; {
		case m.isEmpty():
		case m.Role == User && len(m.Images) == 0 && last >= 0 && kept[last].Role != Assistant:
			kept[last].Text += "\n\n" + m.Text
		default:
			kept = append(kept, m)
		}
	}
	return kept
}

// split returns the start of the text that other conversations share, if it is to be
// marked, and the rest.
func (m Message) split(marked bool) (shared, rest string) {
	if !marked || m.Shared <= 0 || m.Shared > len(m.Text) {
		return "", m.Text
	}
	return m.Text[:m.Shared], m.Text[m.Shared:]
}

// cacheKey is the same for all requests with the same instructions and tools, which
// OpenAI then sends to the same cache.
func (r Request) cacheKey() string {
	sum := sha256.New()
	fmt.Fprint(sum, r.System)
	for _, t := range r.Tools {
		fmt.Fprint(sum, t.Name, string(t.Schema))
	}
	return fmt.Sprintf("skeptic-%.12x", sum.Sum(nil))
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
	r.Usage.CachedTokens = min(max(r.Usage.CachedTokens, 0), r.Usage.InputTokens)
	return r
}
