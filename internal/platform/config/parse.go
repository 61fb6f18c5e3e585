package config

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/platform/yamlfile"
)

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
	return c.Layer2.validate()
}

// CheckGlobs returns a [KeyError] below keys if a pattern could never select a file.
func CheckGlobs(globs glob.List, keys ...string) error {
	if i, err := globs.Check(); err != nil {
		return &KeyError{append(keys, strconv.Itoa(i)), err.Error()}
	}
	return nil
}

// CheckCommand returns a [KeyError] at keys if args is not a list that can run.
func CheckCommand(args []string, keys ...string) error {
	if err := checkArgs(args, keys...); err != nil {
		return err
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
