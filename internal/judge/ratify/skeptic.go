package ratify

import (
	"cmp"
	"context"
	"embed"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

//go:embed prompts/*.tmpl
var promptFiles embed.FS

var prompts = reader.MustPrompts(promptFiles)

// PromptsDigest changes whenever a prompt does.
func PromptsDigest() string { return prompts.Digest() }

const (
	skepticTurns = 10
	// criteriaAtOnce keeps one answer within a model's cap on output.
	criteriaAtOnce = 8
)

// Skeptic tries to refute a result. It starts with nothing but the contract, the
// exhibits and the ground truth.
type Skeptic struct {
	Session reader.Session
	Work    checks.Work
	// Source reads citations in Work.View.
	Source cite.Source
	Lens   verdict.Lens
	// Contract holds only the criteria that no check settles.
	Contract verdict.Contract
	Exhibits []checks.Exhibit
	// Measure runs one of the contract's commands.
	Measure func(ctx context.Context, args []string) (checks.Measurement, error)
	// Prober is used only if the contract allows probes.
	Prober Prober

	// withheld are the executor's accounts that the current criteria do not name.
	withheld []string
}

type skepticValues struct {
	Skeptic
	Criteria []verdict.Criterion
	Lenses   []lensStart
	// Thread is the text of the issue that the result is about, if there is one.
	Thread string
	// Diffs are what the cited commits changed, in short.
	Diffs []string
}

// Refute returns the skeptic's opinion of every criterion. If the skeptic cannot
// finish, the opinion's Lost says why. That is no error.
func (s Skeptic) Refute(ctx context.Context) (verdict.Opinion, error) {
	opinion := verdict.Opinion{Lens: s.Lens, Model: s.Session.Model}
	s.Exhibits = s.inView()
	accounts, err := s.accounts(ctx)
	if err != nil {
		return opinion, err
	}
	for _, group := range groupCriteria(s.Contract.Criteria, accounts) {
		result, err := s.askAbout(ctx, group)
		if err != nil {
			return opinion, err
		}
		s.Session.Tokens -= result.Usage.Tokens()
		opinion.Usage, opinion.Unsandboxed = opinion.Usage.Plus(result.Usage), opinion.Unsandboxed || result.Value.Unsandboxed
		opinion.Probes = append(opinion.Probes, result.Value.Probes...)
		if opinion.Lost, opinion.Reason = result.Failed, result.Reason; result.Failed == "" && len(result.Value.Votes) == 0 {
			opinion.Lost = "the model cast no valid vote"
		}
		if opinion.Lost != "" {
			opinion.Votes, opinion.Reclassification, opinion.Verdict = nil, "", verdict.Inconclusive
			return opinion, nil
		}
		opinion.Votes = append(opinion.Votes, result.Value.Votes...)
		opinion.Reclassification = cmp.Or(opinion.Reclassification, result.Value.Reclassification)
	}
	var all []verdict.Vote
	for _, criterion := range s.Contract.Criteria {
		all = append(all, opinion.On(criterion.ID)...)
	}
	opinion.Verdict = verdict.OutcomeOf(all)
	return opinion, nil
}

// thread returns the text of the issue that the result is about. Of several issues,
// that is the one that no exhibit cites; a cited one is its original.
func (s Skeptic) thread() string {
	for _, number := range slices.Sorted(maps.Keys(s.Source.Issues)) {
		cited := slices.ContainsFunc(s.Exhibits, func(e checks.Exhibit) bool { return e.Type == verdict.EvidenceIssue && e.Issue == number })
		if !cited || len(s.Source.Issues) == 1 {
			thread, _ := s.Source.Issues[number].Thread(s.Session.MaxThreadBytes())
			return thread
		}
	}
	return ""
}

func (s Skeptic) askAbout(ctx context.Context, group criteriaGroup) (result reader.Result[verdict.Opinion], err error) {
	s.withheld = group.withheld
	s.Exhibits = slices.DeleteFunc(slices.Clone(s.Exhibits), func(e checks.Exhibit) bool { return slices.Contains(group.withheld, e.Path) })
	lenses, err := s.lensStarts(ctx)
	if err != nil {
		return result, err
	}
	state := &skepticState{Skeptic: s, toolset: reader.NewToolset(s.Source, s.Session)}
	state.toolset.Withheld = group.withheld
	diffs, err := state.citedDiffs(ctx)
	if err != nil {
		return result, err
	}
	values := skepticValues{s, group.criteria, lenses, s.thread(), diffs}
	if s.JudgesDraft() {
		return ask[draftAnswer](ctx, state, values)
	}
	return ask[contractAnswer](ctx, state, values)
}

// JudgesDraft reports whether the result is the draft of an issue's verdict.
func (s Skeptic) JudgesDraft() bool {
	return s.Work.Base == "" && len(s.Source.Issues) > 0 && slices.Contains(verdict.Verdicts(), verdict.Verdict(s.Contract.ProposedState))
}

// inView returns the exhibits as the work's view has them.
func (s Skeptic) inView() []checks.Exhibit {
	exhibits := slices.Clone(s.Exhibits)
	for i, exhibit := range exhibits {
		if exhibits[i].Evidence = s.Work.InView(exhibit.Evidence); exhibit.Base != "" {
			exhibits[i].Base = s.Work.Before
		}
	}
	return exhibits
}
