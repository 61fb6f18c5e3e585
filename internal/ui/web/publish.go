package web

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/backlog/publish"
	"github.com/skeptic/skeptic/internal/backlog/triage"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// publishing is a repository's last preview, and the last publish that this server began.
type publishing struct {
	mu sync.Mutex
	// id names previewed until it is confirmed.
	id        string
	previewed commands.Publication
	progress  *publishProgress
}

type publishProgress struct {
	// ID is the preview's.
	ID    string `json:"id"`
	Run   string `json:"run"`
	Undo  bool   `json:"undo"`
	Total int    `json:"total"`
	Done  int    `json:"done"`
	// Left are those that were skipped or refused.
	Left  verdict.List[postView] `json:"left"`
	Ended bool                   `json:"ended"`
	Error string                 `json:"error,omitempty"`
}

type postView struct {
	Issue   int             `json:"issue"`
	Title   string          `json:"title"`
	Verdict verdict.Verdict `json:"verdict"`
	Steps   string          `json:"steps"`
	Comment string          `json:"comment"`
	Status  publish.Status  `json:"status"`
	Why     string          `json:"why,omitempty"`
}

func viewOf(post publish.Post) postView {
	return postView{
		post.Issue, markup.Prose(post.Title).Plain(), post.Verdict, markup.Plain(strings.Join(post.Steps(), ", ")),
		strings.Join(plainLines(post.Comment), "\n"), post.Status, markup.Prose(post.Why).Plain(),
	}
}

type previewRequest struct {
	Issues []int `json:"issues"`
	Undo   bool  `json:"undo"`
}

type preview struct {
	ID    string                 `json:"id"`
	Posts verdict.List[postView] `json:"posts"`
}

func (s *Server) preview(ctx context.Context, of *review, in previewRequest) (preview, error) {
	var planned commands.Publication
	if err := of.update(func() (_ triage.Queue, err error) {
		planned, err = commands.PlanPublish(ctx, s.client.State, of.reader, commands.PublishRequest{Numbers: in.Issues, Undo: in.Undo, ConfigFile: of.configFile})
		return of.reader.Queue(time.Now().UTC()), err
	}); err != nil {
		return preview{}, err
	}
	out := preview{ID: rand.Text()}
	for _, post := range planned.Posts {
		out.Posts = append(out.Posts, viewOf(post))
	}
	p := &of.publishing
	p.mu.Lock()
	defer p.mu.Unlock()
	p.id, p.previewed = out.ID, planned
	return out, nil
}

type publishRequest struct {
	ID string `json:"id"`
}

// publish writes exactly what was last previewed, once.
func (s *Server) publish(ctx context.Context, of *review, in publishRequest) (nothing, error) {
	p := &of.publishing
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case in.ID == "" || in.ID != p.id || len(p.previewed.Posts) == 0:
		return nothing{}, badinput.Errorf("that preview is out of date, so nothing was written; open it again")
	case p.progress != nil && !p.progress.Ended:
		return nothing{}, badinput.Errorf("a publish is under way; wait for its end")
	}
	agreed := p.previewed
	progress := &publishProgress{ID: p.id, Run: commands.PublishID(of.source), Undo: agreed.Posts[0].Undo, Total: len(agreed.Posts)}
	p.id, p.previewed, p.progress = "", commands.Publication{}, progress
	s.working.Go(func() {
		err := commands.Publish(ctx, s.client, agreed, func(post publish.Post) {
			p.mu.Lock()
			defer p.mu.Unlock()
			if post.Comment = ""; post.Status == publish.Done {
				progress.Done++
			} else {
				progress.Left = append(progress.Left, viewOf(post))
			}
		})
		_ = of.refresh(ctx) // the next request would meet the same failure
		p.mu.Lock()
		defer p.mu.Unlock()
		if progress.Ended = true; err != nil {
			progress.Error = err.Error()
		}
	})
	return nothing{}, nil
}

// latest returns a copy of the progress, or nil if there has been no publish.
func (p *publishing) latest() *publishProgress {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.progress == nil {
		return nil
	}
	progress := *p.progress
	progress.Left = slices.Clone(progress.Left)
	return &progress
}
