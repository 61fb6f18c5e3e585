package contractfile

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
)

// place is the keys that lead from the top of a contract to a value.
type place []string

func (p place) at(keys ...string) place { return slices.Concat(p, keys) }

func (p place) item(i int) place { return p.at(strconv.Itoa(i)) }

// require returns a [config.KeyError] at p unless ok.
func (p place) require(ok bool, format string, args ...any) error {
	if ok {
		return nil
	}
	return &config.KeyError{Keys: p, Problem: fmt.Sprintf(format, args...)}
}

func (p place) glob(pattern string) error {
	_, err := glob.List{pattern}.Check()
	return p.require(err == nil, "%v", err)
}

func (p place) path(path string) error {
	path = Relative(path)
	return p.require(fs.ValidPath(path) && path != ".", "%q is not a relative path without . or ..; give it from the repository's root", path)
}

func (p place) pattern(pattern string) error {
	_, err := regexp.Compile(pattern)
	return p.require(err == nil, "%v; write it in RE2 syntax", err)
}

// Relative drops a leading "./" from a path.
func Relative(path string) string { return strings.TrimPrefix(path, "./") }

// Validate returns a [config.KeyError] about the first thing wrong in a contract.
func Validate(c verdict.Contract) error {
	var top place
	pin, badPin := c.Environment.Check()
	problems := []error{
		top.at("environment", pin).require(pin == "", "%s", badPin),
		top.at("criteria").require(len(c.Criteria) > 0, "a contract needs at least one criterion; see `skeptic ratify --example`"),
		top.at("criteria").require(len(c.Criteria) <= verdict.MaxCriteria, "%d are over the limit of %d criteria; split the contract", len(c.Criteria), verdict.MaxCriteria),
		top.at("domain").require(c.Domain == "" || c.Domain.Valid(), "%q is not a domain; use ordinary, money, deploy, schema or security", c.Domain),
		top.at("max_tokens").require(c.MaxTokens >= 0, "must be a positive number"),
		top.at("states").require(len(c.States) == 0 || c.ProposedState != "", "give proposed_state too"),
		config.CheckGlobs(c.GroundTruth, "ground_truth"),
		config.CheckGlobs(c.MayChange, "may_change"),
	}
	for i, reference := range c.Evidence {
		path, first, last := SplitRange(reference)
		here := top.at("evidence").item(i)
		problems = append(problems, here.path(path),
			here.require(path == Relative(reference) || 0 < first && first <= last, "%q is not a range; lines count from 1, as in FILE:40-55", reference),
			here.require(!IsAccountByPath(path) || slices.ContainsFunc(c.Criteria, func(k verdict.Criterion) bool { return CriterionNames(k, path) || checkReads(k, path) }),
				"%s is an agent's note or transcript, and the judge never hears the executor's account of its work; remove it, or name it in the criterion that is about it", path))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Commands)) {
		problems = append(problems, config.CheckCommand(c.Commands[name], "commands", name))
	}
	seen := map[string]bool{}
	for i, criterion := range c.Criteria {
		here := top.at("criteria").item(i)
		problems = append(problems,
			here.at("id").require(criterion.ID != "" && criterion.ID == verdict.Clip(criterion.ID, 100), "give a name of one line and at most 100 characters"),
			here.at("id").require(!seen[criterion.ID], "%q is used twice; give each criterion its own id", criterion.ID),
			here.at("must").require(strings.TrimSpace(criterion.Must) != "", "say what must be true"),
		)
		if seen[criterion.ID] = true; criterion.Check != nil {
			problems = append(problems, validateCheck(here.at("check"), *criterion.Check))
		}
	}
	return cmp.Or(problems...)
}

// checkReads reports whether a criterion's check reads the file.
func checkReads(c verdict.Criterion, path string) bool {
	return c.Check != nil && (Relative(c.Check.File) == path || Relative(c.Check.Schema) == path)
}

