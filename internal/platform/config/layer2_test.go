package config

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

func TestLayer2Validation(t *testing.T) {
	for text, keys := range map[string]string{
		"recipes: {go: {test: [gotestsum, '{test}']}, app: {like: node, generate: [[make]], dir: out}}": "",

		"recipes: {app: {}}":                                                "recipes.app",
		"recipes: {app: {like: ruby}}":                                      "recipes.app.like",
		"recipes: {app: {test: [make]}}":                                    "recipes.app",
		"recipes: {go: {build: [[go build ./...]]}}":                        "recipes.go.build",
		"recipes: {go: {dir: ../up}}":                                       "recipes.go.dir",
		"recipes: {go: {env: {A=B: c}}}":                                    "recipes.go.env.A=B",
		"recipes: {go: {environment: {toolchain: 1.20, date: 2021-07-01}}}": "",
		"recipes: {go: {environment: {toolchain: latest}}}":                 "recipes.go.environment.toolchain",
		"recipes: {python: {environment: {packages: [-e.]}}}":               "recipes.python.environment.packages",
		"hooks: {guard: {stdin: true}}":                                     "hooks.guard.run",
		"commands: {-x: [ls]}":                                              "commands.-x",
		"scratch: {approval_timeout: 3d}":                                   "scratch.approval_timeout",
		"scratch: {memory_mib: -1}":                                         "scratch.memory_mib",
		"scratch: {image: --privileged, timeout: 90s}":                      "scratch.image",
	} {
		var l Layer2
		require.NoError(t, yaml.Unmarshal([]byte(text), &l))
		if keys == "" {
			require.NoError(t, l.validate())
			continue
		}
		var problem *KeyError
		require.ErrorAs(t, l.validate(), &problem, text)
		require.Equal(t, keys, strings.Join(problem.Keys, "."))
	}
}

func TestScratchDefaults(t *testing.T) {
	require.Equal(t, 72*time.Hour, Scratch{}.ApprovalWait())
	require.Equal(t, time.Minute, Scratch{ApprovalTimeout: "1m"}.ApprovalWait())
	require.Equal(t, 90, Scratch{Timeout: "90s"}.Limits().Seconds)
}
