package cite

import (
	"context"
	"path"
	"regexp"
	"strings"

	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// CleanPath returns p as git spells it, and whether it stays inside a repository. The
// root is "".
func CleanPath(p string) (string, bool) {
	p = path.Clean(strings.TrimSpace(p))
	if p == "." {
		return "", true
	}
	return p, !path.IsAbs(p) && !Within(p, "..") && !strings.ContainsRune(p, 0)
}

// Within reports whether p is dir or lies below it.
func Within(p, dir string) bool { return p == dir || strings.HasPrefix(p, dir+"/") }

// maxRenames bounds how many renames of one file are followed.
const maxRenames = 8

// Follow follows a file through renames. Given its name at the commit from, it returns
// its name at the commit to, or "" if it is not there. Either commit may be the older.
func Follow(ctx context.Context, repo *gitrepo.Repo, from, to, name string) (string, error) {
	tree, err := repo.Tree(ctx, to)
	if err != nil {
		return "", err
	}
	// Following one rename at a time finds a file even if it was rewritten afterwards.
	for range maxRenames {
		if _, ok := tree.Lookup(name); ok {
			return name, nil
		}
		if name, err = renameBetween(ctx, repo, from, to, name); name == "" || err != nil {
			return "", err
		}
	}
	return "", nil
}

// renameBetween returns the next name of a file on the way from one commit to
// another, or "".
func renameBetween(ctx context.Context, repo *gitrepo.Repo, from, to, name string) (string, error) {
	removed, err := repo.Log(ctx, gitrepo.LogQuery{From: []string{to}, Not: []string{from}, Paths: []string{name}, Max: 1})
	if err != nil {
		return "", err
	}
	if len(removed) > 0 {
		change, err := changeTo(ctx, repo, removed[0].Hash, name)
		if change.Status != 'R' || change.From != name {
			return "", err
		}
		return change.Path, nil
	}
	later, err := repo.Log(ctx, gitrepo.LogQuery{From: []string{from}, Not: []string{to}, Paths: []string{name}})
	if err != nil || len(later) == 0 {
		return "", err
	}
	change, err := changeTo(ctx, repo, later[len(later)-1].Hash, name)
	if change.Status != 'R' || change.Path != name {
		return "", err
	}
	return change.From, nil
}

// changeTo returns what commit did to the file name; the status is 0 for nothing.
func changeTo(ctx context.Context, repo *gitrepo.Repo, commit, name string) (gitrepo.Change, error) {
	changes, err := repo.Changes(ctx, "", commit)
	for _, change := range changes {
		if change.Path == name || change.From == name {
			return change, nil
		}
	}
	return gitrepo.Change{}, err
}

// SourceFile matches the names of source code.
var SourceFile = regexp.MustCompile(`\.(go|pyx?|[cm]?jsx?|tsx?|rs|java|kt|scala|c|h|cc|[ch]pp|cxx|m|mm|cs|rb|php|swift|sh|bash|lua|pl|exs?|dart|zig|vue)$`)
