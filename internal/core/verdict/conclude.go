package verdict

import (
	"cmp"
	"slices"
)

// Conclude returns r with final as its verdict. Demoted is the earlier draft
// that did not pass, if there was one.
func (r Record) Conclude(f Findings, final Draft, ratification Ratification, demoted *Demotion) Record {
	r.Verdict, r.Basis, r.FixedBy, r.Original = final.Verdict, final.Basis, final.FixedBy, final.Original
	r.Ratification, r.Demoted, r.Next = ratification, demoted, f.Next(final, demoted)
	r.Request, r.PartlyFixedBy = f.request(final.Verdict), nil
	if final.Verdict == Confirmed || r.Request != nil && r.Request.State == PartlyImplemented {
		r.PartlyFixedBy = f.PartFix()
	}
	if final.Original != nil {
		r.DuplicateOf = &final.Original.Issue
	} else if final.Verdict == Confirmed && demoted == nil {
		r.Original = f.Original // worth naming, although the issue was not dismissed
	}
	if core, ok := f.Core(); ok && r.Layer2.State != Layer2Ran && !slices.ContainsFunc(f.Claims, Claim.Decided) {
		r.Blocked = cmp.Or(core.How, "nothing in the issue can be looked up")
	}
	// Only a symptom can change the verdict, so only that is worth a run.
	if r.Layer2.State == Layer2NotNeeded && r.Verdict == NeedsEvidence && f.Type == Bug {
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
