package evidence

import (
	"context"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Recheck reads every citation of record again, and checks that its fix is an
// ancestor that stands unreverted. s.View must be the view from the record's
// commit. With a non-nil at, what was cited at the record's commit is looked
// for there too, through renames, and is then [verdict.Holds], [verdict.Moved]
// or [verdict.Stale]. The fix, if any, is the last item of the result.
func (s Source) Recheck(ctx context.Context, record verdict.Record, at *gitrepo.View) (verdict.Recheck, error) {
	if at == nil {
		at = s.View
	}
	result := verdict.Recheck{Format: verdict.Format, Run: record.Run, Verdict: record.Verdict, Commit: at.Head.Hash}
	for _, e := range record.Citations() {
		read, err := s.Verify(ctx, e)
		if err == nil && read.Standing == verdict.Holds && read.Evidence.Commit == s.View.Head.Hash && at.Head.Hash != s.View.Head.Hash {
			read, err = stale(conclude(read.Evidence, lookAgain(ctx, at, read.Evidence)))
		}
		if err != nil {
			return verdict.Recheck{}, err
		}
		result.Evidence = append(result.Evidence, read)
	}
	if core, _ := (verdict.Findings{Claims: record.Claims}).Core(); record.Verdict != verdict.NeedsEvidence &&
		(len(result.Evidence) == 0 || record.Type == verdict.Bug && !core.Decided()) {
		result.Evidence = append(result.Evidence, verdict.Rechecked{
			Evidence: commitOf(s.View.Head.Hash), Standing: verdict.Untrue,
			Why: "the verdict cites nothing for its core symptom, which no run of skeptic allows",
		})
	}
	if record.FixedBy != nil {
		read, err := s.recheckFix(ctx, record, at)
		if err != nil {
			return verdict.Recheck{}, err
		}
		result.Evidence = append(result.Evidence, read)
	}
	result.OK = result.Sound()
	return result, nil
}

// stale renames a failure at another commit: the citation was true where made.
func stale(read verdict.Rechecked, err error) (verdict.Rechecked, error) {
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
		name, err := follow(ctx, at.Repo, e.Commit, there.Commit, e.Path)
		if err != nil {
			return err
		}
		if there.Path = name; name == "" {
			return untrue("%s is gone at %s", e.Path, verdict.Short(there.Commit))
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
	var texts [2]folded
	for i, source := range []verdict.Evidence{e, there} {
		content, err := repo.File(ctx, source.Commit, source.Path)
		if err != nil {
			return err
		}
		texts[i] = newFolded(content)
	}
	then, now := texts[0], texts[1]
	line := now.nearest(e.Quote, e.Line)
	if line == 0 {
		return untrue("the quote is no longer in %s at %s", there.Path, verdict.Short(there.Commit))
	}
	// With fewer copies than before, the one found may be a twin of the one cited.
	neighbours := now.line(line-1) == then.line(e.Line-1) && now.line(line+1) == then.line(e.Line+1)
	if strings.Count(now.text, e.Quote) < strings.Count(then.text, e.Quote) && !neighbours {
		return untrue("the line cited is gone from %s at %s; only a like one remains, on line %d", there.Path, verdict.Short(there.Commit), line)
	}
	if line != e.Line || there.Path != e.Path {
		return &finding{verdict.Moved, fmt.Sprintf("now at %s:%d", there.Path, line)}
	}
	return nil
}

func (s Source) recheckFix(ctx context.Context, record verdict.Record, at *gitrepo.View) (verdict.Rechecked, error) {
	e := verdict.Evidence{Type: verdict.EvidenceCommit, Commit: record.FixedBy.Commit}
	commit, err := ancestor(ctx, s.View, e.Commit)
	if err != nil {
		return conclude(e, err)
	}
	changes, err := citedChanges(ctx, s.View, commit, record.Citations())
	if err == nil {
		err = stands(ctx, s.View, commit, changes)
	}
	if err != nil || at.Head.Hash == s.View.Head.Hash {
		return conclude(e, err)
	}
	if _, err = ancestor(ctx, at, commit.Hash); err == nil {
		err = stands(ctx, at, commit, changes)
	}
	return stale(conclude(e, err))
}
