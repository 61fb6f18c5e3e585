package gitrepo

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/skeptic/skeptic/internal/platform/gitrepo/commitgraph"
)

// KeepHistoryIn lets r keep its copy of the history in a cache folder, for later
// processes. It must come before any other call.
func (r *Repo) KeepHistoryIn(dir string) {
	// A graft gives a commit other parents, which a later process could not tell.
	if _, err := os.Stat(filepath.Join(r.commonDir, "info", "grafts")); err != nil {
		name := fmt.Sprintf("%.16x", sha256.Sum256([]byte(r.commonDir)))
		r.graph.File = filepath.Join(dir, commitgraph.Format, "clones", name[:2], name[2:])
	}
}

// graphOf returns a history in memory that holds all of hashes, or nil if git must
// be asked. A shallow clone never has one, since its history may grow at any time.
func (r *Repo) graphOf(ctx context.Context, hashes ...string) *commitgraph.Graph {
	if r.Shallow() || ctx.Err() != nil {
		return nil
	}
	return r.graph.Get(ctx, graphSource{r}, hashes)
}

// graphSource is the [commitgraph.Source] of a clone.
type graphSource struct{ repo *Repo }

func (s graphSource) Tips() []string {
	if view := s.repo.latest.Load(); view != nil {
		return view.Tips()
	}
	return nil
}

func (s graphSource) Commits(ctx context.Context, from, not []string, each func(Commit) error) error {
	revisions, err := revisionList(from, not)
	if err != nil {
		return err
	}
	if err := s.repo.log(ctx, revisions, []string{"--ignore-missing", "--topo-order", "--reverse"}, nil, each); err != nil {
		return err
	}
	if cut, err := s.repo.readShallowCommits(); cut != "" || err != nil {
		return cmp.Or(err, errors.New("the clone has become shallow"))
	}
	return nil
}

func (s graphSource) Git(ctx context.Context, stdin io.Reader, args []string, read func(*bufio.Reader) error) error {
	return s.repo.stream(ctx, stdin, args, read)
}

// Blob keeps nothing, since the versions of one file would push all else out of the cache.
func (s graphSource) Blob(ctx context.Context, id string, buffer []byte) ([]byte, error) {
	o, err := s.repo.object(ctx, id, MaxFileBytes, buffer)
	return o.data, err
}
