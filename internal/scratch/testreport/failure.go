package testreport

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/scratch/testfiles"
)

const (
	maxSaid           = 16 << 10
	maxAssertionLines = 10
	maxAssertion      = 600
)

var (
	colour = regexp.MustCompile(`\x1b\[[\d;]*[mK]`)
	// place matches a file and a line as runners and compilers print them.
	place = regexp.MustCompile(`([\w@./-]+\.\w+)(?::|", line )(\d+)`)
	// aside matches the lines of a stack, and others that say nothing of why a test failed.
	aside = regexp.MustCompile(`^(at |File "|Traceback |Error Trace:|Test: |goroutine \d|note: run with|stack backtrace|=== |--- FAIL|FAIL( \S+ [\d.]+s)?$|exit status |` +
		`\.\.\.( \d+ more)?$|---$|(duration_ms|type|failureType|location|stack):|/\S+:\d+\b|\S+ \(\S+:\d+:\d+\)$)`)
	// declared matches where Node's runner says that a test starts, which it gives before the stack.
	declared      = regexp.MustCompile(`(?ms)^\s*location: [^\n]*(.*\bstack:)`)
	failedPackage = regexp.MustCompile(`(?m)^FAIL[ \t]+(\S+)\s`)
	pytestError   = regexp.MustCompile(`(?m)^E +(.*)$`)
)

// Uncoloured removes the codes that a project's settings can force on its runner. Other escapes
// stay, since one that is never closed would take the rest of the output with it.
func Uncoloured(output string) string { return colour.ReplaceAllString(output, "") }

// Failures explains each failed test. Files are the paths of the tree.
func (r Report) Failures(files []string) (failures []verdict.Failure) {
	for _, test := range r.Tests {
		failedPart := func(other Test) bool {
			return other.Suite == test.Suite && other.Outcome == Failed && strings.HasPrefix(other.Name, test.Name+"/")
		}
		if test.Outcome != Failed || len(failures) < verdict.MaxFailures && slices.ContainsFunc(r.Tests, failedPart) {
			continue
		}
		failure := verdict.Failure{}
		if len(failures) < verdict.MaxFailures {
			failure = Explain(test.Said, test.Suite, files)
		}
		failure.Test = verdict.Clip(secret.Mask(test.String()), 200)
		failures = append(failures, failure)
	}
	return failures
}

// Explain finds the assertion and its place in what a runner said of a failure. Suite may be empty.
// It masks secrets first, since one that is cut no longer looks like one.
func Explain(said, suite string, files []string) (f verdict.Failure) {
	said = declared.ReplaceAllString(secret.Mask(Uncoloured(said)), "$1")
	if match := failedPackage.FindStringSubmatch(said); suite == "" && match != nil {
		suite = match[1]
	}
	for _, match := range place.FindAllStringSubmatch(said, 50) {
		if file := inTree(match[1], suite, files); file != "" && testfiles.IsTest(file) {
			f.Place = file + ":" + match[2]
			break
		} else if file != "" {
			f.Place = cmp.Or(f.Place, file+":"+match[2])
		}
	}
	if errors := pytestError.FindAllString(said, maxAssertionLines); errors != nil {
		said = pytestError.ReplaceAllString(strings.Join(errors, "\n"), "$1")
	}
	var lines []string
	for line := range strings.Lines(said) {
		if line = verdict.Fold(line); line != "" && !aside.MatchString(line) && len(lines) < maxAssertionLines {
			lines = append(lines, verdict.Clip(line, maxAssertion/2))
		}
	}
	f.Assertion = verdict.Abridge(strings.Join(lines, "\n"), maxAssertion)
	return f
}

// inTree returns the file that a runner's name for it stands for, or "". Go and Java give
// only the last part of a path, and then the suite tells files of one name apart.
func inTree(name, suite string, files []string) string {
	if _, rest, ok := strings.Cut(name, "/tree/"); ok && path.IsAbs(name) {
		name = rest
	}
	name = path.Clean(name)
	found := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return file != name && !strings.HasSuffix(file, "/"+name) })
	if i := slices.IndexFunc(found, func(file string) bool {
		return strings.HasSuffix(suite, "/"+path.Dir(file)) || strings.Contains(file, strings.ReplaceAll(suite, ".", "/")+".")
	}); i >= 0 && suite != "" {
		return found[i]
	}
	if len(found) == 1 {
		return found[0]
	} else if slices.Contains(found, name) {
		return name
	}
	return ""
}

// section matches the line with which a runner starts or ends what it prints of one test.
var section = regexp.MustCompile(`(?m)^\x16?(?:=== (?:RUN|CONT|NAME) +(\S+)|\s*--- FAIL: (\S+) .*|---- (.+?)(?: \(line \d+\))? stdout ----|\s*not ok \d+ (?:- )?(.*)|\s*✖ (.*) \([\d.]+ms\)|` +
	`\s*\d+/\d+ Test +#\d+: (\S+) .*|FAIL: (\S+)|\s*--- (?:PASS|SKIP).*|\s*ok \d+.*|\s*[✔ℹ] .*|failures:|test result: .*|\s*1\.\.\d+|\s*Start +\d+: .*|FAIL|PASS)$`)

// sections returns what is printed under each test's name.
func sections(output string) map[string]string {
	said := map[string]string{}
	all := section.FindAllStringSubmatchIndex(output, -1)
	for i, match := range all {
		end := len(output)
		if i+1 < len(all) {
			end = all[i+1][0]
		}
		for group := 2; group < len(match); group += 2 {
			if match[group] >= 0 {
				if name := output[match[group]:match[group+1]]; len(said[name]) < maxSaid {
					said[name] += output[match[1]:min(end, match[1]+maxSaid)]
				}
			}
		}
	}
	return said
}

// addPrinted gives each failure from the index first on, if it has no words yet, those in output.
func (r *Report) addPrinted(first int, output string) {
	var said map[string]string
	for i, test := range r.Tests[first:] {
		if test.Outcome == Failed && test.Said == "" {
			if said == nil {
				said = sections(output)
			}
			r.Tests[first+i].Said = said[test.Name]
		}
	}
}

// OfOne returns what a runner that was given one test said of its failure.
func OfOne(output, test string) string {
	for name, said := range sections(output) {
		if name == test && strings.TrimSpace(said) != "" || strings.HasSuffix(name, "::"+test) {
			return said
		}
	}
	output = ofMake.ReplaceAllString(output, "")
	switch start := firstSign.FindStringIndex(output); {
	case pytestError.MatchString(output):
	case start != nil:
		output = output[start[0]:]
	default: // a script says last why it gave up
		lines := strings.Split(strings.TrimSpace(output), "\n")
		output = strings.Join(lines[max(len(lines)-maxAssertionLines, 0):], "\n")
	}
	return output[:min(len(output), maxSaid)]
}

// ofMake matches what make adds to the output of a command that failed.
var ofMake = regexp.MustCompile(`(?m)^g?make(\[\d+\])?: (\*\*\* \[|Entering |Leaving ).*$`)

var firstSign = regexp.MustCompile(`(?m)^.*(● |Error\b|\berror\b|\bFAIL|^\s*\S+\.\w+:\d+)`)
