package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/scratch/recipe"
)

// A reproduction has copied a code block if it holds all of it, and that is several
// lines and at least copiedBlockBytes. It has also copied one if it holds
// copiedRunLines lines in a row that make at least copiedRunBytes. White space is not
// counted. Less is allowed, since any test of the same API makes the same few calls.
const (
	copiedBlockBytes = 80
	copiedRunBytes   = 200
	copiedRunLines   = 4
)

var (
	address    = regexp.MustCompile(`(?i)\b[a-z][a-z0-9+.-]*(://[^\s<>"'` + "`" + `)\]]+)`)
	inlineCode = regexp.MustCompile("`([^`\n]+)`")
	prompt     = regexp.MustCompile(`^(\$|%|PS[^>]*>) +`)
	// systemCommand starts a command that acts on the machine, whatever the project is.
	systemCommand = regexp.MustCompile(`^(sudo|curl|wget|nc|ssh|scp|(ba|z)?sh|powershell|rm|dd|chmod|chown|touch|mkfifo|docker|` +
		`(pip3?|npm|apt|apt-get|brew|cargo|go|gem) +(install|get)|git +(clone|push)|(python3?|node|perl|ruby) +-[ce]) +[^\s=:(]`)
	startsProcess = regexp.MustCompile(`os/exec|syscall\.(Fork)?Exec|StartProcess|subprocess|os\.(system|popen|exec|spawn)|child_process|execa|process::|ProcessBuilder|getRuntime`)
	commandWord   = regexp.MustCompile(`[\w./:=@~+-]+`)
	boilerplate   = regexp.MustCompile(`^(package|import|from|use|using)\b|^[\w.]* ?"[\w./-]+"$|^[\W]*$`)
)

// CheckNotCopied refuses a reproduction that holds an address, a command or a code
// block from the issue.
func CheckNotCopied(files []verdict.PlanFile, report *intake.Report) error {
	texts := append([]string{report.Title}, report.Unread...)
	var blocks []string
	for _, part := range report.Parts {
		texts, blocks = append(texts, part.Text), append(blocks, part.Code...)
	}
	thread := strings.Join(slices.Concat(texts, blocks), "\n")
	for _, file := range files {
		for _, match := range address.FindAllStringSubmatch(thread, -1) {
			if rest := strings.TrimRight(match[1], ".,;:!?/"); len(rest) > len("://") && strings.Contains(file.Content, rest) {
				return recipe.Refuse("%s holds the address %s from the issue; make up another", file.Path, verdict.Clip(match[0], 80))
			}
		}
		if command := copiedCommand(file.Content, thread, blocks); command != "" {
			return recipe.Refuse("%s holds the command %q from the issue; call the project's code instead", file.Path, verdict.Clip(command, 80))
		}
		own := strings.Join(codeLines(file.Content), "")
		if slices.ContainsFunc(blocks, func(block string) bool { return copiedBlock(own, codeLines(block)) }) {
			return recipe.Refuse("%s copies a code block of the issue; write the test afresh, with its own names and values", file.Path)
		}
	}
	return nil
}

// codeLines returns the lines of code without their white space. It leaves out
// comments, imports and lines of punctuation.
func codeLines(code string) (lines []string) {
	for line := range strings.Lines(code) {
		line = strings.TrimPrefix(strings.TrimSpace(line), ">>>")
		for _, comment := range []string{"// ", "# "} {
			line, _, _ = strings.Cut(line, comment)
		}
		if !boilerplate.MatchString(strings.TrimSpace(line)) {
			lines = append(lines, strings.Join(strings.Fields(line), ""))
		}
	}
	return lines
}

func copiedBlock(own string, lines []string) bool {
	if whole := strings.Join(lines, ""); len(lines) > 1 && len(whole) >= copiedBlockBytes && strings.Contains(own, whole) {
		return true
	}
	for start := range lines {
		run := ""
		for n, line := range lines[start:] {
			if run += line; !strings.Contains(own, run) {
				break
			}
			if n+1 >= copiedRunLines && len(run) >= copiedRunBytes {
				return true
			}
		}
	}
	return false
}

// copiedCommand returns a command from the thread that content holds, as a line or as
// a list of arguments. A test that starts no process may hold the project's own
// command line, since it can only pass that to the project's code.
func copiedCommand(content, thread string, blocks []string) string {
	words := func(text string) string { return " " + strings.Join(commandWord.FindAllString(text, -1), " ") + " " }
	own, spawns := words(content), startsProcess.MatchString(content)
	lines := strings.Split(thread, "\n")
	for _, match := range inlineCode.FindAllStringSubmatch(thread, -1) {
		lines = append(lines, "$ "+match[1])
	}
	if spawns { // a block of commands often has no prompt
		for line := range strings.Lines(strings.Join(blocks, "\n")) {
			if !strings.ContainsAny(line, "({") && !boilerplate.MatchString(strings.TrimSpace(line)) && !strings.Contains(line, " = ") {
				lines = append(lines, "$ "+line)
			}
		}
	}
	for _, line := range lines {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		command := prompt.ReplaceAllString(line, "")
		suspect := systemCommand.MatchString(command) || spawns && command != line
		if suspect && len(strings.Fields(words(command))) > 1 && strings.Contains(own, words(command)) {
			return command
		}
	}
	return ""
}
