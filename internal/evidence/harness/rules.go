package harness

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	// maxImportDepth is how far the agent follows imports.
	maxImportDepth = 5
	maxRules       = 300
)

var (
	ruleFile = regexp.MustCompile(`(^|/)((CLAUDE|AGENTS)\.md|\.claude/rules/.+\.md)$`)
	imported = regexp.MustCompile(`(?:^|[\s(])@([\w./-]*\w)`)
	code     = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
)

// Rules returns the files that an agent is told to obey, the outermost first: each CLAUDE.md
// and AGENTS.md, those under .claude/rules, and then what these import.
func (f Files) Rules(ctx context.Context) ([]string, error) {
	var rules []string
	for _, entry := range f.Entries {
		if entry.Regular() && strings.HasSuffix(entry.Path, ".md") && ruleFile.MatchString(entry.Path) && !notOwn.MatchString(entry.Path) {
			rules = append(rules, entry.Path)
		}
	}
	slices.SortStableFunc(rules, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	rules = rules[:min(len(rules), maxRules)]
	for depth, read := 0, 0; depth < maxImportDepth; depth++ {
		for _, name := range rules[read:] {
			text, err := f.Read(ctx, name)
			if err != nil {
				return nil, err
			}
			read++
			for _, match := range imported.FindAllStringSubmatch(code.ReplaceAllString(text, " "), -1) {
				if file := path.Join(path.Dir(name), match[1]); f.regular(file) && !slices.Contains(rules, file) && len(rules) < 2*maxRules {
					rules = append(rules, file)
				}
			}
		}
	}
	return rules, nil
}
