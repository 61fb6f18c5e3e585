package ratify

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// accounts lists the files in which the executor describes its own work. It looks
// in the result and among the exhibits. An issue's verdict has none, since its
// executor wrote nothing in the repository.
func (s Skeptic) accounts(ctx context.Context) ([]string, error) {
	if s.Work.Base == "" && len(s.Source.Issues) > 0 {
		return nil, nil
	}
	var candidates []checks.Exhibit
	for _, entry := range s.Source.View.Tree.Entries {
		candidates = append(candidates, checks.Exhibit{Evidence: verdict.Evidence{Commit: s.Source.View.Head.Hash, Path: entry.Path}})
	}
	var accounts []string
	for _, e := range append(candidates, s.Exhibits...) {
		is, err := s.isAccount(ctx, e)
		if err != nil {
			return nil, err
		}
		if is {
			accounts = append(accounts, e.Path)
		}
	}
	return accounts, nil
}

func (s Skeptic) isAccount(ctx context.Context, e checks.Exhibit) (bool, error) {
	if !contractfile.MayBeAccount(e.Path) || !e.Stored() && s.Work.FromBase(e.Path) {
		return false, nil
	}
	written := e.Stored() || slices.Contains(s.Work.Changed, e.Path)
	switch {
	case contractfile.IsAccountByPath(e.Path):
		return true, nil
	case contractfile.ReportName.MatchString(e.Path):
		return written || len(s.Work.Changed) == 0, nil
	case !written || !e.Stored() && !slices.Contains([]string{".jsonl", ".ndjson", ".log"}, path.Ext(e.Path)):
		return false, nil
	}
	content, err := e.Content(ctx, s.Source)
	if gitrepo.Unreadable(err) || errors.Is(err, gitrepo.ErrNotFound) {
		return false, nil // then no tool shows it either
	}
	return contractfile.AgentTurn.Match(content), err
}

// criteriaGroup is the criteria that are judged in one conversation, and the
// accounts that are withheld from it.
type criteriaGroup struct {
	criteria []verdict.Criterion
	withheld []string
}

// groupCriteria splits criteria into conversations. A criterion that names an
// account may read it. It is therefore judged apart from those that may not.
func groupCriteria(criteria []verdict.Criterion, accounts []string) []criteriaGroup {
	var all []criteriaGroup
	for _, c := range criteria {
		withheld := slices.DeleteFunc(slices.Clone(accounts), func(file string) bool { return contractfile.CriterionNames(c, file) })
		i := slices.IndexFunc(all, func(g criteriaGroup) bool {
			return len(g.criteria) < criteriaAtOnce && slices.Equal(g.withheld, withheld)
		})
		if i < 0 {
			i, all = len(all), append(all, criteriaGroup{withheld: withheld})
		}
		all[i].criteria = append(all[i].criteria, c)
	}
	return all
}
