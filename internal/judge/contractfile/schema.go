package contractfile

import (
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Schema returns the JSON Schema of a contract file. A contract that fits it must
// still pass [Validate].
func Schema() (*jsonschema.Schema, error) {
	domain := &jsonschema.Schema{Type: "string"}
	for _, d := range verdict.Domains() {
		domain.Enum = append(domain.Enum, string(d))
	}
	command := &jsonschema.Schema{
		Description: "a command to run in the sandbox: its argument list, or the name of one under commands here or in the base's config",
		AnyOf:       []*jsonschema.Schema{{Type: "array", Items: &jsonschema.Schema{Type: "string"}, MinItems: new(1)}, {Type: "string"}},
	}
	schema, err := jsonschema.For[verdict.Contract](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[verdict.Domain](): domain, reflect.TypeFor[verdict.Invocation](): command,
	}})
	if err != nil {
		return nil, err
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "skeptic contract"
	schema.Properties["$schema"] = &jsonschema.Schema{Type: "string", Description: "for editors; skeptic does not read it"}
	criteria := schema.Properties["criteria"]
	criteria.Type, criteria.Types, criteria.MinItems, criteria.MaxItems = "array", nil, new(1), new(verdict.MaxCriteria)
	delete(criteria.Items.Properties["check"].Properties, "citations")
	return schema, nil
}
