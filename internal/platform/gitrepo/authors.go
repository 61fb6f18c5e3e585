package gitrepo

import (
	"context"
	"strings"
	"time"
)

// Author is who wrote a commit, and when. A rebase changes neither.
type Author struct {
	Email string
	Time  time.Time
}

// Authors returns the author of each of the commits, by its hash.
func (r *Repo) Authors(ctx context.Context, commits ...string) (map[string]Author, error) {
	revisions, err := revisionList(commits, nil)
	if err != nil {
		return nil, err
	}
	out, err := r.gitWithInput(ctx, revisions, "log", "--no-walk", "-z", "--format=%H %at %ae", "--no-notes", "--stdin")
	authors := map[string]Author{}
	for record := range strings.SplitSeq(string(out), "\x00") {
		if fields := strings.SplitN(record, " ", 3); len(fields) == 3 {
			authors[fields[0]] = Author{Email: fields[2], Time: unixTime(fields[1])}
		}
	}
	return authors, err
}
