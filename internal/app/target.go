package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/repository"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/clones"
	"github.com/skeptic/skeptic/internal/platform/config"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/store"
)

// Where is how a command names the code to judge. Any field may be empty.
type Where struct {
	// Repo is [HOST/]OWNER/NAME or a URL; by default GH_REPO.
	Repo string
	// Dir is a clone; by default the current one, else a cached clone of Repo.
	Dir string
	// At is a revision; by default HEAD.
	At string
	// Offline forbids cloning and fetching.
	Offline bool
}

// Target is a repository at one commit.
type Target struct {
	Source verdict.Source
	Repo   *gitrepo.Repo
}

var repoName = regexp.MustCompile(`^[\w.-]+/[\w.-]+$`)

// ParseRepo reads [HOST/]OWNER/NAME or a repository's URL.
func ParseRepo(text string) (host, name string, err error) {
	parsed, err := repository.ParseWithHost(text, github.DefaultHost())
	name = parsed.Owner + "/" + parsed.Name
	if err != nil || !repoName.MatchString(name) || !filepath.IsLocal(name) || filepath.Clean(name) != name {
		return "", "", BadInput("%q is not a repository; write OWNER/REPO or HOST/OWNER/REPO", text)
	}
	return parsed.Host, name, nil
}

// Locate finds the clone and resolves the commit.
func (a *App) Locate(ctx context.Context, where Where) (Target, error) {
	var t Target
	var err error
	if t.Source, err = where.named(); err != nil {
		return t, err
	}
	if t.Repo, err = localClone(ctx, where, &t.Source); err != nil {
		return t, err
	}
	if t.Repo == nil {
		if t.Repo, err = a.cachedClone(ctx, t.Source, where.Offline); err != nil {
			return t, err
		}
	}
	at := cmp.Or(where.At, "HEAD")
	if t.Source.Commit, err = t.Repo.Resolve(ctx, at); errors.Is(err, gitrepo.ErrNotFound) {
		return t, BadInput("%q is not a commit in %s; fetch it, or name another with --at", at, t.Repo.Dir())
	}
	return t, err
}

// checkComplete refuses a partial clone, in which a search of history would miss
// what was left out.
func (t Target) checkComplete(ctx context.Context) error {
	err := t.Repo.CheckComplete(ctx, t.Source.Commit)
	if errors.Is(err, gitrepo.ErrPartial) {
		return &InputError{Err: err}
	}
	return err
}

// named returns the repository that Repo or else GH_REPO names, if one does.
func (w Where) named() (source verdict.Source, err error) {
	if w.Repo != "" {
		source.Host, source.Repo, err = ParseRepo(w.Repo)
	} else if name := os.Getenv("GH_REPO"); name != "" {
		if source.Host, source.Repo, err = ParseRepo(name); err != nil {
			err = BadInput("GH_REPO: %w", err)
		}
	}
	return source, err
}

// nameOf returns the repository that where names, without cloning it.
func nameOf(ctx context.Context, where Where) (verdict.Source, error) {
	source, err := where.named()
	if err == nil && source.Repo == "" {
		_, err = localClone(ctx, where, &source)
	}
	return source, err
}

func nameOnGitHub(ctx context.Context, where Where) (verdict.Source, error) {
	source, err := nameOf(ctx, where)
	if err == nil && source.Host == "" {
		err = BadInput("the clone has no remote on GitHub; name the repository with -R OWNER/REPO, or give the text with --from FILE")
	}
	return source, err
}

// localClone opens the user's clone and completes source from it. It returns nil
// when no folder was given and the current one is no clone of the repository.
func localClone(ctx context.Context, where Where, source *verdict.Source) (*gitrepo.Repo, error) {
	repo, err := gitrepo.Open(ctx, cmp.Or(where.Dir, "."))
	_, refused := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, gitrepo.ErrNotRepository) && where.Dir != "":
		return nil, BadInput("%w; -C takes a clone, bare or not", err)
	case errors.Is(err, gitrepo.ErrNotRepository) && source.Repo == "":
		return nil, BadInput("this folder is not in a git clone; go to one, or give -C DIR or -R OWNER/REPO")
	case refused && !errors.Is(err, gitrepo.ErrNotRepository):
		return nil, BadInput("%w; mend that, or give another clone with -C", err)
	case err != nil:
		return nil, ignore(err, gitrepo.ErrNotRepository)
	}
	remotes, err := repo.Remotes(ctx)
	if err != nil {
		return nil, err
	}
	onGitHub := githubRemotes(remotes)
	switch {
	case source.Repo == "" && len(onGitHub) > 0:
		*source = onGitHub[0]
	case source.Repo == "":
		source.Repo = strings.TrimSuffix(filepath.Base(cmp.Or(repo.WorkTree(), repo.Dir())), ".git")
	case where.Dir != "" || mayBeCloneOf(source.Repo, remotes):
	case where.Repo == "":
		// A variable is easily forgotten, and either guess would judge the wrong code.
		return nil, BadInput("GH_REPO names %s, and this folder is a clone of something else; unset it, or say which code to judge with -R %[1]s or -C .", source.Repo)
	default:
		return nil, nil
	}
	source.Dir = repo.Dir()
	return repo, nil
}

func (a *App) cachedClone(ctx context.Context, source verdict.Source, offline bool) (*gitrepo.Repo, error) {
	dir := a.Clones.Path(source.Host, source.Repo)
	_, err := os.Stat(dir)
	switch {
	case offline && err != nil:
		return nil, BadInput("there is no clone of %s here, and this command uses no network; give one with -C DIR", source.Repo)
	case offline:
		return gitrepo.Open(ctx, dir)
	case err != nil:
		a.notify("Cloning %s into %s.", source.Repo, dir)
	}
	return a.Clones.Update(ctx, source.Host, source.Repo)
}

// Config reads the config from file or, with none, from the default branch: the
// commit being judged has no say in how it is judged.
func (a *App) Config(ctx context.Context, t Target, file string) (config.Config, error) {
	if file != "" {
		r, err := os.Open(file)
		if err != nil {
			return config.Config{}, BadInput("--config: %w", err)
		}
		defer func() { _ = r.Close() }()
		return asInput(config.Parse(file, r))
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
			a.notify("%s is not on the default branch, so it is not used; commit it to %s, or pass it with --config.", loose[i].Name(), cmp.Or(branch.Name, "main"))
		}
	}
	parsed, err := asInput(clones.Config(ctx, t.Repo, commit))
	if !trusted && len(committed) > 0 {
		a.notify("This clone shows no default branch, so no command in %s is used; pass it with --config to trust it.", committed[0])
		parsed.Layer2 = config.Layer2{}
	}
	return parsed, err
}

func asInput[T any](value T, err error) (T, error) {
	if err != nil {
		return value, &InputError{err}
	}
	return value, nil
}

// StoreConfig puts a config where workers find it, and returns its key.
func (a *App) StoreConfig(ctx context.Context, c config.Config) (string, error) {
	digest, err := store.Digest(c)
	if err != nil {
		return "", err
	}
	return storekey.Config(digest), a.Store.PutJSON(ctx, storekey.Config(digest), c)
}
