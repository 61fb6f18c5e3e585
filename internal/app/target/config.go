package target

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/evidence/harness"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
)

// ConfigWithHooks is [Config], with the hooks that the default branch registers for agents.
func ConfigWithHooks(ctx context.Context, st *state.State, t Target, file string) (config.Config, error) {
	c, err := Config(ctx, st, t, file)
	if err != nil {
		return c, err
	}
	branch, err := t.Repo.DefaultBranch(ctx)
	if err != nil || branch.Commit == "" {
		return c, err
	}
	tree, err := t.Repo.Tree(ctx, branch.Commit)
	if err == nil {
		c.Registered, err = harness.Files{Repo: t.Repo, Tree: tree}.Hooks(ctx)
	}
	return c, err
}

// Config reads the config from file or, with none, from the default branch: the
// commit being judged has no say in how it is judged.
func Config(ctx context.Context, st *state.State, t Target, file string) (config.Config, error) {
	if file != "" {
		r, err := os.Open(file)
		if err != nil {
			return config.Config{}, badinput.Errorf("--config: %w", err)
		}
		defer func() { _ = r.Close() }()
		return badinput.Wrap(config.Parse(file, r))
	}
	branch, err := t.Repo.DefaultBranch(ctx)
	if err != nil {
		return config.Config{}, err
	}
	trusted := branch.Commit != ""
	commit := cmp.Or(branch.Commit, t.Source.Commit)
	tree, err := t.Repo.Tree(ctx, commit)
	if err != nil {
		return config.Config{}, err
	}
	committed := clones.ConfigFiles(tree)
	if root := t.Repo.WorkTree(); root != "" && len(committed) == 0 {
		loose, _ := os.ReadDir(root) // what cannot be listed gets no hint
		if i := slices.IndexFunc(loose, func(e os.DirEntry) bool { return config.IsFile(e.Name()) }); i >= 0 {
			st.Notify("%s is not on the default branch, so it is not used; commit it to %s, or pass it with --config.", loose[i].Name(), cmp.Or(branch.Name, "main"))
		}
	}
	parsed, err := badinput.Wrap(clones.Config(ctx, t.Repo, commit))
	if !trusted && len(committed) > 0 {
		st.Notify("This clone shows no default branch, so no command in %s is used; pass it with --config to trust it.", committed[0])
		parsed.Layer2 = config.Layer2{}
	}
	return parsed, err
}
