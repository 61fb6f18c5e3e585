package cite

import (
	"context"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// VerifyAt is [Source.Verify] with a second step. If the citation is of the commit of
// s.View and holds there, it is looked for again at the commit of at.
func (s Source) VerifyAt(ctx context.Context, e verdict.Evidence, at *gitrepo.View) (verdict.Rechecked, error) {
	read, err := s.Verify(ctx, e)
	if err == nil && read.Standing == verdict.Holds && read.Evidence.Commit == s.View.Head.Hash && at.Head.Hash != s.View.Head.Hash {
		return Stale(Conclude(read.Evidence, lookAgain(ctx, at, read.Evidence)))
	}
	return read, err
}

// Stale changes [verdict.Untrue] to [verdict.Stale]. It is for a citation that held at
// its own commit and fails at another.
func Stale(read verdict.Rechecked, err error) (verdict.Rechecked, error) {
	if read.Standing == verdict.Untrue {
		read.Standing = verdict.Stale
	}
	return read, err
}

// lookAgain checks at another commit a citation that holds at its own.
func lookAgain(ctx context.Context, at *gitrepo.View, e verdict.Evidence) error {
	there := e
	there.Commit = at.Head.Hash
	if e.Type == verdict.EvidenceExists {
		return Source{View: at}.verifyExists(ctx, there)
	}
	if e.Type != verdict.EvidenceQuote && e.Type != verdict.EvidenceAbsent {
		return nil
	}
	if e.Quote != "" && e.Path != "" && !at.Tree.Has(e.Path) {
		name, err := Follow(ctx, at.Repo, e.Commit, there.Commit, e.Path)
		if err != nil {
			return err
		}
		if there.Path = name; name == "" {
			return Untrue("%s is gone at %s", e.Path, verdict.Short(there.Commit))
		}
	}
	if e.Type == verdict.EvidenceAbsent {
		if err := (Source{View: at}).verifyAbsent(ctx, there); err != nil || there.Path == e.Path {
			return err
		}
		return &finding{verdict.Moved, "the file is now " + there.Path}
	}
	return findAgain(ctx, at.Repo, e, there)
}

func findAgain(ctx context.Context, repo *gitrepo.Repo, e, there verdict.Evidence) error {
	var texts [2]Folded
	for i, source := range []verdict.Evidence{e, there} {
		content, err := repo.File(ctx, source.Commit, source.Path)
		if err != nil {
			return err
		}
		texts[i] = NewFolded(content)
	}
	then, now := texts[0], texts[1]
	line := now.Nearest(e.Quote, e.Line)
	if line == 0 {
		return Untrue("the quote is no longer in %s at %s", there.Path, verdict.Short(there.Commit))
	}
	// If the file has fewer copies of the quote than before, the one found may not be
	// the one cited.
	neighbours := now.Line(line-1) == then.Line(e.Line-1) && now.Line(line+1) == then.Line(e.Line+1)
	if strings.Count(now.Text, e.Quote) < strings.Count(then.Text, e.Quote) && !neighbours {
		return Untrue("the line cited is gone from %s at %s; only a like one remains, on line %d", there.Path, verdict.Short(there.Commit), line)
	}
	if line != e.Line || there.Path != e.Path {
		return &finding{verdict.Moved, fmt.Sprintf("now at %s:%d", there.Path, line)}
	}
	return nil
}
