package references

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

var (
	skillWord = regexp.MustCompile("[^\\s`\"'(),;@]+")
	// skillPath has no placeholder, option or address in it.
	skillPath = regexp.MustCompile(`^(?:\$\{?CLAUDE_\w+\}?/)?((?:[\w.][\w.-]*/)+[\w.-]*\w\.[A-Za-z]\w*)[.:]?$`)
)

// skillPaths returns the paths that a skill gives in its text or its commands, beside its
// links. An agent looks for each in the skill's folder and in those above it.
func skillPaths(tree *gitrepo.Tree, doc string, content []byte, links []link) (found []link) {
	for i, line := range gitrepo.Lines(content) {
		for _, word := range skillWord.FindAllString(line, -1) {
			match := skillPath.FindStringSubmatch(strings.Trim(word, "*"))
			if match != nil && !external(match[1]) && !slices.ContainsFunc(links, func(l link) bool { return l.file() == match[1] }) {
				found = append(found, link{target: match[1], line: i + 1, base: baseOf(tree, doc, match[1])})
			}
		}
	}
	return found
}

// baseOf returns the nearest folder above doc that has target, or else its first folder.
func baseOf(tree *gitrepo.Tree, doc, target string) string {
	first, _, _ := strings.Cut(path.Clean(target), "/")
	for _, name := range []string{target, first} {
		for dir := doc; dir != "."; {
			if dir = path.Dir(dir); tree.Has(path.Join(dir, name)) {
				return dir
			}
		}
	}
	return path.Dir(doc)
}
