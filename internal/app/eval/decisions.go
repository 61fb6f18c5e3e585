package eval

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/skeptic/skeptic/activities"
	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// FromDecisions returns a file for [Read] and the number of its cases. Each issue's last
// acceptance or rejection makes one, if it gives a label.
func FromDecisions(ctx context.Context, st *state.State, source verdict.Source) (cases []byte, n int, err error) {
	histories, err := triage.Histories(ctx, st.Store, source.Host, source.Repo)
	if err != nil {
		return nil, 0, err
	}
	var file bytes.Buffer
	out, unlabelled := json.NewEncoder(&file), 0
	out.SetEscapeHTML(false)
	for _, number := range slices.Sorted(maps.Keys(histories)) {
		judged := subset.Of(histories[number], func(d verdict.TriageDecision) bool { return d.Kind != verdict.Snooze })
		if len(judged) == 0 {
			continue
		}
		c, err := caseOf(ctx, st, number, judged[len(judged)-1])
		if err == nil && c.Truth.Verdict == "" {
			unlabelled++
		} else if n++; err == nil {
			err = out.Encode(c)
		}
		if err != nil {
			return nil, 0, err
		}
	}
	if unlabelled > 0 {
		st.Notify("Decisions left out: %d. They name no right verdict, or `duplicate` with no original, or their verdict was replaced by --fresh.", unlabelled)
	}
	if n == 0 {
		return nil, 0, badinput.Errorf("no decision on %s makes a case; accept a verdict, or reject one with --verdict", source.Repo)
	}
	return file.Bytes(), n, nil
}

// caseOf returns a case with no label if the decision gives none.
func caseOf(ctx context.Context, st *state.State, number int, d verdict.TriageDecision) (c savedCase, err error) {
	var r verdict.Record
	if err := st.Store.GetJSON(ctx, storekey.Result(d.Run), &r); err != nil {
		return c, err
	}
	snapshot := func(number int) (issue verdict.Issue, err error) {
		err = st.Store.GetJSON(ctx, storekey.Issue(d.Run, number), &issue)
		return intake.Judged(issue), err
	}
	c = savedCase{ID: fmt.Sprint(activities.Slug(r.Repo), "-", number), Repo: r.Host + "/" + r.Repo, At: r.Commit}
	if r.Host == "" {
		c.Repo = "local/" + activities.Slug(r.Repo) // a case needs an owner
	}
	if c.Issue, err = snapshot(number); err != nil {
		return c, err
	}
	switch {
	case d.Kind == verdict.Accept && d.Gist == r.Gist():
		c.Truth.Verdict = r.Verdict
		if r.FixedBy != nil {
			c.Truth.FixedBy = r.FixedBy.Commit
		}
	case d.Instead != verdict.Duplicate || r.Original != nil && r.Verdict != verdict.Duplicate:
		c.Truth.Verdict = d.Instead
	}
	if r.Original == nil {
		return c, nil
	}
	if c.Truth.Verdict == verdict.Duplicate {
		c.Truth.DuplicateOf = r.Original.Issue
	}
	original, err := snapshot(r.Original.Issue)
	c.Others = []verdict.Issue{original}
	return c, err
}
