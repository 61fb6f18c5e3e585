package gitrepo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// lacksObject matches what git says of an object that a partial clone left out.
var lacksObject = regexp.MustCompile(`lazy fetching disabled|from promisor remote|unable to read (tree )?\(?[0-9a-f]{40}`)

// ErrPartial is wrapped by the error of [Repo.CheckComplete].
var ErrPartial = errors.New("this partial clone lacks earlier versions of its files, and skeptic fetches nothing into it")

func completeClone(remote string) string {
	return fmt.Sprintf("complete it with `git config --unset remote.%s.partialclonefilter; git fetch --refetch %[1]s`, or use a full clone", remote)
}

var filterSetting = regexp.MustCompile(`(?m)^remote\.(.+)\.partialclonefilter$`)

// CheckComplete fails with [ErrPartial] if the clone was made with a filter, and
// lacks some content of commit or its ancestors.
func (r *Repo) CheckComplete(ctx context.Context, commit string) error {
	if err := needHashes(commit); err != nil {
		return err
	}
	keys, err := r.git(ctx, "config", "--list", "--name-only")
	remote := filterSetting.FindSubmatch(keys)
	if err != nil || remote == nil {
		return err
	}
	// Git reports only at the end of its walk. So try the latest commits first, which
	// usually lack something if any does.
	for _, commits := range []string{"--max-count=20", "--max-count=-1"} {
		err := r.stream(ctx, nil, []string{"rev-list", "--objects", "--quiet", "--missing=print", commits, commit}, func(out *bufio.Reader) error {
			line, err := out.ReadString('\n')
			if strings.HasPrefix(line, "?") {
				return fmt.Errorf("%w; %s", ErrPartial, completeClone(string(remote[1])))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
