// Package gittest builds small real repositories for tests.
package gittest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// Start is the time of a repository's first commit. Each later one is a day younger.
var Start = time.Date(2024, 1, 1, 12, 0, 0, 0, time.UTC)

// Files maps paths to their content.
type Files map[string]string

// Repo is a repository with a work tree, on the branch main.
type Repo struct {
	Dir string
	// Now is the time of the next commit.
	Now time.Time
	// Name and Email are those of the next commit's author.
	Name, Email string
	t           testing.TB
}

// New makes an empty repository that is removed when the test ends.
func New(t testing.TB) *Repo {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	r := &Repo{Dir: t.TempDir(), Now: Start, Name: "test", Email: "test@example.com", t: t}
	r.Git("init", "-q", "-b", "main")
	return r
}

// Git runs git in the work tree and returns what it printed, trimmed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	date := r.Now.Format(time.RFC3339)
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=" + r.Name, "GIT_AUTHOR_EMAIL=" + r.Email, "GIT_AUTHOR_DATE=" + date,
		"GIT_COMMITTER_NAME=" + r.Name, "GIT_COMMITTER_EMAIL=" + r.Email, "GIT_COMMITTER_DATE=" + date,
	}
	out, err := cmd.CombinedOutput()
	require.NoError(r.t, err, "git %v: %s", args, out)
	return strings.TrimSpace(string(out))
}

// Write puts files in the work tree without committing them.
func (r *Repo) Write(files Files) {
	r.t.Helper()
	for path, content := range files {
		full := filepath.Join(r.Dir, path)
		require.NoError(r.t, os.MkdirAll(filepath.Dir(full), 0o755))
		require.NoError(r.t, os.WriteFile(full, []byte(content), 0o644))
	}
}

// Commit writes files, commits the whole work tree and returns the hash.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	r.Now = r.Now.Add(24 * time.Hour)
	return r.Git("rev-parse", "HEAD")
}

// Revert commits the reversal of commit with git's own message.
func (r *Repo) Revert(commit string) string {
	r.t.Helper()
	r.Git("revert", "--no-edit", commit)
	r.Now = r.Now.Add(24 * time.Hour)
	return r.Git("rev-parse", "HEAD")
}

// View returns the repository as seen from rev.
func (r *Repo) View(rev string) *gitrepo.View {
	r.t.Helper()
	repo, err := gitrepo.Open(r.t.Context(), r.Dir)
	require.NoError(r.t, err)
	commit, err := repo.Resolve(r.t.Context(), rev)
	require.NoError(r.t, err)
	view, err := repo.At(r.t.Context(), commit)
	require.NoError(r.t, err)
	return view
}
