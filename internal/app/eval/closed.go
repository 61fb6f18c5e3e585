package eval

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// GitHub is asked for no more issues than these allow, since a repository may close none by a commit.
const (
	readAtLeast = 1000
	readPerCase = 10
)

// ClosedRequest asks for cases from a repository's own history.
type ClosedRequest struct {
	// Where.At is the branch on which the fixes landed.
	Where target.Where
	// From, if not nil, replaces GitHub.
	From *commands.From
	// Count is how many issues to take.
	Count int
}

// Backtest is the cases that were made of closed issues.
type Backtest struct {
	// Cases is a file for [Read], with two cases for each issue.
	Cases []byte
	// Dir is the clone that they are about.
	Dir string
}

// FromClosed makes cases of the most recently closed issues whose fix is known. It
// tells st how many it skipped and why, and fails if it finds none.
func FromClosed(ctx context.Context, st *state.State, req ClosedRequest) (Backtest, error) {
	req.Where.Offline = req.From != nil
	clone, err := target.Locate(ctx, st, req.Where)
	if err == nil {
		err = clone.CheckComplete(ctx)
	}
	if err != nil {
		return Backtest{}, err
	}
	p := picker{source: clone.Source, count: req.Count, skipped: map[skip]int{}}
	if p.view, err = clone.Repo.At(ctx, clone.Source.Commit); err != nil {
		return Backtest{}, err
	}
	err = commands.ReadClosed(ctx, st, clone.Source, req.From, func(issues []github.Saved, horizon time.Time) (bool, error) {
		if !horizon.IsZero() && (len(p.read)+len(issues)-readAtLeast)/readPerCase >= req.Count {
			st.Notify("Only the %d most recently updated closed issues were read. To go further back, save them and use --from.", len(p.read)+len(issues))
			horizon = time.Time{}
		}
		err := p.take(ctx, issues, horizon)
		return len(p.picked) < req.Count && !horizon.IsZero(), err
	})
	if err != nil {
		return Backtest{}, err
	}
	if len(p.picked) == 0 {
		return Backtest{}, badinput.Errorf("found no closed issue whose fix is known (%s); fetch the whole history of the default branch and name it with --at, "+
			"give --from the output of `gh issue list --state closed --json %s`, or label cases yourself as `skeptic eval --help` shows", p.skips(), savedFields)
	}
	st.Notify("Closed issues whose fix is known: %d of the %d asked for (%s). Each is asked before its fix, and after it under a number that no commit names.",
		len(p.picked), req.Count, p.skips())
	cases, err := writeCases(p.repoName(), p.picked, p.read)
	return Backtest{Cases: cases, Dir: clone.Repo.Dir()}, err
}

// savedFields are the fields of an issue that a backtest reads.
const savedFields = "number,title,body,comments,createdAt,state,stateReason,closedAt,closedByPullRequestsReferences,url"

// picker goes through issues, the most recently closed first, until it has enough.
type picker struct {
	source   verdict.Source
	view     *gitrepo.View
	closings history.Closings
	count    int
	// read holds each issue once, and waiting the closed ones that were not yet looked at.
	read, waiting []github.Saved
	places        map[int]int
	picked        []fixedIssue
	skipped       map[skip]int
}

// take adds issues, and looks at those that were closed since horizon.
func (p *picker) take(ctx context.Context, issues []github.Saved, horizon time.Time) (err error) {
	first, known := p.places == nil, len(p.read)
	if first {
		p.places = map[int]int{}
	}
	for _, issue := range issues {
		switch place, repeated := p.places[issue.Number]; {
		case issue.Number == 0:
			p.skipped[unnumbered]++
		case repeated:
			p.read[place] = issue
		default:
			p.places[issue.Number], p.read = len(p.read), append(p.read, issue)
		}
	}
	if first {
		if p.closings, err = history.FindClosings(ctx, p.view, p.tracked()); err != nil {
			return err
		}
	}
	p.waiting = append(p.waiting, subset.Of(p.read[known:], func(issue github.Saved) bool { return issue.State != "open" })...)
	slices.SortFunc(p.waiting, func(a, b github.Saved) int {
		return cmp.Or(p.closedAt(b).Compare(p.closedAt(a)), cmp.Compare(b.Number, a.Number))
	})
	for ; len(p.waiting) > 0 && len(p.picked) < p.count && !p.closedAt(p.waiting[0]).Before(horizon); p.waiting = p.waiting[1:] {
		fixed, why, err := findFix(ctx, p.view, p.closings, p.waiting[0])
		switch {
		case err != nil:
			return err
		case why != "":
			p.skipped[why]++
		default:
			p.picked = append(p.picked, fixed)
		}
	}
	return nil
}

// closedAt falls back on the newest commit that closes the issue.
func (p *picker) closedAt(issue github.Saved) time.Time {
	at := issue.Closure.At
	if at.IsZero() {
		for _, commit := range closersInHistory(p.closings, issue) {
			if commit.Time.After(at) {
				at = commit.Time
			}
		}
	}
	return at
}

// tracked returns the repository of the issues. The clone may be a fork or a mirror of it.
func (p *picker) tracked() string {
	if i := slices.IndexFunc(p.read, func(issue github.Saved) bool { return issue.Repo != "" }); i >= 0 {
		return p.read[i].Repo
	}
	return p.source.Repo
}

// repoName returns the "repo" of the cases, which must have an owner.
func (p *picker) repoName() string {
	switch name := p.tracked(); {
	case !strings.Contains(name, "/"):
		return "local/" + activities.Slug(name)
	case p.source.Host != "" && p.source.Host != github.DefaultHost():
		return p.source.Host + "/" + name
	default:
		return name
	}
}

// skips says how many issues were skipped for each reason, the commonest first.
func (p *picker) skips() string {
	var reasons []skip
	total := 0
	for why, n := range p.skipped {
		reasons, total = append(reasons, why), total+n
	}
	switch {
	case total+len(p.picked) == 0:
		return "none is closed"
	case total == 0:
		return "skipped none"
	}
	slices.SortFunc(reasons, func(a, b skip) int { return cmp.Or(cmp.Compare(p.skipped[b], p.skipped[a]), cmp.Compare(a, b)) })
	counts := make([]string, len(reasons))
	for i, why := range reasons {
		counts[i] = fmt.Sprintf("%d %s", p.skipped[why], why)
	}
	return fmt.Sprintf("skipped %d: %s", total, strings.Join(counts, ", "))
}
