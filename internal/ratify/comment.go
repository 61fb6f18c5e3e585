package ratify

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

var (
	commentLine = regexp.MustCompile(`^\s*(//|/\*|<!--|"""|(\*|#+|--)\s)`)
	// In prose the same marks start headings and lists.
	proseFile = regexp.MustCompile(`(?i)\.(md|mdx|markdown|rst|adoc|txt|org)$|(^|/)[^./]*(README|CHANGES|CHANGELOG|NEWS|NOTES)[^./]*$`)
)

// ownComment reports whether e, a citation of the view that holds, quotes a
// comment that the result wrote. That is the executor's word for what its code does.
func (w Work) ownComment(ctx context.Context, e verdict.Evidence) (bool, error) {
	if e.Type != verdict.EvidenceQuote || !slices.Contains(w.Changed, e.Path) || proseFile.MatchString(e.Path) {
		return false, nil
	}
	content, err := w.View.Repo.File(ctx, e.Commit, e.Path)
	if err != nil {
		return false, err
	}
	lines := gitrepo.Lines(content)
	if e.Line < 1 || e.Line > len(lines) || !commentLine.MatchString(lines[e.Line-1]) {
		return false, nil
	}
	before, err := w.View.Repo.File(ctx, w.before, e.Path)
	if _, unreadable := errors.AsType[*gitrepo.UnreadableError](err); unreadable || errors.Is(err, gitrepo.ErrNotFound) {
		return true, nil
	}
	return !slices.Contains(gitrepo.Lines(before), lines[e.Line-1]), err
}
