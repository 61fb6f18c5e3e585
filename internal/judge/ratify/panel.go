// Package ratify has skeptics judge a result against a contract. Start with [Panel],
// which chooses them, and [Skeptic.Refute], which is the job of one.
//
// A skeptic never changes the result, and never sees the executor's account of it.
// The criteria that need no model are settled by package checks.
package ratify

import (
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Member is one skeptic of a panel.
type Member struct {
	Lens  verdict.Lens `json:"lens"`
	Model string       `json:"model"`
}

// Panel chooses the skeptics for a contract. A critical domain gets three, with a
// lens each, and any other domain gets one. With no models there is no panel.
func Panel(contract verdict.Contract, models []string) []Member {
	if len(models) == 0 {
		return nil
	}
	if contract.Domain.Critical() {
		var panel []Member
		for i, lens := range verdict.Lenses() {
			panel = append(panel, Member{lens, models[i%len(models)]})
		}
		return panel
	}
	if contract.Lenses || mayShareFamily(contract.ExecutorModel, models[0]) {
		return []Member{{verdict.AllLenses, models[0]}}
	}
	return []Member{{verdict.Correctness, models[0]}}
}

// families are the words in a model's name that show which family it belongs to.
var families = []string{"gpt", "claude", "gemini", "llama", "qwen", "mistral", "deepseek", "grok", "kimi", "glm"}

// mayShareFamily reports whether two models may be related. It is false only when
// both names show a family, and no family is in both.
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
