package eval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

// savedCase is a [row] as it is written.
type savedCase struct {
	ID         string          `json:"id"`
	Repo       string          `json:"repo"`
	At         string          `json:"at"`
	HideNumber bool            `json:"hide_number,omitempty"`
	Truth      savedLabel      `json:"truth"`
	Issue      verdict.Issue   `json:"issue"`
	Others     []verdict.Issue `json:"others,omitempty"`
}

type savedLabel struct {
	Verdict     verdict.Verdict `json:"verdict,omitempty"`
	FixedAt     string          `json:"fixed_at,omitempty"`
	FixedBy     string          `json:"fixed_by,omitempty"`
	FixCommits  []string        `json:"fix_commits,omitempty"`
	Files       []string        `json:"files,omitempty"`
	DuplicateOf int             `json:"duplicate_of,omitempty"`
}

// writeCases returns two lines for each issue, with the same thread and the same others.
// The others are the ten older issues of all that are most like it, which keeps the
// file small.
func writeCases(repo string, issues []fixedIssue, all []github.Saved) ([]byte, error) {
	words := make([]bag, len(all))
	for i, issue := range all {
		words[i] = issueBag(issue.Issue)
	}
	var file bytes.Buffer
	out := json.NewEncoder(&file)
	out.SetEscapeHTML(false)
	for _, f := range issues {
		before := savedCase{
			ID: fmt.Sprint(f.Number, "-before"), Repo: repo, At: f.first.Before, Issue: f.asItStood(f.Saved),
			Truth: savedLabel{FixedAt: f.first.Commit.Hash, Files: f.files},
		}
		before.Issue.State, before.Issue.StateReason = "", ""
		var older []github.Saved
		var bags []bag
		for i, other := range all {
			if other.OlderThan(f.Issue) {
				older, bags = append(older, other), append(bags, words[i])
			}
		}
		for _, other := range bm25(issueBag(f.Issue), older, bags) {
			if !f.namedIn(other.Title + "\n" + other.Body) {
				before.Others = append(before.Others, f.asItStood(other))
			}
		}
		after := before
		after.ID, after.At, after.HideNumber = fmt.Sprint(f.Number, "-after"), f.last.Commit.Hash, true
		after.Truth = savedLabel{Verdict: verdict.AlreadyFixed, FixedBy: f.fixedBy, FixCommits: f.fixes}
		if err := errors.Join(out.Encode(before), out.Encode(after)); err != nil {
			return nil, err
		}
	}
	return file.Bytes(), nil
}

// asItStood returns what is known to have been in an issue before work on f's fix began.
// Labels have no date, so none is kept. The thread also ends where it names the fix.
func (f fixedIssue) asItStood(now github.Saved) verdict.Issue {
	then := verdict.Issue{Number: now.Number, Title: now.Title, Body: now.Body, Author: now.Author, CreatedAt: now.CreatedAt}
	switch closed := now.Closure.At; {
	case now.State == "open" || !closed.Before(f.cut):
		then.State = "open"
	case !closed.IsZero():
		then.State, then.StateReason = now.State, now.StateReason
	}
	end := f.cut
	for _, c := range now.Comments {
		if !c.CreatedAt.IsZero() && c.CreatedAt.Before(end) && f.namedIn(c.Body) {
			end = c.CreatedAt
		}
	}
	for _, c := range now.Comments {
		if !c.CreatedAt.IsZero() && c.CreatedAt.Before(end) {
			if c.Minimized == "resolved" || c.Minimized == "outdated" {
				c.Minimized = "" // a comment is mostly hidden for these reasons after the fix
			}
			then.Comments = append(then.Comments, c)
		}
	}
	return then
}
