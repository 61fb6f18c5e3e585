package testfiles

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	shell       = regexp.MustCompile(`^(|(ba|da|z)?sh)$`)
	interpreter = regexp.MustCompile(`^(|(ba|da|z)?sh|python[\d.]*|node|ruby|perl|php|\$[({](PYTHON\w*|NODE|SHELL)[)}])$`)
	wrapper     = regexp.MustCompile(`^(g?make|just|task|rake|tox|nox|npm|npx|pnpm|yarn|env)$`)
	tool        = regexp.MustCompile(`^(cargo|mvn|gradle|cmake|ctest|(` + linters + `).*)$`)
	judging     = regexp.MustCompile(`(?i)(^|[\W_])((run)?tests?|specs?|checks?|verify|validate|lint|smoke|ci)([\W_]|$)`)
	asserting   = regexp.MustCompile(`\bassert|\b(diff|cmp|grep)\s|(\[|\btest) .* (==?|-eq) `)
	aboutTests  = regexp.MustCompile(`test|spec`)
	notTesting  = regexp.MustCompile(`\b(lint|fmt|format|build|vet|type-?check|tsc|mypy|ruff|flake8|black|eslint|prettier)\b`)
)

// Scripts lists what a shell command starts or gives to an interpreter, as paths or modules.
func Scripts(command string) (names []string) {
	by, dir := "", "" // by is the program that a word is given to; none at the start of a command
	words := strings.Fields(strings.ReplaceAll(command, ";", " ; "))
	for i, word := range words {
		switch {
		case slices.Contains([]string{"&&", "||", "|", ";", "-c", "-ec"}, word):
			by = ""
		case by == "cd":
			dir = path.Join(dir, word)
		case strings.HasPrefix(word, "-") || by == "" && strings.Contains(word, "="):
		case i > 0 && slices.Contains([]string{"-W", "-X", "-r", "--require"}, words[i-1]):
		case interpreter.MatchString(by):
			names, by = append(names, path.Join(dir, word)), path.Base(word)
		}
	}
	return names
}

// Judges reports whether a script that a check runs is a test, rather than the work
// being judged. Its name can show that. If the check asks only for an exit code, an
// assertion in its text shows that too.
func Judges(file, text string, exitCodeOnly bool) bool {
	return judging.MatchString(file) || exitCodeOnly && asserting.MatchString(text)
}

var (
	makeRule   = regexp.MustCompile(`(?m)^([\w./ -]+):([^=\n]*)\n((?:\t.*\n?)*)`)
	makeCall   = regexp.MustCompile(`(?:\bg?make|\$[({]MAKE[)}])((?: +[^\s;&|]+)*)`)
	scriptCall = regexp.MustCompile(`\b(?:npm|pnpm|yarn) +(?:run(?:-script)? +)?([\w:.-]+)`)
)

// Behind returns the commands that a command starts through make or a package script.
func Behind(command, makefile, packageJSON string) (commands []string) {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(packageJSON), &manifest) // a broken manifest is for npm to report
	for _, call := range scriptCall.FindAllStringSubmatch(command, -1) {
		commands = append(commands, manifest.Scripts["pre"+call[1]], manifest.Scripts[call[1]], manifest.Scripts["post"+call[1]])
	}
	rules := makeRule.FindAllStringSubmatch(makefile, -1)
	rules = slices.DeleteFunc(rules, func(rule []string) bool { return strings.HasPrefix(rule[1], ".") })
	for _, call := range makeCall.FindAllStringSubmatch(command, -1) {
		goals := strings.Fields(call[1])
		for i, rule := range rules {
			if len(goals) == 0 && i == 0 || slices.ContainsFunc(strings.Fields(rule[1]), func(target string) bool { return slices.Contains(goals, target) }) {
				if needs := strings.Fields(rule[2]); len(needs) > 0 {
					commands = append(commands, "make "+strings.Join(needs, " "))
				}
				for line := range strings.Lines(strings.ReplaceAll(rule[3], "\\\n", " ")) {
					commands = append(commands, strings.Trim(line, " \t\n@"))
				}
			}
		}
	}
	return commands
}

var compares = regexp.MustCompile(`(^|[\s|;&(])(diff|cmp)\s`)

// Compares reports whether a shell command compares a file with something.
func Compares(command, file string) bool {
	return compares.MatchString(command) && regexp.MustCompile(Mention(path.Base(file))).MatchString(command)
}

// MayRunTests reports whether a command is one that tests are usually run with.
func MayRunTests(args []string) bool {
	program, all := path.Base(args[0]), strings.Join(args, " ")
	if startsOthers(args[0]) {
		return aboutTests.MatchString(all) || !notTesting.MatchString(all)
	}
	return aboutTests.MatchString(program) || len(args) > 1 && args[1] == "test"
}

// ReadsSettings reports whether files of the tree may decide what a command does.
func ReadsSettings(args []string) bool {
	return startsOthers(args[0]) || tool.MatchString(path.Base(args[0]))
}

func startsOthers(program string) bool {
	return interpreter.MatchString(path.Base(program)) || wrapper.MatchString(path.Base(program)) || strings.Contains(program, "/") && !path.IsAbs(program)
}

var (
	// alwaysZero matches a script whose last command cannot fail. lastOfPipe matches one
	// that ends in a filter, which hides the exit code before it.
	alwaysZero = regexp.MustCompile(`(^|[;|\n])\s*(true|:|exit 0|(echo|printf)\b[^;|&\n]*)[\s;]*$`)
	lastOfPipe = regexp.MustCompile(`(^|[;\n])([^;&\n]|>&)*[^|;\n]\|\s*(tee|cat|tail|head)\b[^;|&\n)` + "`" + `]*\s*$`)
	endsEarly  = regexp.MustCompile(`\b(exit|exec|set)\b`)
)

// CannotFail reports whether a command ends with exit 0 whatever the tree holds.
func CannotFail(args []string) bool {
	program := path.Base(args[0])
	if len(args) < 3 || !shell.MatchString(program) || !strings.HasPrefix(args[1], "-") || !strings.HasSuffix(args[1], "c") {
		return program == "true" || program == "echo" || program == "printf"
	}
	script := strings.TrimSpace(args[2])
	if strings.Contains(args[1], "e") && strings.ContainsAny(script, ";\n") {
		return false
	}
	return (alwaysZero.MatchString(script) || lastOfPipe.MatchString(script)) && !endsEarly.MatchString(strings.TrimSuffix(script, "exit 0"))
}

// HidesFailure reports whether a line of a Makefile or a package script runs a test and drops its exit code.
func HidesFailure(command string) bool {
	isTest := func(name string) bool { return strings.ContainsAny(name, "./") && judging.MatchString(name) }
	return slices.ContainsFunc(Scripts(strings.TrimPrefix(command, "-")), isTest) &&
		(strings.HasPrefix(command, "-") || CannotFail([]string{"sh", "-c", command}))
}
