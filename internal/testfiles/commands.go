package testfiles

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	shell       = regexp.MustCompile(`^(|(ba|da|z)?sh)$`)
	interpreter = regexp.MustCompile(`^(|(ba|da|z)?sh|python[\d.]*|node|ruby|perl|php|\$[({](PYTHON\w*|NODE|SHELL)[)}])$`)
	wrapper     = regexp.MustCompile(`^(g?make|just|task|rake|tox|nox|npm|npx|pnpm|yarn|env)$`)
	tool        = regexp.MustCompile(`^(cargo|mvn|(` + linters + `).*)$`)
	judging     = regexp.MustCompile(`(?i)test|spec|check|verify|validate|lint|(^|[\W_])ci([\W_]|$)`)
	aboutTests  = regexp.MustCompile(`test|spec`)
	notTesting  = regexp.MustCompile(`\b(lint|fmt|format|build|vet|type-?check|tsc|mypy|ruff|flake8|black|eslint|prettier)\b`)
)

// Scripts lists the files that a command runs as its judge: those named like one,
// and, where only the exit code is asked for, any that a shell runs.
func Scripts(args []string, exitCodeOnly bool) (files []string) {
	by := "" // the program that a word is given to; none at the start of a command
	for word := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(args, " "), ";", " ; ")) {
		switch {
		case slices.Contains([]string{"&&", "||", "|", ";", "-c"}, word):
			by = ""
		case strings.HasPrefix(word, "-") || by == "" && strings.Contains(word, "="):
		case !interpreter.MatchString(by):
		default:
			if judging.MatchString(word) || exitCodeOnly && shell.MatchString(by) {
				files = append(files, path.Clean(word))
			}
			by = path.Base(word)
		}
	}
	return files
}

// Commands returns the shell commands in a Makefile, a package.json or a shell script.
func Commands(file, text string) (commands []string) {
	if path.Base(file) == "package.json" {
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal([]byte(text), &manifest) // a broken manifest is for npm to report
		return slices.Sorted(maps.Values(manifest.Scripts))
	}
	for line := range strings.Lines(text) {
		commands = append(commands, strings.TrimLeft(line, " \t@-"))
	}
	return commands
}

// Launchers are the files at a project's root that hold the commands behind make or a package script.
var Launchers = []string{"Makefile", "GNUmakefile", "makefile", "justfile", "package.json"}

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
	// alwaysZero matches a script whose last command cannot fail, and lastOfPipe one that ends in a filter.
	alwaysZero = regexp.MustCompile(`(^|[;|\n])\s*(true|:|exit 0|(echo|printf)\b[^;|&\n]*)[\s;]*$`)
	lastOfPipe = regexp.MustCompile(`(^|[;\n])([^;&\n]|>&)*[^|;\n]\|\s*(tee|cat|tail|head)\b[^;|&\n)` + "`" + `]*\s*$`)
	endsEarly  = regexp.MustCompile(`\b(exit|exec|set)\b`)
)

// CannotFail reports whether a command ends with exit 0 whatever the tree holds.
func CannotFail(args []string) bool {
	program := path.Base(args[0])
	if len(args) < 3 || !shell.MatchString(program) || args[1] != "-c" {
		return program == "true" || program == "echo" || program == "printf"
	}
	script := strings.TrimSpace(args[2])
	return (alwaysZero.MatchString(script) || lastOfPipe.MatchString(script)) && !endsEarly.MatchString(strings.TrimSuffix(script, "exit 0"))
}
