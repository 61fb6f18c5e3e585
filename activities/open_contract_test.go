package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/gittest"
	"github.com/skeptic/skeptic/internal/platform/sandbox/sandboxtest"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// onBranch returns a worker's activities, and a result that names a command of its own.
func onBranch(t *testing.T) (*Activities, verdict.GroundTruth) {
	repo := gittest.New(t)
	repo.Commit("Start", gittest.Files{config.FileName: "commands: {unit: [make]}\ncritical: {money: {paths: [fees]}}"})
	repo.Git("checkout", "-qb", "work")
	repo.Commit("Work", gittest.Files{config.FileName: "commands: {own: ['true']}", "fees": "1"})
	kept, err := store.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	a := &Activities{Store: kept, Clones: &clones.Cache{Dir: t.TempDir()}, Models: protocol.Models{Panel: []string{"m"}}, Scratch: Scratch{Dir: t.TempDir()}}
	return a, verdict.GroundTruth{Source: verdict.Source{Dir: repo.Dir, Commit: "work"}}
}

func TestOpenContractChecksPlainValues(t *testing.T) {
	a, truth := onBranch(t)
	runs := func(name string) []verdict.Criterion {
		return []verdict.Criterion{{ID: "a", Must: "b", Check: &verdict.Check{Run: verdict.Invocation{Name: name}}}}
	}
	for want, contract := range map[string]verdict.Contract{
		"at least one criterion":    {},
		`"prod" is not a domain`:    {Base: "main", Domain: "prod", Criteria: runs("unit")},
		"no base to take it from":   {GroundTruth: []string{"*"}, Criteria: runs("unit")},
		"the contract's base":       {Base: "gone", Criteria: runs("unit")},
		`"test/**" matches no file`: {Base: "main", GroundTruth: []string{"*.yaml", "test/**"}, Criteria: runs("unit")},
		`no command is named "own"`: {Base: "main", Criteria: runs("own")},
	} {
		_, err := a.OpenContract(t.Context(), RatifyInput{Contract: contract, GroundTruth: truth})
		failure, wait := classify(err, new(setbacks))
		require.Equal(t, FailureInput, failure)
		require.Zero(t, wait)
		require.ErrorContains(t, err, want)
	}

	opened, err := a.OpenContract(t.Context(), RatifyInput{Contract: verdict.Contract{Base: "main", Criteria: runs("unit")}, GroundTruth: truth})
	require.NoError(t, err)
	require.Equal(t, verdict.Money, opened.Domain)
	require.Len(t, opened.Panel, 3)
}

func TestASkepticsCommandRunsOnceInARun(t *testing.T) {
	sandboxtest.New(t)
	a, truth := onBranch(t)
	b, err := a.ratifyInputs(t.Context(), truth, checks.Standard{})
	require.NoError(t, err)
	measure := func(run string) string {
		measured, err := runOnce(t.Context(), a, run, b, "command-", []string{"od", "-N16", "-x", "/dev/urandom"}, b.Measure, func(checks.Measurement) bool { return true })
		require.NoError(t, err)
		require.Empty(t, measured.Failed)
		return measured.Evidence.SHA256
	}
	first := measure("one")
	require.Equal(t, first, measure("one"))
	require.NotEqual(t, first, measure("another"))
}
