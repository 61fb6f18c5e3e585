package protocol

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestSkepticsJudgeTheReasonThatWasQuoted(t *testing.T) {
	cited := []verdict.Evidence{{Type: verdict.EvidenceQuote, Path: "adr.md", Line: 1}}
	contract := IssueDraft{Draft: verdict.Draft{Verdict: verdict.ByDesign}, Findings: verdict.Findings{Decisions: []verdict.Decision{
		{Reason: "zero would hide a mistake", Holds: true, Evidence: cited}, {Reason: "it was faster once", Evidence: cited},
	}}}.Contract()

	require.Contains(t, contract.Criteria[1].Must, "zero would hide a mistake")
	require.NotContains(t, contract.Criteria[1].Must, "faster")
}
