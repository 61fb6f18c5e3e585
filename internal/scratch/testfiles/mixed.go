package testfiles

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

var manifest = regexp.MustCompile(`(^|/)(go\.(mod|sum)|package(-lock)?\.json|pnpm-lock\.yaml|[\w.-]+\.lock|pyproject\.toml|setup\.(cfg|py)|` +
	`[\w.-]*requirements[\w./-]*\.(txt|in)|Pipfile|Cargo\.toml|pom\.xml)$`)

// IsManifest reports whether a file declares or locks dependencies.
func IsManifest(file string) bool { return manifest.MatchString(file) }

// Mixed reports whether a file holds both what the result may change and what tests
// it: a manifest, or source with its own tests. Such a file is taken from the result,
// and [WithBaseTests] then puts the base's tests back. base is the file's text at the
// base, and has says which paths the base has.
func Mixed(file, base string, has func(path string) bool) bool {
	if !MayBeMixed(file) || IsManifest(file) {
		return MayBeMixed(file)
	}
	lines, tests := split(inline[path.Ext(file)], base)
	return len(tests) > 0 && defines[path.Ext(file)].MatchString(join(lines, false)) && (path.Ext(file) != ".py" || !usesOtherCode(file, base, has))
}

// IsRustTests reports whether a file is a module of tests and nothing else.
func IsRustTests(file, text string) bool {
	if path.Ext(file) != ".rs" {
		return false
	}
	lines, _ := split(markRust, text)
	return strings.Contains(text, "test]") && !defines[".rs"].MatchString(join(lines, false)) && !strings.Contains(text, "#[cfg(test)]")
}

var (
	// defines matches a definition that tests in the same file could be testing.
	defines      = map[string]*regexp.Regexp{".rs": regexp.MustCompile(`(?m)^(pub\b|impl\b|(async )?fn |mod |macro_rules)`), ".py": regexp.MustCompile(`(?m)^((async )?def|class) `)}
	pythonImport = regexp.MustCompile(`(?m)^\s*(?:from|import)\s+(\.|\w+)`)
	runsPython   = regexp.MustCompile(`\b(subprocess|importlib|runpy|os\.(system|popen))\b`)
)

// usesOtherCode reports whether a Python file's tests may be testing another file of
// the project.
func usesOtherCode(file, text string, has func(path string) bool) bool {
	for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
		for _, dir := range []string{".", "src", path.Dir(file)} {
			if name := path.Join(dir, match[1]); match[1] == "." || has(name) || has(name+".py") {
				return true
			}
		}
	}
	return runsPython.MatchString(text)
}

// MayBeMixed reports whether a file with this name can be [Mixed] at all.
func MayBeMixed(file string) bool {
	return (IsManifest(file) || inline[path.Ext(file)] != nil) && !IsTest(file) && !IsRunnerSettings(file)
}

// inline marks the tests within source files, by their extension.
var inline = map[string]func([]line){".rs": markRust, ".py": markPython}

// WithBaseTests returns the result's text of a [Mixed] file, with the tests and their
// settings as the base has them. If the result did not change those, its text comes
// back as it is.
func WithBaseTests(file, base, result string) string {
	switch name := path.Base(file); {
	case name == "package.json":
		return withBaseScripts(base, result)
	case inline[path.Ext(name)] != nil:
		return keepMarked(inline[path.Ext(name)], base, result)
	case name == "pyproject.toml" || name == "setup.cfg" || name == "Cargo.toml":
		return keepMarked(markSections, base, result)
	case name == "pom.xml":
		return keepMarked(markBuild, base, result)
	}
	return result
}

// WithBaseDoctests is [WithBaseTests] for the examples that Python's doctest finds in
// any file.
func WithBaseDoctests(base, result string) string {
	_, had := split(markDoctests, base)
	if _, has := split(markDoctests, result); !slices.ContainsFunc(had, func(example string) bool { return !slices.Contains(has, example) }) {
		return result // a new example replaces none
	}
	return keepMarked(markDoctests, base, result)
}

// line is a line of text, and whether it belongs to the tests.
type line struct {
	text string
	test bool
}

func (l line) key() string { return fmt.Sprint(l.test, l.text) }

// split returns the lines of a text as mark marks them. It also returns each run of
// test lines as one string, in sorted order.
func split(mark func([]line), text string) (lines []line, runs []string) {
	for text := range strings.Lines(text) {
		lines = append(lines, line{text: strings.TrimSuffix(text, "\n") + "\n"})
	}
	mark(lines)
	for i, l := range lines {
		if l.test && (i == 0 || !lines[i-1].test) {
			runs = append(runs, "")
		}
		if l.test {
			runs[len(runs)-1] += strings.TrimSpace(l.text)
		}
	}
	slices.Sort(runs)
	return lines, runs
}

// keepMarked undoes what the result did to the marked lines.
func keepMarked(mark func([]line), base, result string) string {
	before, had := split(mark, base)
	after, has := split(mark, result)
	if slices.Equal(had, has) {
		return result
	}
	var out strings.Builder
	next := 0
	for _, change := range lcs.DiffLines(each(before, line.key), each(after, line.key)) {
		gone, come := before[change.Start:change.End], after[change.ReplStart:change.ReplEnd]
		parts := []string{join(come, false), join(gone, true)}
		// Within one change, the base's test lines keep their side of the code.
		if parts[1] != "" && gone[0].test && (join(gone, false) != "" || len(come) > 0 && come[0].test) {
			slices.Reverse(parts)
		}
		out.WriteString(text(before[next:change.Start]) + parts[0] + parts[1])
		next = change.End
	}
	return out.String() + text(before[next:])
}

