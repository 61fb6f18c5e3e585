package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/workflows"
)

// queryWait is how long a sweep's worker has to answer.
const queryWait = 3 * time.Second

// activity is what is under way in a repository.
type activity struct {
	Sweeps  verdict.List[sweepView] `json:"sweeps"`
	Publish *publishProgress        `json:"publish"`
	// RunsURL, followed by a run's id, leads to that run in the Temporal UI. It may be empty.
	RunsURL string `json:"runs_url"`
}

type sweepView struct {
	Run   string          `json:"run"`
	Title string          `json:"title"`
	Phase workflows.Phase `json:"phase"`
	// Silent is set if no worker answered, so that the rest is unknown.
	Silent bool `json:"silent,omitempty"`
	Done   int  `json:"done"`
	Total  int  `json:"total"`
	Tokens int  `json:"tokens"`
	Budget int  `json:"budget"`
	// Paused says why no issue starts.
	Paused string `json:"paused,omitempty"`
}

func (s *Server) activity(r *http.Request, of *review) (activity, error) {
	ctx, out := r.Context(), activity{Publish: of.publishing.latest()}
	conn, err := s.client.Connect(ctx)
	if err != nil {
		return out, err
	}
	at, err := conn.Addresses(ctx)
	if err != nil {
		return out, err
	}
	if ui := cmp.Or(at.UI, strings.TrimRight(s.options.UI, "/")); ui != "" {
		out.RunsURL = ui + "/namespaces/" + url.PathEscape(conn.Namespace) + "/workflows/"
	}
	running, err := s.client.Runs(ctx, runs.Filter{Running: true, Sweeps: true})
	for _, run := range running {
		if strings.EqualFold(run.Repo, of.source.Repo) {
			out.Sweeps = append(out.Sweeps, s.sweepView(ctx, run))
		}
	}
	return out, err
}

func (s *Server) sweepView(ctx context.Context, run runs.Run) sweepView {
	ctx, cancel := context.WithTimeout(ctx, queryWait)
	defer cancel()
	view := sweepView{Run: run.ID, Title: markup.Prose(run.Title).Plain(), Phase: run.Phase}
	p, err := s.client.Progress(ctx, run.ID)
	if view.Silent = err != nil || p.Sweep == nil; view.Silent {
		return view
	}
	view.Phase, view.Done, view.Total, view.Tokens, view.Budget = p.Phase, p.Checked, p.Total, p.Sweep.Tokens, p.Sweep.Limits.Budget
	if p.Sweep.Paused != nil {
		view.Paused = markup.Prose(p.Sweep.Paused.String()).Plain()
	}
	return view
}

type sweepRequest struct {
	Run   string `json:"run"`
	Pause bool   `json:"pause"`
	// Budget, if set, is the total up to which a resumed sweep goes on.
	Budget *int `json:"budget"`
}

func (s *Server) steerSweep(ctx context.Context, _ *review, in sweepRequest) (nothing, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	run, err := s.client.FindSweep(ctx, in.Run)
	switch {
	case err != nil:
		return nothing{}, err
	case in.Pause:
		return nothing{}, s.client.PauseSweep(ctx, run)
	}
	return nothing{}, s.client.WakeSweep(ctx, run, workflows.Resume{Budget: in.Budget})
}

type answerRequest struct {
	Run string `json:"run"`
	// Plan is the digest of the plan that was shown.
	Plan      string `json:"plan"`
	Approve   bool   `json:"approve"`
	Revisions int    `json:"revisions"`
	TrustHook bool   `json:"trust_hook"`
}

func (s *Server) answerPlan(ctx context.Context, of *review, in answerRequest) (nothing, error) {
	if in.Plan == "" {
		return nothing{}, badinput.Errorf("the answer names no plan; reload the page")
	}
	answer := verdict.Approval{Plan: in.Plan, Approve: in.Approve, By: of.by, Revisions: in.Revisions, TrustHook: in.TrustHook}
	gated, err := commands.FindGated(ctx, s.client, in.Run, answer)
	if err != nil {
		return nothing{}, err
	}
	if gated.Plan == nil {
		return nothing{}, badinput.Errorf("that plan has had its answer, and its run goes on")
	}
	return nothing{}, gated.Answer(ctx, s.client, answer)
}
