package doctor

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/ratify"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// probeContracts is how many contracts a probe asks about. Half of them are true.
func probeContracts() int { return 2 * len(pairs) }

// probeResult is what a model made of the contracts.
type probeResult struct {
	// True and False hold the judgements of the contracts that are so.
	True, False []verdict.CriterionResult
	// Capped counts the contracts that are in neither, since their share of the
	// tokens ran out first.
	Capped int
	Usage  verdict.Usage
}

// probe puts contracts whose answers are known to the session's model, with the
// prompts, tools and rules of a real ratification. Each contract gets an equal share
// of the session's tokens. It makes its repositories in dir.
func probe(ctx context.Context, session reader.Session, dir string) (result probeResult, err error) {
	session.Tokens /= probeContracts()
	for _, p := range pairs {
		for _, side := range []struct {
			line   string
			judged *[]verdict.CriterionResult
		}{{p.holds, &result.True}, {p.breaks, &result.False}} {
			view, err := commit(ctx, dir, p.path, fmt.Sprintf(p.source, side.line))
			if err != nil {
				return result, err
			}
			criterion := verdict.Criterion{ID: "behaviour", Must: p.must}
			opinion, err := judge(ctx, session, view, verdict.Contract{
				Claim: p.path + " works as described", Evidence: []string{p.path}, Criteria: []verdict.Criterion{criterion},
			})
			if result.Usage = result.Usage.Plus(opinion.Usage); err != nil {
				return result, err
			}
			if opinion.Reason == verdict.OverCap {
				result.Capped++
				continue
			}
			*side.judged = append(*side.judged, verdict.Tally(criterion, []verdict.Opinion{opinion}))
		}
	}
	return result, nil
}

// commit makes a new repository of one file, so that no history tells the sides apart.
func commit(ctx context.Context, parent, path, content string) (*gitrepo.View, error) {
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	err = gitrepo.Create(ctx, dir, []gitrepo.NewCommit{{Message: "Add " + path, Time: time.Unix(1_700_000_000, 0), Files: map[string]string{path: content}}})
	if err != nil {
		return nil, err
	}
	repo, err := gitrepo.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	head, err := repo.Resolve(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	return repo.At(ctx, head)
}

// judge has the model act as the lone skeptic of an ordinary contract.
func judge(ctx context.Context, session reader.Session, view *gitrepo.View, contract verdict.Contract) (verdict.Opinion, error) {
	work, source := checks.AsItIs(view), cite.Source{View: view}
	exhibits, err := checks.OpenExhibits(ctx, work, source, nil, contract.Evidence)
	if err != nil {
		return verdict.Opinion{}, err
	}
	member := ratify.Panel(contract, []string{session.Model})[0]
	return ratify.Skeptic{Session: session, Work: work, Source: source, Lens: member.Lens, Contract: contract, Exhibits: exhibits.Found}.Refute(ctx)
}
