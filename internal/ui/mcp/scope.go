package mcp

import (
	"cmp"
	"context"
	"encoding/json"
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
	"github.com/skeptic/skeptic/internal/platform/system"
)

// scope is the repository, base and config that the operator chose. They are
// resolved once, when the server starts, because an agent can move a branch or
// edit a file afterwards.
type scope struct {
	where target.Where
	// root is the work tree, or empty for a bare clone.
	root string
	// base is the repository at the commit that ground truth comes from.
	base   target.Target
	config config.Config
	// configFile is a copy of config, kept outside the work tree.
	configFile string
	from       string
}

func resolveScope(ctx context.Context, client *runs.Client, options Options) (s scope, err error) {
	s.from = options.From
	s.where = target.Where{Repo: options.Where.Repo, Dir: options.Where.Dir, Offline: options.From != ""}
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

// copyConfig writes c to a file in dir. The file is named after its content, so
// servers share it, and a server that is killed leaves no file of its own behind.
func copyConfig(dir string, c config.Config) (string, error) {
	data, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	file := filepath.Join(dir, "config-"+store.Hash(data)+".json")
	return file, system.WriteFile(file, data, 0o600)
}

// at returns the scope's repository at a revision that the agent chose.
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

// useOwnersContract points request at a contract that is committed at the base. It
// refuses any other path, which a ratification would look for on the disk.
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
