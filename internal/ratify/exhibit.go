package ratify

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/evidence"
	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/verdict"
)

// Exhibit is one piece of cited evidence that code has found at its source.
type Exhibit struct {
	verdict.Evidence
	// LastLine ends a range of lines.
	LastLine int `json:"last_line,omitempty"`
	// Base is set when the exhibit is the whole change from Base to Commit.
	Base string `json:"base,omitempty"`
}

// String says where the exhibit is, for a skeptic to reopen it.
func (e Exhibit) String() string {
	switch {
	case e.Base != "":
		return fmt.Sprintf("the change from %.10s to %.10s", e.Base, e.Commit)
	case e.Type == verdict.EvidenceQuote && e.Quote == "" && e.Line == 0:
		return "the file " + e.Path
	case e.Type == verdict.EvidenceQuote && e.Quote == "":
		return fmt.Sprintf("%s, lines %d-%d", e.Path, e.Line, e.LastLine)
	}
	return e.Evidence.String()
}

// Exhibits is the cited evidence of a contract.
type Exhibits struct {
	Found []Exhibit `json:"found"`
	// Missing says of each other piece why it was not found.
	Missing []string `json:"missing,omitempty"`
}

// OpenExhibits looks for all cited evidence at its source: the citations, the
// files that the contract names, and the change from base if there is one.
func OpenExhibits(ctx context.Context, source evidence.Source, citations []verdict.Evidence, files []string, base string) (Exhibits, error) {
	var exhibits Exhibits
	for _, citation := range citations {
		checked, err := source.Verify(ctx, citation)
		if err != nil {
			return Exhibits{}, err
		}
		if checked.Standing == verdict.Holds {
			exhibits.Found = append(exhibits.Found, Exhibit{Evidence: checked.Evidence})
		} else {
			exhibits.Missing = append(exhibits.Missing, fmt.Sprintf("%s: %s", checked.Evidence, checked.Why))
		}
	}
	for _, file := range files {
		exhibit, missing, err := openFile(ctx, source.View, file)
		if err != nil {
			return Exhibits{}, err
		}
		if missing == "" {
			exhibits.Found = append(exhibits.Found, exhibit)
		} else {
			exhibits.Missing = append(exhibits.Missing, file+": "+missing)
		}
	}
	if head := source.View.Head.Hash; base != "" && base != head {
		exhibits.Found = append(exhibits.Found, Exhibit{Evidence: verdict.Evidence{Type: verdict.EvidenceCommit, Commit: head}, Base: base})
	}
	return exhibits, nil
}

var lineRange = regexp.MustCompile(`^(.+):(\d{1,9})(?:-(\d{1,9}))?$`)

// splitRange takes PATH, PATH:LINE or PATH:FIRST-LAST apart.
func splitRange(reference string) (path string, first, last int) {
	reference = strings.TrimPrefix(reference, "./")
	match := lineRange.FindStringSubmatch(reference)
	if match == nil {
		return reference, 0, 0
	}
	first, _ = strconv.Atoi(match[2]) // the pattern admits only digits
	last, _ = strconv.Atoi(match[3])  // and an empty one reads as 0
	return match[1], first, max(first, last)
}

func openFile(ctx context.Context, view *gitrepo.View, reference string) (exhibit Exhibit, missing string, err error) {
	path, first, last := splitRange(reference)
	content, err := view.Repo.File(ctx, view.Head.Hash, path)
	if unreadable, ok := errors.AsType[*gitrepo.UnreadableError](err); ok {
		return Exhibit{}, unreadable.Error(), nil
	}
	if errors.Is(err, gitrepo.ErrNotFound) {
		return Exhibit{}, "there is no such file at " + verdict.Short(view.Head.Hash), nil
	}
	if lines := len(gitrepo.Lines(content)); err == nil && last > lines {
		return Exhibit{}, fmt.Sprintf("the file has only %d lines", lines), nil
	}
	return Exhibit{Evidence: verdict.Evidence{Type: verdict.EvidenceQuote, Commit: view.Head.Hash, Path: path, Line: first}, LastLine: last}, "", err
}

// Obstacle says why no skeptic can judge on these exhibits, or is empty.
func (e Exhibits) Obstacle() string {
	switch {
	case len(e.Missing) > 0:
		return "cited evidence is missing: " + strings.Join(e.Missing, "; ")
	case len(e.Found) == 0:
		return "the contract cites no evidence; list some under evidence, or give a base to compare with"
	}
	return ""
}

// CheckCitations settles a criterion whose check is that the citations hold.
func (e Exhibits) CheckCitations(c verdict.Criterion) verdict.CriterionResult {
	result := verdict.CriterionResult{ID: c.ID, Must: c.Must, Verdict: verdict.Pass, Basis: verdict.ByCheck}
	for _, exhibit := range e.Found {
		result.Evidence = append(result.Evidence, exhibit.Evidence)
	}
	result.Why = fmt.Sprintf("citations read again at their source: %d", len(e.Found))
	if len(e.Missing) > 0 {
		result.Verdict, result.Why = verdict.Fail, e.Obstacle()
	}
	return result
}
