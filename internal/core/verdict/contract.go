package verdict

import (
	"slices"
)

// MaxCriteria limits a contract.
const MaxCriteria = 200

// Contract says what a result must be for it to pass. It has no place for the
// executor's account of its work. The jsonschema tags describe its fields.
type Contract struct {
	Claim         string              `json:"claim,omitempty" yaml:"claim,omitempty" jsonschema:"what the result is said to achieve"`
	Domain        Domain              `json:"domain,omitempty" yaml:"domain,omitempty" jsonschema:"what is at stake; any but ordinary, the default, takes three skeptics"`
	Base          string              `json:"base,omitempty" yaml:"base,omitempty" jsonschema:"the revision that ground truth and the config come from"`
	GroundTruth   []string            `json:"ground_truth,omitempty" yaml:"ground_truth,omitempty" jsonschema:"globs of the files that are taken from base, whatever the result did to them"`
	MayChange     []string            `json:"may_change,omitempty" yaml:"may_change,omitempty" jsonschema:"globs of the tests, test settings and ground truth that the result may change or delete"`
	ExecutorModel string              `json:"executor_model,omitempty" yaml:"executor_model,omitempty" jsonschema:"the model that did the work, if it is known"`
	Lenses        bool                `json:"lenses,omitempty" yaml:"lenses,omitempty" jsonschema:"makes a lone skeptic answer for each lens separately"`
	Evidence      []string            `json:"evidence,omitempty" yaml:"evidence,omitempty" jsonschema:"files of the repository or beside the contract, as PATH, PATH:LINE or PATH:FIRST-LAST"`
	Commands      map[string][]string `json:"commands,omitempty" yaml:"commands,omitempty" jsonschema:"named argument lists that a check may name, and that a skeptic may run to reproduce a measurement"`
	Probes        bool                `json:"probes,omitempty" yaml:"probes,omitempty" jsonschema:"lets skeptics write tests, and run them in the sandbox on the result and on the base"`
	Recipe        string              `json:"recipe,omitempty" yaml:"recipe,omitempty" jsonschema:"the recipe of probes, and of checks that name none; by default the tree decides"`
	Environment   Pins                `json:"environment,omitzero" yaml:"environment,omitempty" jsonschema:"pins the environment of every check and probe, on top of the config's"`
	ProposedState string              `json:"proposed_state,omitempty" yaml:"proposed_state,omitempty" jsonschema:"the state that the result asks for, such as done"`
	States        []string            `json:"states,omitempty" yaml:"states,omitempty" jsonschema:"the other states that a skeptic may suggest instead"`
	MaxTokens     int                 `json:"max_tokens,omitempty" yaml:"max_tokens,omitempty" jsonschema:"caps what the skeptics may use together; by default the config's cap"`
	Criteria      []Criterion         `json:"criteria" yaml:"criteria" jsonschema:"what must hold; every one must pass"`
}

// Criterion is one thing that must hold. Its Check settles it, or else skeptics do.
type Criterion struct {
	ID    string `json:"id" yaml:"id" jsonschema:"a short name that no other criterion has"`
	Must  string `json:"must" yaml:"must" jsonschema:"the statement that must be true"`
	Check *Check `json:"check,omitempty" yaml:"check,omitempty" jsonschema:"settles the criterion without a model; give one of run, tests, new_tests, reproduction, file and count"`
	Wave  string `json:"wave,omitempty" yaml:"wave,omitempty" jsonschema:"the wave of work that must meet it; with none, every wave must"`
}

// GroundTruth says where to find the result, and the sources that its executor does
// not control.
type GroundTruth struct {
	// Source is the repository, with the commit that holds the result.
	Source Source `json:"source"`
	// Base replaces the contract's base.
	Base string `json:"base,omitempty"`
	// Config is the store's key of a config that replaces the one at the base.
	Config string `json:"config,omitempty"`
	// Issues are the store's keys of the issues that the result is about.
	Issues []string `json:"issues,omitempty"`
	// Altered lists the files of the rules that the result changes without leave: the
	// contract, skeptic's config and its hook. An entry makes the verdict FAIL.
	Altered []string `json:"altered,omitempty"`
	// Notes say how the caller chose these. The ratification shows them, and no
	// skeptic sees them.
	Notes []string `json:"notes,omitempty"`
}

// RunsChecks reports whether any criterion's check runs a command or tests.
func (c Contract) RunsChecks() bool {
	return slices.ContainsFunc(c.Criteria, func(k Criterion) bool { return k.Check != nil && k.Check.Runs() })
}

// SkepticsRun reports whether a skeptic may have anything run.
func (c Contract) SkepticsRun() bool { return c.Probes || len(c.Commands) > 0 }

// Domain says how much is at stake, and so how many skeptics judge.
type Domain string

// The domains. All but [Ordinary] are critical.
const (
	Ordinary Domain = "ordinary"
	Money    Domain = "money"
	Deploy   Domain = "deploy"
	Schema   Domain = "schema"
	Security Domain = "security"
)

// Domains lists every domain.
func Domains() []Domain { return []Domain{Ordinary, Money, Deploy, Schema, Security} }

// Valid reports whether d is one of [Domains].
func (d Domain) Valid() bool { return slices.Contains(Domains(), d) }

// Critical reports whether d takes three skeptics.
func (d Domain) Critical() bool { return d != Ordinary && d.Valid() }

// Raise returns the first of d and other that is critical, or else [Ordinary]. So
// no input can lower a domain.
func (d Domain) Raise(other Domain) Domain {
	switch {
	case d.Critical():
		return d
	case other.Critical():
		return other
	}
	return Ordinary
}
