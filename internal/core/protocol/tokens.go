// Package protocol holds the rules between the steps of a run: how the tokens are
// shared, what a plan's attempts prove, which contract a draft must meet, and which
// domain it is in. Everything here is pure, so workflow code may call it.
package protocol

import (
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Tokens is what is left of an issue's cap. Its methods give each step its share.
type Tokens int

// TokensLeft returns what is left of limit once used is spent.
func TokensLeft(limit int, used verdict.Usage) Tokens { return Tokens(max(limit-used.Tokens(), 0)) }

// ForSplit is the share for splitting the issue into claims.
func (t Tokens) ForSplit() int { return int(t) / 4 }

// ForChecks divides three fifths among the steps that run side by side: a check for
// each open claim, and the searches for a decision and for an original.
func (t Tokens) ForChecks(open []verdict.Claim) (claims []int, search int) {
	const searchWeight = 2
	total := 2 * searchWeight
	for _, claim := range open {
		total += weight(claim)
	}
	unit := int(t) * 3 / 5 / total
	for _, claim := range open {
		claims = append(claims, unit*weight(claim))
	}
	return claims, unit * searchWeight
}

func weight(claim verdict.Claim) int {
	switch {
	case claim.Core:
		return 5
	case claim.Symptom:
		return 3
	}
	return 1
}

// ForPlan is the share for writing one plan.
func (t Tokens) ForPlan() int { return int(t) / 3 }

// ForRevision is the share for one change to a plan's test or pins. It is smaller, so
// that several leave enough for the skeptics.
func (t Tokens) ForRevision() int { return int(t) / 5 }

// ForFixes is the share for judging the proposed fixes.
func (t Tokens) ForFixes() int { return int(t) / 4 }

// ForSkeptics is all that is left. It is never 0, which a contract reads as the default cap.
func (t Tokens) ForSkeptics() int { return max(int(t), 1) }
