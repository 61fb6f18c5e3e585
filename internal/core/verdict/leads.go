package verdict

import (
	"fmt"
	"slices"
	"strings"
)

// Against returns the row of a fact that seems to contradict the issue.
func (r Record) Against() (Claim, bool) {
	if i := slices.IndexFunc(r.Claims, func(c Claim) bool { return c.Against }); i >= 0 {
		return r.Claims[i], true
	}
	return Claim{}, false
}

// LikelyFix returns the best of the commits that are strong leads.
func (r Record) LikelyFix() (CommitLead, bool) {
	if i := slices.IndexFunc(r.Commits, func(c CommitLead) bool { return c.Strong && c.Role != MayBreak }); i >= 0 {
		return r.Commits[i], true
	}
	return CommitLead{}, false
}

// followLead returns the step that the strongest lead calls for. It returns "" if
// there is none, or if a check or a skeptic has found something better to go on.
func (r Record) followLead(f Findings) string {
	core, _ := f.Core()
	if r.Verdict != NeedsEvidence || r.Demoted != nil || core.Decided() || r.SymptomHolds() || r.Model != "" && core.Needs != "" {
		return ""
	}
	if fact, ok := r.Against(); ok {
		return fmt.Sprintf("In the repository, %s. Ask the reporter whether that settles it.", fact.How)
	}
	if fix, ok := r.LikelyFix(); ok {
		did := "fixed"
		if f.Type != Bug {
			did = "settled"
		}
		return fmt.Sprintf("See whether commit %s %s it: “%s”.", Short(fix.Commit), did, fix.Subject)
	}
	if r.Model != "" || f.Type != Bug || core.Needs != "" || len(r.Leads) == 0 {
		return ""
	}
	var paths []string
	for _, lead := range r.Leads[:min(len(r.Leads), 3)] {
		paths = append(paths, lead.Path)
	}
	return "Look for the cause in " + strings.Join(paths, ", ") + "."
}
