package checks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// fits validates a JSON document. The schema has no loader, so a reference to
// another document is never fetched.
func (c Checker) fits(ctx context.Context, path string, content []byte, schemaPath string) (verdict.CriterionResult, error) {
	text, err := c.schemaText(ctx, schemaPath)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return found(verdict.Inconclusive, "the base has no schema %s; commit it there, or keep it beside the contract and list it under evidence", schemaPath), nil
	}
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	schema, err := compileSchema(text)
	if err != nil {
		return found(verdict.Inconclusive, "the schema %s cannot be used: %v; it must be whole in one file, of draft 2020-12 or 7", schemaPath, err), nil
	}
	if gitrepo.Binary(content) || !utf8.Valid(content) {
		return found(verdict.Inconclusive, "%s cannot be read: %v", path, textfile.ErrEncoding), nil
	}
	var document any
	if err := json.Unmarshal(content, &document); err != nil {
		return found(verdict.Fail, "%s is not JSON: %v", path, err), nil
	}
	if err := schema.Validate(document); err != nil {
		return found(verdict.Fail, "%s does not fit %s: %s", path, schemaPath, secret.MaskFile(path, err.Error())), nil
	}
	return found(verdict.Pass, "%s fits %s", path, schemaPath), nil
}

// schemaText reads a schema. If there is a base, it never takes the result's copy,
// since the result must not change what it is checked against.
func (c Checker) schemaText(ctx context.Context, path string) ([]byte, error) {
	if file, ok := c.Outside[path]; ok {
		return Exhibit{Evidence: file}.Content(ctx, c.Source)
	}
	f, err := filesAt(ctx, c.Work.Repo, cmp.Or(c.Work.Base, c.Work.Commit))
	if err == nil {
		path, err = f.follow(ctx, path)
	}
	if err != nil {
		return nil, err
	}
	return f.File(ctx, path)
}

func compileSchema(text []byte) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(textfile.Decode(text), &schema); err != nil {
		return nil, err
	}
	if schema.Schema != "" && !strings.Contains(schema.Schema, "/draft/2020-12/") && !strings.Contains(schema.Schema, "/draft-07/") {
		return nil, fmt.Errorf("it is written for %s", schema.Schema)
	}
	if !constrains(schema) {
		return nil, errors.New("it asks for nothing, so any document would fit")
	}
	return schema.Resolve(nil)
}

// constrains is false of a schema with only descriptions and unknown keywords, such
// as a sample of the data given in its place.
func constrains(schema jsonschema.Schema) bool {
	schema.ID, schema.Schema, schema.Comment, schema.Title, schema.Description = "", "", "", "", ""
	schema.Extra, schema.Defs, schema.Definitions = nil, nil, nil
	return !reflect.ValueOf(schema).IsZero()
}
