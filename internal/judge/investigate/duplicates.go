package investigate

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/intake"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

// maxCandidates is how many similar issues a model is shown.
const maxCandidates = 6

// Candidate is an older issue that may be the original.
type Candidate struct {
	Issue  verdict.Issue
	Report intake.Report
	// Opening is the start of its thread.
	Opening string
}

var (
	duplicateLabel   = regexp.MustCompile(`(?i)\bdup(licate|e)d?\b`)
	staleLabel       = regexp.MustCompile(`(?i)\b(stale|rotten|inactive|no.activity)\b`)
	duplicateComment = regexp.MustCompile(`(?im)^\W*(closing as (a )?)?duplicate of (\S*#\d|https?://)`)
	staleComment     = regexp.MustCompile(`(?i)\bclos(ed|ing)\b.{0,120}\b(stale|stalled|inactivity|no (recent )?activity)\b`)
)

// canBeOriginal reports whether older may be named as the original of issue. It
// must be older, not be a duplicate itself, and not have been closed as stale. A
// closed issue must also have its whole thread, which shows why it was closed.
func canBeOriginal(older, issue verdict.Issue) bool {
	if !older.OlderThan(issue) || older.Number == issue.Number ||
		older.StateReason == "duplicate" || slices.ContainsFunc(older.Labels, duplicateLabel.MatchString) {
		return false
	}
	if older.State != "closed" {
		return true
	}
	return !older.Partial && !slices.ContainsFunc(older.Labels, staleLabel.MatchString) &&
		!slices.ContainsFunc(intake.WithoutVerdicts(older).Comments, func(c verdict.Comment) bool {
			return duplicateComment.MatchString(c.Body) || staleComment.MatchString(c.Body)
		})
}

type duplicateAnswer struct {
	Original int               `json:"original"           jsonschema:"its number, or 0 for none"`
	Shared   string            `json:"shared,omitempty"   jsonschema:"one sentence: the symptom or cause that both have"`
	Claims   []int             `json:"symptoms,omitempty" jsonschema:"numbers of the other symptoms that the original covers too"`
	Fixed    bool              `json:"fixed,omitempty"    jsonschema:"the original was closed because it was fixed"`
	Ruling   string            `json:"ruling,omitempty"   jsonschema:"a maintainer's ruling there, copied exactly"`
	Evidence []reader.Citation `json:"evidence,omitempty"`
}

type duplicateValues struct {
	CoreSymptom string
	Symptoms    []verdict.Claim
	Candidates  []Candidate
}

// Original asks which candidate, if any, the issue repeats.
func (v Investigator) Original(ctx context.Context, coreSymptom string, symptoms []verdict.Claim, candidates []Candidate) (reader.Result[*verdict.Original], error) {
	issues := map[int]intake.Report{}
	maps.Copy(issues, v.Source.Issues)
	for i, c := range candidates {
		issues[c.Issue.Number] = c.Report
		candidates[i].Opening, _ = c.Report.Thread(min(v.Session.MaxThreadBytes()/len(candidates), 2000))
	}
	v.Source.Issues = issues
	toolset := reader.NewToolset(v.Source, v.Session)
	return ask(ctx, v, "duplicates", duplicateValues{coreSymptom, symptoms, candidates}, reader.Job[duplicateAnswer, *verdict.Original]{
		Tools: append(toolset.Tools(), toolset.IssueTool()), Turns: searchTurns,
		Accept: func(ctx context.Context, answer duplicateAnswer) (*verdict.Original, []string, error) {
			return v.acceptOriginal(ctx, answer, candidates)
		},
	})
}

func (v Investigator) acceptOriginal(ctx context.Context, answer duplicateAnswer, candidates []Candidate) (*verdict.Original, []string, error) {
	// If the original was fixed, this issue is fixed too or is a regression.
	if answer.Original == 0 || answer.Fixed {
		return nil, nil, nil
	}
	i := slices.IndexFunc(candidates, func(c Candidate) bool { return c.Issue.Number == answer.Original })
	if i < 0 {
		return nil, []string{fmt.Sprintf("Issue #%d is not among the candidates.", answer.Original)}, nil
	}
	held, objections, err := reader.Verify(ctx, v.Source, answer.Evidence)
	if err != nil {
		return nil, nil, err
	}
	held = slices.DeleteFunc(held, func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceIssue && e.Issue != answer.Original })
	if !slices.ContainsFunc(held, func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceIssue }) {
		return nil, append(objections, fmt.Sprintf("Cite the words of issue #%d that state its symptom.", answer.Original)), nil
	}
	found := candidates[i]
	original := &verdict.Original{
		Issue: answer.Original, Title: verdict.Clip(found.Report.Title, maxLine), State: found.Issue.State,
		Shared: verdict.Clip(answer.Shared, maxSentence), Claims: answer.Claims[:min(len(answer.Claims), verdict.MaxClaims)], Evidence: held,
	}
	if maintainersOnly(found.Report).Says(answer.Ruling) {
		original.Ruling = verdict.Clip(answer.Ruling, maxLine)
	}
	return original, objections, nil
}

func maintainersOnly(report intake.Report) intake.Report {
	return intake.Report{Parts: slices.DeleteFunc(slices.Clone(report.Parts), func(p intake.Part) bool { return !intake.Maintains(p.Association) })}
}

// Candidates returns the first few of the similar issues that can be the original
// of issue. It calls read only for as many as it needs.
func Candidates(issue verdict.Issue, similar []verdict.Similar, read func(number int) (verdict.Issue, error)) ([]verdict.Issue, error) {
	var candidates []verdict.Issue
	for _, s := range similar {
		if len(candidates) == maxCandidates {
			break
		}
		older, err := read(s.Issue)
		if err != nil {
			return nil, err
		}
		if canBeOriginal(older, issue) {
			candidates = append(candidates, older)
		}
	}
	return candidates, nil
}
