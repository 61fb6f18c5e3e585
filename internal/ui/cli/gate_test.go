package cli

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

func TestOnlyTheChoiceForItGrantsRevisions(t *testing.T) {
	answer := func(word string, files ...verdict.PlanFile) *verdict.Approval {
		return askApproval(t.Context(), func(context.Context, string) string { return word }, verdict.Layer2{Plan: &verdict.Plan{Files: files}}, "")
	}
	test := verdict.PlanFile{Path: "a_test.go"}

	require.Equal(t, &verdict.Approval{Approve: true}, answer("y", test))
	require.Equal(t, &verdict.Approval{Approve: true, Revisions: verdict.UsualRevisions}, answer("r", test))
	require.Equal(t, &verdict.Approval{}, answer("n", test))
	require.Nil(t, answer("", test))
	require.Nil(t, answer("r"), "a build has no test to revise")
}
