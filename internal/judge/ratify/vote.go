package ratify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/judge/checks"
	"github.com/skeptic/skeptic/internal/judge/reader"
	"github.com/skeptic/skeptic/internal/platform/secret"
	"github.com/skeptic/skeptic/internal/platform/textfile"
)

func (s *skepticState) accept(ctx context.Context, criteria []verdict.Criterion, answer ballot) (verdict.Opinion, []string, error) {
	var opinion verdict.Opinion
	var objections []string
	if s.suggests(answer.suggested) {
		opinion.Reclassification = verdict.Clip(answer.suggested, 100)
	}
	for _, criterion := range criteria {
		for _, lens := range s.Lens.Lenses() {
			given, ok := s.findVote(answer.votes, criterion.ID, lens)
			if !ok {
				objections = append(objections, fmt.Sprintf("There is no valid vote on %q through the lens %s.", criterion.ID, lens))
				continue
			}
			if given.Verdict == verdict.Pass && len(given.Evidence) == 0 {
				given.Evidence = citedForPass(answer.votes, criterion.ID)
			}
			vote, wrong, err := s.acceptVote(ctx, criterion, given)
			if err != nil {
				return opinion, nil, err
			}
			if opinion.Reclassification == "" && s.suggests(string(vote.WouldBe)) {
				opinion.Reclassification = string(vote.WouldBe)
			}
			vote.Criterion, vote.Lens = criterion.ID, lens
			opinion.Votes, objections = append(opinion.Votes, vote), append(objections, wrong...)
		}
	}
	s.remindedToProbe = true
	slices.Sort(objections)
	return opinion, slices.Compact(objections), nil
}

// citedForPass returns the citations of the first PASS on a criterion that has any. A
// skeptic with several lenses need not repeat them.
func citedForPass(votes []draftVote, criterion string) []reader.Citation {
	for _, vote := range votes {
		if vote.Criterion == criterion && vote.Verdict == verdict.Pass && len(vote.Evidence) > 0 {
			return vote.Evidence
		}
	}
	return nil
}

// suggests reports whether state may be suggested in place of the one proposed.
func (s Skeptic) suggests(state string) bool {
	return state != "" && state != s.Contract.ProposedState && slices.Contains(s.Contract.States, state)
}

// findVote returns the least favourable vote cast on a criterion through a lens.
// A skeptic with one lens need not name it.
func (s Skeptic) findVote(votes []draftVote, criterion string, lens verdict.Lens) (draftVote, bool) {
	for _, outcome := range []verdict.Outcome{verdict.Fail, verdict.Inconclusive, verdict.Pass} {
		for _, vote := range votes {
			if vote.Verdict == outcome && vote.Criterion == criterion && (vote.Lens == lens || s.Lens != verdict.AllLenses) {
				return vote, true
			}
		}
	}
	return draftVote{}, false
}

const passRule = "Read or diff some of the cited evidence, and cite code that a tool showed you; the task's text does not count as shown."

func (s *skepticState) acceptVote(ctx context.Context, criterion verdict.Criterion, given draftVote) (verdict.Vote, []string, error) {
	citations := slices.DeleteFunc(slices.Clone(given.Evidence), func(c reader.Citation) bool { return s.quotesStored(ctx, c) || s.toolset.Withholds(c.Path) })
	held, objections, err := reader.Verify(ctx, s.Source, citations)
	if err != nil {
		return verdict.Vote{}, nil, err
	}
	vote := verdict.Vote{Verdict: given.Verdict, Why: verdict.Clip(given.Why, checks.MaxWhy), Evidence: held}
	switch vote.Verdict {
	case verdict.Fail:
		if vote.Reproduce = verdict.Clip(given.Reproduce, checks.MaxWhy); vote.Reproduce == "" {
			objections = append(objections, "A FAIL needs the exact step that shows the hole.")
		}
		if s.JudgesDraft() {
			objections = append(objections, s.addWouldBe(&vote, given)...)
		}
		if s.MayProbe() {
			wrong, err := s.weighProbe(ctx, criterion, &vote, given)
			if err != nil {
				return verdict.Vote{}, nil, err
			}
			objections = append(objections, wrong...)
		}
	case verdict.Pass:
		vote.Evidence = s.shown(held)
		lacks, err := s.passLacks(ctx, criterion, vote.Evidence)
		if err != nil {
			return verdict.Vote{}, nil, err
		}
		if len(objections) > 0 {
			lacks = "it rests on a citation that does not hold"
		}
		if lacks != "" {
			objections = append(objections, fmt.Sprintf("A PASS does not stand: %s. %s", lacks, passRule))
			vote.Verdict, vote.Reason, vote.Why = verdict.Inconclusive, verdict.PassRejected, "the skeptic's PASS does not stand: "+lacks
		}
	}
	for i, e := range vote.Evidence {
		vote.Evidence[i] = s.Work.InRepo(e)
	}
	return vote, objections, nil
}

