package requirements

import (
	"regexp"

	"github.com/BurntSushi/toml"
)

var (
	inlineBlock = regexp.MustCompile(`(?m)^# /// script\r?\n((?:#.*\n)*?)# ///\r?$`)
	commentMark = regexp.MustCompile(`(?m)^# ?`)
)

// Inline returns what a script declares in its own comment, as PEP 723 has it.
func Inline(script string) (p Project, found bool) {
	block := inlineBlock.FindStringSubmatch(script)
	if block == nil {
		return p, false
	}
	var declared struct {
		Python       string `toml:"requires-python"`
		Dependencies []string
	}
	_, _ = toml.Decode(commentMark.ReplaceAllString(block[1], ""), &declared) // a broken one is for uv to report
	return Project{Python: declared.Python, Run: plain(declared.Dependencies)}, true
}
