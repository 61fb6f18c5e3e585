// Package target finds what a command is about: the repository, its clone, the commit
// and the config. Start at [Locate].
package target

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cli/go-gh/v2/pkg/repository"

	"github.com/skeptic/skeptic/internal/app/state"
	"github.com/skeptic/skeptic/internal/core/badinput"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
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
	// Cached takes the cached clone of Repo, even inside another.
	Cached bool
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
	if err != nil || !repoName.MatchString(name) || !fs.ValidPath(name) {
		return "", "", badinput.Errorf("%q is not a repository; write OWNER/REPO or HOST/OWNER/REPO", text)
	}
	return parsed.Host, name, nil
}

// Locate finds the clone and resolves the commit.
func Locate(ctx context.Context, st *state.State, where Where) (Target, error) {
	var t Target
	var err error
	if t.Source, err = where.named(); err != nil {
		return t, err
	}
	if !where.Cached {
		if t.Repo, err = localClone(ctx, where, &t.Source); err != nil {
			return t, err
		}
	}
	if t.Repo == nil {
		if t.Repo, err = CachedClone(ctx, st, t.Source, where.Offline); err != nil {
			return t, err
		}
	}
	at := cmp.Or(where.At, "HEAD")
	if t.Source.Commit, err = t.Repo.Resolve(ctx, at); errors.Is(err, gitrepo.ErrNotFound) {
		return t, badinput.Errorf("%q is not a commit in %s; fetch it, or name another with --at", at, t.Repo.Dir())
	}
	return t, err
}

// CheckComplete refuses a partial clone, in which a search of history would miss
// what was left out.
func (t Target) CheckComplete(ctx context.Context) error {
	err := t.Repo.CheckComplete(ctx, t.Source.Commit)
	if errors.Is(err, gitrepo.ErrPartial) {
		return &badinput.Error{Err: err}
	}
	return err
}

// named returns the repository that Repo or else GH_REPO names, if one does.
func (w Where) named() (source verdict.Source, err error) {
	if w.Repo != "" {
		source.Host, source.Repo, err = ParseRepo(w.Repo)
	} else if name := os.Getenv("GH_REPO"); name != "" {
		if source.Host, source.Repo, err = ParseRepo(name); err != nil {
			err = badinput.Errorf("GH_REPO: %w", err)
		}
	}
	return source, err
}

// Name returns the repository that where names, without cloning it.
func Name(ctx context.Context, where Where) (verdict.Source, error) {
	source, err := where.named()
	if err == nil && source.Repo == "" {
		_, err = localClone(ctx, where, &source)
	}
	return source, err
}

// NameWithClone is [Name], with the user's clone if where leads to one.
func NameWithClone(ctx context.Context, where Where) (verdict.Source, error) {
	source, err := where.named()
	if err == nil {
		_, err = localClone(ctx, where, &source)
	}
	return source, err
}

// NameOnGitHub is [Name] for a repository that must be on GitHub.
func NameOnGitHub(ctx context.Context, where Where) (verdict.Source, error) {
	source, err := Name(ctx, where)
	if err == nil && source.Host == "" {
		err = badinput.Errorf("the clone has no remote on GitHub; name the repository with -R OWNER/REPO, or give the text with --from FILE")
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
		return nil, badinput.Errorf("%w; -C takes a clone, bare or not", err)
	case errors.Is(err, gitrepo.ErrNotRepository) && source.Repo == "":
		return nil, badinput.Errorf("this folder is not in a git clone; go to one, or give -C DIR or -R OWNER/REPO")
	case errors.Is(err, gitrepo.ErrNotRepository):
		return nil, nil
	case refused:
		return nil, badinput.Errorf("%w; mend that, or give another clone with -C", err)
	case err != nil:
		return nil, err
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
		return nil, badinput.Errorf("GH_REPO names %s, and this folder is a clone of something else; unset it, or say which code to judge with -R %[1]s or -C .", source.Repo)
	default:
		return nil, nil
	}
	source.Dir = repo.Dir()
	return repo, nil
}

// CachedClone returns skeptic's own clone of a repository. Unless offline is set, it
// first clones or fetches.
func CachedClone(ctx context.Context, st *state.State, source verdict.Source, offline bool) (*gitrepo.Repo, error) {
	dir := st.Clones.Path(source.Host, source.Repo)
	_, err := os.Stat(dir)
	switch {
	case offline && err != nil:
		return nil, badinput.Errorf("there is no clone of %s here, and this command uses no network; give one with -C DIR", source.Repo)
	case offline:
		return gitrepo.Open(ctx, dir)
	case err != nil:
		st.Notify("Cloning %s into %s.", source.Repo, dir)
	}
	return st.Clones.Update(ctx, source.Host, source.Repo)
}
