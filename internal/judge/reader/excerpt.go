package reader

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// linesAroundQuote is how many lines before and after a quote [Toolset.Excerpts] shows.
const linesAroundQuote = 8

// excerpt numbers the lines from..to of a file, and masks their secrets. It returns
// as many lines as fit, and says which they are. Zero is the default for either end.
func excerpt(path string, content []byte, from, to, maxBytes int) (text string, first, last int) {
	lines := gitrepo.Lines(content)
	first = max(from, 1)
	if gitrepo.Binary(content) {
		return fmt.Sprintf("not text (%d bytes)", len(content)), 0, -1
	}
	if first > len(lines) {
		return fmt.Sprintf("only %d lines long", len(lines)), 0, -1
	}
	if to < first {
		to = first + defaultLines - 1
	}
	var body strings.Builder
	shown := lines[first-1 : min(to, first+maxLines-1, len(lines))]
	for i, line := range maskLines(path, shown, maxBytes) {
		if body.Len() >= maxBytes {
			break
		}
		last = first + i
		fmt.Fprintf(&body, "%d|%s\n", last, cutLine(line, max(maxLineChars, maxBytes/(min(to, len(lines))-first+1))))
	}
	if last < min(to, len(lines)) {
		fmt.Fprintf(&body, "[Cut. Read on from line %d.]\n", last+1)
	}
	return fmt.Sprintf("lines %d-%d of %d:\n%s", first, last, len(lines), &body), first, last
}

// maskLines masks the secrets in lines of a file, of which at most maxBytes each will
// be shown. It drops what lies far beyond that, which would be slow to mask.
func maskLines(path string, lines []string, maxBytes int) []string {
	kept := make([]string, len(lines))
	for i, line := range lines {
		kept[i] = line[:min(len(line), 2*maxBytes+4*maxLineChars)]
	}
	return strings.Split(secret.MaskFile(path, strings.Join(kept, "\n")), "\n")
}

// Excerpts shows the lines around each citation of a quote, as the read tool would.
// Ranges that overlap are shown once. The lines take about maxBytes at most, and the
// ranges that do not fit are named. Nothing is recorded in the [ReadLog]. The text is
// untrusted, so a prompt wraps it in [Data].
func (t *Toolset) Excerpts(ctx context.Context, cited []verdict.Evidence, maxBytes int) (string, error) {
	var out strings.Builder
	var leftOut []string
	for _, s := range spansAround(cited) {
		if t.Withholds(s.path) {
			continue
		}
		content, commit, err := readText(ctx, t.Source.View, s.source, s.path)
		if err != nil && !gitrepo.Unreadable(err) && !errors.Is(err, gitrepo.ErrNotFound) {
			return "", err
		}
		if err != nil || out.Len() >= maxBytes {
			leftOut = append(leftOut, fmt.Sprintf("%s:%d-%d", s.path, s.first, s.last))
			continue
		}
		text, _, _ := excerpt(s.path, content, s.first, s.last, maxBytes-out.Len())
		fmt.Fprintf(&out, "%s at %s, %s\n", s.path, verdict.Short(commit), strings.TrimSuffix(text, "\n"))
	}
	return out.String() + named("Not shown", leftOut), nil
}

// readText returns the text of a file at a visible revision, and that revision's hash.
func readText(ctx context.Context, view *gitrepo.View, rev, path string) (content []byte, commit string, err error) {
	if commit, err = view.Resolve(ctx, rev); err != nil {
		return nil, "", err
	}
	content, err = view.Repo.File(ctx, commit, path)
	return textfile.Decode(content), commit, err
}

// spansAround returns the lines around the quotes, in the order of their first
// citation. Spans that touch are merged.
func spansAround(cited []verdict.Evidence) (spans []span) {
	for _, e := range cited {
		if e.Type != verdict.EvidenceQuote || e.Line < 1 {
			continue
		}
		next, at := span{e.Commit, e.Path, max(e.Line-linesAroundQuote, 1), e.Line + linesAroundQuote}, len(spans)
		for i := len(spans) - 1; i >= 0; i-- {
			if s := spans[i]; s.source == next.source && s.path == next.path && s.first <= next.last+1 && next.first <= s.last+1 {
				next.first, next.last, at = min(s.first, next.first), max(s.last, next.last), i
				spans = slices.Delete(spans, i, i+1)
			}
		}
		spans = slices.Insert(spans, at, next)
	}
	return spans
}