func each(lines []line, of func(line) string) []string {
	all := make([]string, len(lines))
	for i, l := range lines {
		all[i] = of(l)
	}
	return all
}

func text(lines []line) string {
	return strings.Join(each(lines, func(l line) string { return l.text }), "")
}

// join returns the text of either the test lines or the others.
func join(lines []line, test bool) string {
	return text(slices.DeleteFunc(slices.Clone(lines), func(l line) bool { return l.test != test }))
}

var testSection = regexp.MustCompile(`^\s*\[+\s*((tool[.:])?"?(pytest|coverage|tox|testenv|nosetests|` + linters + `)|.*\bpytest11|test\]\]|profile\.test|lints)`)

func markSections(lines []line) {
	inside := false
	for i, l := range lines {
		if strings.HasPrefix(l.text, "[") || testSection.MatchString(l.text) {
			inside = testSection.MatchString(l.text)
		}
		lines[i].test = inside
	}
}

var buildTag = regexp.MustCompile(`<(/?)(build|profiles|reporting|parent|pluginRepositories)\b`)

// markBuild marks the parts of a pom.xml that name Maven's plugins, Surefire among
// them.
func markBuild(lines []line) {
	depth := 0
	for i, l := range lines {
		tags := buildTag.FindAllStringSubmatch(l.text, -1)
		lines[i].test = depth > 0 || len(tags) > 0
		for _, tag := range tags {
			depth = max(depth+1-2*len(tag[1]), 0)
		}
	}
}

var pythonTest = regexp.MustCompile(`^((async )?def test[_A-Z\d(]|class \w+\(.*TestCase\b|class Test[A-Z_]\w*:|@pytest\b)`)

// markPython marks the functions and classes at the top level that are tests, with their decorators.
func markPython(lines []line) {
	inside := false
	for i, l := range lines {
		if !strings.ContainsAny(l.text[:1], " \t\r\n#)]") {
			inside = pythonTest.MatchString(l.text)
			for above := i - 1; inside && above >= 0 && strings.HasPrefix(lines[above].text, "@"); above-- {
				lines[above].test = true
			}
		}
		lines[i].test = inside
	}
}

func markDoctests(lines []line) {
	inside := false
	for i, l := range lines {
		text := strings.TrimSpace(l.text)
		inside = strings.HasPrefix(text, ">>>") || inside && text != "" && text != `"""` && text != "'''"
		lines[i].test = inside
		inside = inside && !strings.HasSuffix(text, `"""`) && !strings.HasSuffix(text, "'''")
	}
}

var (
	// rustInert matches comments and literals, whose brackets do not count.
	rustInert = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|\bb?r##".*?"##|\bb?r#".*?"#|\bb?r".*?"|"(\\.|[^"\\])*"|'(\\.|[^'\\])'`)
	rustTest  = regexp.MustCompile(`^\s*#\[(cfg\((all\()?test\b|(\w+::)?test\b)`)
	rustFence = regexp.MustCompile("^\\s*//[/!]\\s*```")
	notBreak  = regexp.MustCompile(`[^\n]+`)
)

// markRust marks the items under #[cfg(test)] or #[test], and the examples in doc comments.
func markRust(lines []line) {
	bare := strings.Split(rustInert.ReplaceAllStringFunc(text(lines), func(s string) string { return notBreak.ReplaceAllString(s, "") }), "\n")
	item, example, depth := false, false, 0
	for i, l := range lines {
		code, fence := strings.TrimSpace(bare[i]), rustFence.MatchString(l.text)
		item, example = item || rustTest.MatchString(code), example != fence && code == ""
		if lines[i].test = item || example || fence; item {
			depth += strings.Count(code, "{") + strings.Count(code, "(") - strings.Count(code, "}") - strings.Count(code, ")")
			item = depth > 0 || code == "" || !strings.ContainsAny(code[len(code)-1:], "};,")
		}
	}
}

var (
	runnerKeys = []string{"jest", "mocha", "ava", "tap", "nyc", "c8", "config", "eslintConfig", "prettier"}
	// buildScript matches the scripts that build the code. The result may change those.
	buildScript = regexp.MustCompile(`^(pre|post)?(build|compile|bundle|generate|prepare|install|publish|release|start|dev)\b`)
)

// withBaseScripts takes the scripts and the runners' keys of a package.json from the base.
func withBaseScripts(base, result string) string {
	var before, after map[string]json.RawMessage
	var had, has map[string]string
	decode := func(text string, manifest *map[string]json.RawMessage, scripts *map[string]string) bool {
		err := json.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), manifest)
		*scripts = map[string]string{}
		_ = json.Unmarshal((*manifest)["scripts"], scripts) // a package may have none
		return err == nil && *manifest != nil && *scripts != nil
	}
	if !decode(base, &before, &had) || !decode(result, &after, &has) {
		return result // a broken manifest is for npm to report
	}
	scripts := maps.Clone(has)
	for name := range has {
		if around := strings.TrimPrefix(strings.TrimPrefix(name, "pre"), "post"); had[around] != "" && !buildScript.MatchString(name) {
			delete(scripts, name)
		}
	}
	for name, script := range had {
		if !buildScript.MatchString(name) {
			scripts[name] = script
		}
	}
	changed := !maps.Equal(scripts, has)
	for _, key := range runnerKeys {
		changed = changed || !bytes.Equal(before[key], after[key])
		if after[key] = before[key]; after[key] == nil {
			delete(after, key)
		}
	}
	if !changed {
		return result
	}
	after["scripts"], _ = json.Marshal(scripts) // strings, and JSON that was just read, always encode
	merged, _ := json.MarshalIndent(after, "", "  ")
	return string(merged) + "\n"
}
