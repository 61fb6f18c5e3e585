package stophook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// Agent is a program that runs hooks.
type Agent string

// The agents.
const (
	Claude Agent = "claude"
	Codex  Agent = "codex"
)

// File returns the path of a project's settings for the agent.
func (a Agent) File() string {
	if a == Codex {
		return ".codex/hooks.json"
	}
	return ".claude/settings.json"
}

// Files lists the files of a project that can register the hook or turn it off.
func Files() []string { return []string{Claude.File(), ".claude/settings.local.json", Codex.File()} }

// The events.
const (
	Stop         = "Stop"
	SubagentStop = "SubagentStop"
)

// Handler is a hook in an agent's settings.
type Handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	// Timeout is in seconds. An agent whose hook takes longer stops unjudged.
	Timeout int `json:"timeout"`
}

var ownVariable = regexp.MustCompile(`^(SKEPTIC_|OPENAI_|TEMPORAL_|PATH$)`)

// isOwn reports whether a handler runs "hook stop" of a program named as skeptic, or as this one is.
func isOwn(handler gjson.Result) bool {
	words, _ := shellquote.Split(handler.Get("command").String()) // a shell would run none of it
	own, _ := os.Executable()
	for i := 1; i+1 < len(words); i++ {
		program := filepath.Base(words[i-1])
		if words[i] == "hook" && words[i+1] == "stop" && (strings.HasPrefix(program, "skeptic") || program == filepath.Base(own)) {
			return true
		}
	}
	return false
}

// OwnSettings returns the part of an agent's settings that decides whether and how skeptic's
// hook runs, in a form that ignores layout.
func OwnSettings(settings string) string {
	if settings = strings.TrimSpace(string(textfile.Decode([]byte(settings)))); settings != "" && !gjson.Valid(settings) {
		return settings // the agent loads none of it
	}
	// An agent takes the last of two equal keys, and so does this round trip.
	normal, _ := json.Marshal(decoded(settings)) // what was decoded always encodes
	all, own := gjson.ParseBytes(normal), []string{}
	for event, groups := range all.Get("hooks").Map() {
		for _, group := range groups.Array() {
			for _, handler := range group.Get("hooks").Array() {
				if isOwn(handler) {
					own = append(own, event+group.Get("matcher").String()+handler.Raw)
				}
			}
		}
	}
	for name, value := range all.Get("env").Map() {
		if ownVariable.MatchString(name) {
			own = append(own, name+"="+value.Raw)
		}
	}
	if all.Get("disableAllHooks").Bool() {
		own = append(own, "disableAllHooks")
	}
	slices.Sort(own)
	return strings.Join(own, "\n")
}

func decoded(text string) (value any) {
	_ = json.Unmarshal([]byte(text), &value) // it is valid or empty
	return value
}

// Install returns settings with handler as skeptic's only hook, for those events. Only
// the value of "hooks" is laid out anew.
func Install(settings []byte, handler Handler, events ...string) (_ []byte, err error) {
	text := cmp.Or(strings.TrimSpace(strings.ReplaceAll(string(textfile.Decode(settings)), "\r\n", "\n")), "{}")
	var shape struct {
		Hooks map[string][]struct{ Hooks []json.RawMessage }
	}
	if err := json.Unmarshal([]byte(text), &shape); err != nil {
		return nil, fmt.Errorf("it is not JSON in the form of an agent's settings: %w", err)
	}
	if key := repeatedKey(gjson.Parse(text)); key != "" {
		return nil, fmt.Errorf("it has the key %q twice, and an agent reads only the second; join them", key)
	}
	if gjson.Get(text, "disableAllHooks").Bool() {
		return nil, errors.New("it sets disableAllHooks, so no hook would run")
	}
	indent := "  "
	if match := firstIndent.FindStringSubmatch(text); match != nil {
		indent = match[1]
	}
	if !gjson.Get(text, "hooks").Exists() {
		start := strings.TrimSpace(strings.TrimSuffix(text, "}"))
		if start != "{" {
			start += ","
		}
		text = start + "\n" + indent + `"hooks": {}` + "\n}"
	}
	for _, event := range []string{Stop, SubagentStop} {
		path := "hooks." + event
		if text, err = removeOwn(text, path); err == nil && slices.Contains(events, event) {
			text, err = addGroup(text, path, group{Hooks: []Handler{handler}})
		}
		if err != nil {
			return nil, err
		}
	}
	var hooks bytes.Buffer
	if err := json.Indent(&hooks, []byte(gjson.Get(text, "hooks").Raw), indent, indent); err != nil {
		return nil, err
	}
	text, err = sjson.SetRaw(text, "hooks", hooks.String())
	if text += "\n"; bytes.Contains(settings, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return []byte(text), err
}

type group struct {
	Hooks []Handler `json:"hooks"`
}

// addGroup appends to the list at path, which may be missing or null.
func addGroup(text, path string, added group) (string, error) {
	if gjson.Get(text, path).IsArray() {
		return sjson.Set(text, path+".-1", added)
	}
	return sjson.Set(text, path, []group{added})
}

// repeatedKey returns a key that an object has twice, at any depth.
func repeatedKey(value gjson.Result) (repeated string) {
	seen := map[string]bool{}
	if value.Type == gjson.JSON {
		value.ForEach(func(key, inner gjson.Result) bool {
			if repeated = repeatedKey(inner); value.IsObject() && seen[key.Str] {
				repeated = key.Str
			}
			seen[key.Str] = true
			return repeated == ""
		})
	}
	return repeated
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)`)

// removeOwn takes skeptic's hooks out of the groups at path, and any group that held no other.
func removeOwn(text, path string) (_ string, err error) {
	for i, group := range slices.Backward(gjson.Get(text, path).Array()) {
		handlers := group.Get("hooks").Array()
		left := len(handlers)
		for j, handler := range slices.Backward(handlers) {
			if !isOwn(handler) {
				continue
			}
			place := fmt.Sprintf("%s.%d", path, i)
			if left--; left > 0 {
				place += fmt.Sprintf(".hooks.%d", j)
			}
			if text, err = sjson.Delete(text, place); err != nil {
				return "", err
			}
		}
	}
	return text, nil
}