func validateCheck(here place, c verdict.Check) error {
	run, tests, file := !c.Run.IsZero(), len(c.Tests) > 0, c.File != ""
	kinds := slices.DeleteFunc([]bool{run, tests, c.NewTests, c.Reproduction != nil, file, c.Count != nil, c.Citations}, func(given bool) bool { return !given })
	reads := ReadsContent(c)
	problems := []error{
		here.require(len(kinds) == 1, "give exactly one of run, tests, new_tests, reproduction, file and count"),
		here.require(run || c.ExitCode == 0 && c.Output == "", "exit_code and output go with run"),
		here.require(c.Runs() || c.Recipe == "", "recipe goes with run, tests, new_tests or reproduction"),
		here.require(file || !reads && c.Exists == nil, "exists, holds, lacks, schema and sha256 go with file"),
		here.at("exists").require(!reads || MustExist(c), "a file that must not exist has no content to check"),
		here.at("tests").require(!slices.Contains(c.Tests, ""), "give each test's name"),
	}
	switch {
	case run:
		problems = append(problems, validateRun(here, c))
	case c.Reproduction != nil:
		problems = append(problems, validateReproduction(here.at("reproduction"), *c.Reproduction))
	case file:
		problems = append(problems, validateFile(here, c))
	case c.Count != nil:
		problems = append(problems, validateCount(here.at("count"), *c.Count))
	}
	return cmp.Or(problems...)
}

func validateReproduction(here place, r verdict.Reproduction) error {
	problems := []error{
		here.at("test").require(r.Test != "", "give the name of the test"),
		here.at("expect").require(r.Expect != "", "give a piece of one line that the failure prints"),
		here.at("files").require(len(r.Files) > 0, "give the test's files, each with its path and content"),
	}
	for i, file := range r.Files {
		problems = append(problems, here.at("files").item(i).at("path").path(file.Path))
	}
	return cmp.Or(problems...)
}

var checksum = regexp.MustCompile(`^([0-9a-fA-F]{64})?$`)

// noPath matches paths that are almost surely mistakes. Such a file would never exist.
var noPath = regexp.MustCompile(`\\|\pC|^\s|\s$|^(~|[A-Za-z]:)/|(^|/)\.git(/|$)`)

func validateFile(here place, c verdict.Check) error {
	return cmp.Or(
		here.at("file").path(c.File),
		here.at("file").require(MustExist(c) || !strings.Contains(c.File, "*"), "%q would never exist: %s", c.File, UseCountHint),
		here.at("file").require(MustExist(c) || !noPath.MatchString(c.File), "no commit would hold %q; give a path from the repository's root, with / between folders", c.File),
		here.at("holds").require(c.Holds == "" || strings.TrimSpace(c.Holds) != "" || strings.ContainsAny(c.Holds, "\r\t"), "nearly any file holds white space; give a text"),
		here.at("schema").path(cmp.Or(c.Schema, c.File)),
		here.at("sha256").require(checksum.MatchString(c.SHA256), "give 64 hexadecimal digits, as sha256sum prints them"),
	)
}

func validateRun(here place, c verdict.Check) error {
	args := c.Run.Args
	if c.Run.Name != "" {
		args = []string{c.Run.Name}
	}
	return cmp.Or(
		config.CheckCommand(args, here.at("run")...),
		here.at("exit_code").require(0 <= c.ExitCode && c.ExitCode <= 255, "give a number from 0 to 255"),
		here.at("output").pattern(c.Output),
		here.at("output").require(!matchesAnything(c.Output), "%q matches any output, so it cannot fail; give text that must be printed, or ^$ for none", c.Output),
	)
}

func matchesAnything(pattern string) bool {
	compiled, err := regexp.Compile(pattern)
	return err == nil && pattern != "" && compiled.MatchString("") && compiled.MatchString("\x01 Any output, 1.")
}

func validateCount(here place, c verdict.Count) error {
	least, most := Bounds(c)
	return cmp.Or(
		here.at("files").require(c.Files != "", "give a glob of the files to count"),
		here.at("files").glob(c.Files),
		here.at("lines").pattern(c.Lines),
		here.require((c.Equals != nil) != (c.Min != nil || c.Max != nil), "give either equals, or min and max, or one of those two"),
		here.require(0 <= least && least <= most, "no count can be within these bounds"),
		here.require(least > 0 || most < math.MaxInt, "every count is at least 0, so this could not fail; give max, or a min of 1 or more"),
		here.at("lines").require(!needsLineBreak(c.Lines), "each line is matched by itself, without its end, so this could never match; use $ for the end"),
		here.at("lines").require(least == 0 || !emptyChoice.MatchString(c.Lines), "one side of | is empty, so every line would match; remove it"),
	)
}

