// Package contractfile reads a contract from Markdown, YAML or JSON, and refuses one that is
// invalid or could not fail. Start with [Parse] and [Validate].
package contractfile

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/textfile"
	"github.com/skeptic/skeptic/internal/platform/yamlfile"
)

// Example is a contract to start from.
//
//go:embed example.yaml
var Example string

// contractFile is a contract with the $schema key that editors read.
type contractFile struct {
	verdict.Contract `yaml:",inline"`
	Schema           string `yaml:"$schema"`
}

// Parse reads a contract and validates it. Its errors give name and the line.
func Parse(name string, r io.Reader) (verdict.Contract, error) {
	text, err := textfile.ReadAll(name, r, yamlfile.MaxBytes)
	if err != nil {
		return verdict.Contract{}, err
	}
	var checklist []byte
	if isMarkdown(name, text) {
		text, checklist = splitMarkdown(text)
	}
	text = joinSurrogates(text)
	var document yaml.Node
	if yaml.Unmarshal(text, &document) == nil { // else Decode says what is wrong
		if key := findAccount(&document); key != nil {
			return verdict.Contract{}, fmt.Errorf("%s:%d: the key %q is refused: %s", name, key.Line, key.Value, noAccount)
		}
	}
	var parsed contractFile
	file, err := yamlfile.Decode(name, bytes.NewReader(text), &parsed, asWritten)
	if err != nil {
		return verdict.Contract{}, err
	}
	var lines map[int]int
	if checklist != nil {
		if lines, err = readChecklist(name, checklist, &parsed.Contract); err != nil {
			return verdict.Contract{}, err
		}
	}
	err = Validate(parsed.Contract)
	invalid, ok := errors.AsType[*config.KeyError](err)
	if !ok {
		return parsed.Contract, err
	}
	if len(invalid.Keys) > 1 && invalid.Keys[0] == "criteria" {
		if i, _ := strconv.Atoi(invalid.Keys[1]); lines[i] > 0 { // the key is an index
			return verdict.Contract{}, fmt.Errorf("%s:%d: %s", name, lines[i], invalid.Problem)
		}
	}
	return verdict.Contract{}, file.At(invalid.Keys, err)
}

const noAccount = "the judge sees evidence, never the executor's account of its work; remove it, and list files under evidence"

// accountKey matches the keys that usually hold an executor's account of its work.
var accountKey = regexp.MustCompile(`(?i)transcri|conversa|dialog|reasoning|rationale|thinking|thought|scratchpad|` +
	`(^|[_ -])(chat|messages|history|explanation|justification)$|^executor.?(notes?|summary|report|account|log)$`)

// findAccount returns the first key, at any depth, that would hold such an account.
func findAccount(node *yaml.Node) *yaml.Node {
	for i, item := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && accountKey.MatchString(item.Value) {
			return item
		}
		if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "commands" {
			continue // its keys are the owner's names for commands, such as count_messages
		}
		if key := findAccount(item); key != nil {
			return key
		}
	}
	return nil
}

var jsonEscape = regexp.MustCompile(`\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w`)

// joinSurrogates decodes the characters that JSON writes as two escapes, since YAML
// cannot read those.
func joinSurrogates(text []byte) []byte {
	if !json.Valid(text) {
		return text
	}
	return jsonEscape.ReplaceAllFunc(text, func(escape []byte) []byte {
		var character string
		if len(escape) == 2 || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &character) != nil {
			return escape
		}
		return []byte(character)
	})
}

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
