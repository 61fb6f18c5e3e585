package ratify

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

// goTest is a `go test` command line, read for which tests it must report.
type goTest struct {
	// verbose is the command, made to report each test.
	verbose  []string
	patterns []string
	// run and skip select tests by name, and are nil when not given.
	run, skip *regexp.Regexp
}

var (
	goSwitches = strings.Fields("a asan benchmem buildvcs cover failfast fullpath json modcacherw msan race short trimpath v work x")
	// goValued take a value, and leave every selected test to run.
	goValued = strings.Fields("bench benchtime count covermode coverpkg coverprofile cpu gcflags ldflags mod p parallel run shuffle skip tags timeout vet")
)

// parseGoTest is false for any other command, and for one with a flag whose effect
// on the tests that run it does not know.
func parseGoTest(args []string) (suite goTest, ok bool) {
	if len(args) < 2 || path.Base(args[0]) != "go" || args[1] != "test" {
		return suite, false
	}
	values := map[string]string{}
	for i := 2; i < len(args); i++ {
		name, value, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		switch {
		case !strings.HasPrefix(args[i], "-"):
			suite.patterns = append(suite.patterns, args[i])
		case slices.Contains(goSwitches, name):
			values[name] = cmp.Or(value, "true")
		case !slices.Contains(goValued, name):
			return suite, false
		case !joined && i+1 < len(args):
			i++
			values[name] = args[i]
		default:
			values[name] = value
		}
	}
	if suite.verbose = args; values["json"] != "true" && values["v"] == "" {
		suite.verbose = slices.Insert(slices.Clone(args), 2, "-v")
	}
	var runOK, skipOK bool
	suite.run, runOK = topLevel(values["run"])
	suite.skip, skipOK = topLevel(values["skip"])
	return suite, runOK && skipOK && values["count"] != "0" && values["v"] != "false"
}

// topLevel compiles the part of a -run or -skip value that is about whole tests.
func topLevel(value string) (*regexp.Regexp, bool) {
	if value == "" {
		return nil, true
	}
	first, _, _ := strings.Cut(value, "/")
	pattern, err := regexp.Compile(first)
	return pattern, err == nil
}

func (g goTest) selects(test string) bool {
	return (g.run == nil || g.run.MatchString(test)) && (g.skip == nil || !g.skip.MatchString(test))
}

// passedOver matches the folders that a pattern with ... leaves out.
var passedOver = regexp.MustCompile(`(^|/)([._][^/]+|testdata|vendor)(/|$)`)

// covers reports whether the command names the package in the folder dir of module.
func (g goTest) covers(module, dir string) bool {
	if len(g.patterns) == 0 {
		return dir == "."
	}
	return slices.ContainsFunc(g.patterns, func(pattern string) bool {
		if strings.HasPrefix(pattern, ".") {
			pattern = path.Join(module, pattern)
		}
		name := path.Join(module, dir)
		root, all := strings.CutSuffix(pattern, "/...")
		return name == root || all && strings.HasPrefix(name, root+"/") && !passedOver.MatchString(dir)
	})
}

// goResults holds PASS, FAIL or SKIP for each test that was reported.
type goResults map[goTestID]string

type goTestID struct{ pkg, name string }

var (
	goTestLine    = regexp.MustCompile(`--- (PASS|FAIL|SKIP): (\S+) \(`)
	goPackageLine = regexp.MustCompile(`^(?:ok  |FAIL)\t(\S+)`)
)

// readGoResults reads the output of -v or -json. A test that failed once stays failed.
func readGoResults(output string) goResults {
	results := goResults{}
	record := func(id goTestID, result string) {
		if results[id] != "FAIL" {
			results[id] = result
		}
	}
	var pending [][]string
	for line := range strings.Lines(output) {
		var event struct{ Action, Package, Test string }
		if json.Unmarshal([]byte(line), &event) == nil {
			if slices.Contains([]string{"pass", "fail", "skip"}, event.Action) {
				record(goTestID{event.Package, event.Test}, strings.ToUpper(event.Action))
			}
			continue
		}
		pending = append(pending, goTestLine.FindAllStringSubmatch(line, -1)...)
		if closing := goPackageLine.FindStringSubmatch(line); closing != nil {
			for _, match := range pending {
				record(goTestID{closing[1], match[2]}, match[1])
			}
			pending = nil
		}
	}
	return results
}