var emptyChoice = regexp.MustCompile(`^\||[^\\]\|$`)

// needsLineBreak reports whether every match of a pattern would hold a line break.
func needsLineBreak(pattern string) bool {
	var needs func(*syntax.Regexp) bool
	needs = func(re *syntax.Regexp) bool {
		switch re.Op {
		case syntax.OpLiteral:
			return slices.Contains(re.Rune, '\n')
		case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
			return slices.ContainsFunc(re.Sub, needs)
		default:
			return false
		}
	}
	re, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && needs(re.Simplify())
}

// Runnable returns a [config.KeyError] about the first command or recipe that a
// contract names and that nothing declares.
func Runnable(c verdict.Contract, settings config.Layer2) error {
	known := func(here place, recipe string) error {
		_, declared := settings.Recipes[recipe]
		return here.at("recipe").require(recipe == "" || declared || slices.Contains(config.BuiltinRecipes(), recipe),
			"no recipe is named %q; declare it in the base's %s", recipe, config.FileName)
	}
	return cmp.Or(known(nil, c.Recipe), eachCheck(c, func(here place, check verdict.Check) error {
		return cmp.Or(
			here.at("run").require(check.Run.IsZero() || Arguments(check.Run, c.Commands, settings.Commands) != nil,
				"no command is named %q; declare it under commands, or give an argument list such as [make, test]", check.Run.Name),
			known(here, check.Recipe),
		)
	}))
}

// Confined returns a [config.KeyError] if a contract would run anything that the
// config does not name. It is the rule for a contract that the executor wrote.
func Confined(c verdict.Contract, settings config.Layer2) error {
	const rule = "a contract that the executor wrote may run only what the base's " + config.FileName + " names"
	names := cmp.Or(strings.Join(slices.Sorted(maps.Keys(settings.Commands)), ", "), "none")
	return cmp.Or(
		place{"may_change"}.require(len(c.MayChange) == 0, "a contract that the executor wrote cannot allow changes to the tests; its owner must"),
		place{"commands"}.require(len(c.Commands) == 0, "%s, so it cannot declare commands", rule),
		place{"probes"}.require(!c.Probes, "%s, so it cannot allow probes", rule),
		place{"environment"}.require(c.Environment.IsZero(), "%s, so it cannot pin an environment", rule),
		place{"recipe"}.require(c.Recipe == "", "%s; give the recipe in each check", rule),
		eachCheck(c, func(here place, check verdict.Check) error {
			_, declared := settings.Recipes[check.Recipe]
			return cmp.Or(
				here.at("run").require(check.Run.IsZero() || settings.Commands[check.Run.Name] != nil, "%s; give the name of one of its commands (%s)", rule, names),
				here.at("reproduction").require(check.Reproduction == nil, "%s, so it cannot bring a test", rule),
				here.at("recipe").require(declared || check.Recipe == "" && len(check.Tests) == 0 && !check.NewTests, "%s; give one of its recipes, or run one of its commands (%s)", rule, names),
			)
		}),
	)
}

func eachCheck(c verdict.Contract, visit func(place, verdict.Check) error) error {
	for i, criterion := range c.Criteria {
		if criterion.Check == nil {
			continue
		}
		if err := visit(place{"criteria"}.item(i).at("check"), *criterion.Check); err != nil {
			return err
		}
	}
	return nil
}

// Arguments returns a command's argument list. It looks a name up in each map in
// turn, and returns nil if none has it.
func Arguments(c verdict.Invocation, named ...map[string][]string) []string {
	if c.Name == "" {
		return c.Args
	}
	for _, commands := range named {
		if args, ok := commands[c.Name]; ok {
			return args
		}
	}
	return nil
}
