package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// longestLabel is GitHub's limit.
const longestLabel = 50

// Publish says what is written for each conclusion. With none, that is only the usual comment.
type Publish struct {
	Labels map[verdict.Conclusion]Labels `yaml:"labels"`
	// Templates replace the opening of the comment.
	Templates map[verdict.Conclusion]string `yaml:"templates"`
}

// Labels is a list of labels, or one.
type Labels []string

// UnmarshalYAML implements [yaml.Unmarshaler].
func (l *Labels) UnmarshalYAML(node *yaml.Node) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		var label string
		if item.Decode(&label) != nil {
			return fmt.Errorf(`line %d: write a label or a list of them, such as [bug, "status: confirmed"], with quotes round any that has a colon`, item.Line)
		}
		*l = append(*l, verdict.Fold(label))
	}
	return nil
}

func (p Publish) validate() error {
	unknown := fmt.Sprintf("unknown key; the keys here are %s", strings.Trim(strings.ReplaceAll(fmt.Sprint(verdict.Conclusions()), " ", ", "), "[]"))
	for _, key := range slices.Sorted(maps.Keys(p.Labels)) {
		if !slices.Contains(verdict.Conclusions(), key) {
			return &KeyError{[]string{"publish", "labels", string(key)}, unknown}
		}
		for i, label := range p.Labels[key] {
			// A path cannot name a label of dots, so that could not be taken back.
			if strings.Trim(label, ".") == "" || utf8.RuneCountInString(label) > longestLabel {
				return &KeyError{[]string{"publish", "labels", string(key), strconv.Itoa(i)}, "must be a label's name, of at most 50 characters"}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(p.Templates)) {
		if !slices.Contains(verdict.Conclusions(), key) {
			return &KeyError{[]string{"publish", "templates", string(key)}, unknown}
		}
		if _, err := template.New(string(key)).Parse(p.Templates[key]); err != nil {
			return &KeyError{[]string{"publish", "templates", string(key)}, err.Error() + "; write a field as {{.Commit}}"}
		}
	}
	return nil
}
