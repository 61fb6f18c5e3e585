// Package testreport learns from the test runner itself what became of each test. That
// works however the runner was started: directly, by make or by a package script.
//
// [Install] uses the environment to load a small reporter, here called a hook, into go
// test, pytest, unittest, Jest, Vitest and Mocha. [Read] collects what the hooks
// wrote, the JUnit files of Maven and Gradle, and what cargo test, node --test, CTest,
// Automake and TAP producers print.
package testreport

import (
	"cmp"
	"slices"
	"strings"
)

// Outcome is what became of a test.
type Outcome string

// The outcomes.
const (
	Skipped    Outcome = "skipped"
	Passed     Outcome = "passed"
	Unfinished Outcome = "unfinished" // it started, and its process ended first
	Failed     Outcome = "failed"
)

// precedence settles a test that was reported more than once: the outcome that is
// later in this list wins.
var precedence = []Outcome{Skipped, Passed, Unfinished, Failed}

// ID names a test. Suite is its file, package or class, if the runner gives one. An ID
// with no Name stands for the whole suite, as when that did not compile. An empty ID
// stands for the runner.
type ID struct {
	Suite string `json:"suite,omitempty"`
	Name  string `json:"name,omitempty"`
}

func (id ID) String() string {
	if id.Suite == "" || id.Name == "" {
		return cmp.Or(id.Name, id.Suite, "the test runner")
	}
	return id.Name + " (" + id.Suite + ")"
}

// Test is one entry of a report.
type Test struct {
	ID
	Outcome Outcome `json:"outcome"`
	// Doctest is set for an example in Python's documentation.
	Doctest bool `json:"doctest,omitempty"`
	// Said is what the runner said of a failure. It is not stored.
	Said string `json:"-"`
}

// Report is what the runners of one command said.
type Report struct {
	// Runner is set when a test runner is known to have started.
	Runner bool `json:"runner,omitempty"`
	// Hooked is set when a hook reported. Only a hook notices a runner that ends early.
	Hooked bool `json:"hooked,omitempty"`
	// Tests is sorted, and holds each ID once.
	Tests []Test `json:"tests,omitempty"`
}

// Of returns the report of a runner that gave these outcomes.
func Of(tests []Test) Report {
	r := Report{Runner: true, Tests: tests}
	r.settle()
	return r
}

func compareIDs(a, b ID) int {
	return cmp.Or(strings.Compare(a.Suite, b.Suite), strings.Compare(a.Name, b.Name))
}

// Outcome returns what became of a test, or "" if it was not reported.
func (r Report) Outcome(id ID) Outcome {
	if i, ok := slices.BinarySearchFunc(r.Tests, id, func(t Test, id ID) int { return compareIDs(t.ID, id) }); ok {
		return r.Tests[i].Outcome
	}
	return ""
}

// With lists the entries that have one of the outcomes.
func (r Report) With(outcomes ...Outcome) (ids []ID) {
	for _, test := range r.Tests {
		if slices.Contains(outcomes, test.Outcome) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}

// Doctests reports whether any test was an example in Python's documentation.
func (r Report) Doctests() bool {
	return slices.ContainsFunc(r.Tests, func(t Test) bool { return t.Doctest })
}

func (r *Report) add(suite, name string, outcome Outcome) {
	r.Runner, r.Tests = true, append(r.Tests, Test{ID: ID{suite, name}, Outcome: outcome})
}

// said gives the last test that was added its runner's words.
func (r *Report) said(words ...string) {
	if last := &r.Tests[len(r.Tests)-1]; last.Outcome == Failed {
		last.Said = strings.Join(words, "\n")
	}
}

func (r *Report) settle() {
	slices.SortFunc(r.Tests, func(a, b Test) int {
		return cmp.Or(compareIDs(a.ID, b.ID), slices.Index(precedence, b.Outcome)-slices.Index(precedence, a.Outcome))
	})
	r.Tests = slices.CompactFunc(r.Tests, func(a, b Test) bool { return a.ID == b.ID })
	r.Tests = slices.DeleteFunc(r.Tests, func(t Test) bool { return t == Test{Outcome: Passed} })
}
