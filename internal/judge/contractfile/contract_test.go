package contractfile

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
)

var update = flag.Bool("update", false, "write the published schema from the types")

const oneCriterion = "criteria: [{id: a, must: It holds}]\n"

// withCheck returns a contract whose only criterion has that check, in YAML.
func withCheck(check string) string {
	return "criteria:\n- {id: c, must: It holds, check: " + check + "}"
}

func parse(text string) (verdict.Contract, error) {
	return Parse("c.yaml", strings.NewReader(text))
}

func TestAContractIsTheSameHoweverItIsSaved(t *testing.T) {
	want, err := parse(Example)
	require.NoError(t, err)
	require.Equal(t, []string{"go", "test", "./..."}, want.Criteria[0].Check.Run.Args)
	asJSON, err := json.MarshalIndent(want, "", "\t")
	require.NoError(t, err)

	for _, text := range []string{Example, string(asJSON), `{"$schema": "contract.schema.json",` + string(asJSON[1:])} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
			got, err := parse(saved)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	}
	var carried verdict.Contract
	require.NoError(t, json.Unmarshal(asJSON, &carried))
	require.Equal(t, want, carried)
}

func TestTextIsTakenAsSpelled(t *testing.T) {
	contract, err := parse(`{"claim": "\ud83d\ude00 \\ud83d\\ude00", "criteria": [{"id": "a", "must": "b"}]}`)
	require.NoError(t, err)
	require.Equal(t, `😀 \ud83d\ude00`, contract.Claim)

	contract, err = parse(withCheck("{run: [echo, null, ~, 010, true]}"))
	require.NoError(t, err)
	require.Equal(t, []string{"echo", "null", "~", "010", "true"}, contract.Criteria[0].Check.Run.Args)
}

func TestBadContractsAreRefusedWithTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "needs at least one criterion",
		"claim: x\ncriteria: []":               "c.yaml:2: criteria: a contract needs at least one",
		oneCriterion + "evidense: []":          `c.yaml:2: unknown key "evidense"`,
		oneCriterion + "domain: Money":         `c.yaml:2: domain: "Money" is not a domain`,
		oneCriterion + "ground_truth: ['[']":   "c.yaml:2: ground_truth.0: \"[\" is not a glob",
		oneCriterion + "ground_truth: [../a]":  "not a relative path",
		oneCriterion + "evidence: [../key]":    "not a relative path",
		oneCriterion + "evidence: ['a:9-3']":   "not a range",
		oneCriterion + "commands: {a: []}":     "c.yaml:2: commands.a: give an argument list",
		oneCriterion + "transcript: I did it":  "c.yaml:2: the key \"transcript\" is refused: the judge sees evidence",
		oneCriterion + "transcript: caf\xe9":   "c.yaml:2: it is not text in UTF-8",
		oneCriterion + "x:\n  - Conversation:": "c.yaml:3: the key \"Conversation\" is refused",

		"criteria:\n- {id: a, must: b}\n- {id: a, must: c}":         `c.yaml:3: criteria.1.id: "a" is used twice`,
		"criteria:\n- {id: a}":                                      "say what must be true",
		"criteria:\n" + strings.Repeat("- {id: a, must: b}\n", 201): "over the limit of 200 criteria",
		oneCriterion + "#" + strings.Repeat("x", 1<<20):             "over the limit of 1 MiB",
		withCheck("{file: a, chat_history: []}"):                    "is refused",
		withCheck("{}"):                                             "exactly one of",
		withCheck("{file: a, run: [ls]}"):                           "exactly one of",
		withCheck("{citations: true}"):                              `unknown key "citations"`,
		withCheck("{run: go test ./...}"):                           "no shell splits a command",
		withCheck("{run: []}"):                                      "give an argument list",
		withCheck("{run: {a: b}}"):                                  "c.yaml:2: run takes a list",
		withCheck("{run: [ls], output: '('}"):                       "c.yaml:2: criteria.0.check.output: error parsing regexp",
		withCheck("{run: [ls], holds: x}"):                          "go with file",
		withCheck("{file: a, sha256: abc}"):                         "64 hexadecimal digits",
		withCheck("{file: a, exists: false, lacks: x}"):             "no content to check",
		withCheck("{count: {files: '*'}}"):                          "give either equals",
		withCheck("{count: {files: '*', min: 2, max: 1}}"):          "no count can be",
		withCheck("{count: {files: '*', lines: '*', equals: 0}}"):   "error parsing regexp",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, want, "%.200s", text)
	}
}

func TestWhatAContractMayRun(t *testing.T) {
	settings := config.Layer2{Commands: map[string][]string{"unit": {"make"}}, Recipes: map[string]config.Recipe{"own": {Like: "go"}}}
	for _, c := range []struct {
		text               string
		runnable, confined bool
	}{
		{withCheck("{run: unit}"), true, true},
		{withCheck("{file: a}"), true, true},
		{withCheck("{tests: [TestA], recipe: own}"), true, true},
		{withCheck("{tests: [TestA]}"), true, false},
		{withCheck("{run: [make]}"), true, false},
		{withCheck("{run: unit, recipe: node}"), true, false},
		{"commands: {unit: [ls]}\n" + withCheck("{run: unit}"), true, false},
		{"commands: {look: [ls]}\n" + oneCriterion, true, false},
		{withCheck("{run: other}"), false, false},
		{withCheck("{tests: [TestA], recipe: other}"), false, false},
	} {
		contract, err := parse(c.text)
		require.NoError(t, err)
		require.Equal(t, c.runnable, Runnable(contract, settings) == nil, c.text)
		require.Equal(t, c.confined, Confined(contract, settings) == nil, c.text)
	}
}

func TestPublishedSchemaIsCurrent(t *testing.T) {
	const path = "../../../docs/schemas/contract.schema.json"
	schema, err := Schema()
	require.NoError(t, err)
	encoded, err := json.MarshalIndent(schema, "", "  ")
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile(path, append(encoded, '\n'), 0o644))
	}
	published, err := os.ReadFile(path)
	require.NoError(t, err)
	require.JSONEq(t, string(encoded), string(published), "run go test ./internal/judge/contractfile -update")

	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	for text, valid := range map[string]bool{
		Example: true, withCheck("{run: unit}"): true, withCheck("{count: {files: a, max: 0}}"): true,
		"criteria: []": false, oneCriterion + "transcript: x": false, oneCriterion + "domain: x": false, withCheck("{citations: true}"): false,
	} {
		var document any
		require.NoError(t, yaml.Unmarshal([]byte(text), &document))
		require.Equal(t, valid, resolved.Validate(document) == nil, text)
	}
}

func TestACommandMayHaveAnyName(t *testing.T) {
	contract, err := Parse("c.yaml", strings.NewReader(oneCriterion+"commands: {count_messages: [wc, -l, queue]}"))
	require.NoError(t, err)
	require.Contains(t, contract.Commands, "count_messages")
}
