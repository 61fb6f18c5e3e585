package verdict

import "encoding/json"

// Reason is a code for a cause that programs need to recognise. It stands beside
// the sentence that explains the cause to people. Most causes have no code.
type Reason string

// The reasons.
const (
	NoPanel      Reason = "no-panel"      // a criterion needs a skeptic, and no model is set
	PassRejected Reason = "pass-rejected" // code turned a skeptic's PASS into INCONCLUSIVE
	HoleDropped  Reason = "hole-dropped"  // a probe took away the hole of a skeptic's FAIL
	OverCap      Reason = "over-cap"      // a model's job ran out of tokens
	PlanExpired  Reason = "plan-expired"  // nobody answered an issue's plan in time
)

// NoPanelWhy is the sentence that goes with [NoPanel].
const NoPanelWhy = "it takes a skeptic, and no model is set; set SKEPTIC_MODEL or SKEPTIC_PANEL"

// UnmarshalJSON implements [json.Unmarshaler]. It adds [NoPanel] to a result from
// a release that wrote no reasons. No other reason is read back from a record.
func (c *CriterionResult) UnmarshalJSON(data []byte) error {
	const releasedWhy = "it takes a skeptic, and no model is set; set SKEPTIC_MODEL or SKEPTIC_PANEL"
	type fields CriterionResult
	err := json.Unmarshal(data, (*fields)(c))
	if c.Reason == "" && c.Basis == ByNothing && c.Why == releasedWhy {
		c.Reason = NoPanel
	}
	return err
}
