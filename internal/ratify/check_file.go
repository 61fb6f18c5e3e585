package ratify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/unicode/norm"

	"github.com/skeptic/skeptic/internal/gitrepo"
	"github.com/skeptic/skeptic/internal/reader"
	"github.com/skeptic/skeptic/internal/store"
	"github.com/skeptic/skeptic/internal/verdict"
)

func (c Checker) file(ctx context.Context, check verdict.Check) (verdict.CriterionResult, error) {
	path, view := relative(check.File), c.Work.View
	file, outside := c.Outside[path]
	if !outside {
		file = verdict.Evidence{Type: verdict.EvidenceQuote, Commit: view.Head.Hash, Path: path}
	}
	absent := verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: view.Head.Hash, Path: path}
	entry, _ := view.Tree.Lookup(path)
	exists, wanted := outside || view.Tree.Has(path), check.Exists == nil || *check.Exists
	switch {
	case !exists:
		return citing(found(passIf(!wanted), "there is no file %s", path), absent), nil
	case !wanted || check.Holds+check.Lacks+check.Schema+check.SHA256 == "":
		return citing(found(passIf(wanted), "%s exists", path), file), nil
	case !outside && !entry.Regular():
		return found(verdict.Fail, "%s is a folder, a link or a submodule, not a file", path), nil
	}
	content, err := Exhibit{Evidence: file}.content(ctx, c.Source)
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	results := checkContent(check, file, content)
	if check.Schema != "" {
		fits, err := c.fits(ctx, path, content, relative(check.Schema))
		if err != nil {
			return fits, err
		}
		results = append(results, citing(fits, file))
	}
	return combine(results), nil
}

func passIf(ok bool) verdict.Outcome {
	if ok {
		return verdict.Pass
	}
	return verdict.Fail
}

// combine gives the least favourable outcome of results, with the reasons for it.
func combine(results []verdict.CriterionResult) verdict.CriterionResult {
	var all verdict.CriterionResult
	var outcomes []verdict.Outcome
	for _, result := range results {
		outcomes = append(outcomes, result.Verdict)
	}
	all.Verdict = verdict.All(outcomes)
	var reasons []string
	for _, result := range results {
		if result.Verdict == all.Verdict {
			all, reasons = citing(all, result.Evidence...), append(reasons, result.Why)
			all.CouldNotRun = all.CouldNotRun || result.CouldNotRun
			if all.Reproduce == "" {
				all.Reproduce = result.Reproduce
			}
		}
	}
	all.Why = strings.Join(slices.Compact(reasons), "; ")
	return all
}

// checkContent compares texts whatever the file's encoding and line ends, and the
// checksum byte for byte.
func checkContent(check verdict.Check, file verdict.Evidence, content []byte) []verdict.CriterionResult {
	var results []verdict.CriterionResult
	text := canonical(string(reader.AsText(content)))
	look := func(sought string, wanted bool) {
		before, _, holds := strings.Cut(text, canonical(sought))
		cited, says := file, "lacks"
		switch {
		case holds:
			says, cited.Line = "holds", 1+strings.Count(before, "\n")
			cited.Quote = verdict.Clip(sought, 200)
		case file.Type == verdict.EvidenceQuote:
			cited.Type, cited.Quote = verdict.EvidenceAbsent, verdict.Clip(sought, 200)
		}
		results = append(results, citing(found(passIf(holds == wanted), "%s %s %q", file.Path, says, verdict.Clip(sought, 120)), cited))
	}
	if check.Holds != "" {
		look(check.Holds, true)
	}
	if check.Lacks != "" {
		look(check.Lacks, false)
	}
	if check.SHA256 != "" {
		sum := store.Hash(content)
		results = append(results, citing(found(passIf(strings.EqualFold(sum, check.SHA256)), "the SHA-256 of %s is %s", file.Path, sum), file))
	}
	return results
}

// canonical gives one spelling to line ends and to accented letters.
func canonical(text string) string { return norm.NFC.String(strings.ReplaceAll(text, "\r\n", "\n")) }

// fits validates a JSON document. The schema has no loader, so a reference to
// another document is never fetched.
func (c Checker) fits(ctx context.Context, path string, content []byte, schemaPath string) (verdict.CriterionResult, error) {
	text, err := c.schemaText(ctx, schemaPath)
	if errors.Is(err, gitrepo.ErrNotFound) {
		return found(verdict.Inconclusive, "the base has no schema %s; commit it there, or keep it beside the contract and list it under evidence", schemaPath), nil
	}
	if err != nil {
		return verdict.CriterionResult{}, err
	}
	schema, err := compileSchema(text)
	if err != nil {
		return found(verdict.Inconclusive, "the schema %s cannot be used: %v; it must be whole in one file, of draft 2020-12 or 7", schemaPath, err), nil
	}
	var document any
	if err := json.Unmarshal(reader.AsText(content), &document); err != nil {
		return found(verdict.Fail, "%s is not JSON: %v", path, err), nil
	}
	if err := schema.Validate(document); err != nil {
		return found(verdict.Fail, "%s does not fit %s: %v", path, schemaPath, err), nil
	}
	return found(verdict.Pass, "%s fits %s", path, schemaPath), nil
}

// schemaText never takes the result's copy where there is a base: a schema is
// part of the standard that the result is held to.
func (c Checker) schemaText(ctx context.Context, path string) ([]byte, error) {
	if file, ok := c.Outside[path]; ok {
		return Exhibit{Evidence: file}.content(ctx, c.Source)
	}
	if c.Work.Base == "" {
		return c.Work.Repo.File(ctx, c.Work.Commit, path)
	}
	return c.Work.Repo.File(ctx, c.Work.Base, path)
}

func compileSchema(text []byte) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(reader.AsText(text), &schema); err != nil {
		return nil, err
	}
	if schema.Schema != "" && !strings.Contains(schema.Schema, "/draft/2020-12/") && !strings.Contains(schema.Schema, "/draft-07/") {
		return nil, fmt.Errorf("it is written for %s", schema.Schema)
	}
	return schema.Resolve(nil)
}
