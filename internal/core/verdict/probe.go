package verdict

import "slices"

// Probe is a test that a skeptic had run, as code recorded it. It asserts what a criterion
// asks for, so a hole shows as a failure on the result.
type Probe struct {
	Test string `json:"test"`
	Path string `json:"path"`
	// SHA256 is the hash under which the store keeps the file that the skeptic wrote. It is
	// empty for a test of the project's own.
	SHA256 string   `json:"sha256,omitempty"`
	Result ProbeRun `json:"result"`
	// Base is zero if there is no base, or if the result could not run.
	Base ProbeRun `json:"base,omitzero"`
}

// ProbeRun is what a probe did on one tree.
type ProbeRun struct {
	Outcome ProbeOutcome `json:"outcome"`
	// Line is the decisive line of the log, or why there is no result.
	Line string `json:"line"`
	// Log is zero if nothing ran.
	Log Evidence `json:"log,omitzero"`
}

// ProbeOutcome is how a probe ended on one tree.
type ProbeOutcome string

// The outcomes of a probe.
const (
	ProbePassed ProbeOutcome = "passed"
	ProbeFailed ProbeOutcome = "failed"
	// ProbeNoResult says nothing of the code: the test did not build, was skipped or
	// stopped, or its environment may be at fault.
	ProbeNoResult ProbeOutcome = "no-result"
)

// Shows reports whether the probe shows a hole in the result. It is false for nil.
func (p *Probe) Shows() bool { return p != nil && p.Result.Outcome == ProbeFailed }

// Summary says what the probe did, in words that hold no untrusted text.
func (p Probe) Summary() string {
	did := func(r ProbeRun) string {
		switch r.Outcome {
		case ProbePassed:
			return "passed"
		case ProbeFailed:
			return "failed"
		}
		return "gave no result"
	}
	if p.Base.Outcome == "" {
		return did(p.Result)
	}
	return did(p.Result) + " on the result, and " + did(p.Base) + " on the base"
}

// Probes lists the probes of every skeptic.
func (r Ratification) Probes() (all []Probe) {
	for _, opinion := range r.Skeptics {
		all = append(all, opinion.Probes...)
	}
	return all
}

// Probes lists the probes of the last ratification, and those of a demoted draft's holes.
func (r Record) Probes() []Probe {
	all := r.Ratification.Probes()
	if r.Demoted != nil {
		for _, hole := range r.Demoted.Holes {
			if hole.Probe != nil && !slices.ContainsFunc(all, func(p Probe) bool { return p.SHA256 == hole.Probe.SHA256 && p.Test == hole.Probe.Test }) {
				all = append(all, *hole.Probe)
			}
		}
	}
	return all
}
