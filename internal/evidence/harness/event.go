package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Project stands, in a payload, for the checkout's absolute path.
const Project = "{project}"

// event is what the agent does at one point of its work.
type event struct {
	// defaults is a JSON object of the fields that are always sent. A null must be given.
	defaults string
	optional []string
	// matched is the field that matchers are compared with, if they are.
	matched string
	// unblockable is set where exit code 2 is only an error.
	unblockable bool
	// context is set where plain output goes to the model.
	context bool
}

const toolCall = `"tool_name":null,"tool_input":null,"tool_use_id":"toolu_01"`

var events = map[string]event{
	"PreToolUse":         {defaults: `{` + toolCall + `}`, matched: "tool_name"},
	"PostToolUse":        {defaults: `{` + toolCall + `,"tool_response":{}}`, matched: "tool_name"},
	"PostToolUseFailure": {defaults: `{` + toolCall + `,"error":null,"is_interrupt":false}`, matched: "tool_name"},
	"PermissionRequest":  {defaults: `{"tool_name":null,"tool_input":null}`, optional: []string{"permission_suggestions"}, matched: "tool_name"},
	"UserPromptSubmit":   {defaults: `{"prompt":null}`, context: true},
	"Notification":       {defaults: `{"message":null,"notification_type":"permission_prompt"}`, optional: []string{"title"}, matched: "notification_type", unblockable: true},
	"Stop":               {defaults: `{"stop_hook_active":false,"last_assistant_message":""}`},
	"SubagentStart":      {defaults: `{"agent_id":"agent-01","agent_type":"general-purpose"}`, matched: "agent_type", unblockable: true},
	"SubagentStop": {
		defaults: `{"stop_hook_active":false,"last_assistant_message":"","agent_id":"agent-01","agent_type":"general-purpose","agent_transcript_path":""}`,
		matched:  "agent_type",
	},
	"PreCompact":   {defaults: `{"trigger":"auto","custom_instructions":""}`, matched: "trigger"},
	"PostCompact":  {defaults: `{"trigger":"auto","compact_summary":""}`, matched: "trigger", unblockable: true},
	"Setup":        {defaults: `{"trigger":"init"}`, matched: "trigger", unblockable: true},
	"SessionStart": {defaults: `{"source":"startup"}`, optional: []string{"model"}, matched: "source", unblockable: true, context: true},
	"SessionEnd":   {defaults: `{"reason":"other"}`, matched: "reason", unblockable: true},
}

// anyEvent has the fields that may come with every event.
var anyEvent = []string{"session_id", "transcript_path", "cwd", "permission_mode", "hook_event_name", "agent_id", "agent_type"}

// Payload is what a hook reads, by field. The fields differ with the event and the tool.
type Payload map[string]json.RawMessage

func (e event) fields() Payload {
	p := Payload{}
	_ = json.Unmarshal([]byte(e.defaults), &p) // an unknown event has none
	return p
}

// Fields lists an event's own fields. It is empty for an event that skeptic does not know.
func Fields(name string) []string {
	return append(slices.Sorted(maps.Keys(events[name].fields())), events[name].optional...)
}

// NewPayload completes the fields that a claim gives, for a checkout and a transcript at those
// paths. The error says how given differs from what the agent would send.
func NewPayload(name, given, project, transcript string) (Payload, error) {
	own, known := Payload{}, Fields(name)
	if strings.TrimSpace(given) != "" && json.Unmarshal([]byte(strings.ReplaceAll(given, Project, project)), &own) != nil {
		return nil, errors.New("a payload must be one JSON object")
	}
	p := events[name].fields()
	p.set("session_id", "00000000-0000-4000-8000-000000000001")
	p.set("permission_mode", "default")
	for _, field := range slices.Sorted(maps.Keys(own)) {
		if len(known) > 0 && !slices.Contains(known, field) && !slices.Contains(anyEvent, field) {
			return nil, fmt.Errorf("the agent sends no %q with %s; its own fields are %s", verdict.Clip(field, 40), name, strings.Join(known, ", "))
		}
		p[field] = own[field]
	}
	for _, field := range known {
		if string(p[field]) == "null" {
			return nil, fmt.Errorf("a payload of %s needs %s", name, field)
		}
	}
	p.set("hook_event_name", name)
	p.set("cwd", project)
	p.set("transcript_path", transcript)
	if _, ok := p["agent_transcript_path"]; ok {
		p.set("agent_transcript_path", transcript)
	}
	return p, p.anchor(project)
}

// anchor makes the path of a tool's file absolute, as the agent's always is.
func (p Payload) anchor(project string) error {
	var input Payload
	if p["tool_input"] == nil {
		return nil
	}
	if json.Unmarshal(p["tool_input"], &input) != nil {
		return errors.New("tool_input must be a JSON object")
	}
	for _, field := range []string{"file_path", "notebook_path"} {
		if name := input.text(field); name != "" && !path.IsAbs(name) && !strings.Contains(name, `:\`) {
			input.set(field, project+"/"+name)
			p["tool_input"] = encode(input)
		}
	}
	return nil
}

func (p Payload) set(field, text string) { p[field] = encode(text) }

func (p Payload) text(field string) (text string) {
	_ = json.Unmarshal(p[field], &text) // anything else counts as empty
	return text
}

// String returns the payload on one line, as the agent writes it.
func (p Payload) String() string { return string(encode(p)) }

// encode leaves <, > and & as they are, since hooks search the raw text for them.
func encode[T string | Payload](value T) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // all of it was decoded before
	return bytes.TrimSpace(out.Bytes())
}

var plainNames = regexp.MustCompile(`^[\w|]+$`)

// Starts reports whether the agent starts a hook for a payload. The error is about a matcher
// that only the agent can read.
func Starts(h verdict.Hook, p Payload) (starts bool, err error) {
	e, known := events[h.Event]
	for _, matcher := range h.Matchers {
		if matcher == "" || matcher == "*" || known && e.matched == "" {
			return true, nil
		}
		if plainNames.MatchString(matcher) {
			matcher = "^(" + matcher + ")$"
		}
		pattern, bad := regexp.Compile(matcher)
		if bad != nil || !known {
			err = fmt.Errorf("skeptic cannot tell when the matcher %q of %s applies", matcher, h.Event)
		} else if pattern.MatchString(p.text(e.matched)) {
			return true, nil
		}
	}
	return false, err
}
