package verdict

import (
	"cmp"
	"fmt"
)

// Next returns the one thing for a maintainer to do about a verdict, or what
// would decide the issue.
func (f Findings) Next(final Draft, demoted *Demotion) string {
	switch final.Verdict {
	case Duplicate:
		return fmt.Sprintf("Close it as a duplicate of #%d.", final.Original.Issue)
	case AlreadyFixed:
		return f.closeAsDone(*final.FixedBy)
	case ByDesign:
		return "Close it with a link to the decision, or reopen that decision."
	case Confirmed:
		if fix := f.PartFix(); fix != nil {
			return fmt.Sprintf("Keep it open for what %s did not fix%s: %s", Short(fix.Commit), f.place(", starting at ", final.Evidence), f.Remains())
		}
		return "Keep it open and schedule a fix" + f.place(", starting at ", final.Evidence) + "."
	case NotReproduced:
		if f.Type == Feature {
			return "Show the reporter how it is done" + f.place(", at ", final.Evidence) + ", and close it unless that falls short."
		}
		return "Show the reporter what was checked, and close it unless they bring a case that differs."
	}
	if _, open := f.Remaining(); demoted != nil && (f.Type == Bug || !open) {
		return demoted.next()
	}
	return f.whatWouldDecide()
}

// NextStep returns the record's Next, unless the issue is closed or the verdict is one
// that nobody should act on. It differs from Next only for a record of the first release.
func (r Record) NextStep() string {
	switch {
	case r.Layer2.State == Layer2Waiting:
	case r.Closed && r.Live():
		return "It is closed, but a symptom holds: see whether that was meant."
	case r.Closed && (r.Verdict != NeedsEvidence || r.CoreDecided()):
		return "Nothing: it is closed."
	case r.DismissedByCode():
		return "Verify it again before you close it: neither a skeptic nor a run is behind this verdict."
	}
	return r.Next
}

// Remains says in words what keeps the issue open.
func (f Findings) Remains() string {
	row, _ := f.Remaining()
	return cmp.Or(row.Remains, row.Text)
}

func (f Findings) closeAsDone(fix Fix) string {
	done := "fixed"
	if f.Type != Bug {
		done = "implemented"
	}
	switch {
	case fix.Removed:
		return fmt.Sprintf("Close it: %s removed the code that it is about.", Short(fix.Commit))
	case fix.Release == "":
		return fmt.Sprintf("Close it as %s by %s, which is in no release yet.", done, Short(fix.Commit))
	}
	return fmt.Sprintf("Close it as %s, and ask the reporter to move to %s or later.", done, fix.Release)
}

// next names the first hole of the last draft that skeptics judged.
func (d Demotion) next() string {
	draft, holes := d.Draft, d.Holes
	if d.Second != nil && len(d.Second.Holes) > 0 {
		draft, holes = d.Second.Draft, d.Second.Holes
	}
	if len(holes) == 0 {
		return fmt.Sprintf("Check the draft (%s) yourself: it was not ratified.", draft)
	}
	return fmt.Sprintf("Settle what kept the draft (%s) from passing: %s", draft, cmp.Or(holes[0].Reproduce, holes[0].What))
}

func (f Findings) whatWouldDecide() string {
	core, _ := f.Core()
	switch live := f.holding(); {
	case f.Type == Question && core.Decided() && core.Result != True:
		return fmt.Sprintf("Answer the question%s: %s", f.place(" from ", core.Evidence), core.How)
	case f.Type == Question:
		return "This is a question, not a bug report: answer it, or move it to where questions go."
	case f.Type == Feature && f.PartFix() != nil:
		return fmt.Sprintf("Decide whether the project wants what %s did not add: %s", Short(f.PartFix().Commit), f.Remains())
	case f.Type == Feature && f.coreIs(True):
		return "What it asks for cannot be done yet: decide whether the project wants it."
	case f.Type == Feature && !core.Decided():
		return "This is a feature request: see whether it can be done by now, and if not, whether the project wants it."
	case !core.Decided():
		return cmp.Or(core.Needs, "Ask the reporter for the version, the exact steps, and the output as text.")
	case len(live) > 0:
		return fmt.Sprintf("Keep it open for symptom #%d, which holds although the core symptom does not.", live[0].N)
	case f.Newer:
		return "The reported version is newer than this commit: fetch, and verify again with --at that version or later."
	}
	return fmt.Sprintf("The core symptom does not hold here, but %s: check that before closing.", f.Withheld())
}

// place names the first line that is cited at the checked commit.
func (f Findings) place(lead string, evidence []Evidence) string {
	for _, e := range evidence {
		if e.Type == EvidenceQuote && e.Commit == f.Commit {
			return fmt.Sprintf("%s%s:%d", lead, e.Path, e.Line)
		}
	}
	return ""
}
