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
	r.Ratification, r.Demoted = ratification, demoted
	r.Next = cmp.Or(r.followLead(f), f.Next(final, demoted))
	r.Next = r.NextStep()
	r.Request, r.PartlyFixedBy = f.request(final), nil
	if final.Verdict == Confirmed || r.Request != nil && r.Request.State == PartlyImplemented {
		r.PartlyFixedBy = f.PartFix()
	}
	if final.Original != nil {
		r.DuplicateOf = &final.Original.Issue
	} else if final.Verdict == Confirmed && demoted == nil {
		r.Original = f.Original // worth naming, although the issue was not dismissed
	}
	if _, ok := r.Against(); ok && r.Model == "" {
		return r // the issue is about a fact that code has read, so no run would help
	}
	if core, ok := f.Core(); ok && r.Layer2.State != Layer2Ran && !slices.ContainsFunc(f.Claims, Claim.Decided) {
		r.Blocked = cmp.Or(core.How, "nothing in the issue can be looked up")
	}
	if r.Layer2.State == Layer2NotNeeded && r.Verdict == NeedsEvidence && f.Type == Bug {
		r.Layer2 = r.Layer2.neededFor(f.Claims, demoted != nil)
	}
	return r
}

// neededFor lists the claims that a run could decide. Only a symptom can change the
// verdict, so only that is worth a run.
func (l Layer2) neededFor(claims []Claim, demoted bool) Layer2 {
	for _, c := range claims {
		if c.Symptom && c.Runnable() && (!c.Decided() || c.Core && demoted) {
			l.State, l.Claims = Layer2Needed, append(l.Claims, c.N)
		}
	}
	return l
}

// Provisional returns r as it stands while its plan waits at the gate. Its verdict
// is not ratified, and never dismisses the report.
func (r Record) Provisional(f Findings) Record {
	f.Unrun = true
	r = r.Conclude(f, f.Decide(), Ratification{}, nil)
	r.Next = fmt.Sprintf("Read the plan, then answer with `skeptic approve %s --plan %s` or `skeptic deny %[1]s`.", r.Run, r.Layer2.PlanDigest)
	return r
}
