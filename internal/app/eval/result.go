package eval

import (
	"slices"

	"github.com/skeptic/skeptic/internal/core/subset"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Outcome is how a case ended.
type Outcome string

// The outcomes, the worst verdict first.
const (
	// Dismissed: the verdict dismisses a report that its label does not.
	Dismissed Outcome = "dismissed"
	// Wrong: any other verdict than the label's, another original, or a request
	// called missing that the label says is met.
	Wrong Outcome = "wrong"
	// Abstained: needs-evidence, where the label decides.
	Abstained Outcome = "abstained"
	Right     Outcome = "right"
	// Searched: a tracker's report, of which only the search is scored.
	Searched Outcome = "searched"
	// Waiting and Failed cases have no verdict, and are in no figure.
	Waiting Outcome = "waiting"
	Failed  Outcome = "failed"
)

// Result is one case, scored.
type Result struct {
	ID      string  `json:"id"`
	Run     string  `json:"run,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Error says why a case failed.
	Error    string          `json:"error,omitempty"`
	Expected verdict.Verdict `json:"expected,omitempty"`
	Verdict  verdict.Verdict `json:"verdict,omitempty"`
	Basis    verdict.Basis   `json:"basis,omitempty"`
	// Request is the state of a feature request.
	Request verdict.RequestState `json:"request,omitempty"`
	// DuplicateOf is the original that the verdict names.
	DuplicateOf *int `json:"duplicate_of,omitempty"`
	// SameFix says whether the verdict names the label's fix, where both name one.
	SameFix *bool `json:"same_fix,omitempty"`
	// FixPlace is where the label's fix is among the commits offered as fixes: 1 is
	// first, and 0 is not among them. It is nil unless the label is already-fixed and names a fix.
	FixPlace *int `json:"fix_place,omitempty"`
	// Draft is set if it went to skeptics or did not pass, and Demoted says that it
	// did not.
	Draft   verdict.Verdict `json:"draft,omitempty"`
	Demoted bool            `json:"demoted,omitempty"`
	// SecondRound says that the investigator answered the holes in Draft.
	SecondRound bool `json:"second_round,omitempty"`
	// File and Original are nil where the label names none. Only source files that
	// are not tests count.
	File     *Place        `json:"file,omitempty"`
	Original *Place        `json:"original,omitempty"`
	Usage    verdict.Usage `json:"usage"`
	// Seconds is 0 for a verdict that was already stored.
	Seconds float64 `json:"seconds"`
	// Miss is set if the case deserves a look.
	Miss bool `json:"miss"`

	live bool
	// heard is set if a whole panel judged Draft, and sound if Draft agrees with the label.
	heard, sound bool
}

// Place is where two searches put the first right answer: 1 is first, and 0 is
// not among their ten.
type Place struct {
	Skeptic int `json:"skeptic"`
	BM25    int `json:"bm25"`
}

// A search misses if it puts no right answer within these places.
const (
	FilesShown     = 5
	OriginalsShown = 10
	CommitsShown   = 5
)

// Misses reports whether skeptic's search has no right answer in its first n. A
// nil place misses nothing.
func (p *Place) Misses(n int) bool { return p != nil && !within(p.Skeptic, n) }

// MissesFix reports whether the first few commits offered lack the label's fix.
func (r Result) MissesFix() bool { return r.FixPlace != nil && !within(*r.FixPlace, CommitsShown) }

func within(place, n int) bool { return place > 0 && place <= n }

func placeOf[T comparable](right, skeptic, plain []T) *Place {
	if len(right) == 0 {
		return nil
	}
	isRight := func(found T) bool { return slices.Contains(right, found) }
	return &Place{slices.IndexFunc(skeptic, isRight) + 1, slices.IndexFunc(plain, isRight) + 1}
}

// Fail is the result of a case that gave no verdict. Run may be empty.
func Fail(c Case, run string, err error) Result {
	return Result{ID: c.ID, Run: run, Outcome: Failed, Error: err.Error(), Expected: c.Truth.Verdict, Miss: true}
}

// Score compares a verdict with the case's label, and its searches with plain.
func Score(c Case, record verdict.Record, plain Ranking) Result {
	t := c.Truth
	r := Result{ID: c.ID, Run: record.Run, Outcome: t.outcome(record), Expected: t.Verdict, Usage: record.Usage, live: t.live()}
	if r.Outcome == Waiting {
		r.Miss = true
		return r
	}
	var own Ranking
	for _, lead := range record.Leads {
		own.Files = append(own.Files, lead.Path)
	}
	for _, similar := range record.Similar {
		own.Issues = append(own.Issues, similar.Issue)
	}
	r.File, r.Original = placeOf(t.scoredFiles(), own.Files, plain.Files), placeOf(t.Originals, own.Issues, plain.Issues)
	r.Miss = r.File.Misses(FilesShown) || r.Original.Misses(OriginalsShown)
	if r.Outcome == Searched {
		return r
	}

	r.Verdict, r.Basis, r.DuplicateOf = record.Verdict, record.Basis, record.DuplicateOf
	if record.Request != nil {
		r.Request = record.Request.State
	}
	if t.Verdict == verdict.AlreadyFixed && len(t.Fixes) > 0 {
		offered := subset.Of(record.Commits, func(c verdict.CommitLead) bool { return c.Role != verdict.MayBreak })
		r.FixPlace = new(slices.IndexFunc(offered, func(c verdict.CommitLead) bool { return t.isFix(c.Commit) }) + 1)
		r.Miss = r.Miss || r.MissesFix()
	}
	if record.FixedBy != nil && len(t.Fixes) > 0 {
		r.SameFix = new(t.isFix(record.FixedBy.Commit))
		r.Miss = r.Miss || !*r.SameFix
	}
	r.scoreDraft(t, record)
	// Where only the fix is known, code alone is expected to give leads and no verdict.
	excused := r.Outcome == Abstained && (t.Implied || r.FixPlace != nil) && record.Model == ""
	r.Miss = r.Miss || r.Outcome != Right && !excused
	return r
}

// scoreDraft notes what the skeptics did with the first draft, and whether it was right.
func (r *Result) scoreDraft(t Truth, record verdict.Record) {
	seated := len(record.Ratification.Skeptics) > 0
	r.heard = seated && !record.Ratification.LostSkeptic()
	if d := record.Demoted; d != nil {
		r.Draft, r.Demoted, r.sound = d.Draft, true, t.agrees(d.Draft, d.DuplicateOf)
		r.SecondRound = d.Second != nil
		// After a second round, or where another verdict took the draft's place, the ratification is the later one.
		r.heard = r.heard || r.SecondRound || record.Verdict != verdict.NeedsEvidence
	} else if seated {
		r.Draft, r.sound = record.Verdict, r.Outcome == Right
	}
}

func (t Truth) agrees(got verdict.Verdict, original *int) bool {
	return got == t.Verdict && (original == nil || slices.Contains(t.Originals, *original))
}

func (t Truth) outcome(record verdict.Record) Outcome {
	switch got := record.Verdict; {
	case record.Layer2.State == verdict.Layer2Waiting:
		return Waiting
	case t.Verdict == "":
		return Searched
	case t.buriedBy(got):
		return Dismissed
	case t.agrees(got, record.DuplicateOf):
		return Right
	case got != verdict.NeedsEvidence:
		return Wrong
	case stillWanted(record) && t.Verdict == verdict.Confirmed:
		return Right
	case stillWanted(record) && (t.Verdict == verdict.AlreadyFixed || t.Verdict == verdict.NotReproduced):
		return Wrong
	}
	return Abstained
}

// stillWanted reports whether the record says that some or all of a request cannot be
// done. That is to a request what confirmed is to a bug.
func stillWanted(record verdict.Record) bool {
	r := record.Request
	return r != nil && (r.State == verdict.Absent || r.State == verdict.PartlyImplemented)
}
