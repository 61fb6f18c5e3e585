package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

// outcome is a verdict or a ratification. Some clients show a model only an answer's
// value, and others only its text, so the text is made from the value alone.
type outcome struct {
	issue    *verdict.Record
	ratified *ratifyResult
}

func (o outcome) run() string {
	if o.issue != nil {
		return o.issue.Run
	}
	return o.ratified.Run
}

func (o outcome) value() any {
	if o.issue != nil {
		return o.issue
	}
	return o.ratified
}

func (o outcome) text() (_ *sdk.CallToolResult, err error) {
	var text strings.Builder
	switch {
	case o.issue != nil:
		err = render.Issue(&text, *o.issue, markup.Style{})
	case o.ratified.Portuguese != nil:
		text.Write(o.ratified.Portuguese)
	default:
		err = render.Ratification(&text, o.ratified.Ratification, markup.Style{})
	}
	return textResult(text.String()), err
}

func portuguese(r verdict.Ratification) (json.RawMessage, error) {
	var object bytes.Buffer
	err := render.Portuguese(&object, r)
	return object.Bytes(), err
}

// whenRunning ends the description of a tool that starts a run.
const whenRunning = `A long run is answered with "status": "running" and no verdict; get_run then waits for it.`

// runState says how a run stands. Alone, it is the answer about a run with no result.
type runState struct {
	Run    string          `json:"run"`
	Status runs.Status     `json:"status"`
	Phase  workflows.Phase `json:"phase,omitempty"`
	Next   string          `json:"next,omitempty"`
}

func (r runState) text() *sdk.CallToolResult {
	text := fmt.Sprintf("%s: %s", r.Run, r.Status)
	if r.Phase != "" {
		text += fmt.Sprintf(" (phase: %s)", r.Phase)
	}
	return textResult(text + ". " + r.Next)
}

func textResult(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

// outputSchema describes an answer that is a T or a [runState]. It names only the
// outermost fields, because some clients put the schemas in every request to a model.
func outputSchema[T any]() (*jsonschema.Schema, error) {
	whole, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {Type: "object"},
	}})
	if err != nil {
		return nil, err
	}
	state, err := jsonschema.For[runState](nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(whole.Properties, state.Properties)
	short := &jsonschema.Schema{Type: "object", Required: []string{"run"}, Properties: map[string]*jsonschema.Schema{}}
	for name, field := range whole.Properties {
		short.Properties[name] = &jsonschema.Schema{Type: field.Type, Types: field.Types, Description: field.Description}
	}
	return short, nil
}
