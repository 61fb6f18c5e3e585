package verdict

import "slices"

// Standing is what became of a citation when it was read again.
type Standing string

// The standings of a citation.
const (
	// Holds: the source says what the citation says.
	Holds Standing = "holds"
	// Moved: at another commit, the same text is on another line or path.
	Moved Standing = "moved"
	// Stale: it held where it was cited, and no longer holds at another commit.
	Stale Standing = "stale"
	// Untrue: it does not hold where it was cited.
	Untrue Standing = "false"
	// Unavailable: its source is not at hand, so it was not read.
	Unavailable Standing = "unavailable"
)

// Rechecked is one citation read again.
type Rechecked struct {
	Evidence Evidence `json:"evidence"`
	Standing Standing `json:"standing"`
	Why      string   `json:"why,omitempty"`
}

// Recheck is the result of reading a record's evidence again.
type Recheck struct {
	Format  int     `json:"format"`
	Run     string  `json:"run"`
	Verdict Verdict `json:"verdict"`
	// Commit is where the evidence was read.
	Commit string `json:"commit"`
	// OK is set when every citation was read, and none is stale or false.
	OK bool `json:"ok"`
	// MayBeFixed is set when what showed the core symptom is gone at Commit.
	MayBeFixed bool            `json:"may_be_fixed,omitempty"`
	Evidence   List[Rechecked] `json:"evidence"`
}

// Has reports whether any citation has one of the standings.
func (r Recheck) Has(standings ...Standing) bool {
	return slices.ContainsFunc(r.Evidence, func(c Rechecked) bool { return slices.Contains(standings, c.Standing) })
}

// Sound reports whether every citation was read, and none is stale or false.
func (r Recheck) Sound() bool { return !r.Has(Stale, Untrue, Unavailable) }

// LostSymptom reports whether the evidence of a true core symptom has gone stale.
// That evidence is a line that core cites, or any run. If a citation is false, the
// verdict cannot be trusted, and the answer is no.
func (r Recheck) LostSymptom(core Claim) bool {
	return core.Result == True && !r.Has(Untrue) && slices.ContainsFunc(r.Evidence, func(c Rechecked) bool {
		cited := func(e Evidence) bool {
			return e.Type == c.Evidence.Type && e.Path == c.Evidence.Path && e.Line == c.Evidence.Line
		}
		return c.Standing == Stale && (c.Evidence.Type == EvidenceRun || slices.ContainsFunc(core.Evidence, cited))
	})
}
