package gitrepo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// location is where a repository's parts lie. Its paths are absolute.
type location struct {
	// commonDir differs from gitDir in a linked work tree.
	gitDir, commonDir string
	// workTree is empty if there is none, or if the git directory does not show it.
	workTree string
	bare     bool
}

// noRepository matches what git says of a folder that is missing or in no clone.
var noRepository = regexp.MustCompile(`not a git repository \(or any|cannot change to .*(No such file|Not a directory)`)

func locate(ctx context.Context, dir string) (at location, err error) {
	out, err := output(ctx, command(ctx, "-C", dir, "rev-parse", "--is-bare-repository", "--is-inside-work-tree",
		"--path-format=absolute", "--git-dir", "--git-common-dir"))
	fields := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	switch {
	case err != nil && noRepository.MatchString(err.Error()):
		return at, fmt.Errorf("%s is %w: %w", dir, ErrNotRepository, err)
	case err != nil:
		return at, fmt.Errorf("opening the clone at %s: %w", dir, err)
	case len(fields) != 4:
		return at, fmt.Errorf("git rev-parse printed %q; git 2.39 or newer is needed", out)
	}
	at = location{gitDir: filepath.Clean(fields[2]), commonDir: filepath.Clean(fields[3])}
	switch {
	case fields[1] == "true":
		out, err = output(ctx, command(ctx, "-C", dir, "rev-parse", "--show-toplevel"))
		at.workTree = filepath.FromSlash(strings.TrimSuffix(string(out), "\n"))
	case fields[0] == "true" && at.gitDir == at.commonDir:
		at.bare = true
	default:
		at.workTree = workTreeOf(ctx, at.gitDir)
	}
	return at, err
}

// workTreeOf finds the work tree from inside a git directory, where git does not.
func workTreeOf(ctx context.Context, gitDir string) string {
	// A linked work tree's git directory names the .git file that points at it.
	if link, err := os.ReadFile(filepath.Join(gitDir, "gitdir")); err == nil {
		return filepath.Dir(absolute(gitDir, strings.TrimSpace(string(link))))
	}
	// A submodule's names its work tree.
	if out, err := output(ctx, command(ctx, "--git-dir", gitDir, "config", "core.worktree")); err == nil {
		return absolute(gitDir, strings.TrimSpace(string(out)))
	}
	if filepath.Base(gitDir) == ".git" {
		return filepath.Dir(gitDir)
	}
	return ""
}

// absolute returns the path that name stands for in the folder dir.
func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// WorkTree returns the root of the clone's work tree, or "" for a bare clone.
func (r *Repo) WorkTree() string { return r.workTree }

// sourceFile, in a derived repository, names the git directory that it came from.
const sourceFile = "derived-from"

// withSources returns r and the repositories that it was derived from, nearest
// first. Submodules and Git LFS objects may be in any of them.
func (r *Repo) withSources(ctx context.Context) ([]*Repo, error) {
	const maxAlternates = 6 // the longest chain that git follows
	repos := []*Repo{r}
	for len(repos) <= maxAlternates {
		dir, err := os.ReadFile(filepath.Join(r.gitDir, sourceFile))
		if os.IsNotExist(err) {
			break
		}
		if err == nil {
			r, err = Open(ctx, string(dir))
		}
		if err != nil {
			return nil, err
		}
		repos = append(repos, r)
	}
	return repos, nil
}

// lfsStores returns the folders in which Git LFS may keep the clone's objects.
func (r *Repo) lfsStores(ctx context.Context) ([]string, error) {
	repos, err := r.withSources(ctx)
	if err != nil {
		return nil, err
	}
	var stores []string
	for _, repo := range repos {
		out, err := output(ctx, userCommand(ctx, "--git-dir", repo.gitDir, "config", "--default=lfs", "lfs.storage"))
		if err != nil {
			return nil, err
		}
		stores = append(stores, absolute(repo.commonDir, strings.TrimSpace(string(out))))
	}
	return stores, nil
}
