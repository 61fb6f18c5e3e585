package ratify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

const (
	// maxProbes limits one conversation, and probeTurns is what it gets on top of its reading.
	maxProbes  = 12
	probeTurns = 6
	// minAsked keeps a word or two from passing for what was asked.
	minAsked = 12
)

// Prober runs a skeptic's tests.
type Prober struct {
	// Guide says how a test must look.
	Guide string
	Run   func(context.Context, checks.ProbeRequest) (checks.Probed, error)
}

// MayProbe reports whether the skeptic has the probe tool.
func (s Skeptic) MayProbe() bool { return s.Contract.Probes && s.Prober.Guide != "" }

func (s *skepticState) probeTool() reader.Tool {
	on := "the checked commit"
	if s.Work.Before != "" {
		on = "the result and on the base"
	}
	return reader.NewTool("probe", fmt.Sprintf("Run one test in a sandbox, on %s. You have %d runs.", on, maxProbes), s.probe)
}

func (s *skepticState) probe(ctx context.Context, request checks.ProbeRequest) (string, error) {
	if len(s.probes) == maxProbes {
		return "You have no probes left.", nil
	}
	probed, err := s.Prober.Run(ctx, request)
	if err != nil {
		return "", err
	}
	p := probed.Probe
	s.probes = append(s.probes, p)
	// Only a test that tells the result from the base vouches for the work.
	if p.Result.Outcome == verdict.ProbePassed && p.Base.Outcome == verdict.ProbeFailed {
		s.runs = verdict.AppendNew(s.runs, p.Result.Log)
	}
	text := fmt.Sprintf("Probe %d %s.\n", len(s.probes), p.Summary()) + describeRun("the checked commit", p.Result, probed.ResultOutput)
	if probed.BaseOutput == probed.ResultOutput {
		probed.BaseOutput = ""
	}
	return text + describeRun("the base", p.Base, probed.BaseOutput), nil
}

func describeRun(tree string, run verdict.ProbeRun, output string) string {
	if run.Outcome == "" || run.Outcome == verdict.ProbePassed {
		return ""
	}
	return fmt.Sprintf("\nAt %s:\n%s\n", tree, reader.Data(run.Line+"\n\n"+output))
}

// weighProbe holds a FAIL to the probe that it names. A hole that is dropped leaves the vote
// INCONCLUSIVE: only the skeptic can make it a PASS, by answering again with evidence.
func (s *skepticState) weighProbe(ctx context.Context, criterion verdict.Criterion, vote *verdict.Vote, given draftVote) (objections []string, err error) {
	if given.Probe < 1 || given.Probe > len(s.probes) {
		if s.remindedToProbe {
			return nil, nil
		}
		return []string{"A FAIL names none of your probes. If a test can show the hole, run one and give its number. If none can, give the same answer again."}, nil
	}
	vote.Probe = new(s.probes[given.Probe-1])
	drop := func(why, remedy string) []string {
		*vote = verdict.Vote{Verdict: verdict.Inconclusive, Reason: verdict.HoleDropped, Probe: vote.Probe, Why: "the skeptic gave no PASS, and its hole was dropped: " + why}
		return []string{fmt.Sprintf("The hole of probe %d is dropped: %s. %s Otherwise vote on what is left.", given.Probe, why, remedy)}
	}
	if vote.Probe.Result.Outcome == verdict.ProbePassed {
		return drop("it was run and did not show", "A probe shows a hole by failing; if yours asserts the opposite, turn it round and run it again."), nil
	}
	if !vote.Probe.Shows() || vote.Probe.Base.Outcome != verdict.ProbeFailed {
		return nil, nil
	}
	if asked, err := s.wasAsked(ctx, criterion, given.Asked); err != nil || asked {
		vote.Asked = verdict.Clip(given.Asked, checks.MaxWhy)
		return nil, err
	}
	return drop("it is just as true of the base, and nothing asks to mend it",
		"If the criterion, the claim or a file of the evidence does ask for that, copy a phrase of it exactly into asked."), nil
}

// wasAsked reports whether words are in the criterion, the claim or a file of the evidence.
func (s *skepticState) wasAsked(ctx context.Context, criterion verdict.Criterion, words string) (bool, error) {
	words = verdict.Fold(words)
	texts := []string{criterion.Must, s.Contract.Claim}
	for _, e := range s.Exhibits {
		if e.Image == "" && (e.Type == verdict.EvidenceFile || e.Type == verdict.EvidenceQuote) {
			content, err := e.Content(ctx, s.Source)
			if err != nil {
				return false, err
			}
			texts = append(texts, string(textfile.Decode(content)))
		}
	}
	return words != "" && slices.ContainsFunc(texts, func(text string) bool {
		text = verdict.Fold(text)
		return text == words || len(words) >= minAsked && strings.Contains(text, words)
	}), nil
}
