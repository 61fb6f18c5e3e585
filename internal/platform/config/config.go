// Package config reads skeptic's settings. [Parse] reads a repository's .skeptic.yaml,
// and [FromEnv] reads the environment.
package config

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/yamlfile"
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
	// Maintainers are logins whose comments count as a maintainer's, beside those that GitHub marks.
	Maintainers []string `json:"maintainers,omitempty" yaml:"maintainers"`
	// Prices are by model. They change no verdict, so they are not stored, and are in no run's id.
	Prices map[string]Price `json:"-" yaml:"prices"`
	// Publish changes no verdict either.
	Publish Publish `json:"-" yaml:"publish"`

	Layer2 `yaml:",inline"`
}

// Parse reads a config. Errors start with name and give the line.
func Parse(name string, r io.Reader) (Config, error) {
	var c Config
	file, err := yamlfile.Decode(name, r, &c)
	if err != nil {
		return Config{}, err
	}
	err = c.validate()
	if invalid, ok := errors.AsType[*KeyError](err); ok {
		return Config{}, file.At(invalid.Keys, err)
	}
	return c, err
}

// Tokens returns the cap on what the models may use for one issue or contract.
func (c Config) Tokens() int { return cmp.Or(c.MaxTokens, DefaultMaxTokens) }

var login = regexp.MustCompile(`^\w[\w.-]*$`)

func (c Config) validate() error {
	if c.MaxTokens < 0 {
		return &KeyError{[]string{"max_tokens"}, "must be a positive number"}
	}
	for _, domain := range slices.Sorted(maps.Keys(c.Critical)) {
		if !domain.Critical() {
			return &KeyError{[]string{"critical", string(domain)}, "unknown key; the critical domains are money, deploy, schema and security"}
		}
		if err := CheckGlobs(c.Critical[domain].Paths, "critical", string(domain), "paths"); err != nil {
			return err
		}
	}
	if err := CheckGlobs(c.Decisions, "decisions"); err != nil {
		return err
	}
	if i := slices.IndexFunc(c.Maintainers, func(name string) bool { return !login.MatchString(name) }); i >= 0 {
		return &KeyError{[]string{"maintainers", strconv.Itoa(i)}, "must be one person's login on GitHub, with no @; for a team, list its members"}
	}
	if err := cmp.Or(validatePrices(c.Prices), c.Publish.validate()); err != nil {
		return err
	}
	return c.Layer2.validate()
}

// CheckGlobs returns a [KeyError] below keys if a pattern could never select a file.
func CheckGlobs(globs glob.List, keys ...string) error {
	if i, err := globs.Check(); err != nil {
		return &KeyError{append(keys, strconv.Itoa(i)), err.Error()}
	}
	return nil
}

// KeyError is about a value that is well-formed but not allowed.
type KeyError struct {
	// Keys lead from the top of the file to the value, so that its line can be found.
	Keys    []string
	Problem string
}

func (e *KeyError) Error() string { return strings.Join(e.Keys, ".") + ": " + e.Problem }
