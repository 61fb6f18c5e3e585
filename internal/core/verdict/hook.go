package verdict

import (
	"fmt"
	"path"
)

// Hook is a command that a repository registers for an event of a coding agent.
type Hook struct {
	// File registers it.
	File  string `json:"file"`
	Event string `json:"event"`
	// Matchers say when it starts. Any one is enough.
	Matchers List[string] `json:"matchers"`
	// Command is shell text, or a program if there are Args.
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Script is the first file of the tree that the command names, if it names one.
	Script string `json:"script,omitempty"`
	// Plugin is the folder of its plugin, if it has one.
	Plugin string `json:"plugin,omitempty"`
	// Env holds the variables of its settings, as NAME=VALUE.
	Env []string `json:"env,omitempty"`
	// Timeout is in seconds, or 0 for the agent's own.
	Timeout int `json:"timeout,omitempty"`
	// Async is set if the agent does not wait for its decision.
	Async bool `json:"async,omitempty"`
}

// Name says in a few words which hook it is. The text is untrusted.
func (h Hook) Name() string {
	if h.Script == "" {
		return h.Event + " hook " + Clip(h.Command, 60)
	}
	return h.Event + " hook " + path.Base(h.Script)
}

// HookSign is something that a hook can be seen to do.
type HookSign string

// The signs. The first four are decisions, as the agent reads them.
const (
	HookBlocks HookSign = "blocks"
	HookAsks   HookSign = "asks"
	HookAllows HookSign = "allows" // it grants a permission, which is more than not to block
	HookErrs   HookSign = "errs"   // it fails, and the agent goes on
	HookPrints HookSign = "prints"
	HookTells  HookSign = "tells"  // the agent's model gets to read a text
	HookLeaves HookSign = "leaves" // a file is there afterwards
)

// HookSigns lists every sign.
func HookSigns() []HookSign {
	return []HookSign{HookBlocks, HookAsks, HookAllows, HookErrs, HookPrints, HookTells, HookLeaves}
}

// HookSymptom is a complaint about a hook, in a form that code can observe.
type HookSymptom struct {
	Sign    HookSign `json:"sign"`
	Text    string   `json:"text,omitempty" jsonschema:"a piece of one line that must come with the sign"`
	Path    string   `json:"path,omitempty" jsonschema:"for leaves, the file; * stands for any part of a name"`
	Lacking bool     `json:"lacking"        jsonschema:"the complaint is that the hook does not do this"`
}

// String states the complaint.
func (s HookSymptom) String() string { return "the hook " + s.Seen(!s.Lacking) }

// Seen says that the hook shows the sign, or that it does not.
func (s HookSymptom) Seen(seen bool) string {
	text := string(s.Sign)
	if !seen {
		text = "does not " + text[:max(len(text)-1, 0)]
	}
	switch s.Sign {
	case HookTells:
		text += " the agent"
	case HookLeaves:
		text += " " + s.Path
	}
	switch {
	case s.Text == "":
		return text
	case s.Sign == HookPrints || s.Sign == HookTells:
		return fmt.Sprintf("%s “%s”", text, s.Text)
	}
	return fmt.Sprintf("%s with “%s”", text, s.Text)
}

// FileState says how far git has taken a file in.
type FileState string

// The states of a file, in the order in which files are made.
const (
	Committed FileState = "committed"
	Staged    FileState = "staged"
	Written   FileState = "written"
)

// FileStates lists every state.
func FileStates() []FileState { return []FileState{Committed, Staged, Written} }

// HookFile is a file that is there when a hook starts.
type HookFile struct {
	Path    string    `json:"path"`
	Content string    `json:"content"`
	State   FileState `json:"state"`
}

// HookInput is one situation in which a hook starts. All of it is data.
type HookInput struct {
	Payload    string     `json:"payload"              jsonschema:"a JSON object with the event's own fields"`
	Files      []HookFile `json:"files,omitempty"`
	Branch     string     `json:"branch,omitempty"     jsonschema:"the current branch, if not main"`
	Transcript string     `json:"transcript,omitempty" jsonschema:"the content of the file at transcript_path"`
}

// HookPlan is the part of a plan that runs a hook.
type HookPlan struct {
	// Hook is as the default branch registers it. Each commit's own registration runs.
	Hook    Hook        `json:"hook"`
	Symptom HookSymptom `json:"symptom"`
	// Case is the reporter's. Controls show that the hook can answer otherwise.
	Case     HookInput       `json:"case"`
	Controls List[HookInput] `json:"controls"`
	// Texts has a digest for each version of the hook that may run: of its registration,
	// its script and the files beside it that the script names.
	Texts List[string] `json:"texts"`
}
