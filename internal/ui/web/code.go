package web

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/render"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

const (
	excerptsShown = 8
	// linesAround is how many lines are shown on each side of a quote.
	linesAround = 5
	longestLine = 400
	diffBytes   = 60_000
	// reopenAfter is how soon a change to the config shows in an issue's view. A preview reads it anew.
	reopenAfter = 30 * time.Second
)

// code keeps a repository's clone and config at hand.
type code struct {
	mu sync.Mutex
	at time.Time
	opened
}

type opened struct {
	repo             *gitrepo.Repo
	config           config.Config
	noRepo, noConfig error
}

// open uses no network.
func (s *Server) open(ctx context.Context, of *review) opened {
	c := &of.code
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.at) > reopenAfter {
		ctx = context.WithoutCancel(ctx) // the result is kept for other requests
		clone, err := commands.Clone(ctx, s.client.State, of.source, true)
		c.repo, c.noRepo, c.at = clone.Repo, err, time.Now()
		c.config, c.noConfig = commands.ConfigOf(ctx, s.client.State, of.source, of.configFile, true)
	}
	return c.opened
}

// cited is the code that a verdict rests on.
type cited struct {
	Excerpts []excerpt `json:"excerpts,omitempty"`
	Fix      *fixDiff  `json:"fix,omitempty"`
	// NoCode says why some of it is missing.
	NoCode string `json:"no_code,omitempty"`
}

// excerpt is a quote among the lines around it.
type excerpt struct {
	Path   string `json:"path"`
	Commit string `json:"commit"`
	// URL is relative to the repository's address.
	URL string `json:"url,omitempty"`
	// First is the number of the first of Lines. The quote takes the lines From to To.
	First int      `json:"first"`
	From  int      `json:"from"`
	To    int      `json:"to"`
	Lines []string `json:"lines"`
}

type fixDiff struct {
	Commit string `json:"commit"`
	// Lead is set if the commit only may be the fix.
	Lead  bool                 `json:"lead,omitempty"`
	Lines verdict.List[string] `json:"lines"`
	Cut   bool                 `json:"cut,omitempty"`
}

func (s *Server) citedBy(ctx context.Context, of *review, r verdict.Record) (c cited) {
	clone := s.open(ctx, of)
	err := clone.noRepo
	if err == nil {
		c.Excerpts, err = excerptsOf(ctx, clone.repo, r)
	}
	if err == nil {
		c.Fix, err = fixOf(ctx, clone.repo, r)
	}
	if err != nil {
		c.NoCode = err.Error()
	}
	return c
}

func excerptsOf(ctx context.Context, repo *gitrepo.Repo, r verdict.Record) (excerpts []excerpt, err error) {
	links := render.LinksOf(r)
	r.Claims, _ = render.ShownClaims(r)
	for _, e := range r.Citations() {
		x := excerpt{Path: markup.Plain(e.Path), Commit: verdict.Short(e.Commit), From: e.Line, URL: strings.TrimPrefix(links.FileURL(e.Commit, e.Path, e.Line), links.URL)}
		if e.Type != verdict.EvidenceQuote || e.Line < 1 || len(excerpts) == excerptsShown {
			continue
		}
		content, err := repo.File(ctx, e.Commit, e.Path)
		if err != nil {
			return excerpts, err
		}
		lines := gitrepo.Lines(content)
		x.To = lastLineOf(e, lines)
		x.First = max(x.From-linesAround, 1)
		for n := x.First; n <= min(x.To+linesAround, len(lines)); n++ {
			x.Lines = append(x.Lines, strings.Join(plainLines(verdict.Abridge(lines[n-1], longestLine)), " "))
		}
		if !slices.ContainsFunc(excerpts, func(shown excerpt) bool {
			return shown.Path == x.Path && shown.From == x.From && slices.Equal(shown.Lines, x.Lines)
		}) {
			excerpts = append(excerpts, x)
		}
	}
	return excerpts, nil
}

// lastLineOf returns where a quote ends. Its white space is folded, so it may span lines.
func lastLineOf(e verdict.Evidence, lines []string) int {
	const longestQuote = 40
	text, quote := "", verdict.Fold(e.Quote)
	for n := e.Line; n <= min(e.Line+longestQuote, len(lines)); n++ {
		if text = verdict.Fold(text + " " + lines[n-1]); strings.Contains(text, quote) {
			return n
		}
	}
	return e.Line
}

func fixOf(ctx context.Context, repo *gitrepo.Repo, r verdict.Record) (*fixDiff, error) {
	diff := &fixDiff{}
	if fix := cmp.Or(r.FixedBy, r.PartlyFixedBy); fix != nil {
		diff.Commit = fix.Commit
	} else if lead, ok := r.LikelyFix(); ok {
		diff.Commit, diff.Lead = lead.Commit, true
	} else {
		return nil, nil
	}
	patch, cut, err := repo.Diff(ctx, "", diff.Commit, diffBytes)
	if err != nil {
		return nil, err
	}
	diff.Lines, diff.Cut = plainLines(patch), cut
	return diff, nil
}
