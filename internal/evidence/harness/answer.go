package harness

import (
	"encoding/json"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Answer is what the agent makes of a hook's run.
type Answer struct {
	// Decision is empty if the hook leaves the agent to go on as it would.
	Decision verdict.HookSign
	// Printed is all its output, with the texts of its JSON decoded.
	Printed string
	// Told is the part that the agent's model gets to read.
	Told string
}

// Silent reports whether the hook exited 0 and printed nothing, or an empty object.
func (a Answer) Silent() bool { return a.Decision == "" && strings.Trim(a.Printed, "{} \t\r\n") == "" }

type output struct {
	Continue      *bool  `json:"continue"`
	StopReason    string `json:"stopReason"`
	SystemMessage string `json:"systemMessage"`
	Decision      string `json:"decision"`
	Reason        string `json:"reason"`
	Specific      struct {
		Event      string `json:"hookEventName"`
		Permission string `json:"permissionDecision"`
		Reason     string `json:"permissionDecisionReason"`
		Context    string `json:"additionalContext"`
		Decision   struct {
			Behavior string `json:"behavior"`
			Message  string `json:"message"`
		} `json:"decision"`
	} `json:"hookSpecificOutput"`
}

// ReadAnswer reads a run as the agent does. Exit code 2 blocks, any other but 0 is an error
// that blocks nothing, and JSON counts only with exit code 0.
func ReadAnswer(h verdict.Hook, exitCode int, stdout, stderr string) Answer {
	a, e := Answer{Printed: stderr + "\n" + stdout}, events[h.Event]
	var out output
	switch {
	case exitCode == 2 && !e.unblockable && !h.Async:
		a.Decision, a.Told = verdict.HookBlocks, stderr
	case exitCode != 0:
		a.Decision = verdict.HookErrs
	case json.Unmarshal([]byte(stdout), &out) != nil:
		if e.context {
			a.Told = stdout
		}
	default:
		if out.Specific.Event != h.Event {
			out.Specific = output{}.Specific
		}
		reason := strings.Join([]string{out.Reason, out.Specific.Reason, out.Specific.Decision.Message}, "\n")
		a.Printed = strings.Join([]string{a.Printed, reason, out.Specific.Context, out.StopReason, out.SystemMessage}, "\n")
		if !h.Async {
			a.Decision = out.decision(h.Event)
		}
		if a.Told = out.Specific.Context; a.Decision == verdict.HookBlocks {
			a.Told += "\n" + reason
		}
	}
	if a.Decision == verdict.HookBlocks && (h.Event == "UserPromptSubmit" || h.Event == "PreCompact") {
		a.Told = "" // only the user is shown why
	}
	return a
}

var decisions = map[string]verdict.HookSign{
	"deny": verdict.HookBlocks, "ask": verdict.HookAsks, "allow": verdict.HookAllows,
}

func (o output) decision(event string) verdict.HookSign {
	switch {
	case o.Continue != nil && !*o.Continue && !strings.HasSuffix(event, "Stop"):
		return verdict.HookBlocks
	case o.Continue != nil && !*o.Continue, events[event].unblockable: // to stop is what a Stop hook would block
		return ""
	case event == "PermissionRequest":
		return decisions[o.Specific.Decision.Behavior]
	case event == "PreToolUse" && o.Specific.Permission != "":
		return decisions[o.Specific.Permission]
	case event == "PreToolUse" && o.Decision == "approve":
		return verdict.HookAllows
	case o.Decision == "block":
		return verdict.HookBlocks
	}
	return ""
}
