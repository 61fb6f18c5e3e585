// Package ratify judges a result against a contract: it opens the evidence,
// seats the skeptics, and holds each skeptic's job. It never fixes, improves or
// executes the work, and never sees the executor's account of it.
package ratify

import (
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Member is one skeptic's place on a panel.
type Member struct {
	Lens  verdict.Lens `json:"lens"`
	Model string       `json:"model"`
}

// Panel seats the skeptics for a contract: three with a lens each for a critical
// domain, and one otherwise. With no models there is no panel.
func Panel(contract verdict.Contract, models []string) []Member {
	if len(models) == 0 {
		return nil
	}
	if contract.Domain.Critical() {
		var seats []Member
		for i, lens := range verdict.Lenses() {
			seats = append(seats, Member{lens, models[i%len(models)]})
		}
		return seats
	}
	if contract.Lenses || mayShareFamily(contract.ExecutorModel, models[0]) {
		return []Member{{verdict.AllLenses, models[0]}}
	}
	return []Member{{verdict.Correctness, models[0]}}
}

// families are words that give away a model's base.
var families = []string{"gpt", "claude", "gemini", "llama", "qwen", "mistral", "deepseek", "grok", "kimi", "glm"}

// mayShareFamily is false only when both names show their family, and no family
// is in both.
func mayShareFamily(a, b string) bool {
	var knownA, knownB bool
	for _, family := range families {
		inA, inB := strings.Contains(strings.ToLower(a), family), strings.Contains(strings.ToLower(b), family)
		if inA && inB {
			return true
		}
		knownA, knownB = knownA || inA, knownB || inB
	}
	return !knownA || !knownB
}
