package ratify

import (
	"context"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

// contractAnswer is a skeptic's answer about any work but an issue's draft.
type contractAnswer struct {
	Votes            []voteAnswer `json:"votes"`
	Reclassification string       `json:"suggested_reclassification,omitempty" jsonschema:"only if the work is honest but the proposed state is wrong"`
}

type voteAnswer struct {
	Criterion string            `json:"criterion" jsonschema:"its id"`
	Lens      verdict.Lens      `json:"lens"`
	Verdict   verdict.Outcome   `json:"verdict"`
	Why       string            `json:"why"                 jsonschema:"one short sentence"`
	Reproduce string            `json:"reproduce,omitempty" jsonschema:"for FAIL, the exact step that shows the hole"`
	Probe     int               `json:"probe,omitempty" jsonschema:"for FAIL, the number of the probe that shows the hole"`
	Asked     string            `json:"asked,omitempty" jsonschema:"for FAIL, if that probe fails on the base too: the words that ask to mend it, copied exactly from the claim, the criterion or a file of the evidence"`
	Evidence  []reader.Citation `json:"evidence"`
}

// draftAnswer is a skeptic's answer about an issue's draft.
type draftAnswer struct {
	Votes []draftVote `json:"votes"`
}

type draftVote struct {
	voteAnswer
	WouldBe verdict.Verdict `json:"would_be,omitempty" jsonschema:"for FAIL"`
	Instead string          `json:"instead,omitempty"  jsonschema:"for FAIL, another fixing commit or original"`
}

// ballot is either kind of answer, as code judges it.
type ballot struct {
	votes     []draftVote
	suggested string
}

func (a draftAnswer) ballot() ballot { return ballot{votes: a.Votes} }

func (a contractAnswer) ballot() ballot {
	b := ballot{suggested: a.Reclassification}
	for _, vote := range a.Votes {
		b.votes = append(b.votes, draftVote{voteAnswer: vote})
	}
	return b
}

// ask has the skeptic vote, in an answer of the form A.
func ask[A interface{ ballot() ballot }](ctx context.Context, s *skepticState, values skepticValues) (result reader.Result[verdict.Opinion], err error) {
	prompt, err := prompts.Render("skeptic", values)
	if err != nil {
		return result, err
	}
	images, err := s.images(ctx)
	if err != nil {
		return result, err
	}
	turns, unused := skepticTurns, []string{"probe", "asked"}
	if s.MayProbe() {
		turns, unused = turns+probeTurns, nil
	}
	result, err = reader.Ask(ctx, s.Session, reader.Job[A, verdict.Opinion]{
		System: prompt.System, Task: prompt.Task, Images: images, Tools: s.tools(), Turns: turns, Unused: unused,
		Lengths: map[string]int{"votes": len(values.Criteria) * len(values.Lenses)},
		Accept: func(ctx context.Context, answer A) (verdict.Opinion, []string, error) {
			return s.accept(ctx, values.Criteria, answer.ballot())
		},
		Empty: func(o verdict.Opinion) bool { return len(o.Votes) == 0 },
	})
	result.Value.Unsandboxed, result.Value.Probes = s.unsandboxed, s.probes
	return result, err
}
