package ratify

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skeptic/skeptic/internal/verdict"
)

// ContractSchema returns the JSON Schema of a contract file.
func ContractSchema() (*jsonschema.Schema, error) {
	return jsonschema.For[verdict.Contract](nil)
}
