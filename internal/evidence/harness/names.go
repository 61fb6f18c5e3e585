package harness

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
)

var skillFile = regexp.MustCompile(`(^|/)(SKILL\.md|\.claude/(skills|commands|agents)/.+\.md)$`)

// IsSkill reports whether a file instructs an agent as a skill, a command or a subagent.
func IsSkill(name string) bool { return skillFile.MatchString(name) }

// Part is a hook's script or a skill.
type Part struct{ Name, Path string }

// In reports whether text names the part. A name that is one plain word, such as "stop", counts
// only where it is written as a name.
func (p Part) In(text string) bool {
	text, name := strings.ToLower(text), strings.ToLower(p.Name)
	if strings.ContainsAny(name, "-_") {
		return hasWord(text, name)
	}
	forms := []string{"/" + name, "`" + name + "`", name + " skill", name + " hook", "skills/" + name, name + path.Ext(p.Path)}
	return slices.ContainsFunc(forms, func(form string) bool { return hasWord(text, form) })
}

// Skills returns the skills, commands and subagents that text names.
func (f Files) Skills(text string) (parts []Part) {
	for _, entry := range f.Entries {
		if !strings.HasSuffix(entry.Path, ".md") || !IsSkill(entry.Path) || notOwn.MatchString(entry.Path) {
			continue
		}
		part := Part{stem(entry.Path), entry.Path}
		if part.Name == "SKILL" {
			part.Name = path.Base(path.Dir(entry.Path))
		} else if strings.Contains(entry.Path, ".claude/skills/") {
			continue // a skill's further pages have no name
		}
		if part.In(text) {
			parts = append(parts, part)
		}
	}
	return parts
}

// Named returns the hooks' scripts and the skills that text names.
func (f Files) Named(ctx context.Context, text string) ([]Part, error) {
	hooks, err := f.Hooks(ctx)
	var parts []Part
	for _, h := range hooks {
		if part := (Part{stem(h.Script), h.Script}); h.Script != "" && part.In(text) && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return append(parts, f.Skills(text)...), err
}

// hasWord reports whether word is in text, and is not a piece of a longer name.
func hasWord(text, word string) bool {
	inName := func(i int) bool {
		return i >= 0 && i < len(text) && strings.IndexByte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-", text[i]) >= 0
	}
	for from := 0; word != ""; from++ {
		i := strings.Index(text[from:], word)
		if from += i; i < 0 {
			break
		}
		if !inName(from-1) && !inName(from+len(word)) {
			return true
		}
	}
	return false
}
