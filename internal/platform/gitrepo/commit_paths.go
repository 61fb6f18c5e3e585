package gitrepo

import (
	"bufio"
	"context"
	"strconv"
	"strings"
)

// Touch is a commit with the paths that it changed.
type Touch struct {
	Message string
	Paths   []string
}

// Touches returns the newest ancestors of commit that are not merges, at most
// limit of them, newest first. A rename counts as its two paths.
func (r *Repo) Touches(ctx context.Context, commit string, limit int) ([]Touch, error) {
	if err := needHashes(commit); err != nil {
		return nil, err
	}
	// No path starts with a slash, so one marks a message.
	args := []string{
		"log", "-z", "--format=/%B", "--name-only", "--no-merges", "--no-renames", "--no-notes", "--no-ext-diff",
		"-O/dev/null", "--max-count=" + strconv.Itoa(limit), commit, "--",
	}
	var touches []Touch
	err := r.stream(ctx, nil, args, func(out *bufio.Reader) error {
		for {
			record, err := out.ReadString(0)
			if err != nil {
				return err
			}
			record = strings.TrimSuffix(record, "\x00")
			if message, ok := strings.CutPrefix(record, "/"); ok {
				touches = append(touches, Touch{Message: strings.TrimSpace(message)})
			} else if len(touches) > 0 {
				last := &touches[len(touches)-1]
				last.Paths = append(last.Paths, strings.TrimPrefix(record, "\n"))
			}
		}
	})
	return touches, err
}
