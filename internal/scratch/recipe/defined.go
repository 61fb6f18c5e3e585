package recipe

import (
	"go/build"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// DefinedTest is a test as a source file has it.
type DefinedTest struct {
	Name string
	// Text is its definition and body, with the decorators and comments just above.
	Text string
}

// DefinedTests returns the tests of a file that a recipe can run by name, in order, and the
// rest of its text. It goes by indentation, so a test ends early at a string that runs on
// from the margin.
func DefinedTests(file, text string) (tests []DefinedTest, rest string) {
	b := builtinFor(&gitrepo.Tree{}, file) // recipes that share a language define tests alike
	if b == nil || b.definition == "" || !b.mayHoldTests(file) || ThirdParty.MatchString(file) {
		return nil, text
	}
	names := map[int]string{} // by the line that holds the name
	for _, name := range b.testsIn(file, text) {
		for _, match := range TestPattern(b.definition, name).FindAllStringIndex(text, -1) {
			names[strings.Count(text[:match[1]-1], "\n")] = name
		}
	}
	lines, end := slices.Collect(strings.Lines(text)), 0
	for i := range lines {
		if names[i] == "" || i < end { // one within another is a helper, or the text of a string
			continue
		}
		start := i
		for start > end && strings.TrimSpace(lines[start-1]) != "" && indent(lines[start-1]) >= indent(lines[i]) {
			start--
		}
		rest += strings.Join(lines[end:start], "")
		end = blockEnd(lines, i)
		if test := (DefinedTest{names[i], strings.TrimSpace(strings.Join(lines[start:end], ""))}); test.runs(b, file, text) {
			tests = append(tests, test)
		}
	}
	return tests, rest + strings.Join(lines[end:], "")
}

var fixture = regexp.MustCompile(`(?m)^\s*@[\w.]*fixture\b`)

// runs is false for what only looks like a test, and for one that is built only for
// another system or under a tag.
func (t DefinedTest) runs(b *Builtin, file, text string) bool {
	switch path.Ext(file) {
	case ".go":
		linux := build.Default
		linux.GOOS, linux.OpenFile = "linux", func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
		built, err := linux.MatchFile(".", path.Base(file))
		return (built || err != nil) && t.Name != "TestMain" && (!strings.HasPrefix(t.Name, "Example") || strings.Contains(strings.ToLower(t.Text), "output:"))
	case ".java", ".kt":
		return testAnnotation.MatchString(t.Text) || strings.HasPrefix(t.Name, "test")
	}
	return b != &Python || !fixture.MatchString(t.Text)
}

var nodeTestCall = regexp.MustCompile("(?m)^\\s*(it|test)(\\.\\w+)*\\s*[(`]")

// Unnamed counts the tests in the rest that [DefinedTests] returned. They cannot be run by
// name, as when a title is computed.
func Unnamed(file, rest string) int {
	if !slices.Contains(nodeRecipe.extensions, path.Ext(file)) || !nodeRecipe.mayHoldTests(file) {
		return 0
	}
	return len(nodeTestCall.FindAllStringIndex(rest, -1))
}

// blockEnd returns the line after the last one that belongs to the block which opens at first.
func blockEnd(lines []string, first int) int {
	end := first + 1
	for i := end; i < len(lines); i++ {
		switch code, depth := strings.TrimSpace(lines[i]), indent(lines[i])-indent(lines[first]); {
		case code == "":
		case depth > 0, depth == 0 && strings.ContainsAny(code[:1], "{})]"):
			end = i + 1
		default:
			return end
		}
	}
	return end
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
