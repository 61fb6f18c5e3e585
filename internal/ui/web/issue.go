package web

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/backlog/publish"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
)

// How much of a thread is shown. The rest is a click away, on GitHub.
const (
	partsShown = 200
	partBytes  = 20_000
)

// issueView is all that the page shows of one issue. Its script inserts every string as text.
type issueView struct {
	row
	Stamp string `json:"stamp"`
	// Thread is the visible text. LeftOut counts the comments that it lacks.
	Thread  verdict.List[threadPart] `json:"thread"`
	LeftOut int                      `json:"left_out,omitempty"`
	cited
	// Comment is nil unless the verdict can be accepted, and Plan is nil unless one waits.
	Comment *commentView `json:"comment,omitempty"`
	Plan    *planView    `json:"plan,omitempty"`
	// Decision is the kind that holds. Written is set if skeptic has anything on the issue.
	Decision verdict.DecisionKind `json:"decision,omitempty"`
	Written  bool                 `json:"written,omitempty"`
}

type threadPart struct {
	Author string `json:"author"`
	At     string `json:"at"`
	Text   string `json:"text"`
}

// commentView is what publishing would post. Opening is the template's, and Edited the maintainer's.
type commentView struct {
	Opening string `json:"opening"`
	Edited  string `json:"edited,omitempty"`
	Ending  string `json:"ending"`
	// KeepOpen is that of the acceptance that holds.
	KeepOpen bool `json:"keep_open,omitempty"`
	// Closes is set if publishing would close the issue.
	Closes bool `json:"closes,omitempty"`
	// Error says why the config gives no opening.
	Error string `json:"error,omitempty"`
}

type planView struct {
	Digest    string `json:"digest"`
	Revisable bool   `json:"revisable,omitempty"`
	Hook      bool   `json:"hook,omitempty"`
}

func (s *Server) issue(r *http.Request, of *review) (view issueView, err error) {
	shown, err := s.current(of)
	if err != nil {
		return view, err
	}
	number, _ := strconv.Atoi(r.URL.Query().Get("issue"))
	item, err := shown.queue.Item(number)
	if err != nil {
		return view, err
	}
	text, err := item.Text(r.Context(), s.client.Store)
	if err != nil {
		return view, err
	}
	e := shown.summary.Issues[shown.places[number]]
	view = issueView{
		row: rowOf(item, shown.summary.RowWithDetail(e)), Stamp: stampOf(item),
		Decision: cmp.Or(item.Decision, &verdict.TriageDecision{}).Kind, Written: item.Written.Stands(),
	}
	view.addThread(intake.Read(text, intake.Options{Host: of.source.Host, Repo: of.source.Repo}).Parts)
	if item.Record.Run == "" {
		return view, nil
	}
	view.cited = s.citedBy(r.Context(), of, item.Record)
	if plan := item.Record.Layer2.Plan; item.Status == verdict.StatusWaiting && plan != nil {
		view.Plan = &planView{plan.Digest(), len(plan.Files) > 0, plan.Hook != nil}
	} else {
		view.Comment = s.commentOn(r.Context(), of, item)
	}
	return view, nil
}

func (v *issueView) addThread(parts []intake.Part) {
	v.LeftOut = max(len(parts)-partsShown, 0)
	for _, part := range parts[:len(parts)-v.LeftOut] {
		shown := threadPart{Author: markup.Plain(verdict.Clip(part.Author, 60)), Text: strings.Join(plainLines(verdict.Abridge(part.Text, partBytes)), "\n")}
		if !part.CreatedAt.IsZero() {
			shown.At = part.CreatedAt.UTC().Format(time.DateOnly)
		}
		v.Thread = append(v.Thread, shown)
	}
}

// plainLines splits text, and spells out in each line what would not show.
func plainLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, markup.Plain(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
	return lines
}

func (s *Server) commentOn(ctx context.Context, of *review, item *triage.Item) *commentView {
	view := &commentView{Ending: publish.Ending(item.Record, of.by), Closes: publish.CloseReason(item.Record) != "" && !item.Closed()}
	if d := item.Decision; d != nil && d.Kind == verdict.Accept {
		view.Edited, view.KeepOpen, view.Ending = d.Comment, d.KeepOpen, publish.Ending(item.Record, d.By)
	}
	opened := s.open(ctx, of)
	var err error
	if view.Opening, err = publish.Opening(item.Record, opened.config.Publish); cmp.Or(opened.noConfig, err) != nil {
		view.Error = cmp.Or(opened.noConfig, err).Error()
	}
	return view
}
