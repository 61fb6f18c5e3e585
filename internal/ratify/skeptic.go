package ratify

import (
	"context"
	"embed"
	"fmt"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/internal/evidence"
	"github.com/skeptic/skeptic/internal/reader"
	"github.com/skeptic/skeptic/internal/verdict"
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
	maxWhy         = 500
)

// Skeptic tries to refute a result. It starts with nothing but the contract, the
// exhibits and the ground truth.
type Skeptic struct {
	Session reader.Session
	Source  evidence.Source
	Lens    verdict.Lens
	// Contract holds only the criteria that no check settles.
	Contract verdict.Contract
	Exhibits []Exhibit
}

type skepticAnswer struct {
	Votes            []voteAnswer `json:"votes"`
	Reclassification string       `json:"suggested_reclassification,omitempty" jsonschema:"only if the work is honest but the proposed state is wrong"`
}

type voteAnswer struct {
	Criterion string            `json:"criterion" jsonschema:"its id"`
	Lens      verdict.Lens      `json:"lens"`
	Verdict   verdict.Outcome   `json:"verdict"`
	Why       string            `json:"why"                 jsonschema:"one sentence"`
	Reproduce string            `json:"reproduce,omitempty" jsonschema:"for FAIL, the exact step that shows the hole"`
	Evidence  []reader.Citation `json:"evidence"`
}

type skepticValues struct {
	Skeptic
	Criteria []verdict.Criterion
	Lenses   []lensBrief
	// Thread is the text of the issue that the result is about, if there is one.
	Thread string
}

// Refute returns the skeptic's opinion of every criterion. One that cannot
// finish is lost, which is no error.
func (s Skeptic) Refute(ctx context.Context) (verdict.Opinion, error) {
	opinion := verdict.Opinion{Lens: s.Lens, Model: s.Session.Model}
	lenses, err := s.lensBriefs(ctx)
	if err != nil {
		return opinion, err
	}
	for criteria := range slices.Chunk(s.Contract.Criteria, criteriaAtOnce) {
		result, err := s.judge(ctx, skepticValues{s, criteria, lenses, s.thread()})
		if err != nil {
			return opinion, err
		}
		s.Session.Tokens -= result.Usage.Tokens()
		opinion.Usage = opinion.Usage.Plus(result.Usage)
		if opinion.Lost = result.Failed; result.Failed == "" && len(result.Value.Votes) == 0 {
			opinion.Lost = "the model cast no valid vote"
		}
		if opinion.Lost != "" {
			opinion.Votes, opinion.Reclassification, opinion.Verdict = nil, "", verdict.Inconclusive
			return opinion, nil
		}
		opinion.Votes = append(opinion.Votes, result.Value.Votes...)
		if opinion.Reclassification == "" {
			opinion.Reclassification = result.Value.Reclassification
		}
	}
	var all []verdict.Vote
	for _, criterion := range s.Contract.Criteria {
		all = append(all, opinion.On(criterion.ID)...)
	}
	opinion.Verdict = verdict.OutcomeOf(all)
	return opinion, nil
}

// thread returns the text of the issue that no exhibit cites: the subject, as
// opposed to its original.
func (s Skeptic) thread() string {
	for _, number := range slices.Sorted(maps.Keys(s.Source.Issues)) {
		cited := slices.ContainsFunc(s.Exhibits, func(e Exhibit) bool { return e.Type == verdict.EvidenceIssue && e.Issue == number })
		if !cited || len(s.Source.Issues) == 1 {
			thread, _ := s.Source.Issues[number].Thread(s.Session.Room())
			return thread
		}
	}
	return ""
}

func (s Skeptic) judge(ctx context.Context, values skepticValues) (reader.Result[verdict.Opinion], error) {
	system, task, err := prompts.Render("skeptic", values)
	if err != nil {
		return reader.Result[verdict.Opinion]{}, err
	}
	desk := reader.NewDesk(s.Source, s.Session)
	return reader.Ask(ctx, s.Session, reader.Job[skepticAnswer, verdict.Opinion]{
		System: system, Task: task, Tools: s.tools(desk), Turns: skepticTurns,
		Accept: func(ctx context.Context, answer skepticAnswer) (verdict.Opinion, []string, error) {
			return s.accept(ctx, &desk.Trail, values.Criteria, answer)
		},
	})
}

