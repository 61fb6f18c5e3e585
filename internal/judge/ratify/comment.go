package ratify

import (
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

var (
	commentLine      = regexp.MustCompile(`^\s*(//|/\*|<!--|"""|(\*|#+|--)\s)`)
	commentAfterCode = regexp.MustCompile(` (//|/\*|#|--) `)
	// openComment matches text that ends inside a block comment or a docstring.
	openComment = regexp.MustCompile(`(?:(?:^|\n)\s*/\*(?:[^*]|\*+[^*/])*|(?:^|:\n)\s*"""(?:[^"]|""?[^"])*)$`)
	documents   = regexp.MustCompile(`(?i)\b(docs?\b|document|readme|changelog|manual|guide)`)
	// proseFile matches documents, where the marks of a comment start headings and lists.
	proseFile = regexp.MustCompile(`(?i)\.(md|mdx|markdown|rst|adoc|txt|org)$|(^|/)[^./]*(README|CHANGES|CHANGELOG|NEWS|NOTES)[^./]*$`)
)

// quotesExecutor reports whether a citation quotes only what the executor says its
// code does. That is a comment that the result wrote. It is also prose that the
// result wrote, unless the criterion is about that prose. The citation must be one
// of the work's view, and must hold.
func quotesExecutor(ctx context.Context, w checks.Work, c verdict.Criterion, e verdict.Evidence) (bool, error) {
	prose := proseFile.MatchString(e.Path)
	if e.Type != verdict.EvidenceQuote || !slices.Contains(w.Changed, e.Path) || prose && aboutProse(w, c, e.Path) {
		return false, nil
	}
	content, err := w.View.Repo.File(ctx, e.Commit, e.Path)
	if err != nil {
		return false, err
	}
	lines := gitrepo.Lines(content)
	if e.Line < 1 || e.Line > len(lines) || !prose && !inComment(lines[:e.Line], e.Quote) {
		return false, nil
	}
	before, err := w.View.Repo.File(ctx, w.Before, e.Path)
	if gitrepo.Unreadable(err) || errors.Is(err, gitrepo.ErrNotFound) {
		return true, nil
	}
	return !slices.Contains(gitrepo.Lines(before), lines[e.Line-1]), err
}

// aboutProse reports whether a criterion is about a prose file. In doubt it says no,
// which only makes the skeptic cite code as well.
func aboutProse(w checks.Work, c verdict.Criterion, file string) bool {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	onlyProse := !slices.ContainsFunc(w.Changed, func(changed string) bool { return !proseFile.MatchString(changed) })
	return onlyProse || contractfile.CriterionNames(c, file) || documents.MatchString(c.ID+" "+c.Must) || strings.Contains(strings.ToLower(c.Must), strings.ToLower(stem))
}

// inComment reports whether a quote from the last of lines starts in a comment.
func inComment(lines []string, quote string) bool {
	line := verdict.Fold(lines[len(lines)-1])
	above := strings.Join(lines[:len(lines)-1], "\n")
	trailing := commentAfterCode.FindStringIndex(line)
	return commentLine.MatchString(line) || trailing != nil && strings.Index(line, quote) > trailing[0] ||
		openComment.MatchString(above)
}
