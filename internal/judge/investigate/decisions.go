package investigate

import (
	"context"
	"regexp"
	"strings"
	"unicode"

	"github.com/skeptic/skeptic/internal/core/protocol"
	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/evidence/search"
	"github.com/skeptic/skeptic/internal/judge/reader"
)

const (
	searchTurns = 4
	// crashTurns is one round of searches, since a crash is rarely on purpose.
	crashTurns   = 1
	maxDecisions = 4
)

type decisionsAnswer struct {
	Decisions []decisionAnswer `json:"decisions" jsonschema:"empty if there is no such record"`
}

type decisionAnswer struct {
	Summary  string            `json:"summary"      jsonschema:"what was decided"`
	Reason   string            `json:"reason"       jsonschema:"the record's own words that say why, copied exactly from what evidence quotes"`
	Holds    bool              `json:"reason_holds"`
	NewFact  string            `json:"new_fact"     jsonschema:"what the issue brings that the record did not weigh; empty if nothing"`
	Claims   []int             `json:"symptoms"     jsonschema:"numbers of the symptoms that it accounts for"`
	Evidence []reader.Citation `json:"evidence"`
}

type decisionsValues struct {
	Table    protocol.Table
	Passages []search.Passage
}

// Decisions looks for a record that what the issue reports is on purpose,
// starting from passages.
func (v Investigator) Decisions(ctx context.Context, table protocol.Table, passages []search.Passage) (reader.Result[[]verdict.Decision], error) {
	return ask(ctx, v, "decisions", decisionsValues{table, passages}, reader.Job[decisionsAnswer, []verdict.Decision]{
		Tools: v.tools(), Turns: decisionTurns(table, passages), Accept: v.acceptDecisions,
	})
}

var crashWords = regexp.MustCompile(`(?i)\b(crash|panic|segfault|segmentation fault|sig(segv|abrt|bus)|data race|deadlock|use.after.free|double free|(heap|stack|buffer) overflow|memory leak)`)

// decisionTurns shortens the search if the symptom is a crash and code found no
// passage about it. It never skips the search, since a project may panic on purpose.
func decisionTurns(table protocol.Table, passages []search.Passage) int {
	if len(passages) == 0 && table.Type == verdict.Bug && crashWords.MatchString(table.CoreSymptom) {
		return crashTurns
	}
	return searchTurns
}

func (v Investigator) acceptDecisions(ctx context.Context, answer decisionsAnswer) ([]verdict.Decision, []string, error) {
	var decisions []verdict.Decision
	var objections []string
	for _, given := range answer.Decisions[:min(len(answer.Decisions), maxDecisions)] {
		held, dropped, err := reader.Verify(ctx, v.Source, given.Evidence)
		if err != nil {
			return nil, nil, err
		}
		objections = append(objections, dropped...)
		if v.recordedWords(held) == "" {
			objections = append(objections, "A decision needs a quote of its record, from a file at the checked commit or from a commit's message.")
			continue
		}
		if len(dropped) > 0 {
			continue // or else any real line could support a decision that was made up
		}
		if !v.quotesReason(held, given.Reason) {
			objections = append(objections, "A decision's reason must be the record's own words, within what you quote of it. Leave out a record that gives no reason.")
			continue
		}
		decisions = append(decisions, verdict.Decision{
			Summary: verdict.Clip(given.Summary, maxLine), Reason: verdict.Clip(given.Reason, maxLine),
			Holds: given.Holds, NewFact: verdict.Clip(given.NewFact, maxLine),
			Claims: given.Claims[:min(len(given.Claims), verdict.MaxClaims)], Evidence: held,
		})
	}
	return decisions, objections, nil
}

// recordedWords joins what the citations quote from the checked commit and from
// commits' messages.
func (v Investigator) recordedWords(citations []verdict.Evidence) string {
	var words []string
	for _, e := range citations {
		if e.Type == verdict.EvidenceCommit || e.Type == verdict.EvidenceQuote && e.Commit == v.Commit() {
			words = append(words, e.Quote)
		}
	}
	return verdict.Fold(strings.Join(words, " "))
}

// quotesReason reports whether the citations quote reason, as clipped for a verdict.
// The skeptics judge whether those words really are a reason.
func (v Investigator) quotesReason(citations []verdict.Evidence, reason string) bool {
	const shortest = 10
	reason = onlyWords(verdict.Clip(reason, maxLine))
	return len(reason) >= shortest && strings.Contains(onlyWords(v.recordedWords(citations)), reason)
}

// onlyWords drops punctuation, such as the marks between the lines of a comment.
func onlyWords(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ")
}
