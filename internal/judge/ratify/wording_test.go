package ratify

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// wordingByRules is the digest of what skeptics are told outside the prompts, under
// each [verdict.Rules]. The entry of a release is never changed.
var wordingByRules = map[int]string{
	2: "bee1b0993fce823b",
}

// The prompts are part of a run's id by their digest, and this text only by the rules' number.
func TestNewWordingForSkepticsNeedsHigherRules(t *testing.T) {
	var contracts []verdict.Contract
	for _, v := range verdict.Verdicts() {
		for _, issueType := range []verdict.IssueType{verdict.Bug, verdict.Feature, verdict.Question} {
			draft := verdict.Draft{Verdict: v, FixedBy: &verdict.Fix{}, Original: &verdict.Original{}}
			contracts = append(contracts, protocol.IssueDraft{Findings: verdict.Findings{Type: issueType}, Draft: draft, WrittenTest: true}.Contract())
		}
	}
	var told []string
	for _, contract := range contracts {
		told = append(told, contract.Claim, contract.Criteria[0].Must, contract.Criteria[1].Must)
	}

	b, judge := newFixture(t, judgedRepo(t)), &agreeable{calls: [][2]string{reads("code")}, citation: citation("code", "return last error")}
	b.Source.Issues = map[int]intake.Report{1: {Number: 1}, 2: {Number: 2}}
	b.refute(judge, verdict.Contract{Commands: map[string][]string{"test": {"true"}}}, b.outside("run.txt", "ok\n"))
	var names []string
	for _, tool := range judge.last.Tools {
		names = append(names, tool.Name)
	}
	require.Subset(t, names, []string{"read", "issue", "open", "run", "answer"})
	tools, err := json.Marshal(judge.last.Tools)
	require.NoError(t, err)

	digest, err := store.Digest(append(told, string(tools)))
	require.NoError(t, err)
	require.Equal(t, wordingByRules[verdict.Rules], digest[:16],
		"stored verdicts would pass for current: raise verdict.Rules, unless no release has that number yet, and enter this digest under it")
}
