package gitrepo

import (
	"context"
	"strings"
)

// Midpoints returns the commits that descend from older and lead to newer, without
// those two. The ones that split that range most evenly come first. It keeps to
// newer's line of first parents if older or a child of older is on that line.
func (r *Repo) Midpoints(ctx context.Context, older, newer string) ([]string, error) {
	if err := needHashes(older, newer); err != nil {
		return nil, err
	}
	args := []string{"rev-list", "--bisect-all", "--ancestry-path", newer, "^" + older}
	out, err := r.git(ctx, append(args, "--first-parent")...)
	if err == nil && len(out) == 0 {
		out, err = r.git(ctx, args...)
	}
	var commits []string
	for line := range strings.Lines(string(out)) {
		if hash, _, _ := strings.Cut(line, " "); hash != newer {
			commits = append(commits, hash)
		}
	}
	return commits, err
}
