package verdict_test

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/require"

	v "github.com/skeptic/skeptic/internal/core/verdict"
)

var update = flag.Bool("update", false, "write the published schemas from the types")

func TestPublishedSchemasAreCurrent(t *testing.T) {
	for name, record := range map[string]reflect.Type{"verdict": reflect.TypeFor[v.Record](), "ratification": reflect.TypeFor[v.Ratification]()} {
		schema, err := jsonschema.ForType(record, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[v.Verdict]():        words(v.Verdicts()...),
			reflect.TypeFor[v.Kind]():           words(v.Kinds()...),
			reflect.TypeFor[v.HookSign]():       words(v.HookSigns()...),
			reflect.TypeFor[v.FileState]():      words(v.FileStates()...),
			reflect.TypeFor[v.Judgement]():      words(v.Judgements()...),
			reflect.TypeFor[v.Result]():         words(v.True, v.False, v.Fixed, v.PartlyFixed, v.Unproven),
			reflect.TypeFor[v.RequestState]():   words(v.RequestStates()...),
			reflect.TypeFor[v.CommitRole]():     words(v.MayFix, v.MayBreak),
			reflect.TypeFor[v.Basis]():          words(v.Mechanical, v.Read, v.Ran, v.NoBasis),
			reflect.TypeFor[v.IssueType]():      words(v.Bug, v.Feature, v.Question),
			reflect.TypeFor[v.Layers]():         words(v.Static, v.StaticScratch),
			reflect.TypeFor[v.CriterionBasis](): words(v.ByCheck, v.BySkeptics, v.ByNothing),
			reflect.TypeFor[v.Layer2State]():    words(v.Layer2NotNeeded, v.Layer2Needed, v.Layer2Waiting, v.Layer2Denied, v.Layer2Expired, v.Layer2Ran),
			reflect.TypeFor[v.EvidenceType]():   words(v.EvidenceQuote, v.EvidenceAbsent, v.EvidenceExists, v.EvidenceCommit, v.EvidenceIssue, v.EvidenceRun, v.EvidenceFile),
			reflect.TypeFor[v.ProbeOutcome]():   words(v.ProbePassed, v.ProbeFailed, v.ProbeNoResult),
			// A run that waits at the gate has no ratification yet.
			reflect.TypeFor[v.Outcome](): words(v.Pass, v.Fail, v.Inconclusive, ""),
			reflect.TypeFor[v.Domain]():  words(append(v.Domains(), "")...),
		}})
		require.NoError(t, err)
		open(schema)
		schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "skeptic "+name
		generated, err := json.MarshalIndent(schema, "", " ")
		require.NoError(t, err)

		path := "../../../docs/schemas/" + name + ".schema.json"
		if *update {
			require.NoError(t, os.WriteFile(path, append(generated, '\n'), 0o644))
		}
		published, err := os.ReadFile(path)
		require.NoError(t, err)
		require.JSONEq(t, string(generated), string(published), "run: go test ./internal/core/verdict -update")
	}
}

func words[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// open lets later releases add fields, and says that lists are never null.
func open(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	schema.AdditionalProperties = nil
	if schema.Items != nil {
		schema.Type, schema.Types = "array", nil
	}
	open(schema.Items)
	for _, property := range schema.Properties {
		open(property)
	}
}
