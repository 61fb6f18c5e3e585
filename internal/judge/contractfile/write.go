package contractfile

import (
	"bytes"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Format returns a contract as YAML that [Parse] accepts, under a comment.
func Format(c verdict.Contract, comment string) ([]byte, error) {
	var text bytes.Buffer
	for line := range strings.Lines(comment) {
		fmt.Fprintln(&text, "#", verdict.Fold(line))
	}
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(c); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	_, err := Parse("the contract", bytes.NewReader(text.Bytes()))
	return text.Bytes(), err
}
