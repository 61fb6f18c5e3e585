package verdict

// MaxCriteria limits a contract.
const MaxCriteria = 200

// Contract says what a result must be for it to pass. It has no place for the
// executor's account of its work.
type Contract struct {
	// Claim is what the result is said to achieve.
	Claim string `json:"claim" yaml:"claim"`
	// Domain is [Ordinary] when empty.
	Domain Domain `json:"domain,omitempty" yaml:"domain"`
	// Base is the revision that ground truth comes from.
	Base string `json:"base,omitempty" yaml:"base"`
	// GroundTruth are globs of the files that are taken from Base, whatever the
	// result did to them.
	GroundTruth []string `json:"ground_truth,omitempty" yaml:"ground_truth"`
	// ExecutorModel is the model that did the work, if it is known.
	ExecutorModel string `json:"executor_model,omitempty" yaml:"executor_model"`
	// Lenses makes a lone skeptic answer for each lens separately.
	Lenses bool `json:"lenses,omitempty" yaml:"lenses"`
	// Evidence names files, as PATH, PATH:LINE or PATH:FIRST-LAST.
	Evidence []string `json:"evidence,omitempty" yaml:"evidence"`
	// ProposedState is the state that the result asks for, and States are the
	// others that a skeptic may suggest instead.
	ProposedState string   `json:"proposed_state,omitempty" yaml:"proposed_state"`
	States        []string `json:"states,omitempty"         yaml:"states"`
	// MaxTokens caps what the skeptics may use together; 0 takes the config's cap.
	MaxTokens int         `json:"max_tokens,omitempty" yaml:"max_tokens"`
	Criteria  []Criterion `json:"criteria"             yaml:"criteria"`
}

// Criterion is one thing that must hold. Its Check settles it, or else skeptics do.
type Criterion struct {
	ID    string `json:"id"              yaml:"id"`
	Must  string `json:"must"            yaml:"must"`
	Check *Check `json:"check,omitempty" yaml:"check"`
}

// Check is a deterministic test of a criterion.
type Check struct {
	// Citations reads every piece of cited evidence again at its source. It is
	// for an issue's verdict, and a contract file cannot set it.
	Citations bool `json:"citations,omitempty" yaml:"-"`
}

// GroundTruth is read access to what the executor does not control.
type GroundTruth struct {
	// Source is the repository, with the commit that holds the result.
	Source Source `json:"source"`
	// Config is the store's key of a config that replaces the one at the base.
	Config string `json:"config,omitempty"`
	// Issues are the store's keys of the issues that the result is about.
	Issues []string `json:"issues,omitempty"`
}
