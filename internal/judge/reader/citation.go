package reader

import (
	"context"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/secret"
)

const maxCitations = 8

// Citation is evidence as a model offers it. It counts for nothing until
// [Verify] has found it at its source.
type Citation struct {
	Type  verdict.EvidenceType `json:"type"`
	At    string               `json:"at,omitempty" jsonschema:"commit or tag; leave out for the checked commit"`
	Path  string               `json:"path,omitempty"`
	Line  int                  `json:"line,omitempty"`
	Quote string               `json:"quote,omitempty"`
	Issue int                  `json:"issue,omitempty"`
}

// Evidence converts the citation. It keeps only the fields of the citation's type,
// since the others would not be checked. It cuts a quote where a secret was masked.
func (c Citation) Evidence() verdict.Evidence {
	if c.Type != verdict.EvidenceAbsent {
		c.Quote = secret.Before(c.Quote)
	}
	switch c.Type {
	case verdict.EvidenceQuote:
		return verdict.Evidence{Type: c.Type, Commit: c.At, Path: c.Path, Line: c.Line, Quote: c.Quote}
	case verdict.EvidenceAbsent, verdict.EvidenceCommit:
		return verdict.Evidence{Type: c.Type, Commit: c.At, Path: c.Path, Quote: c.Quote}
	case verdict.EvidenceIssue:
		return verdict.Evidence{Type: c.Type, Issue: c.Issue, Quote: c.Quote}
	}
	// Only code makes evidence of a run or of a file outside git.
	return verdict.Evidence{}
}

// Verify reads citations at their source. It returns those that hold, and for
// each of the others an objection to send back to the model.
func Verify(ctx context.Context, source cite.Source, citations []Citation) (held []verdict.Evidence, objections []string, err error) {
	if len(citations) > maxCitations {
		objections = append(objections, fmt.Sprintf("Only the first %d of %d citations in a list are read. Keep those that decide the matter.", maxCitations, len(citations)))
	}
	for _, citation := range citations[:min(len(citations), maxCitations)] {
		e := citation.Evidence()
		if e.Type == "" {
			objections = append(objections, fmt.Sprintf("A citation has the type %q. Use quote, absent, commit or issue.", verdict.Clip(string(citation.Type), 40)))
			continue
		}
		checked, err := source.Verify(ctx, lengthen(ctx, source, e))
		if err != nil {
			return nil, nil, err
		}
		if secret.File(checked.Evidence.Path) {
			checked.Why = "of this file, quote only what the read tool shows" // the reason would quote the line
		}
		if checked.Standing == verdict.Holds {
			held = verdict.AppendNew(held, checked.Evidence)
		} else {
			objections = append(objections, fmt.Sprintf("The citation %s does not hold: %s.", checked.Evidence, checked.Why))
		}
	}
	return held, objections, nil
}

// maxLinesAdded is how many lines [lengthen] may add to a quote.
const maxLinesAdded = 5

// lengthen continues the quote of a whole short line, such as a bare return, over the
// lines that follow. Alone it would match anywhere, so no later check could tell whether
// the line is still there. Any other citation is returned as it is.
func lengthen(ctx context.Context, source cite.Source, e verdict.Evidence) verdict.Evidence {
	quote := cite.Fold(e.Quote)
	if e.Type != verdict.EvidenceQuote || !cite.Trivial(quote) || !strings.ContainsFunc(quote, cite.IsWordRune) {
		return e
	}
	content, _, err := readText(ctx, source.View, e.Commit, cleanPath(e.Path))
	lines := gitrepo.Lines(content)
	if err != nil || e.Line < 1 || e.Line > len(lines) || cite.Fold(lines[e.Line-1]) != quote {
		return e // the check of the citation reports what is wrong
	}
	for _, line := range maskLines(e.Path, lines[e.Line:min(e.Line+maxLinesAdded, len(lines))], cite.MaxQuote) {
		if quote += " " + line; !cite.Trivial(cite.Fold(quote)) {
			e.Quote = cite.Shorten(cite.Fold(secret.Before(quote)))
			break
		}
	}
	return e
}
