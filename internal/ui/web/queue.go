package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/ui/report"
)

const pageSize = 50

// queuePage is a page of the issues that a filter keeps.
type queuePage struct {
	Rows verdict.List[row] `json:"rows"`
	// Page counts from 1. From is the place of its first row, of Matching, of All.
	Page     int                   `json:"page"`
	Pages    int                   `json:"pages"`
	From     int                   `json:"from"`
	Matching int                   `json:"matching"`
	All      int                   `json:"all"`
	Counts   map[report.Action]int `json:"counts"`
	RepoURL  string                `json:"repo_url"`
	// Stamp is that of the issue that the query names as open.
	Stamp string `json:"stamp"`
}

type row struct {
	report.Row
	Run string `json:"run"`
	// Shown is sent back with a decision.
	Shown     string `json:"shown"`
	Reactions int    `json:"reactions,omitempty"`
}

// everything, as the filter by action, also keeps the issues that have a decision.
const everything = "all"

// filter is the query of a request for the queue.
type filter struct {
	action, outcome string
	words           []string
	numbers         []int
}

func filterOf(query url.Values) filter {
	f := filter{action: query.Get("action"), outcome: query.Get("outcome"), words: query["word"]}
	for _, text := range query["number"] {
		number, _ := strconv.Atoi(text) // no issue has the number 0
		f.numbers = append(f.numbers, number)
	}
	return f
}

// keeps finds an issue by its number whatever else is asked.
func (f *filter) keeps(e *report.Entry, text string) bool {
	switch {
	case len(f.numbers) > 0:
		return slices.Contains(f.numbers, e.Issue)
	case f.action == "" && e.Decision != nil, f.action != "" && f.action != everything && f.action != string(e.Action):
		return false
	case f.outcome != "" && f.outcome != string(e.Verdict) && (e.Request == nil || f.outcome != string(e.Request.State)):
		return false
	}
	for _, word := range f.words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func (s *Server) queue(r *http.Request, of *review) (queuePage, error) {
	shown, err := s.current(of)
	if err != nil {
		return queuePage{}, err
	}
	query, issues := r.URL.Query(), shown.summary.Issues
	f, kept := filterOf(query), make([]int, 0, len(issues))
	for i := range issues {
		if f.keeps(&issues[i], shown.texts[i]) {
			kept = append(kept, i)
		}
	}
	asked, _ := strconv.Atoi(query.Get("page"))
	open, _ := strconv.Atoi(query.Get("issue"))
	page := queuePage{
		Pages: max((len(kept)+pageSize-1)/pageSize, 1), Matching: len(kept), All: len(issues), Counts: shown.counts,
		RepoURL: render.LinksOf(verdict.Record{Host: of.source.Host, Repo: of.source.Repo}).URL, Stamp: stampOf(shown.queue.Items[open]),
	}
	page.Page = min(max(asked, 1), page.Pages)
	page.From = (page.Page-1)*pageSize + 1
	for _, i := range kept[page.From-1 : min(page.From-1+pageSize, len(kept))] {
		page.Rows = append(page.Rows, rowOf(shown.queue.Items[issues[i].Issue], issues[i].Row()))
	}
	return page, nil
}

func rowOf(item *triage.Item, plain report.Row) row {
	return row{plain, item.Run, item.Shown(), item.Reactions}
}

// stampOf changes when an issue's view is out of date.
func stampOf(item *triage.Item) string {
	if item == nil {
		return ""
	}
	var decided time.Time
	if item.Decision != nil {
		decided = item.Decision.At
	}
	return fmt.Sprint(item.Run, " ", item.Status, " ", item.Shown(), " ", item.Record.Layer2.PlanDigest, " ", decided.UnixNano(), item.Published, item.Written.Stands(), item.Left)
}

type decideRequest struct {
	Issues   []triage.Seen        `json:"issues"`
	Kind     verdict.DecisionKind `json:"kind"`
	KeepOpen bool                 `json:"keep_open"`
	Comment  string               `json:"comment"`
	Because  string               `json:"because"`
	Instead  verdict.Verdict      `json:"instead"`
	Until    string               `json:"until"`
}

func (s *Server) decide(ctx context.Context, of *review, in decideRequest) (_ nothing, err error) {
	d := verdict.TriageDecision{Kind: in.Kind, By: of.by, KeepOpen: in.KeepOpen, Comment: in.Comment, Because: in.Because, Instead: in.Instead}
	if in.Kind == verdict.Snooze {
		if d.Until, err = commands.ParseUntil(in.Until); err != nil {
			return nothing{}, err
		}
	}
	return nothing{}, of.update(func() (triage.Queue, error) { return of.reader.Decide(ctx, in.Issues, d, time.Now()) })
}

type undoRequest struct {
	Issues []triage.Seen `json:"issues"`
}

func (s *Server) undo(ctx context.Context, of *review, in undoRequest) (nothing, error) {
	return nothing{}, of.update(func() (triage.Queue, error) { return of.reader.Undo(ctx, in.Issues, time.Now()) })
}
