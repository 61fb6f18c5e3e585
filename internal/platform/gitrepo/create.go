package gitrepo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// NewCommit is one commit of a repository to be made.
type NewCommit struct {
	Message string
	Time    time.Time
	// Files maps each path that the commit writes to its content.
	Files map[string]string
	// Tag, if set, names the commit.
	Tag string
}

// Create makes dir a bare repository whose branch main is the commits, in order.
// The same commits always give the same hashes.
func Create(ctx context.Context, dir string, commits []NewCommit) error {
	if _, err := output(ctx, command(ctx, "init", "--quiet", "--bare", "--initial-branch=main", "--", dir)); err != nil {
		return err
	}
	var script strings.Builder
	for _, c := range commits {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter skeptic <skeptic@example.com> %d +0000\ndata %d\n%s\n", c.Time.Unix(), len(c.Message), c.Message)
		for _, path := range slices.Sorted(maps.Keys(c.Files)) {
			fmt.Fprintf(&script, "M 100644 inline %s\ndata %d\n%s\n", path, len(c.Files[path]), c.Files[path])
		}
		if c.Tag != "" {
			fmt.Fprintf(&script, "reset refs/tags/%s\nfrom refs/heads/main\n", c.Tag)
		}
	}
	cmd := command(ctx, "--git-dir", dir, "fast-import", "--quiet", "--force")
	cmd.Stdin = strings.NewReader(script.String())
	_, err := output(ctx, cmd)
	return err
}

// Version returns what git says its version is.
func Version(ctx context.Context) (string, error) {
	out, err := output(ctx, command(ctx, "version"))
	if err != nil {
		return "", fmt.Errorf("%w; install git 2.39 or newer", err)
	}
	return strings.TrimSpace(string(out)), nil
}
