package verdict

// Demotion is a draft verdict that did not pass, with the holes found in it.
type Demotion struct {
	Draft Verdict    `json:"draft"`
	Holes List[Hole] `json:"holes"`
	// DuplicateOf is the original that a draft of [Duplicate] named.
	DuplicateOf *int `json:"duplicate_of,omitempty"`
	// CoreSymptom, FixedBy and Evidence are the draft's. The second round may have
	// changed the record's own.
	CoreSymptom string     `json:"core_symptom,omitempty"`
	FixedBy     *Fix       `json:"fixed_by,omitempty"`
	Evidence    []Evidence `json:"evidence,omitempty"`
	// Second is set if there was a second round.
	Second *SecondRound `json:"second_round,omitempty"`
}

// SecondRound is what came of answering the holes in a draft.
type SecondRound struct {
	// Draft is [NeedsEvidence] if no new draft went to the skeptics.
	Draft Verdict `json:"draft"`
	// Outcome and Holes are what fresh skeptics made of the new draft.
	Outcome Outcome    `json:"outcome,omitempty"`
	Holes   List[Hole] `json:"holes"`
}
