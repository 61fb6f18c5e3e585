package contractfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// An item is a check only if it has one code span, and its other words ask for nothing more.
// Any other word sends it to the skeptics, so a check never settles half of an item.
var (
	oneSpan = regexp.MustCompile("^([^`]*)`([^`]+)`([^`]*)$")
	word    = regexp.MustCompile(`[\pL\pN]+`)

	plainWords = strings.Fields(`the all a an it is are be must should still does do file command script run runs running ran via with code status and
		test tests suite unit integration lint linter linting type types typecheck check checks build project
		o os arquivo comando rodar testes todos deve devem com está`)
	passWords   = strings.Fields("pass passes passing succeed succeeds successfully green exit exits 0 zero builds passa passam passar verde")
	existWords  = strings.Fields("exist exists present created existe existir")
	absentWords = strings.Fields("not no longer não mais")

	needsShell = regexp.MustCompile(`[|&;<>()$*?~#]|^\w+=|^(cd|!) `)
	command    = regexp.MustCompile(`^(\./\S+|[a-z][a-z0-9-]*|(! |\w+=)?[\w./-]*[a-z0-9]\S* .+)$`)
	testName   = regexp.MustCompile(`^([Tt]est[A-Z_]\w*|\S+::\w+)$`)
	namedTests = regexp.MustCompile("`[a-z][a-z0-9-]*` (tests|suite)")
	filePath   = regexp.MustCompile(`^[^(){}<>\s]*(/[^(){}<>\s]*|\.[a-z0-9]{1,10}|file)$|^[A-Z]{4,}$`)
)

// checkIn returns the check that an item spells out, or nil.
func checkIn(item string, commands map[string][]string) *verdict.Check {
	match := oneSpan.FindStringSubmatch(item)
	if match == nil {
		return nil
	}
	span := strings.TrimSpace(match[2])
	words := word.FindAllString(strings.ToLower(match[1]+" "+match[3]), -1)
	says := func(some []string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(some, w) })
	}
	only := func(allowed ...[]string) bool {
		return !slices.ContainsFunc(words, func(w string) bool { return !slices.Contains(slices.Concat(allowed...), w) })
	}
	passes := passWords
	if strings.Contains(strings.ToLower(item), "lint") { // other tools, such as gofmt -l, exit 0 on what is not clean
		passes = append([]string{"clean", "cleanly"}, passes...)
	}
	// A name that is no file is always absent, so its looks are not enough for that.
	isFile := says([]string{"file", "arquivo"}) || strings.HasPrefix(span, "./") || filePath.MatchString(span) && !says(absentWords)
	switch {
	case says([]string{"and"}) && !says([]string{"run", "runs"}), namedTests.MatchString(item):
	case says(existWords) && only(plainWords, existWords, absentWords) && isFile:
		return fileCheck(Relative(span), !says(absentWords))
	case only(plainWords, passes) && (says(passes) || strings.Contains(span, " ")):
		return passCheck(strings.TrimPrefix(span, "$ "), commands)
	}
	return nil
}

func fileCheck(name string, exists bool) *verdict.Check {
	several := strings.Contains(name, "*") || strings.HasSuffix(name, "/")
	switch {
	case several && exists:
		return &verdict.Check{Count: &verdict.Count{Files: name, Min: new(1)}}
	case several:
		return &verdict.Check{Count: &verdict.Count{Files: name, Max: new(0)}}
	case exists:
		return &verdict.Check{File: name}
	}
	return &verdict.Check{File: name, Exists: new(false)}
}

func passCheck(span string, commands map[string][]string) *verdict.Check {
	args, err := shellquote.Split(span)
	switch {
	case commands[span] != nil:
		return &verdict.Check{Run: verdict.Invocation{Name: span}}
	case testName.MatchString(span):
		return &verdict.Check{Tests: []string{span}}
	case !command.MatchString(span):
		return nil
	case err != nil || needsShell.MatchString(span):
		args = []string{"sh", "-c", span}
	}
	return &verdict.Check{Run: verdict.Invocation{Args: args}}
}
