package testreport

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// maxReportBytes is the largest report that is read. The tests of a larger one count as not reported.
const maxReportBytes = 256 << 20

// Read returns the report of a command that ran in the folder work and printed output.
// The code is in tree, a folder below work. committed says which files of tree were
// there before the command ran.
func Read(work fs.FS, tree, output string, committed func(path string) bool) Report {
	var r Report
	read := map[string]bool{}
	// What cannot be read reports no test, which is no pass.
	files, _ := fs.ReadDir(work, reportsDir)
	for _, file := range files {
		format, _, _ := strings.Cut(file.Name(), ".")
		if parse := hookFormats[format]; parse != nil {
			r.Runner, r.Hooked, read[format] = true, true, true
			parse(&r, content(work, reportsDir+"/"+file.Name(), file))
		}
	}
	_ = fs.WalkDir(work, tree, func(name string, file fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case file.Name() == "node_modules" && file.IsDir():
			return fs.SkipDir
		case junitFile.MatchString(name) && !committed(strings.TrimPrefix(name, tree+"/")):
			r.readJUnit(content(work, name, file))
		}
		return nil
	})
	r.readPrinted(output, read)
	r.addPrinted(0, output)
	for i, test := range r.Tests {
		// Runners give some files by their whole path, which differs from run to run.
		if _, inTree, ok := strings.Cut(test.Suite, "/"+tree+"/"); ok && path.IsAbs(test.Suite) {
			r.Tests[i].Suite = inTree
		}
	}
	r.settle()
	return r
}

func content(work fs.FS, name string, file fs.DirEntry) string {
	if info, err := file.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxReportBytes {
		return ""
	}
	data, _ := fs.ReadFile(work, name)
	return string(data)
}

var hookFormats = map[string]func(*Report, string){"events": (*Report).readEvents, "jest": (*Report).readJest, "go": (*Report).readGo}

// events follows tests from their start to their outcome.
type events map[ID]Outcome

func (e events) note(id ID, outcome Outcome) {
	// A skipped subtest leaves its test as it was.
	if before := e[id]; before != Failed && (before != Passed || outcome != Skipped) {
		e[id] = outcome
	}
}

func (r *Report) readEvents(text string) {
	seen, doctests, said := events{}, map[ID]bool{}, map[ID]string{}
	for line := range strings.Lines(text) {
		var event struct {
			Test
			Message string
		}
		if json.Unmarshal([]byte(line), &event) == nil && slices.Contains(precedence, event.Outcome) {
			seen.note(event.ID, event.Outcome)
			doctests[event.ID] = doctests[event.ID] || event.Doctest
			said[event.ID] += event.Message
		}
	}
	for id, outcome := range seen {
		r.Tests = append(r.Tests, Test{id, outcome, doctests[id], said[id]})
	}
}

var (
	goEvent   = regexp.MustCompile(`(?m)(=== RUN|--- PASS|--- FAIL|--- SKIP):? +(\S+)|^(Benchmark\S+)\s+\d+\s`)
	goClosing = regexp.MustCompile(`(?m)^\x16?(PASS|FAIL)$`)
	goWords   = map[string]Outcome{"=== RUN": Unfinished, "--- PASS": Passed, "--- FAIL": Failed, "--- SKIP": Skipped, "": Passed}
)

// readGo reads the log of one test binary.
func (r *Report) readGo(log string) {
	suite, log, _ := strings.Cut(log, "\n")
	closings := goClosing.FindAllStringSubmatch(log, -1)
	passed := len(closings) > 0 && closings[len(closings)-1][1] == "PASS"
	seen, failed := events{}, false
	for _, match := range goEvent.FindAllStringSubmatch(log, -1) {
		outcome := goWords[match[1]]
		// In a binary that passed, these lines are what some test printed.
		if !passed || outcome == Passed || outcome == Skipped {
			seen.note(ID{suite, match[2] + match[3]}, outcome)
			failed = failed || outcome == Failed
		}
	}
	switch {
	case failed:
	case !strings.HasSuffix(log, "\n0\n"):
		seen[ID{Suite: suite}] = Failed
	case len(closings) == 0:
		seen[ID{Suite: suite}] = Skipped
	}
	first := len(r.Tests)
	for id, outcome := range seen {
		r.add(id.Suite, id.Name, outcome)
	}
	r.addPrinted(first, strings.TrimRight(log, "0123456789\n"))
}

// readJest reads the JSON report of Jest, which Vitest writes too.
func (r *Report) readJest(text string) {
	var report struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				FullName, Status string
				FailureMessages  []string
			}
		}
	}
	if json.Unmarshal([]byte(text), &report) != nil {
		r.add("", "", Unfinished)
	}
	for _, file := range report.TestResults {
		explained := false
		for _, test := range file.AssertionResults {
			outcome := Outcome(test.Status)
			if outcome != Passed && outcome != Failed {
				outcome = Skipped
			}
			explained = explained || outcome == Failed
			r.add(file.Name, strings.TrimSpace(test.FullName), outcome)
			r.said(test.FailureMessages...)
		}
		if file.Status == "failed" && !explained {
			r.add(file.Name, "", Failed)
			r.said(file.Message)
		}
	}
}

var junitFile = regexp.MustCompile(`/(surefire-reports|failsafe-reports|test-results/[^/]+)/TEST-[^/]+\.xml$`)

func (r *Report) readJUnit(text string) {
	var suite struct {
		Cases []struct {
			Class   string    `xml:"classname,attr"`
			Name    string    `xml:"name,attr"`
			Failure *string   `xml:"failure"`
			Error   *string   `xml:"error"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testcase"`
	}
	_ = xml.Unmarshal([]byte(text), &suite) // what was read before a fault still counts
	for _, c := range suite.Cases {
		switch {
		case c.Failure != nil || c.Error != nil:
			r.add(c.Class, c.Name, Failed)
			r.said(*cmp.Or(c.Failure, c.Error))
		case c.Skipped != nil:
			r.add(c.Class, c.Name, Skipped)
		default:
			r.add(c.Class, c.Name, Passed)
		}
	}
}
