package testreport

import (
	"regexp"
	"strings"
)

// CTest and Automake run programs as tests, and print a line for each.

var ctestLine = regexp.MustCompile(`(?m)^ *\d+/\d+ Test +#\d+: (.+?) \.*(.*?) +[\d.]+ sec$`)

func (r *Report) readCTest(output string) {
	if strings.Contains(output, "No tests were found!!!") {
		r.Runner = true
	}
	for _, match := range ctestLine.FindAllStringSubmatch(output, -1) {
		switch name, result := match[1], match[2]; {
		case strings.HasSuffix(result, " Passed"):
			r.add("", name, Passed)
		case strings.HasSuffix(result, "Skipped"), strings.HasSuffix(result, "(Disabled)"):
			r.add("", name, Skipped)
		default:
			r.add("", name, Failed)
		}
	}
}

var (
	automakeSummary = regexp.MustCompile(`(?m)^# TOTAL: \d+$`)
	automakeLine    = regexp.MustCompile(`(?m)^(X?PASS|X?FAIL|SKIP|ERROR): (\S+(?: \d+)?)(?: .*)?$`)
	automakeWords   = map[string]Outcome{"PASS": Passed, "XFAIL": Skipped, "SKIP": Skipped, "FAIL": Failed, "XPASS": Failed, "ERROR": Failed}
)

func (r *Report) readAutomake(output string) {
	summaries := automakeSummary.FindAllStringIndex(output, -1)
	if len(summaries) == 0 {
		return
	}
	r.Runner = true
	for _, match := range automakeLine.FindAllStringSubmatch(output[:summaries[len(summaries)-1][0]], -1) {
		r.add("", match[2], automakeWords[match[1]])
	}
}
