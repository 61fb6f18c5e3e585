package gitrepo

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/skeptic/skeptic/internal/platform/system"
)

const lockRetry = 100 * time.Millisecond

// Mirror makes dir a full bare clone of url, or brings it up to date. It takes
// branches and tags, never pull-request refs. A token goes to git through its
// environment, and is not written to the clone.
func Mirror(ctx context.Context, url, token, dir string) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()

	if _, err := os.Stat(dir); err == nil {
		return update(ctx, url, token, dir)
	}
	// A clone cut short must not look finished.
	draft := dir + ".draft"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if _, err := transfer(ctx, url, token, "clone", "--quiet", "--bare", "--", url, draft); err != nil {
		return err
	}
	return system.Rename(draft, dir)
}

var remoteHead = regexp.MustCompile(`(?m)^ref: (refs/heads/\S+)\tHEAD$`)

// update fetches into a mirror. A fetch never moves HEAD, so it also asks which
// branch is the default now.
func update(ctx context.Context, url, token, dir string) error {
	listed, err := transfer(ctx, url, token, "--git-dir", dir, "ls-remote", "--symref", "--", url, "HEAD")
	if err == nil {
		_, err = transfer(ctx, url, token, "--git-dir", dir, "fetch", "--quiet", "--prune", "--force", "--",
			url, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*")
	}
	if head := remoteHead.FindSubmatch(listed); err == nil && head != nil {
		_, err = output(ctx, command(ctx, "--git-dir", dir, "symbolic-ref", "HEAD", string(head[1])))
	}
	return err
}

func transfer(ctx context.Context, url, token string, args ...string) ([]byte, error) {
	cmd := userCommand(ctx, args...)
	if token != "" {
		header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
		cmd.Env = append(cmd.Env, "SKEPTIC_GIT_HEADER="+header)
		cmd.Args = slices.Insert(cmd.Args, 1, "--config-env=http."+url+".extraHeader=SKEPTIC_GIT_HEADER")
	}
	out, err := output(ctx, cmd)
	if err != nil {
		return nil, fmt.Errorf("cloning %s: %w", url, err)
	}
	return out, nil
}
