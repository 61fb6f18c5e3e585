package contractfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/skeptic/skeptic/internal/platform/yamlfile"
)

var (
	// patternKeys hold what a check looks for, where every character counts.
	patternKeys = []string{"holds", "lacks", "output", "lines", "expect"}
	// textKeys hold words that may well have a # among them.
	textKeys = append([]string{"claim", "must", "file", "files", "run", "tests"}, patternKeys...)

	hashWord = regexp.MustCompile(`^[ \t]+#[^\s#]`)
	// escaped are the characters that "\a", "\b", "\f", "\v", "\N", "\L" and "\P" turn into.
	escaped = regexp.MustCompile(`[\a\x08\f\v\x{85}\x{2028}\x{2029}]`)
	unseen  = regexp.MustCompile(`[\x{a0}\x{202f}\x{200b}\x{2060}\x{feff}]`)
)

// asWritten refuses a value of a contract that YAML has cut, emptied or changed. A
// check would otherwise assert something other than what its owner wrote.
func asWritten(v yamlfile.Scalar) error {
	inCheck := slices.Contains(v.Keys, "check") && v.Keys[0] == "criteria"
	switch {
	case inCheck && emptied(v):
		return errors.New("is empty to YAML, so it would check nothing; give a value, and if that is null or starts with #, " + yamlfile.Quote)
	case (slices.Contains(textKeys, v.Key()) || v.Keys[0] == "commands") && hashWord.MatchString(v.Rest):
		return cutShort(v)
	case !inCheck && v.Keys[0] != "commands":
		return nil
	case slices.Contains(patternKeys, v.Key()) && strings.HasPrefix(v.Rest, " #"):
		return cutShort(v)
	case len([]rune(v.Value)) > 1 && escaped.MatchString(v.Value):
		return fmt.Errorf("holds the control character %+q, which is what double quotes make of a backslash; double the backslash, or %s",
			escaped.FindString(v.Value), yamlfile.Quote)
	case v.Plain() && unseen.MatchString(v.Value):
		return fmt.Errorf("holds a no-break or invisible space (%+q); replace it, or if it is meant, %s", v.Value, yamlfile.Quote)
	case v.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && v.Key() != "run" && v.Keys[0] != "commands":
		v.Value = strings.TrimRight(v.Value, "\n") // the end of the block is no part of what is sought
	}
	return nil
}

// emptied reports whether YAML has left a value empty. An argument may be empty, and
// a number or a flag may be an explicit null.
func emptied(v yamlfile.Scalar) bool {
	switch v.Key() {
	case "run", "recipe":
		return false
	case "check", "count", "tests", "exists", "exit_code", "equals", "min", "max":
		return v.Value == ""
	}
	return v.Tag == "!!null" || v.Value == "" || v.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && strings.TrimSpace(v.Value) == ""
}

func cutShort(v yamlfile.Scalar) error {
	return fmt.Errorf("ends before %q, which YAML reads as a comment; if that is part of the value, %s, and if not, put two spaces before the # and one after it",
		strings.TrimSpace(v.Rest), yamlfile.Quote)
}
