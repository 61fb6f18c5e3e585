package gitrepo

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Remote is another repository that a clone knows of.
type Remote struct {
	Name string
	// URLs are its addresses: first as git rewrites them to fetch and to push, then as
	// they are written in the config.
	URLs []string
	// Default is what `gh repo set-default` recorded: "base" for this remote itself,
	// or OWNER/REPO on its host.
	Default string
}

var (
	listedRemote  = regexp.MustCompile(`(?m)^(.+)\t(.+) \((?:fetch|push)\)`)
	remoteSetting = regexp.MustCompile("remote\\.([^\n]+)\\.(url|gh-resolved)\n([^\x00]*)")
)

// Remotes returns the clone's remotes in the order in which gh prefers them:
// upstream, github, origin, then the rest.
func (r *Repo) Remotes(ctx context.Context) ([]Remote, error) {
	listed, err := output(ctx, userCommand(ctx, "--git-dir", r.gitDir, "remote", "--verbose"))
	if err != nil || len(listed) == 0 {
		return nil, err
	}
	settings, err := r.git(ctx, "config", "-z", "--get-regexp", `^remote\..*\.(url|gh-resolved)$`)
	if err != nil && exitCode(err) != 1 {
		return nil, err
	}
	var remotes []Remote
	named := func(name string) *Remote {
		i := slices.IndexFunc(remotes, func(remote Remote) bool { return remote.Name == name })
		if i < 0 {
			i, remotes = len(remotes), append(remotes, Remote{Name: name})
		}
		return &remotes[i]
	}
	for _, found := range listedRemote.FindAllStringSubmatch(string(listed), -1) {
		remote := named(found[1])
		remote.URLs = slices.Compact(append(remote.URLs, found[2]))
	}
	for _, found := range remoteSetting.FindAllStringSubmatch(string(settings), -1) {
		if remote := named(found[1]); found[2] == "url" {
			remote.URLs = slices.Compact(append(remote.URLs, found[3]))
		} else {
			remote.Default = found[3]
		}
	}
	rank := func(remote Remote) int {
		return slices.Index([]string{"origin", "github", "upstream"}, strings.ToLower(remote.Name))
	}
	slices.SortStableFunc(remotes, func(a, b Remote) int { return rank(b) - rank(a) })
	return remotes, nil
}

// Branch is a branch with its tip. The zero value is none.
type Branch struct {
	// Name is as git shows it: origin/main, or main for a local one.
	Name, Commit string
}

// DefaultBranch returns the default branch, if the clone shows which that is. In a
// bare clone it is HEAD. In any other, the branch that is checked out does not count,
// since it may be anyone's work. A branch of the remote is preferred to a local one.
func (r *Repo) DefaultBranch(ctx context.Context) (Branch, error) {
	if r.bare {
		if head, err := r.firstBranch(ctx, r.target(ctx, "HEAD"), "HEAD"); err != nil || head.Commit != "" {
			return head, err
		}
	}
	remote, err := r.remoteBranches(ctx)
	if err != nil {
		return Branch{}, err
	}
	names := []string{strings.TrimPrefix(r.target(ctx, remote+"HEAD"), remote), "main", "master", "trunk"}
	var refs []string
	for _, folder := range []string{remote, "refs/heads/"} {
		for _, name := range names {
			refs = append(refs, folder+name)
		}
	}
	return r.firstBranch(ctx, refs...)
}

// Branch returns the branch called name. It prefers the remote's copy, which a
// commit made in this clone does not move.
func (r *Repo) Branch(ctx context.Context, name string) (Branch, error) {
	remote, err := r.remoteBranches(ctx)
	if err != nil {
		return Branch{}, err
	}
	// A local branch can be called origin/main too.
	return r.firstBranch(ctx, "refs/remotes/"+name, remote+name, "refs/heads/"+name)
}

// remoteBranches returns the prefix of the refs of the clone's own remote. That remote
// is origin or, if there is none of that name, the one that gh prefers.
func (r *Repo) remoteBranches(ctx context.Context) (string, error) {
	remotes, err := r.Remotes(ctx)
	if len(remotes) == 0 || slices.ContainsFunc(remotes, func(remote Remote) bool { return remote.Name == "origin" }) {
		return "refs/remotes/origin/", err
	}
	return "refs/remotes/" + remotes[0].Name + "/", err
}

// target returns the ref that a symbolic one names, or "".
func (r *Repo) target(ctx context.Context, ref string) string {
	out, _ := r.git(ctx, "symbolic-ref", "--quiet", ref) // it fails when there is none
	return strings.TrimSpace(string(out))
}

func (r *Repo) firstBranch(ctx context.Context, refs ...string) (Branch, error) {
	for _, ref := range refs {
		commit, err := r.Resolve(ctx, ref)
		if !errors.Is(err, ErrNotFound) {
			return Branch{strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), "refs/heads/"), commit}, err
		}
	}
	return Branch{}, nil
}
