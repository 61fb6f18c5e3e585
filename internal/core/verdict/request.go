package verdict

// Request is what became of a feature request.
type Request struct {
	State RequestState `json:"state"`
}

// RequestState says whether what was asked for can be done.
type RequestState string

// The states of a request. The first three dismiss it.
const (
	Implemented       RequestState = "implemented" // absent at the baseline, and a commit has added it
	Exists            RequestState = "exists"      // it could always be done
	Declined          RequestState = "declined"    // a recorded decision rules it out
	PartlyImplemented RequestState = "partly"      // a commit has added some of it
	Absent            RequestState = "absent"      // it cannot be done
	Unchecked         RequestState = "unchecked"   // nothing is known
)

// RequestStates lists every state of a request.
func RequestStates() []RequestState {
	return []RequestState{Implemented, Exists, Declined, PartlyImplemented, Absent, Unchecked}
}

// request returns the state that goes with a verdict, or nil unless the issue is a
// feature request.
func (f Findings) request(final Draft) *Request {
	state := Unchecked
	switch {
	case f.Type != Feature:
		return nil
	case final.FixedBy != nil && final.FixedBy.Removed:
		state = Absent // it is about code that is gone
	case final.Verdict == AlreadyFixed:
		state = Implemented
	case final.Verdict == NotReproduced:
		state = Exists
	case final.Verdict == ByDesign:
		state = Declined
	case f.PartFix() != nil:
		state = PartlyImplemented
	case f.coreIs(True):
		state = Absent
	}
	return &Request{State: state}
}

// RequestState returns the state of a feature request, or "" for any other issue.
// The first release checked no request, and recorded no state.
func (r Record) RequestState() RequestState {
	switch {
	case r.Request != nil:
		return r.Request.State
	case r.Type == Feature:
		return Unchecked
	}
	return ""
}
