package target

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/auth"
	"github.com/cli/go-gh/v2/pkg/ssh"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// githubRemotes lists the repositories on GitHub that remotes name, with the one
// that gh would choose first. It follows go-gh's repository.Current, which itself
// reads only the current folder, and knows github.com only with a token.
func githubRemotes(remotes []gitrepo.Remote) []verdict.Source {
	var chosen, others []verdict.Source
	for _, remote := range remotes {
		source, ok := onGitHub(remote)
		if !ok {
			continue
		}
		others = append(others, source)
		if remote.Default == "base" {
			chosen = append(chosen, source)
		} else if _, name, err := ParseRepo(remote.Default); err == nil {
			chosen = append(chosen, verdict.Source{Host: source.Host, Repo: name})
		}
	}
	return append(chosen, others...)
}

// scpAddress matches git's short form of an SSH address, [USER@]HOST:PATH.
var scpAddress = regexp.MustCompile(`^([^/:]+):/?([^/].*)$`)

// onGitHub reads the first of a remote's addresses that is on a GitHub host.
func onGitHub(remote gitrepo.Remote) (verdict.Source, bool) {
	for _, address := range remote.URLs {
		written, err := url.Parse(scpAddress.ReplaceAllString(strings.TrimPrefix(address, "git+"), "ssh://$1/$2"))
		// A path on this machine has no host, and ssh would take a leading dash for an option.
		if err != nil || written.Hostname() == "" || strings.HasPrefix(written.Hostname(), "-") {
			continue
		}
		for _, at := range []*url.URL{ssh.NewTranslator().Translate(written), written} {
			host, name, err := ParseRepo(at.String())
			host = auth.NormalizeHostname(host)
			if err == nil && (auth.IsTenancy(host) || github.Configured(host)) {
				return verdict.Source{Host: host, Repo: name}, true
			}
		}
	}
	return verdict.Source{}, false
}

// mayBeCloneOf reports whether a clone with these remotes may hold repo. A mirror
// is told by the repository's name alone.
func mayBeCloneOf(repo string, remotes []gitrepo.Remote) bool {
	if sources := githubRemotes(remotes); len(sources) > 0 {
		return slices.ContainsFunc(sources, func(source verdict.Source) bool { return strings.EqualFold(source.Repo, repo) })
	}
	named := func(address string) bool {
		return strings.EqualFold(path.Base(strings.TrimSuffix(address, ".git")), path.Base(repo))
	}
	return len(remotes) == 0 || slices.ContainsFunc(remotes, func(remote gitrepo.Remote) bool { return slices.ContainsFunc(remote.URLs, named) })
}
