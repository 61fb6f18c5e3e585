// Package glob selects a repository's paths by the rules of .gitignore, with braces
// added. Every setting that takes patterns of paths uses its [List].
package glob

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// List is patterns in order.
//
//   - A pattern matches from the root if it has a slash before its last character.
//     Otherwise it matches at any depth.
//   - A pattern that matches a folder selects all that is in it.
//   - A pattern that starts with "!" excludes what the earlier ones selected.
type List []string

// Match reports whether the list selects a file, given by its path from the root.
func (l List) Match(file string) bool {
	file = norm.NFC.String(file)
	for _, pattern := range slices.Backward(l) {
		pattern, negated := strings.CutPrefix(norm.NFC.String(pattern), "!")
		if slices.ContainsFunc(alternatives(pattern), func(one string) bool { return selects(one, file) }) {
			return !negated
		}
	}
	return false
}

// selects tries a pattern with no braces on a file and on each folder above it.
func selects(pattern, file string) bool {
	pattern, onlyFolders := strings.CutSuffix(pattern, "/")
	anchored := strings.Contains(pattern, "/")
	pattern = fromRoot(pattern)
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*" // what is inside the folder, and not a file of its name
	}
	if onlyFolders {
		file = path.Dir(file)
	}
	for ; file != "." && file != "/"; file = path.Dir(file) {
		name := file
		if !anchored {
			name = path.Base(file)
		}
		// A name such as [id].js also stands for itself.
		if doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(brackets.Replace(pattern), name) {
			return true
		}
	}
	return false
}

var brackets = strings.NewReplacer("[", `\[`, "]", `\]`)

func fromRoot(pattern string) string {
	return strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
}

// Folder returns the folder that a pattern names literally, as a path from the root.
// It returns "" if the pattern may match anywhere.
func Folder(pattern string) string {
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		return ""
	}
	folder, _ := doublestar.SplitPattern(fromRoot(pattern))
	if folder == "." {
		return ""
	}
	return folder
}

// Reaches reports whether a pattern could select a file in a folder.
func Reaches(pattern, folder string) bool {
	return slices.ContainsFunc(alternatives(pattern), func(one string) bool {
		if one = strings.TrimSuffix(one, "/"); !strings.Contains(one, "/") {
			return true
		}
		steps := strings.Split(fromRoot(one), "/")
		for i, name := range strings.Split(folder, "/") {
			if i == len(steps) || steps[i] == "**" {
				break
			}
			if !doublestar.MatchUnvalidated(steps[i], name) {
				return false
			}
		}
		return true
	})
}

const maxAlternatives = 256

// innermost matches braces that are not escaped and hold no others.
var innermost = regexp.MustCompile(`^((?:\\.|[^\\])*?)\{((?:\\.|[^\\{}])*)\}(.*)$`)

// alternatives expands a pattern's braces, since one choice may match from the root
// and another at any depth. It stops once there are too many for [List.Check].
func alternatives(pattern string) []string {
	if !strings.Contains(pattern, "{") {
		return []string{pattern}
	}
	parts := innermost.FindStringSubmatch(pattern)
	if parts == nil {
		return []string{pattern}
	}
	var all []string
	for choice := range strings.SplitSeq(parts[2], ",") {
		if all = append(all, alternatives(parts[1]+strings.TrimSpace(choice)+parts[3])...); len(all) > maxAlternatives {
			break
		}
	}
	return all
}

// Check returns the index of the first pattern that could never select a file, and
// an error that says how to write it.
func (l List) Check() (int, error) {
	for i, pattern := range l {
		if err := check(pattern, i == 0); err != nil {
			return i, fmt.Errorf("%q %w", pattern, err)
		}
	}
	return 0, nil
}

func check(pattern string, first bool) error {
	pattern, negated := strings.CutPrefix(pattern, "!")
	switch {
	case negated && first:
		return errors.New("takes back what no pattern before it selects; name what to select first")
	case !doublestar.ValidatePattern(pattern):
		return errors.New("is not a glob; close its brackets and braces")
	case strings.Count(pattern, "{") > maxAlternatives || len(alternatives(pattern)) > maxAlternatives:
		return fmt.Errorf("has over %d alternatives; use fewer braces", maxAlternatives)
	}
	for _, one := range alternatives(pattern) {
		if name := fromRoot(strings.TrimSuffix(one, "/")); !fs.ValidPath(name) || name == "." {
			return errors.New("is not a relative path without . or ..; give it from the repository's root, or ** for every file")
		}
		for _, mistake := range mistakes {
			if mistake.sign.MatchString(one) {
				return errors.New(mistake.remedy)
			}
		}
	}
	return nil
}

// mistakes match globs that are valid, but would select no real file.
var mistakes = []struct {
	sign   *regexp.Regexp
	remedy string
}{
	{regexp.MustCompile(`^\s|\s$|\pC|[\x{a0}\x{202f}]`), "has a space at its end or an invisible character; remove it"},
	{regexp.MustCompile(`\\[^][{}()!#, ]`), "has a backslash, but is no regular expression; write a glob such as *.pem, with / between folders"},
	{regexp.MustCompile(`\||^\^|\$$|[?*+@!]\(.*\)$`), "is no glob; write one such as *.pem, or *.{pem,key} for a choice"},
	{regexp.MustCompile(`\*(\.\w+)+[ ,;]|/\*\*[ ,;]`), "holds several patterns; join them in braces, as in {*.pem,*.key}"},
	{regexp.MustCompile(`^(~|[A-Za-z]:)/|(^|/)\.git(/|$)`), "is outside what a commit holds; give it from the repository's root"},
}
