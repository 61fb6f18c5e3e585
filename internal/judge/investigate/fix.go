package investigate

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/skeptic/skeptic/internal/core/glob"
	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

// maxInvariantFiles bounds the files of rules that a model is told of.
const maxInvariantFiles = 80

// invariantFiles are where a project writes down what no change may break, beside its rules
// for agents.
var invariantFiles = glob.List{"/CONTRIBUTING.*", "/.github/CONTRIBUTING.*", "/docs/CONTRIBUTING.*"}

type fixesAnswer struct {
	Fixes []fixAnswer `json:"fixes"`
}

type fixAnswer struct {
	Claim     int               `json:"claim"`
	Judgement verdict.Judgement `json:"judgement"`
	Why       string            `json:"why" jsonschema:"one sentence; name the invariant or the decision"`
	Evidence  []reader.Citation `json:"evidence"`
}

type fixValues struct {
	Claims     []verdict.Claim
	Decisions  []verdict.Decision
	Invariants []string
	// Excerpts is the code that the symptoms' checks cited.
	Excerpts string
}

// JudgeFixes judges each proposed fix, whether or not the symptom holds.
func (v Investigator) JudgeFixes(ctx context.Context, claims []verdict.Claim, decisions []verdict.Decision) ([]verdict.FixJudgement, verdict.Usage, error) {
	present, err := harness.Of(v.Source.View).Rules(ctx)
	if err != nil {
		return nil, verdict.Usage{}, err
	}
	var cited []verdict.Evidence
	for _, symptom := range (protocol.Table{Claims: claims}).Symptoms().Claims {
		cited = append(cited, symptom.Evidence...)
	}
	if len(present) > maxInvariantFiles {
		// The rules of a folder bear only on what is in it.
		present = slices.DeleteFunc(present, func(name string) bool {
			dir := path.Dir(name)
			return dir != "." && !cite.Within(dir, ".claude") && !slices.ContainsFunc(cited, func(e verdict.Evidence) bool { return cite.Within(e.Path, dir) })
		})
		present = present[:min(len(present), maxInvariantFiles)]
	}
	for _, entry := range v.Source.View.Tree.Entries {
		if invariantFiles.Match(entry.Path) && !slices.Contains(present, entry.Path) {
			present = append(present, entry.Path)
		}
	}
	excerpts, err := v.excerpts(ctx, cited)
	if err != nil {
		return nil, verdict.Usage{}, err
	}
	result, err := ask(ctx, v, "fix", fixValues{claims, decisions, present, excerpts}, reader.Job[fixesAnswer, []verdict.FixJudgement]{
		Tools: v.tools(), Turns: searchTurns,
		Accept: func(ctx context.Context, answer fixesAnswer) ([]verdict.FixJudgement, []string, error) {
			return v.acceptFixes(ctx, claims, answer)
		},
	})
	if result.Failed != "" {
		result.Value = protocol.Unjudged(claims, result.Failed)
	}
	return result.Value, result.Usage, err
}

func (v Investigator) acceptFixes(ctx context.Context, claims []verdict.Claim, answer fixesAnswer) ([]verdict.FixJudgement, []string, error) {
	var objections []string
	fixes := protocol.Unjudged(claims, "the model gave no judgement with evidence that holds")
	for i, fix := range fixes {
		at := slices.IndexFunc(answer.Fixes, func(a fixAnswer) bool { return a.Claim == fix.Claim })
		if at < 0 || !slices.Contains(verdict.Judgements(), answer.Fixes[at].Judgement) {
			objections = append(objections, fmt.Sprintf("Claim %d has no valid judgement.", fix.Claim))
			continue
		}
		given := answer.Fixes[at]
		held, dropped, err := reader.Verify(ctx, v.Source, given.Evidence)
		if err != nil {
			return nil, nil, err
		}
		objections = append(objections, dropped...)
		if given.Judgement != verdict.NotJudged && v.recordedWords(held) == "" {
			objections = append(objections, fmt.Sprintf("The judgement of claim %d needs a quote from a file or from a commit's message.", fix.Claim))
			continue
		}
		fixes[i].Judgement, fixes[i].Why, fixes[i].Evidence = given.Judgement, verdict.Clip(given.Why, maxSentence), held
	}
	return fixes, objections, nil
}
