package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/model"
)

// admit decodes a request, and returns an error if any real server would.
func (s *Server) admit(form api, e *Exchange) error {
	var parameters map[string]json.RawMessage
	if err := json.Unmarshal(e.Body, &parameters); err != nil {
		return fmt.Errorf("the body is not a JSON object: %w", err)
	}
	if err := form.decode(e); err != nil {
		return err
	}
	s.mu.Lock()
	// Reasoning models take no temperature, and the fake does not stream.
	rejected := append([]string{"temperature", "stream"}, s.rejected...)
	s.mu.Unlock()
	for _, name := range rejected {
		if parameters[name] != nil {
			return fmt.Errorf("unsupported parameter: '%s' is not supported with this model", name)
		}
	}
	req := e.Request
	switch {
	case req.Model == "":
		return errors.New("you must provide a model parameter")
	case len(req.Messages) == 0:
		return errors.New("the conversation is empty")
	case parameters["tool_choice"] != nil && len(req.Tools) == 0:
		return errors.New("a choice of tool is only allowed when tools are specified")
	case req.Force != "" && !slices.ContainsFunc(req.Tools, func(t model.Tool) bool { return t.Name == req.Force }):
		return fmt.Errorf("the chosen tool %q is not among the tools", req.Force)
	}
	return errors.Join(checkTools(req.Tools), checkTurns(req.Messages))
}

var validName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func checkTools(tools []model.Tool) error {
	for _, t := range tools {
		var schema struct{ Type string }
		if !validName.MatchString(t.Name) {
			return fmt.Errorf("tool name %q does not match %s", t.Name, validName)
		}
		if json.Unmarshal(t.Schema, &schema) != nil || schema.Type != "object" {
			return fmt.Errorf("invalid schema for function %q: it must be of type object", t.Name)
		}
	}
	return nil
}

// checkTurns wants each call answered once, before any other message.
func checkTurns(messages []model.Message) error {
	var open []string
	for _, m := range messages {
		if m.Role == model.ToolResult {
			i := slices.Index(open, m.CallID)
			if i < 0 {
				return fmt.Errorf("no tool call found for the result with id %q", m.CallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		if m.Role == model.Assistant && m.Text == "" && len(m.Calls) == 0 {
			return errors.New("an assistant message needs content or tool calls")
		}
		for _, c := range m.Calls {
			if err := checkCall(c, open); err != nil {
				return err
			}
			open = append(open, c.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("no tool output found for the call with id %q", open[0])
	}
	return nil
}

func checkCall(c model.Call, open []string) error {
	switch {
	case c.ID == "" || slices.Contains(open, c.ID):
		return fmt.Errorf("the id %q of a tool call is empty or repeated", c.ID)
	case !validName.MatchString(c.Name):
		return fmt.Errorf("function name %q does not match %s", c.Name, validName)
	case !json.Valid([]byte(c.Arguments)) || !strings.HasPrefix(strings.TrimSpace(c.Arguments), "{"):
		return fmt.Errorf("the arguments of call %q are not a JSON object", c.ID)
	}
	return nil
}
