package gitrepo

import (
	"bufio"
	"context"
	"io"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/commitgraph"
)

// graphOf returns a history in memory that holds all of hashes, or nil if git must
// be asked. A shallow clone never has one, since its history may grow at any time.
func (r *Repo) graphOf(ctx context.Context, hashes ...string) *commitgraph.Graph {
	view := r.latest.Load()
	if r.Shallow() || view == nil || ctx.Err() != nil {
		return nil
	}
	return r.graph.Get(ctx, graphSource{view}, hashes)
}

// graphSource is the [commitgraph.Source] of a view's visible history.
type graphSource struct{ view *View }

func (s graphSource) Commits(ctx context.Context, each func(commitgraph.Commit) error) error {
	tips, err := revisionList(s.view.Tips(), nil)
	if err != nil {
		return err
	}
	return s.view.Repo.log(ctx, tips, []string{"--topo-order", "--reverse"}, func(c Commit) error { return each(commitgraph.Commit(c)) })
}

func (s graphSource) Git(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error {
	return s.view.Repo.stream(ctx, stdin, args, read)
}

func (s graphSource) Blob(ctx context.Context, id string) ([]byte, error) {
	return s.view.Repo.blob(ctx, id, MaxFileBytes)
}
