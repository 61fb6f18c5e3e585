package checks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/storekey"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/cite"
	"github.com/skeptic/skeptic/internal/judge/contractfile"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

// maxImageBytes limits the images together, since every request carries them all.
const maxImageBytes = 20 << 20

// Exhibit is one piece of cited evidence that code has found at its source. The
// skeptics' prompt and tools use the same word.
type Exhibit struct {
	verdict.Evidence
	// LastLine ends a range of lines.
	LastLine int `json:"last_line,omitempty"`
	// Base is set when the exhibit is the whole change from Base to Commit.
	Base string `json:"base,omitempty"`
	// Image is the media type of an exhibit that is a picture.
	Image string `json:"image,omitempty"`
}

// String says where the exhibit is, for a skeptic to reopen it.
func (e Exhibit) String() string {
	file := (e.Type == verdict.EvidenceQuote || e.Type == verdict.EvidenceFile) && e.Quote == ""
	switch {
	case e.Base != "":
		return fmt.Sprintf("the change from %.10s to %.10s", e.Base, e.Commit)
	case e.Image != "":
		return "the attached image " + e.Path
	case file && e.Line == 0:
		return "the file " + e.Path
	case file:
		return fmt.Sprintf("%s, lines %d-%d", e.Path, e.Line, e.LastLine)
	}
	return e.Evidence.String()
}

// Content returns the whole file that an exhibit is in.
func (e Exhibit) Content(ctx context.Context, source cite.Source) ([]byte, error) {
	if e.Type == verdict.EvidenceFile {
		return source.Stored(ctx, storekey.File(e.SHA256))
	}
	return source.View.Repo.File(ctx, e.Commit, e.Path)
}

// Exhibits is the cited evidence of a contract.
type Exhibits struct {
	Found []Exhibit `json:"found"`
	// Missing says why each other piece was not found.
	Missing []string `json:"missing,omitempty"`
}

// OpenExhibits looks for all cited evidence at its source. That is the citations,
// the files that the contract names, and the change from the base if there is one.
// Source must read work.View. A file from outside git must be among the citations.
func OpenExhibits(ctx context.Context, work Work, source cite.Source, citations []verdict.Evidence, files []string) (Exhibits, error) {
	var exhibits Exhibits
	for _, citation := range citations {
		checked, err := source.Verify(ctx, work.InView(citation))
		if err != nil {
			return Exhibits{}, err
		}
		if checked.Evidence = work.InRepo(checked.Evidence); checked.Standing == verdict.Holds {
			exhibits.Found = append(exhibits.Found, Exhibit{Evidence: checked.Evidence})
		} else {
			exhibits.Missing = append(exhibits.Missing, fmt.Sprintf("%s: %s", checked.Evidence, checked.Why))
		}
	}
	if err := exhibits.openFiles(ctx, work, source, files); err != nil {
		return Exhibits{}, err
	}
	if len(work.Changed) > 0 {
		exhibits.Found = append(exhibits.Found, Exhibit{Evidence: verdict.Evidence{Type: verdict.EvidenceCommit, Commit: work.Commit}, Base: work.fork})
	}
	return exhibits, nil
}

func (e *Exhibits) openFiles(ctx context.Context, work Work, source cite.Source, references []string) error {
	if len(references) == 0 {
		return nil
	}
	committed, err := filesAt(ctx, source.View.Repo, source.View.Head.Hash)
	if err != nil {
		return err
	}
	outside, imageBytes := e.Outside(), 0
	for _, reference := range references {
		path, first, last := contractfile.SplitRange(reference)
		exhibit := Exhibit{Evidence: verdict.Evidence{Type: verdict.EvidenceQuote, Commit: source.View.Head.Hash, Path: path}}
		if file, ok := outside[path]; ok {
			// The reference says which part of the file is meant.
			e.Found = slices.DeleteFunc(e.Found, func(x Exhibit) bool { return x.Stored() && x.Path == path && x.Line == 0 })
			exhibit.Evidence = file
		} else if target, err := committed.follow(ctx, path); err == nil {
			exhibit.Path = target
		}
		content, err := exhibit.Content(ctx, source)
		exhibit.Evidence, exhibit.Line, exhibit.LastLine = work.InRepo(exhibit.Evidence), first, last
		if kind := http.DetectContentType(content); slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
			exhibit.Image, imageBytes = kind, imageBytes+len(content)
		}
		var missing string
		switch lines := len(gitrepo.Lines(textfile.Decode(content))); {
		case gitrepo.Unreadable(err):
			missing = err.Error()
		case errors.Is(err, gitrepo.ErrNotFound):
			missing = "there is no such file at " + verdict.Short(exhibit.Commit) + " or beside the contract"
		case err != nil:
			return err
		case last > lines:
			missing = fmt.Sprintf("the file has only %d lines", lines)
		case exhibit.Image != "" && imageBytes > maxImageBytes:
			missing = fmt.Sprintf("the images are over the limit of %d MiB together", maxImageBytes>>20)
		default:
			e.Found = append(e.Found, exhibit)
			continue
		}
		e.Missing = append(e.Missing, reference+": "+missing)
	}
	return nil
}

// Outside returns the files from outside git, by path.
func (e Exhibits) Outside() map[string]verdict.Evidence {
	files := map[string]verdict.Evidence{}
	for _, exhibit := range e.Found {
		if exhibit.Type == verdict.EvidenceFile {
			files[exhibit.Path] = verdict.Evidence{Type: exhibit.Type, Path: exhibit.Path, SHA256: exhibit.SHA256, InWorkTree: exhibit.InWorkTree}
		}
	}
	return files
}

// Obstacle says why no skeptic can judge on these exhibits, or is empty.
func (e Exhibits) Obstacle() string {
	switch {
	case len(e.Missing) > 0:
		return "cited evidence is missing: " + verdict.Clip(strings.Join(e.Missing, "; "), 1000)
	case len(e.Found) == 0:
		return "the contract cites no evidence, and the result changes nothing from a base; list some under evidence, or give an older base"
	}
	return ""
}

// CheckCitations settles a criterion whose check is that the citations hold. Only
// a result that abstains, and so asserts nothing, may pass with none.
func (e Exhibits) CheckCitations(c verdict.Criterion, abstains bool) verdict.CriterionResult {
	result := verdict.CriterionResult{ID: c.ID, Must: c.Must, Verdict: verdict.Pass, Basis: verdict.ByCheck}
	for _, exhibit := range e.Found {
		if exhibit.Base == "" {
			result.Evidence = append(result.Evidence, exhibit.Evidence)
		}
	}
	result.Why = fmt.Sprintf("citations read again at their source: %d", len(result.Evidence))
	switch {
	case len(e.Missing) > 0:
		result.Verdict, result.Why = verdict.Fail, e.Obstacle()
	case len(result.Evidence) == 0 && !abstains:
		result.Verdict, result.Why = verdict.Inconclusive, "there is no citation to read again"
	}
	return result
}

// Stored reports whether the store keeps the exhibit, and git does not.
func (e Exhibit) Stored() bool {
	return e.Type == verdict.EvidenceFile || e.Type == verdict.EvidenceRun
}

// Openable reports whether the open tool shows the exhibit.
func (e Exhibit) Openable() bool { return e.Stored() && e.Image == "" }
