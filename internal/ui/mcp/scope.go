package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/skeptic/skeptic/internal/app/commands"
	"github.com/skeptic/skeptic/internal/app/runs"
	"github.com/skeptic/skeptic/internal/app/target"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// scope is what the operator fixed, as it stood when the server started. An agent
// commits, moves branches and edits files, so a name would not stay fixed.
type scope struct {
	where target.Where
	// root is the work tree, or empty for a bare clone.
	root string
	// base is the repository at the commit that ground truth comes from.
	base   target.Target
	config config.Config
	// configFile is a copy of config, out of the work tree.
	configFile string
	from       string
}

func resolveScope(ctx context.Context, client *runs.Client, options Options) (s scope, err error) {
	s.from = options.From
	s.where = target.Where{Repo: options.Repo, Dir: options.Dir, Offline: options.From != ""}
	if s.base, err = target.Locate(ctx, client.State, s.where); err != nil {
		return s, err
	}
	source, repo := &s.base.Source, s.base.Repo
	if source.Host != "" {
		s.where.Repo = path.Join(source.Host, source.Repo)
	}
	s.root = repo.WorkTree()
	s.where.Dir = cmp.Or(s.root, source.Dir)
	if source.Commit, err = commands.Base(ctx, client.State, s.base, options.Base); err != nil {
		return s, err
	}
	if source.Commit == "" {
		return s, badinput.Errorf("this clone shows no default branch; name the revision that ground truth comes from with --base")
	}
	if options.ConfigFile != "" {
		s.config, err = target.Config(ctx, client.State, s.base, options.ConfigFile)
	} else if s.config, err = clones.Config(ctx, repo, source.Commit); err != nil {
		err = &badinput.Error{Err: err}
	}
	if err != nil {
		return s, err
	}
	s.configFile, err = copyConfig(client.Cache, s.config)
	return s, err
}

// copyConfig names the copy by its content, so that servers share it and a killed
// one leaves nothing of its own behind.
func copyConfig(dir string, c config.Config) (string, error) {
	data, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	draft, err := os.CreateTemp(dir, "config-*")
	if err != nil {
		return "", err
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Close()); err != nil {
		return "", errors.Join(err, os.Remove(draft.Name()))
	}
	file := filepath.Join(dir, "config-"+store.Hash(data)+".json")
	return file, os.Rename(draft.Name(), file)
}

// at is the fixed repository at a revision that the agent chose.
func (s scope) at(rev string) target.Where {
	s.where.At = rev
	return s.where
}

// holds reports whether any of the commits is in the repository.
func (s scope) holds(ctx context.Context, commits ...string) bool {
	for _, commit := range commits {
		if _, err := s.base.Repo.Resolve(ctx, commit); err == nil && gitrepo.IsHash(commit) {
			return true
		}
	}
	return false
}

// useOwnersContract points request at a contract of the base. It refuses any other
// path, which [commands.Ratify] would look for on the disk.
func (s scope) useOwnersContract(ctx context.Context, file string, request *commands.RatifyRequest) error {
	commit := s.base.Source.Commit
	tree, err := s.base.Repo.Tree(ctx, commit)
	if err != nil {
		return err
	}
	entry, ok := tree.Lookup(path.Clean(file))
	switch {
	case !ok || !entry.Regular():
		err = badinput.Errorf("contract_path %q is not a file at the base, commit %s; give a path from the repository's root to a contract committed there, or write your own in contract",
			file, verdict.Short(commit))
	case s.root != "":
		request.ContractFile = filepath.Join(s.root, entry.Path)
	default:
		request.NoLooseFiles = true
		request.Contract, err = s.base.Repo.File(ctx, commit, entry.Path)
	}
	return err
}
