package verdict

import (
	"encoding/json"
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Check is a deterministic test of a criterion. It has exactly one of Run, Tests, NewTests,
// Reproduction, File, Count and Citations. The fields below each of those are its options.
type Check struct {
	Run      Invocation `json:"run,omitzero" yaml:"run,omitempty"`
	ExitCode int        `json:"exit_code,omitempty" yaml:"exit_code,omitempty" jsonschema:"the exit code that run must end with; 0 by default"`
	Output   string     `json:"output,omitempty" yaml:"output,omitempty" jsonschema:"a regular expression (RE2) that the output of run must match; ^ and $ match at each line"`

	Tests  []string `json:"tests,omitempty" yaml:"tests,omitempty" jsonschema:"tests that their runner must report as passed, each as NAME or PATH::NAME"`
	Recipe string   `json:"recipe,omitempty" yaml:"recipe,omitempty" jsonschema:"the recipe that prepares a check that runs something; by default the tree decides"`

	NewTests bool `json:"new_tests,omitempty" yaml:"new_tests,omitempty" jsonschema:"the tests that the result adds or changes must pass, and one of them must fail on the base"`

	Reproduction *Reproduction `json:"reproduction,omitempty" yaml:"reproduction,omitempty" jsonschema:"a test that the contract itself holds, which must fail on the base and pass on the result"`

	File   string `json:"file,omitempty" yaml:"file,omitempty" jsonschema:"a file of the repository, or one listed under evidence, that must exist"`
	Exists *bool  `json:"exists,omitempty" yaml:"exists,omitempty" jsonschema:"false if file must not exist"`
	Holds  string `json:"holds,omitempty" yaml:"holds,omitempty" jsonschema:"a text that file must hold"`
	Lacks  string `json:"lacks,omitempty" yaml:"lacks,omitempty" jsonschema:"a text that file must not hold"`
	Schema string `json:"schema,omitempty" yaml:"schema,omitempty" jsonschema:"the path of a JSON Schema that file must fit, as base has it"`
	SHA256 string `json:"sha256,omitempty" yaml:"sha256,omitempty" jsonschema:"the checksum that file must have"`

	Count *Count `json:"count,omitempty" yaml:"count,omitempty" jsonschema:"a count of files, or of lines in them"`

	// Citations reads every piece of cited evidence again at its source. It is
	// for an issue's verdict, and a contract file cannot set it.
	Citations bool `json:"citations,omitempty" yaml:"-"`
}

// Runs reports whether the check runs a command or tests, and so needs a sandbox.
func (c Check) Runs() bool {
	return !c.Run.IsZero() || len(c.Tests) > 0 || c.NewTests || c.Reproduction != nil
}

// Reproduction is a test with its files, which are put into each tree that it runs on.
type Reproduction struct {
	Test   string     `json:"test" yaml:"test" jsonschema:"the name of the test, which one of files defines"`
	Expect string     `json:"expect" yaml:"expect" jsonschema:"a piece of one line that its failure on the base prints"`
	Race   bool       `json:"race,omitempty" yaml:"race,omitempty" jsonschema:"runs it with Go's race detector"`
	Files  []PlanFile `json:"files" yaml:"files" jsonschema:"up to three test files, which replace any that the tree has at their paths"`
}

// Count bounds how many files match a glob, or how many of their lines match a
// pattern.
type Count struct {
	Files  string `json:"files" yaml:"files" jsonschema:"a glob"`
	Lines  string `json:"lines,omitempty" yaml:"lines,omitempty" jsonschema:"a regular expression (RE2); with it, matching lines are counted in place of files"`
	Equals *int   `json:"equals,omitempty" yaml:"equals,omitempty"`
	Min    *int   `json:"min,omitempty" yaml:"min,omitempty"`
	Max    *int   `json:"max,omitempty" yaml:"max,omitempty"`
}

// Invocation is a command: an argument list, or the name of one in the contract or
// the config. It is encoded as a list or as a string.
type Invocation struct {
	Name string
	Args []string
}

// IsZero reports whether no command is given.
func (c Invocation) IsZero() bool { return c.Name == "" && c.Args == nil }

// MarshalJSON implements [json.Marshaler].
func (c Invocation) MarshalJSON() ([]byte, error) {
	if c.Name != "" {
		return json.Marshal(c.Name)
	}
	return json.Marshal(c.Args)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Invocation) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &c.Name) == nil {
		return nil
	}
	return json.Unmarshal(data, &c.Args)
}

// MarshalYAML implements [yaml.Marshaler].
func (c Invocation) MarshalYAML() (any, error) {
	if c.Name != "" {
		return c.Name, nil
	}
	return c.Args, nil
}

// UnmarshalYAML implements [yaml.Unmarshaler]. Every argument is taken as it is
// spelled, so that null or ~ is not lost.
func (c *Invocation) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		c.Name = node.Value
		return nil
	}
	c.Args = []string{}
	for _, item := range node.Content {
		if item.Kind == yaml.AliasNode {
			item = item.Alias
		}
		if node.Kind != yaml.SequenceNode || item.Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: run takes a list of arguments, such as [make, test], or a command's name", item.Line)
		}
		c.Args = append(c.Args, item.Value)
	}
	return nil
}
