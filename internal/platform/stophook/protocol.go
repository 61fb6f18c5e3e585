// Package stophook speaks the protocol in which Claude Code and Codex ask whether an agent
// may stop, and edits the settings that register such a hook.
package stophook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// maxPayload allows for the agent's last message, which the payload holds.
const maxPayload = 64 << 20

// Payload is what skeptic reads of a Stop or SubagentStop event. It has no place for the
// transcript or the agent's last message.
type Payload struct {
	// Dir is where the agent is, anywhere in its work tree.
	Dir string `json:"cwd"`
	// Agent is set for a subagent.
	Agent string `json:"agent_id"`
}

// Read reads a payload. An empty one stands for the current folder.
func Read(r io.Reader) (p Payload, err error) {
	text, err := textfile.ReadAll("the hook's payload", r, maxPayload)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return p, err
	}
	if err := json.Unmarshal(text, &p); err != nil {
		return p, fmt.Errorf("standard input is not a Stop hook's payload (%w); give a JSON object with cwd", err)
	}
	return p, nil
}

// Answer is a hook's answer. The zero value lets the agent stop, and is not printed.
type Answer struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// ForOwner is shown to the person, and not to the agent.
	ForOwner string `json:"systemMessage,omitempty"`
}

// Block has the agent go on, with reason as its next prompt.
func Block(reason string) Answer { return Answer{Decision: "block", Reason: reason} }

// Write prints the answer.
func (a Answer) Write(w io.Writer) error {
	if a == (Answer{}) {
		return nil
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(a)
}
