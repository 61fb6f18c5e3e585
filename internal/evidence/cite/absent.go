package cite

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/gitrepo/lfs"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

func (s Source) verifyAbsent(ctx context.Context, e verdict.Evidence) error {
	tree, err := s.View.Repo.Tree(ctx, e.Commit)
	if err != nil {
		return err
	}
	at := verdict.Short(e.Commit)
	switch {
	case e.Path == "" && e.Quote == "":
		return Untrue("the citation does not say what is absent; give a path, a text or both")
	case utf8.RuneCountInString(e.Quote) > MaxQuote || strings.ContainsRune(e.Quote, 0):
		return Untrue("the absence of such a text shows nothing; give the few words that matter")
	case e.Quote == "" && tree.Has(e.Path):
		return Untrue("%s exists at %s; give the text that it lacks", e.Path, at)
	case BehindLink(tree, e.Path):
		return Untrue("%s is reached through a submodule or a symbolic link, so this tree does not show what it holds", e.Path)
	case e.Quote != "" && e.Path != "" && !tree.Has(e.Path):
		return Untrue("there is no %s at %s to search; cite the path alone as absent, or name one that exists", e.Path, at)
	case e.History && s.View.Repo.Shallow():
		return Untrue("a shallow clone cannot prove that something never existed; run git fetch --unshallow")
	}
	if e.Quote != "" {
		if err := textAbsent(ctx, s.View.Repo, tree, e); err != nil {
			return err
		}
	}
	if !e.History {
		return nil
	}
	if e.Quote != "" {
		return textNeverExisted(ctx, s.View, e)
	}
	touched, err := s.View.Repo.Log(ctx, gitrepo.LogQuery{From: s.View.Tips(), Paths: []string{e.Path}, FullHistory: true, Max: 1})
	if len(touched) > 0 {
		return Untrue("%s once existed: see %s", e.Path, Describe(touched[0]))
	}
	return err
}

// BehindLink reports whether name, or a folder above it, is a submodule or a
// symbolic link.
func BehindLink(tree *gitrepo.Tree, name string) bool {
	for i, r := range name + "/" {
		if r != '/' {
			continue
		}
		if entry, ok := tree.Lookup(name[:i]); ok && !entry.Regular() {
			return true
		}
	}
	return false
}

// textAbsent checks that no file at or below e.Path holds e.Quote, however it is
// wrapped or indented. It reads the content of Git LFS files too, unless the search is
// of the whole tree.
func textAbsent(ctx context.Context, repo *gitrepo.Repo, tree *gitrepo.Tree, e verdict.Evidence) error {
	entries := tree.Under(e.Path)
	if entry, ok := tree.Lookup(e.Path); ok {
		entries = []gitrepo.Entry{entry}
	}
	var ids []string
	unread := map[string]string{}
	for _, entry := range entries {
		if _, listed := unread[entry.ID]; !listed && !entry.Submodule() {
			ids, unread[entry.ID] = append(ids, entry.ID), entry.Path
		}
	}
	holds := containsFolded(e.Quote)
	err := repo.Blobs(ctx, ids, gitrepo.MaxFileBytes, func(id string, content []byte) (err error) {
		if e.Path != "" && lfs.IsPointer(content) {
			if content, err = repo.File(ctx, e.Commit, unread[id]); err != nil {
				return err
			}
		}
		if holds(content) {
			return Untrue("the text is at %s:%d, so it is not absent; name a path that lacks it", unread[id], NewFolded(content).Nearest(e.Quote, 1))
		}
		delete(unread, id)
		return nil
	})
	if err != nil {
		return err
	}
	for _, id := range ids {
		if name, ok := unread[id]; ok {
			return &gitrepo.UnreadableError{Path: name}
		}
	}
	return nil
}

// containsFolded returns a function that reports whether content holds the folded
// text. For speed, it folds only content that has the text's longest word.
func containsFolded(text string) func(content []byte) bool {
	word := []byte(Longest(strings.Fields(text)))
	return func(content []byte) bool {
		content = textfile.Decode(content)
		return bytes.Contains(content, word) && strings.Contains(Fold(string(content)), text)
	}
}

// neverSeen remembers, by digest, each search of a whole history that found nothing.
// Such a search takes seconds to minutes, and the commits that it read cannot change.
var neverSeen sync.Map

// textNeverExisted reads every version of every file. git log -S would not do, since
// it misses text that a merge itself wrote.
func textNeverExisted(ctx context.Context, view *gitrepo.View, e verdict.Evidence) error {
	search := sha256.Sum256([]byte(strings.Join(append(view.Tips(), view.Repo.Dir(), e.Path, e.Quote), "\x00")))
	if _, done := neverSeen.Load(search); done {
		return nil
	}
	var paths []string
	if e.Path != "" {
		paths = []string{e.Path}
	}
	ids, err := view.Repo.HistoryBlobs(ctx, view.Tips(), paths...)
	if err != nil {
		return err
	}
	holds, read := containsFolded(e.Quote), map[string]bool{}
	err = view.Repo.Blobs(ctx, ids, gitrepo.MaxFileBytes, func(id string, content []byte) error {
		if read[id] = e.Path == "" || !lfs.IsPointer(content); holds(content) {
			return Untrue("the text is in an earlier version of a file (blob %s); git log -S finds the commit", verdict.Short(id))
		}
		return nil
	})
	if err == nil {
		err = onlyDataUnread(ctx, view, e, subset.Of(ids, func(id string) bool { return !read[id] }))
	}
	if err == nil {
		neverSeen.Store(search, true)
	}
	return err
}

// onlyDataUnread decides whether a search of the history counts although some blobs
// were too large or missing from the clone. It counts if they are few, none is a
// source file, and the search was not of one path.
func onlyDataUnread(ctx context.Context, view *gitrepo.View, e verdict.Evidence, unread []string) error {
	const few = 10
	incomplete := unavailable("some files of the history cannot be read, being too large or missing from this clone; use a full clone")
	if len(unread) > few || len(unread) > 0 && e.Path != "" {
		return incomplete
	}
	for _, id := range unread {
		paths, err := view.Repo.PathsOf(ctx, view.Tips(), id)
		if err != nil {
			return err
		}
		if len(paths) == 0 || slices.ContainsFunc(paths, SourceFile.MatchString) {
			return incomplete
		}
	}
	return nil
}
