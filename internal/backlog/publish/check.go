package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/tracker"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/evidence/history"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// verifyAgain ends the reason for a skip that a new verdict would mend.
const verifyAgain = "; verify it again"

// check skips the post unless all that the maintainer agreed to still holds.
func (w *writing) check(ctx context.Context) error {
	var record verdict.Record
	if err := w.Store.GetJSON(ctx, storekey.Result(w.post.Run), &record); err != nil {
		return err
	}
	if err := w.queue.Refresh(ctx); err != nil {
		return err
	}
	held := cmp.Or(w.queue.Queue(time.Now()).Items[w.post.Issue], &triage.Item{}).Decision
	switch consent := w.post.Consent; {
	case w.now.Locked:
		return skip("it is locked")
	case w.now.State == "closed" && !consent.Closed && !w.closedBySkeptic():
		return skip("someone has closed it")
	case triage.Thread(w.written.Mark(w.now.Issue)) != consent.Thread:
		return skip("its thread has changed since the verdict" + verifyAgain)
	case held == nil || !held.At.Equal(consent.Decision) || held.Gist != record.Gist():
		return skip("its verdict is no longer the one that was accepted")
	case !consent.Named && sensitive(record, w.Critical, w.now.Labels):
		return skip(whySecurity)
	case !w.begun() && !slices.Equal(othersLabels(w.now.Labels, w.written), othersLabels(consent.Labels, w.written)):
		// Once a comment is there, a bot may answer it with labels.
		return skip("its labels have changed" + verifyAgain)
	}
	return w.checkEvidence(ctx, record)
}

// checkEvidence reads the verdict's citations again, at the head of the default branch.
func (w *writing) checkEvidence(ctx context.Context, record verdict.Record) error {
	head, err := w.head(ctx, record)
	if err != nil {
		return err
	}
	behind := false
	if _, err = head.Repo.Resolve(ctx, record.Commit); err == nil {
		behind, err = head.Repo.IsAncestor(ctx, record.Commit, head.Head.Hash)
	}
	if err != nil && !errors.Is(err, gitrepo.ErrNotFound) {
		return err
	}
	if !behind {
		return skip("it was checked at %s, which is not on the default branch; push that, or verify it there with --fresh", verdict.Short(record.Commit))
	}
	source := cite.Source{Stored: w.Store.Get}
	if source.View, err = head.Repo.At(ctx, record.Commit); err != nil {
		return err
	}
	if source.Issues, err = w.citedIssues(ctx, record); err != nil {
		return err
	}
	recheck, err := history.Recheck(ctx, source, record, head)
	if err != nil {
		return err
	}
	for _, read := range recheck.Evidence {
		if read.Standing != verdict.Holds && read.Standing != verdict.Moved {
			return skip("its evidence does not hold at %s (%s)%s", verdict.Short(head.Head.Hash), cmp.Or(read.Why, read.Evidence.String()), verifyAgain)
		}
	}
	return checkFiles(ctx, record, head)
}

// checkFiles holds a dismissal, and a verdict that rests on a run, to more than its quoted
// lines: a symptom can come back in the lines around them, and a run is not repeated.
func checkFiles(ctx context.Context, record verdict.Record, head *gitrepo.View) error {
	if record.Commit == head.Head.Hash || !record.Verdict.Dismisses() && record.Basis != verdict.Ran {
		return nil
	}
	restsOn := map[string]bool{}
	for _, file := range record.CitedFiles() {
		restsOn[file] = true
	}
	for _, lead := range record.Leads {
		restsOn[lead.Path] = restsOn[lead.Path] || record.Basis == verdict.Ran
	}
	changes, err := head.Repo.Changes(ctx, record.Commit, head.Head.Hash)
	if i := slices.IndexFunc(changes, func(c gitrepo.Change) bool { return restsOn[c.From] }); i >= 0 {
		return skip("%s, which the verdict rests on, has changed on the default branch%s", changes[i].From, verifyAgain)
	}
	return err
}

// head returns the repository at the head of its default branch. The user's own clone is never
// fetched into, so if it lacks that commit, skeptic's cached clone is used.
func (w *writing) head(ctx context.Context, record verdict.Record) (view *gitrepo.View, err error) {
	source := w.Source
	if source.Commit, err = w.GitHub.Head(ctx, w.presentName()); github.Refused(err) {
		source.Commit, err = w.lastFetchedHead(ctx, record)
	}
	if err != nil {
		return nil, err
	}
	if view, err = w.Clones.View(ctx, source); errors.Is(err, clones.ErrUnreachable) && source.Dir != "" {
		source.Dir = ""
		view, err = w.Clones.View(ctx, source)
	}
	if err != nil && ctx.Err() == nil {
		err = StopError{fmt.Errorf("the default branch is at %s, where the evidence could not be read; run `git fetch` in your clone, and publish again\n%w", verdict.Short(source.Commit), err)}
	}
	return view, err
}

// lastFetchedHead is for a token that may write issues, and may not list commits.
func (w *writing) lastFetchedHead(ctx context.Context, record verdict.Record) (string, error) {
	source := w.Source
	source.Commit = record.Commit
	view, err := w.Clones.View(ctx, source)
	if err != nil {
		return "", skipError(err.Error())
	}
	branch, err := view.Repo.DefaultBranch(ctx)
	if err == nil && branch.Commit == "" {
		err = StopError{errors.New("the token may not list commits, and the clone shows no default branch; use a token that may read the repository's contents")}
	}
	w.post.Why = fmt.Sprintf("the token may not list commits, so the evidence was read at the clone's %s (%s)", branch.Name, verdict.Short(branch.Commit))
	return branch.Commit, err
}

// citedIssues reads a duplicate's original again, and returns it with the issue itself.
func (w *writing) citedIssues(ctx context.Context, record verdict.Record) (map[int]intake.Report, error) {
	options := intake.Options{Host: w.Source.Host, Repo: w.Source.Repo}
	issues := map[int]intake.Report{record.Issue: intake.Read(w.now.Issue, options)}
	if record.Original == nil {
		return issues, nil
	}
	number := record.Original.Issue
	original, err := w.readIssue(ctx, number)
	if err != nil {
		return nil, err
	}
	written, err := tracker.WrittenOn(ctx, w.Store, w.Source.Host, w.Source.Repo, number)
	if issues[number] = intake.Read(original.Issue, options); err != nil || record.Verdict != verdict.Duplicate {
		return issues, err
	}
	was := cmp.Or(record.Original.State, "open")
	if w.originalID = original.ID; original.State != was && intake.Judged(written.Mark(original.Issue)).State != was {
		return nil, skip("its original, #%d, is %s by now%s", number, original.State, verifyAgain)
	}
	return issues, nil
}
