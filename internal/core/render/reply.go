package render

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// maxPlaces is how many cited lines a comment links outside its table.
const maxPlaces = 3

// Reply is a verdict's parts as they are told to the reporter. Each string is Markdown, in
// which untrusted text is inert, and is empty where the verdict has no such part. The
// names are a public interface, since a config's templates use them.
type Reply struct {
	// Commit is the one that was checked.
	Commit string
	// Symptom is the core symptom, and Finding is the sentence that says how it was checked.
	Symptom, Finding string
	// Places links the lines that the verdict rests on.
	Places string
	// Fix is the commit that fixed all or a part, and Release is the first that holds it.
	// Remains says what a partial fix left.
	Fix, Release, Remains string
	// Original is a duplicate's, and Shared is what the two have in common.
	Original, Shared string
	// Decision is what the project decided, and Reason is why.
	Decision, Reason string
	// Questions ask for what is missing.
	Questions []string
	// Request is set for anything but a bug report, and Removed if the fix removed the code.
	Request, Removed bool
}

// ReplyOf returns the parts of a verdict.
func ReplyOf(r verdict.Record) Reply {
	src, needed := LinksOf(r), modelsNeeds(r)
	r.Claims = public(r, r.Claims)
	commit := func(hash string) markup.Phrase { return markup.Code(verdict.Short(hash)).To(src.CommitURL(hash)) }
	core, _ := verdict.Findings{Claims: r.Claims}.Core()
	reply := Reply{Commit: commit(r.Commit).Markdown(), Symptom: sentence(r.CoreSymptom), Finding: sentence(core.How), Request: r.Type != verdict.Bug}
	cited := core.Evidence
	if fix := cmp.Or(r.FixedBy, r.PartlyFixedBy); fix != nil {
		reply.Fix, reply.Release, reply.Removed = commit(fix.Commit).Markdown(), markup.Code(fix.Release).Markdown(), fix.Removed
	}
	if r.PartlyFixedBy != nil {
		reply.Remains = sentence(verdict.Findings{Type: r.Type, Claims: r.Claims}.Remains())
	}
	if r.DuplicateOf != nil {
		reply.Original, reply.Shared = markup.Own("#%d", *r.DuplicateOf).Markdown(), sentence(cmp.Or(r.Original, &verdict.Original{}).Shared)
	}
	if i := slices.IndexFunc(r.Decisions, verdict.Decision.Stands); i >= 0 && r.Verdict == verdict.ByDesign {
		reply.Decision, reply.Reason, cited = sentence(r.Decisions[i].Summary), sentence(r.Decisions[i].Reason), r.Decisions[i].Evidence
	}
	cited = subset.Of(cited, func(e verdict.Evidence) bool { return e.Type == verdict.EvidenceQuote && e.Commit == r.Commit })
	reply.Places = markup.Join(", ", markup.Each(cited[:min(len(cited), maxPlaces)], func(e verdict.Evidence) markup.Phrase {
		return markup.Code(place(e.Path, e.Line)).To(src.FileURL(e.Commit, e.Path, e.Line))
	})...).Markdown()
	if r.Conclusion() == verdict.Conclusion(verdict.NeedsEvidence) {
		for _, question := range questions(r, needed, commit) {
			reply.Questions = append(reply.Questions, question.Markdown())
		}
	}
	return reply
}

// public returns claims without what is for the maintainer alone, or may tell of their machine:
// what would decide a claim, a run's commands and output, and why a check could not be made.
func public(r verdict.Record, claims []verdict.Claim) []verdict.Claim {
	claims = slices.Clone(claims)
	for i, c := range claims {
		c.Needs, c.Evidence = "", slices.Clone(c.Evidence)
		ran := false
		for j, e := range c.Evidence {
			if e.Type == verdict.EvidenceRun {
				c.Evidence[j].Command, c.Evidence[j].Quote, ran = nil, "", true
			}
		}
		if !c.Decided() && !c.Against && (ran || r.Shortfall() != "" || r.Model == "" && len(c.Evidence) == 0) {
			c.How = "this was not settled"
		}
		claims[i] = c
	}
	return claims
}

// modelsNeeds returns what a model said would decide the core symptom, or "". In a run that
// was incomplete or could run code, that text may be skeptic's own.
func modelsNeeds(r verdict.Record) string {
	core, _ := verdict.Findings{Claims: r.Claims}.Core()
	if r.Model == "" || r.Shortfall() != "" || r.Layers == verdict.StaticScratch || core.Decided() {
		return ""
	}
	return core.Needs
}

// sentence ends untrusted text with a full stop, unless it has an end.
func sentence(text string) string {
	if strings.HasSuffix(text, "?") || strings.HasSuffix(text, "…") {
		return markup.Prose(text).Markdown()
	}
	return markup.Around("", markup.Prose(Unpunctuated(text)), ".").Markdown()
}

// questions prefers what a check asked of the reporter, and then the leads that they can settle.
func questions(r verdict.Record, needed string, commit func(string) markup.Phrase) []markup.Phrase {
	var asks []string
	for _, c := range r.Claims {
		if !c.Decided() && c.Ask != "" && !slices.Contains(asks, c.Ask) {
			asks = append(asks, c.Ask)
		}
	}
	fact, against := r.Against()
	fix, likely := r.LikelyFix()
	switch {
	case len(asks) > 0:
		return markup.Each(asks, markup.Prose)
	case needed != "":
		return []markup.Phrase{markup.Around("What would decide it: ", markup.Prose(Unpunctuated(needed)), ".")}
	case against:
		return []markup.Phrase{markup.Around("In the repository, ", markup.Prose(Unpunctuated(fact.How)), ". Does that settle it? If not, what do you still see, and where?")}
	case likely && !r.SymptomHolds():
		return []markup.Phrase{markup.Concat(markup.Around("Commit ", commit(fix.Commit), ""), markup.Around(" (“", markup.Prose(fix.Subject), "”)"),
			markup.Own(" may have dealt with this. Could you try the latest code, and say whether it has?"))}
	case r.Type != verdict.Bug:
		return nil
	}
	// Code cannot tell what the report lacks, but knows that no one has tried it on this commit.
	return []markup.Phrase{markup.Own("Does this still happen with the latest code? Please say which version you tried, and add the steps and the output as text if they are not above.")}
}

// LinkedTable returns the rows that bear on a verdict as a Markdown table with
// permalinks, within the size of [ClaimTable]. It is empty with no such row.
func LinkedTable(r verdict.Record) string {
	shown, _ := ShownClaims(r)
	if len(shown) == 0 {
		return ""
	}
	return LinksOf(r).claimTable(r.Type, public(r, shown))
}