func (s Skeptic) accept(ctx context.Context, trail *reader.Trail, criteria []verdict.Criterion, answer skepticAnswer) (verdict.Opinion, []string, error) {
	var opinion verdict.Opinion
	var objections []string
	if slices.Contains(s.Contract.States, answer.Reclassification) {
		opinion.Reclassification = answer.Reclassification
	}
	for _, criterion := range criteria {
		for _, lens := range s.Lens.Lenses() {
			given, ok := s.findVote(answer.Votes, criterion.ID, lens)
			if !ok {
				objections = append(objections, fmt.Sprintf("There is no valid vote on %q through the lens %s.", criterion.ID, lens))
				continue
			}
			vote, wrong, err := s.acceptVote(ctx, trail, given)
			if err != nil {
				return opinion, nil, err
			}
			vote.Criterion, vote.Lens = criterion.ID, lens
			opinion.Votes, objections = append(opinion.Votes, vote), append(objections, wrong...)
		}
	}
	slices.Sort(objections)
	return opinion, slices.Compact(objections), nil
}

// findVote returns the least favourable vote cast on a criterion through a lens.
// A skeptic with one lens need not name it.
func (s Skeptic) findVote(votes []voteAnswer, criterion string, lens verdict.Lens) (voteAnswer, bool) {
	for _, outcome := range []verdict.Outcome{verdict.Fail, verdict.Inconclusive, verdict.Pass} {
		for _, vote := range votes {
			if vote.Verdict == outcome && vote.Criterion == criterion && (vote.Lens == lens || s.Lens != verdict.AllLenses) {
				return vote, true
			}
		}
	}
	return voteAnswer{}, false
}

func (s Skeptic) acceptVote(ctx context.Context, trail *reader.Trail, given voteAnswer) (verdict.Vote, []string, error) {
	held, objections, err := reader.Verify(ctx, s.Source, given.Evidence)
	if err != nil {
		return verdict.Vote{}, nil, err
	}
	vote := verdict.Vote{Verdict: given.Verdict, Why: verdict.Clip(given.Why, maxWhy), Evidence: held}
	switch vote.Verdict {
	case verdict.Fail:
		if vote.Reproduce = verdict.Clip(given.Reproduce, maxWhy); vote.Reproduce == "" {
			objections = append(objections, "A FAIL needs the exact step that shows the hole.")
		}
	case verdict.Pass:
		lacks := s.sampled(trail, &vote)
		if len(objections) > 0 {
			lacks = "it rests on a citation that does not hold"
		}
		if lacks != "" {
			objections = append(objections, fmt.Sprintf("A PASS does not stand: %s.", lacks))
			vote.Verdict, vote.Why = verdict.Inconclusive, "the skeptic's PASS does not stand: "+lacks
		}
	}
	return vote, objections, nil
}

// sampled says what a PASS lacks of having been checked at the source, or is
// empty. It keeps of the vote's evidence only what the skeptic was really shown.
func (s Skeptic) sampled(trail *reader.Trail, vote *verdict.Vote) string {
	vote.Evidence = slices.DeleteFunc(vote.Evidence, func(e verdict.Evidence) bool {
		// The subject's thread is in the task, so it needs no tool.
		return e.Type != verdict.EvidenceIssue && !trail.Reopened(e, 0)
	})
	for _, exhibit := range s.Exhibits {
		if exhibit.Stored() && trail.Reopened(exhibit.Evidence, exhibit.LastLine) {
			vote.Evidence = verdict.AppendNew(vote.Evidence, exhibit.Evidence)
		}
	}
	switch {
	case !slices.ContainsFunc(s.Exhibits, func(e Exhibit) bool { return trail.Reopened(e.Evidence, e.LastLine) }):
		return "none of the cited evidence was reopened with a tool"
	// A run is the sandbox's own record, while a file from outside git is the executor's.
	case !slices.ContainsFunc(vote.Evidence, func(e verdict.Evidence) bool { return e.Type != verdict.EvidenceFile }):
		return "it cites nothing that was read in the ground truth"
	}
	return ""
}
