package verdict

import (
	"cmp"
	"fmt"
	"slices"
)

// Conclude returns r with final as its verdict. Demoted is the earlier draft
// that did not pass, if there was one.
func (r Record) Conclude(f Findings, final Draft, ratification Ratification, demoted *Demotion) Record {
	r.Verdict, r.Basis, r.FixedBy, r.Original = final.Verdict, final.Basis, final.FixedBy, final.Original
	r.Ratification, r.Demoted, r.Next = ratification, demoted, f.Next(final, demoted)
	if final.Original != nil {
		r.DuplicateOf = &final.Original.Issue
	} else if final.Verdict == Confirmed && demoted == nil {
		r.Original = f.Original // worth naming, although the issue was not dismissed
	}
	if core, ok := f.Core(); ok && r.Layer2.State != Layer2Ran && !slices.ContainsFunc(f.Claims, Claim.Decided) {
		r.Blocked = cmp.Or(core.How, "nothing in the issue can be looked up")
	}
	// Only a symptom can change the verdict, so only that is worth a run.
	if r.Layer2.State == Layer2NotNeeded && r.Verdict == NeedsEvidence {
		for _, c := range f.Claims {
			if c.Symptom && c.Runnable() && (!c.Decided() || c.Core && demoted != nil) {
				r.Layer2.State, r.Layer2.Claims = Layer2Needed, append(r.Layer2.Claims, c.N)
			}
		}
	}
	return r
}

// Provisional returns r as it stands while its plan waits at the gate. Its verdict
// is not ratified, and never dismisses the report.
func (r Record) Provisional(f Findings) Record {
	f.Unrun = true
	r = r.Conclude(f, f.Decide(), Ratification{}, nil)
	r.Next = "Read the plan, then answer with `skeptic approve " + r.Run + "` or `skeptic deny " + r.Run + "`."
	return r
}

// Next returns the one thing for a maintainer to do about a verdict, or what
// would decide the issue.
func (f Findings) Next(final Draft, demoted *Demotion) string {
	switch final.Verdict {
	case Duplicate:
		return fmt.Sprintf("Close it as a duplicate of #%d.", final.Original.Issue)
	case AlreadyFixed:
		if final.FixedBy.Release == "" {
			return fmt.Sprintf("Close it as fixed by %s, which is in no release yet.", Short(final.FixedBy.Commit))
		}
		return fmt.Sprintf("Close it as fixed, and ask the reporter to move to %s or later.", final.FixedBy.Release)
	case ByDesign:
		return "Close it with a link to the decision, or reopen that decision."
	case Confirmed:
		return "Keep it open and schedule a fix" + place(", starting at ", final.Evidence) + "."
	case NotReproduced:
		return "Show the reporter what was checked, and close it unless they bring a case that differs."
	}
	return f.whatWouldDecide(demoted)
}

func (f Findings) whatWouldDecide(demoted *Demotion) string {
	if demoted != nil {
		if len(demoted.Holes) == 0 {
			return fmt.Sprintf("Check the draft (%s) yourself: it was not ratified.", demoted.Draft)
		}
		hole := demoted.Holes[0]
		return fmt.Sprintf("Settle what kept the draft (%s) from passing: %s", demoted.Draft, cmp.Or(hole.Reproduce, hole.What))
	}
	switch f.Type {
	case Feature:
		return "This is a feature request, not a bug report: decide whether the project wants it."
	case Question:
		return "This is a question, not a bug report: answer it, or move it to where questions go."
	}
	core, _ := f.Core()
	switch live := f.symptoms(True); {
	case !core.Decided():
		return cmp.Or(core.Needs, "Ask the reporter for the version, the exact steps, and the output as text.")
	case len(live) > 0:
		return fmt.Sprintf("Keep it open for symptom #%d, which holds although the core symptom does not.", live[0].N)
	case f.Newer:
		return "The reported version is newer than this commit: fetch, and verify again with --at that version or later."
	}
	return fmt.Sprintf("The core symptom does not hold here, but %s: check that before closing.", f.Withheld())
}

func place(lead string, evidence []Evidence) string {
	for _, e := range evidence {
		if e.Type == EvidenceQuote {
			return fmt.Sprintf("%s%s:%d", lead, e.Path, e.Line)
		}
	}
	return ""
}
