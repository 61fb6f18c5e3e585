package reader

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/model"
)

// Tool is something that a model may ask code to read.
type Tool struct {
	spec model.Tool
	run  func(ctx context.Context, arguments string) (string, error)
}

// NewTool makes a tool whose arguments are the JSON form of A. A field's jsonschema
// tag describes it to the model.
//
// To tell the model that it asked wrongly, run returns the explanation as its
// result. An error about something that git lacks or cannot read also goes to the
// model. Any other error ends the job.
func NewTool[A any](name, description string, run func(context.Context, A) (string, error)) Tool {
	spec, err := describeTool[A](name, description, nil)
	if err != nil {
		panic(err) // A is fixed at compile time, so any test of the tool meets this
	}
	return Tool{spec, func(ctx context.Context, arguments string) (string, error) {
		var args A
		if err := json.Unmarshal([]byte(cmp.Or(arguments, "{}")), &args); err != nil {
			return fmt.Sprintf("The arguments do not fit the tool's schema: %v.", err), nil
		}
		text, err := run(ctx, args)
		if gitrepo.Unreadable(err) || errors.Is(err, gitrepo.ErrNotFound) {
			return err.Error(), nil
		}
		return text, err
	}}
}

// describeTool returns a tool's schema, with limits on its lists. A server that
// enforces them stops a model from repeating an item until its output runs out.
func describeTool[A any](name, description string, lengths map[string]int, unused ...string) (model.Tool, error) {
	schema, err := jsonschema.For[A](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[verdict.Kind]():         enum(verdict.Kinds()...),
		reflect.TypeFor[verdict.Verdict]():      enum(verdict.Verdicts()...),
		reflect.TypeFor[verdict.HookSign]():     enum(verdict.HookSigns()...),
		reflect.TypeFor[verdict.FileState]():    enum(verdict.FileStates()...),
		reflect.TypeFor[verdict.Lens]():         enum(verdict.Lenses()...),
		reflect.TypeFor[verdict.Result]():       enum(verdict.True, verdict.False, verdict.Fixed, verdict.PartlyFixed, verdict.Unproven),
		reflect.TypeFor[verdict.Outcome]():      enum(verdict.Pass, verdict.Fail, verdict.Inconclusive),
		reflect.TypeFor[verdict.IssueType]():    enum(verdict.Bug, verdict.Feature, verdict.Question),
		reflect.TypeFor[verdict.Domain]():       enum(verdict.Domains()...),
		reflect.TypeFor[intake.VersionRole]():   enum(intake.Affected, intake.Works, intake.FixedIn, intake.OtherProduct),
		reflect.TypeFor[verdict.Judgement]():    enum(verdict.Judgements()...),
		reflect.TypeFor[verdict.EvidenceType](): enum(verdict.EvidenceQuote, verdict.EvidenceAbsent, verdict.EvidenceCommit, verdict.EvidenceIssue),
	}})
	if err != nil {
		return model.Tool{}, fmt.Errorf("describing the tool %s: %w", name, err)
	}
	tighten(schema, unused)
	for list, length := range lengths {
		schema.Properties[list].MinItems, schema.Properties[list].MaxItems = &length, &length
	}
	encoded, err := json.Marshal(schema)
	return model.Tool{Name: name, Description: description, Schema: encoded}, err
}

func enum[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// tighten drops "null" from lists' types, since some chat templates take only a single
// type. It also limits every list named "evidence" to as many citations as [Verify] reads,
// and leaves out the unused fields.
func tighten(schema *jsonschema.Schema, unused []string) {
	if schema == nil {
		return
	}
	if len(schema.Types) > 0 {
		schema.Type, schema.Types = schema.Types[len(schema.Types)-1], nil
	}
	for _, name := range unused {
		delete(schema.Properties, name)
	}
	schema.PropertyOrder = slices.DeleteFunc(schema.PropertyOrder, func(name string) bool { return slices.Contains(unused, name) })
	tighten(schema.Items, unused)
	for name, property := range schema.Properties {
		if tighten(property, unused); name == "evidence" {
			property.MaxItems = new(maxCitations)
		}
	}
}