// addWouldBe records what verdict a hole leads to, and objects if the hole does not bear
// on the draft. The vote stays a FAIL either way: only the skeptic may withdraw it.
func (s Skeptic) addWouldBe(vote *verdict.Vote, given draftVote) (objections []string) {
	if !slices.Contains(verdict.Verdicts(), given.WouldBe) {
		return []string{"A FAIL needs would_be: the verdict that follows if the hole is real."}
	}
	vote.WouldBe = given.WouldBe
	if instead := verdict.Clip(given.Instead, 60); instead != "" {
		naming := " It names " + instead + " instead."
		vote.Why = verdict.Clip(vote.Why, checks.MaxWhy-len(naming)) + naming
	} else if string(given.WouldBe) == s.Contract.ProposedState {
		return []string{"A FAIL has the draft's own verdict as would_be. If the hole leaves that verdict as it is, it is none: vote PASS, with the remark in why. " +
			"If it leaves the verdict unproven, keep the FAIL with needs-evidence. If another commit or original is the right one, name it in instead."}
	}
	return nil
}

// quotesStored reports whether a citation truly quotes a file from outside git.
// Such a citation adds nothing, since code records what was opened.
func (s *skepticState) quotesStored(ctx context.Context, c reader.Citation) bool {
	return slices.ContainsFunc(s.Exhibits, func(e checks.Exhibit) bool {
		if e.Type != verdict.EvidenceFile || e.Path != c.Path || c.Type == verdict.EvidenceAbsent {
			return false
		}
		content, err := e.Content(ctx, s.Source)
		return err == nil && strings.Contains(verdict.Fold(string(textfile.Decode(content))), verdict.Fold(secret.Before(c.Quote)))
	})
}

// shown drops the citations that no tool showed to the skeptic. It adds the stored
// exhibits that the skeptic opened, and the commands that it ran.
func (s *skepticState) shown(cited []verdict.Evidence) []verdict.Evidence {
	log := &s.toolset.ReadLog
	cited = slices.DeleteFunc(cited, func(e verdict.Evidence) bool {
		// The issue's thread is in the task, so it needs no tool.
		return e.Type != verdict.EvidenceIssue && !log.Reopened(e, 0)
	})
	for _, exhibit := range s.Exhibits {
		if exhibit.Stored() && log.Reopened(exhibit.Evidence, exhibit.LastLine) {
			cited = verdict.AppendNew(cited, exhibit.Evidence)
		}
	}
	return verdict.AppendNew(cited, s.runs...)
}

// passLacks says why a PASS does not count as checked at the source, or returns "".
func (s *skepticState) passLacks(ctx context.Context, criterion verdict.Criterion, shown []verdict.Evidence) (string, error) {
	if !slices.ContainsFunc(s.Exhibits, s.reopened) {
		return "none of the cited evidence was reopened with a tool", nil
	}
	lacks := "it cites nothing that was read in the ground truth"
	for _, e := range shown {
		if !s.isGroundTruth(e) {
			continue
		}
		if own, err := quotesExecutor(ctx, s.Work, criterion, e); err != nil || !own {
			return "", err
		}
		lacks = "it cites only comments or prose that the result wrote, and none of the code that they speak of"
	}
	return lacks, nil
}

// reopened reports whether the skeptic read an exhibit. If the exhibit is the whole
// change, reading any changed file counts.
func (s *skepticState) reopened(e checks.Exhibit) bool {
	log := &s.toolset.ReadLog
	return log.Reopened(e.Evidence, e.LastLine) || e.Base != "" && slices.ContainsFunc(s.Work.Changed, func(path string) bool {
		return log.Reopened(verdict.Evidence{Type: verdict.EvidenceQuote, Commit: e.Commit, Path: path}, 0)
	})
}

var logFile = regexp.MustCompile(`(?i)\.(log|out)$|(^|/)logs?/[^/]*\.(txt|jsonl?)$`)

// isGroundTruth reports whether a citation is independent of the executor's own
// records. A file from outside git is not, nor is a log that the result commits.
// The log of a run is, because the sandbox wrote it.
func (s *skepticState) isGroundTruth(e verdict.Evidence) bool {
	return e.Type != verdict.EvidenceFile && (!logFile.MatchString(e.Path) || !slices.Contains(s.Work.Changed, e.Path))
}
