package verdict

// MaxFailures limits the failures of one check that are spelled out.
const MaxFailures = 20

// Failure is a test that failed under a check, or the command itself if it names none.
type Failure struct {
	Test string `json:"test,omitempty"`
	// Place is PATH:LINE, in the test if the runner names that. It may be empty.
	Place string `json:"place,omitempty"`
	// Assertion is the start of what the runner said of it, without the stack.
	Assertion string `json:"assertion"`
}

// Failed is what an executor needs to mend work that fails a check.
type Failed struct {
	Failures []Failure `json:"failures,omitempty"`
	// MoreFailures counts those beyond [MaxFailures].
	MoreFailures int `json:"more_failures,omitempty"`
}

// Add returns f with more failures.
func (f Failed) Add(more ...Failure) Failed {
	for _, failure := range more {
		if len(f.Failures) < MaxFailures {
			f.Failures = append(f.Failures[:len(f.Failures):len(f.Failures)], failure)
		} else {
			f.MoreFailures++
		}
	}
	return f
}
