package contractfile

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// inBlock returns a contract whose check is in block style, from line 5 on.
func inBlock(lines ...string) string {
	text := "criteria:\n- id: c\n  must: It holds\n  check:\n"
	for _, line := range lines {
		text += "    " + line + "\n"
	}
	return text
}

func TestAValueThatYAMLWouldChangeIsRefused(t *testing.T) {
	const comment, empty = "YAML reads as a comment", "would check nothing"
	for text, want := range map[string]string{
		"claim: Fixes #5554\n" + oneCriterion:                            `c.yaml:1: "claim" ends before "#5554"`,
		"criteria:\n- id: a\n  must: It is as\n    in #12\n":             comment,
		inBlock("file: a", "holds: Usage #5554"):                         `c.yaml:6: "holds" ends before "#5554"`,
		inBlock("file: a", "lacks: x = 1 # noqa"):                        comment,
		inBlock("run:", "- grep", "- see #12"):                           comment,
		inBlock("file: a", "holds: #!/usr/bin/env python"):               empty,
		inBlock("file: a", "lacks: # TODO"):                              empty,
		inBlock("file: a", `lacks: ""`):                                  empty,
		inBlock("file: a", "lacks: null"):                                empty,
		inBlock("file: a", "exists:"):                                    empty,
		inBlock("run: [make]", "output: # 3 passed"):                     empty,
		inBlock("count:", "  files: a", "  lines: #include", "  min: 1"): empty,
		inBlock():                                                   empty,
		inBlock("run:", "- grep", "- #include"):                     "empty item",
		inBlock("file: a", "lacks: “TODO”"):                         "curly quotes",
		inBlock("file: a", "lacks: ‘TODO'"):                         "curly quotes",
		inBlock("file: a", "lacks: TODO\u00a0"):                     "no-break",
		inBlock("file: a", "lacks: TODO\u00a0later"):                "no-break",
		inBlock("file: a", "lacks: !important rule"):                "reads as a tag",
		inBlock("file: a", "lacks: &nbsp here"):                     "reads as an anchor",
		withCheck(`{count: {files: a, lines: "\bTODO\b", max: 0}}`): "control character",
		withCheck(`{run: [grep, "\bTODO\b", a], exit_code: 1}`):     "control character",
		withCheck(`{count: {files: a, lines: "\d", max: 0}}`):       "double the backslash",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, want, text)
	}
}

func TestAValueThatIsMeantIsKept(t *testing.T) {
	for spelled, want := range map[string]string{
		"|\n      TODO": "TODO", ">\n      TODO\n      later": "TODO later", "'# TODO'": "# TODO", `"TODO\n"`: "TODO\n", "C#": "C#",
		"TODO  # none may stay": "TODO", "'TODO' # none may stay": "TODO", "'“TODO”'": "“TODO”", "1.10": "1.10", "no": "no", `\bTODO`: `\bTODO`,
	} {
		contract, err := parse("claim: It is done # by Friday\n" + inBlock("file: a", "lacks: "+spelled))
		require.NoError(t, err, spelled)
		require.Equal(t, want, contract.Criteria[0].Check.Lacks)
	}
}

func TestWhatPastingLeavesIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"```yaml\n" + oneCriterion + "```\n":            "c.yaml:1: a Markdown fence",
		"Here it is:\n\n```\n" + oneCriterion + "```\n": "c.yaml:3: a Markdown fence",
		"claim:\u00a0It works\n" + oneCriterion:         "c.yaml:1: YAML does not take a no-break space",
		"criteria:\n- id: a\n\u00a0\u00a0must: b\n":     "c.yaml:3: YAML does not take a no-break space",
		"{“criteria”: []}":                              "curly quotes",
		oneCriterion + "ground_truth: [**/*_test.go]":   "c.yaml:2: a value that starts with *",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, want, text)
		require.NotContains(t, err.Error(), "indentation")
	}
}
