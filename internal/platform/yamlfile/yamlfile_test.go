package yamlfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/yamlfile"
)

type step struct {
	Name  string `yaml:"name"`
	Tries int    `yaml:"tries"`
}

type plan struct {
	Labels map[string]string `yaml:"labels"`
	Steps  []step            `yaml:"steps"`
}

func TestMergesAndAliasesAreAsStrictAsTheRest(t *testing.T) {
	for text, want := range map[string]string{
		"steps:\n- <<: {nmae: a}":                       `f.yaml:2: unknown key "nmae"`,
		"steps:\n- <<: [{name: a}, {nmae: a}]":          `f.yaml:2: unknown key "nmae"`,
		"labels: &a {nmae: a}\nsteps: [*a]":             `f.yaml:1: unknown key "nmae"`,
		"labels: &a {nmae: a}\nsteps: [{<<: *a}]":       `f.yaml:1: unknown key "nmae"`,
		"labels: {a: &name nmae}\nsteps: [{*name : a}]": `f.yaml:1: unknown key "nmae"`,
		"labels: {a: &n 1.5}\nsteps: [{tries: *n}]":     "must hold a whole number",
		"steps: [&a {<<: *a}]":                          "contains itself",
	} {
		_, err := yamlfile.Decode("f.yaml", strings.NewReader(text), &plan{})
		require.ErrorContains(t, err, want, text)
	}

	var got plan
	_, err := yamlfile.Decode("f.yaml", strings.NewReader("steps: [&a {name: a, tries: 2}, *a, {<<: *a, name: b}]"), &got)
	require.NoError(t, err)
	require.Equal(t, []step{{"a", 2}, {"a", 2}, {"b", 2}}, got.Steps)
}
