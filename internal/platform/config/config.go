// Package config reads skeptic's settings. [Parse] reads a repository's .skeptic.yaml,
// and [FromEnv] reads the environment.
package config

import (
	"regexp"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// FileName is where a repository keeps its config.
const FileName = ".skeptic.yaml"

var fileNames = regexp.MustCompile(`(?i)^\.skeptic\.(ya?ml|json)(\.txt)?$`)

// IsFile reports whether a path from the root is [FileName], or another spelling of it.
func IsFile(path string) bool { return fileNames.MatchString(path) }

// DefaultMaxTokens caps what the models may use on one issue or contract.
const DefaultMaxTokens = 600_000

// Config is a repository's .skeptic.yaml. The zero value is the default.
type Config struct {
	// Critical maps a critical domain to what puts an issue in it.
	Critical map[verdict.Domain]protocol.Signs `json:"critical,omitempty" yaml:"critical"`
	// Decisions are globs of decision records, beside the usual folders.
	Decisions []string `json:"decisions,omitempty" yaml:"decisions"`
	// MaxTokens replaces [DefaultMaxTokens].
	MaxTokens int `json:"max_tokens,omitempty" yaml:"max_tokens"`

	Layer2 `yaml:",inline"`
}
