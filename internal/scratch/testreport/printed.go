package testreport

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// readPrinted reads the printed results of the runners for which no hook reported. If
// a hook did report, such lines are more likely the output of some test.
func (r *Report) readPrinted(output string, hooked map[string]bool) {
	r.readGoPackages(output, hooked["go"])
	r.readCargo(output)
	r.readCTest(output)
	r.readAutomake(output)
	if !hooked["jest"] {
		for _, summary := range jestSummary.FindAllString(output, -1) {
			r.addCounted("", summary)
		}
	}
	if !r.Hooked {
		r.readTAP(output)
	}
}

var (
	goPackage   = regexp.MustCompile(`(?m)^(ok  |FAIL|\?   )\t(\S+)(.*)$`)
	jestSummary = regexp.MustCompile(`(?m)^Tests: .*\d+ total$`)
	count       = regexp.MustCompile(`(\d{1,6}) (passed|failed)`)
)

func (r *Report) readGoPackages(output string, hooked bool) {
	for _, match := range goPackage.FindAllStringSubmatch(output, -1) {
		r.Runner = true
		switch word, suite, rest := match[1], match[2], match[3]; {
		case word == "FAIL" && (!hooked || strings.HasSuffix(rest, " failed]")):
			r.add(suite, "", Failed)
		case word == "ok  " && !hooked && !strings.Contains(rest, "[no tests to run]"):
			r.add(suite, "", Passed)
		}
	}
}

// addCounted adds numbered tests for a runner that gave only totals.
func (r *Report) addCounted(suite, summary string) {
	r.Runner = true
	first := len(r.Tests)
	for _, match := range count.FindAllStringSubmatch(summary, -1) {
		for n, _ := strconv.Atoi(match[1]); n > 0; n-- {
			r.add(suite, fmt.Sprint("test ", len(r.Tests)-first+1), Outcome(match[2]))
		}
	}
}

var (
	cargoSuite   = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(?:(\S+) \()?\S*/(\w+)-[0-9a-f]{16}\)?|(Doc-tests \S+))$`)
	cargoStart   = regexp.MustCompile(`^running \d+ tests?$`)
	cargoTest    = regexp.MustCompile(`^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (ok|FAILED|ignored)\b`)
	cargoUnbuilt = regexp.MustCompile(`^error: could not compile .*\btest\b`)
	cargoWords   = map[string]Outcome{"ok": Passed, "FAILED": Failed, "ignored": Skipped}
)

func (r *Report) readCargo(output string) {
	suite, binaries, running, named := "", 0, false, false
	closeSuite := func() {
		if running {
			r.add(suite, "", Unfinished)
		}
		suite, running = "", false
	}
	for line := range strings.SplitSeq(output, "\n") {
		header, test := cargoSuite.FindStringSubmatch(line), cargoTest.FindStringSubmatch(line)
		switch {
		case header != nil:
			closeSuite()
			suite = strings.TrimSpace(header[2] + header[3] + " " + header[1])
		case cargoStart.MatchString(line) && !running:
			if binaries++; suite == "" { // --quiet prints no names
				suite = fmt.Sprint("test binary ", binaries)
			}
			r.Runner, running, named = true, true, false
		case test != nil && running:
			named = true
			r.add(suite, test[1], cargoWords[test[2]])
		case strings.HasPrefix(line, "test result: ") && running:
			if !named {
				r.addCounted(suite, line)
			}
			suite, running = "", false
		case cargoUnbuilt.MatchString(line):
			r.add("", "", Failed)
		}
	}
	closeSuite()
}

var (
	// tapSign matches TAP's version or plan, and the summary of node's spec reporter.
	tapSign  = regexp.MustCompile(`(?m)^(TAP version \d+|1\.\.\d+|ℹ tests \d+)$`)
	tapTest  = regexp.MustCompile(`(?m)^ *(?:(ok|not ok) \d+ (?:- )?(.*?)|([✔✖﹣⚠]) (.*) \([\d.]+ms\))( # .*)?$`)
	notRun   = regexp.MustCompile(`(?i)^ # (skip|todo)`)
	testFile = regexp.MustCompile(`^\S+\.[cm]?[jt]s$`)
)

func (r *Report) readTAP(output string) {
	if !tapSign.MatchString(output) {
		return
	}
	r.Runner = true
	times := map[string]int{}
	output, _, _ = strings.Cut(output, "\n✖ failing tests:\n") // which are listed a second time
	for _, match := range tapTest.FindAllStringSubmatch(output, -1) {
		word, name, outcome := match[1]+match[3], match[2]+match[4], Passed
		switch {
		case notRun.MatchString(match[5]) || word == "﹣" || word == "⚠":
			outcome = Skipped
		case word == "not ok" || word == "✖":
			outcome = Failed
		}
		switch times[name]++; {
		case testFile.MatchString(name): // how node reports a file that reported no test
			r.add(name, "", outcome)
		case times[name] > 1:
			r.add("", fmt.Sprintf("%s [%d]", name, times[name]), outcome)
		default:
			r.add("", name, outcome)
		}
	}
}
