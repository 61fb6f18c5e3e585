// Package web is the review page: a repository's queue, with all that a maintainer does about
// it. Each action calls what its command calls. Start with [New], and serve the result
// through package loopback, which keeps others out.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"net/http"
	"slices"
	"sync"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/ui/report"
)

//go:embed page
var files embed.FS

// maxRequest has room for the longest comment, or for thousands of issues.
const maxRequest = 1 << 20

// Options say what the page shows, and for whom.
type Options struct {
	// Repo is shown first. It may be empty.
	Repo verdict.Source
	// ConfigFile replaces the config of Repo.
	ConfigFile string
	// By replaces [commands.Maintainer].
	By string
	// UI is the address of a cluster's Temporal UI.
	UI string
}

// Server answers the page's requests.
type Server struct {
	http.ServeMux
	client  *runs.Client
	options Options
	// life bounds the work that outlasts a request, and working counts it.
	life    context.Context
	working sync.WaitGroup

	mu      sync.Mutex
	reviews map[string]*review
}

// New returns a server whose work ends with ctx.
func New(ctx context.Context, client *runs.Client, options Options) *Server {
	s := &Server{client: client, options: options, life: ctx, reviews: map[string]*review{}}
	s.HandleFunc("GET /{$}", s.page)
	s.Handle("GET /api/queue", answer(s, s.queue))
	s.Handle("GET /api/issue", answer(s, s.issue))
	s.Handle("GET /api/activity", answer(s, s.activity))
	s.Handle("POST /api/decide", action(s, s.decide))
	s.Handle("POST /api/undo", action(s, s.undo))
	s.Handle("POST /api/preview", action(s, s.preview))
	s.Handle("POST /api/publish", action(s, s.publish))
	s.Handle("POST /api/answer", action(s, s.answerPlan))
	s.Handle("POST /api/sweep", action(s, s.steerSweep))
	return s
}

// Wait returns once the work that requests began has stopped.
func (s *Server) Wait() { s.working.Wait() }

var pageTemplate = sync.OnceValues(func() (*template.Template, report.Assets) {
	text := func(names ...string) (all string) {
		for _, name := range names {
			content, _ := files.ReadFile("page/" + name) // it is embedded
			all += string(content)
		}
		return all
	}
	return template.Must(template.New("").Parse(text("review.html"))),
		report.WithParts(text("review.css"), text("state.js", "queue.js", "issue.js", "decide.js", "publish.js", "activity.js", "main.js"))
})

// pageValues is what page/review.html shows.
type pageValues struct {
	report.Assets
	// Repos has the key by which requests name each repository.
	Repos    []repoChoice
	Actions  []report.Advice
	Verdicts []verdict.Verdict
	Requests []verdict.RequestState
	// Revisions and MaxRevisions are those of a plan's approval.
	Revisions, MaxRevisions int
}

type repoChoice struct{ Key, Name string }

func keyOf(source verdict.Source) string { return storekey.RepoFolder(source.Host, source.Repo) }

// repos puts the repository that was asked for first.
func (s *Server) repos(ctx context.Context) ([]verdict.Source, error) {
	known, err := commands.Repos(ctx, s.client.State)
	if first := s.options.Repo; first.Repo != "" {
		known = slices.Insert(slices.DeleteFunc(known, func(other verdict.Source) bool { return keyOf(other) == keyOf(first) }), 0, first)
	}
	return known, err
}

func (s *Server) page(w http.ResponseWriter, r *http.Request) {
	repos, err := s.repos(r.Context())
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	page, assets := pageTemplate()
	values := pageValues{
		Assets: assets, Actions: report.Actions(), Verdicts: verdict.Verdicts(), Requests: verdict.RequestStates(),
		Revisions: verdict.UsualRevisions, MaxRevisions: verdict.MaxRevisions,
	}
	for _, repo := range repos {
		values.Repos = append(values.Repos, repoChoice{keyOf(repo), repo.Repo})
	}
	setHeaders(w, "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", assets.Policy+"; connect-src 'self'; frame-ancestors 'none'")
	_ = page.Execute(w, values) // it fails only if the browser has gone
}

func setHeaders(w http.ResponseWriter, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
}

// answer serves a request about the repository that its query names, with JSON.
func answer[Out any](s *Server, handle func(*http.Request, *review) (Out, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var out Out
		of, err := s.reviewOf(r.Context(), r.URL.Query().Get("repo"))
		if err == nil {
			out, err = handle(r, of)
		}
		if _, bad := errors.AsType[*badinput.Error](err); bad {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		} else {
			setHeaders(w, "application/json")
			_ = json.NewEncoder(w).Encode(out) // it fails only if the browser has gone
		}
	}
}

// action is [answer] for a request with a body. A reload does not cut it short.
func action[In, Out any](s *Server, handle func(context.Context, *review, In) (Out, error)) http.HandlerFunc {
	return answer(s, func(r *http.Request, of *review) (out Out, err error) {
		var in In
		decoder := json.NewDecoder(http.MaxBytesReader(nil, r.Body, maxRequest))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&in); err != nil {
			return out, badinput.Errorf("the request is not one that the page sends (%w); reload the page", err)
		}
		return handle(s.life, of, in)
	})
}

// nothing is the answer to an action that has no result.
type nothing struct{}
