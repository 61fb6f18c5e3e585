package verdict

import (
	"fmt"
	"slices"
)

// MaxClaims is how many claims of one issue are checked.
const MaxClaims = 40

// Kind says what a claim is about, and so how it is checked.
type Kind string

// The kinds of claim.
const (
	KindFile     Kind = "file"     // a file says, has or lacks something
	KindHook     Kind = "hook"     // a command of the repository does something with some input
	KindTemplate Kind = "template" // something does not compile or build
	KindRuntime  Kind = "runtime"  // the program deterministically does something
	KindBehavior Kind = "behavior" // what a model, a race or a flaky test did once
	KindVersion  Kind = "version"  // since, until or at some version
	KindFix      Kind = "fix"      // the change proposed
)

// Kinds lists every kind of claim.
func Kinds() []Kind {
	return []Kind{KindFile, KindHook, KindTemplate, KindRuntime, KindBehavior, KindVersion, KindFix}
}

// Result is what a check found of one claim.
type Result string

// The results of a check.
const (
	True  Result = "true"
	False Result = "false"
	Fixed Result = "already-fixed"
	// PartlyFixed: a commit ended some of what the claim alleges, and the rest holds.
	PartlyFixed Result = "partly-fixed"
	Unproven    Result = "unproven"
)

// Basis says what a result rests on.
type Basis string

// The bases of a result.
const (
	Mechanical Basis = "mechanical" // code read a fact from the tree
	Read       Basis = "read"       // a model read the code
	Ran        Basis = "ran"        // a command ran in the sandbox
	NoBasis    Basis = "none"
)

// Claim is one statement of an issue, with the result of checking it. It is a row
// of a verdict's table.
type Claim struct {
	N int `json:"n"`
	// Text is in the reporter's words.
	Text string `json:"text"`
	Kind Kind   `json:"kind"`
	// Core marks the one symptom that the issue is about.
	Core bool `json:"core"`
	// Symptom marks an alleged failure, as opposed to a diagnosis or a reference. In a
	// feature request or a question it marks a thing asked for, and the claim is that
	// this cannot be done.
	Symptom bool `json:"symptom"`
	// How says in one line how the claim was checked.
	How string `json:"how"`
	// Result is empty until the claim has been checked.
	Result   Result         `json:"result"`
	Basis    Basis          `json:"basis"`
	Evidence List[Evidence] `json:"evidence"`
	// FixedBy is set exactly when Result is [Fixed] or [PartlyFixed].
	FixedBy *Fix `json:"fixed_by,omitempty"`
	// Remains says what still holds of a claim that is [PartlyFixed].
	Remains string `json:"remains,omitempty"`
	// Needs names what would decide an unproven claim.
	Needs string `json:"needs,omitempty"`
	// Ask is what only the reporter can tell about an unproven claim, worded for them.
	Ask string `json:"ask,omitempty"`
	// Against marks an unproven claim with a fact that seems to contradict the issue.
	// That is only a lead, because code cannot tell what the reporter meant.
	Against bool `json:"against,omitempty"`
	// CouldNotRun is set when a run for the claim lacked a sandbox, a program or a dependency.
	CouldNotRun bool `json:"could_not_run,omitempty"`
}

// Fix is the commit that ended a symptom.
type Fix struct {
	Commit string `json:"commit"`
	// Release is the first visible tag that holds the commit, or empty.
	Release string `json:"release"`
	// Removed is set when the commit removed the code complained of, and did not mend it.
	Removed bool `json:"removed,omitempty"`
}

// Unprove returns c as [Unproven], for the reason given.
func (c Claim) Unprove(how string) Claim {
	c.Result, c.Basis, c.FixedBy, c.Remains, c.How = Unproven, NoBasis, nil, "", how
	return c
}

// Decided reports whether a check settled the claim and left evidence for it.
func (c Claim) Decided() bool {
	if len(c.Evidence) == 0 {
		return false
	}
	return c.Result == True || c.Result == False || (c.Result == Fixed || c.Result == PartlyFixed) && c.FixedBy != nil
}

// Holds reports whether the claim was found true at the checked commit, in whole or in part.
func (c Claim) Holds() bool { return c.Result == True || c.Result == PartlyFixed }

// Runnable reports whether running something could decide the claim.
func (c Claim) Runnable() bool {
	return slices.Contains([]Kind{KindRuntime, KindTemplate, KindHook, KindBehavior}, c.Kind)
}

// WantsRun reports whether a run should decide the claim: it is runnable, and
// either undecided or decided only by a model's reading.
func (c Claim) WantsRun() bool { return c.Runnable() && (!c.Decided() || c.Basis == Read) }

// EvidenceType says what a citation asserts.
type EvidenceType string

// The types of evidence.
const (
	// EvidenceQuote: Quote starts on Line of Path at Commit.
	EvidenceQuote EvidenceType = "quote"
	// EvidenceAbsent: Quote is not in Path at Commit. With no Path, it is nowhere in
	// the tree. With no Quote, Path does not exist. With History, the same is true
	// of every visible commit.
	EvidenceAbsent EvidenceType = "absent"
	// EvidenceExists: Path is a file or a folder at Commit.
	EvidenceExists EvidenceType = "exists"
	// EvidenceCommit: Commit is visible, its message holds Quote if one is
	// given, and it changes Path if one is given.
	EvidenceCommit EvidenceType = "commit"
	// EvidenceIssue: the visible text of Issue holds Quote.
	EvidenceIssue EvidenceType = "issue"
	// EvidenceRun: Command ended with ExitCode at Commit, and Log holds Quote.
	EvidenceRun EvidenceType = "run"
	// EvidenceFile: Quote starts on Line of Path, a file outside git whose
	// content has the hash SHA256.
	EvidenceFile EvidenceType = "file"
)

// Evidence is one citation, in a form that code can read again at its source.
type Evidence struct {
	Type    EvidenceType `json:"type"`
	Commit  string       `json:"commit,omitempty"`
	Path    string       `json:"path,omitempty"`
	Line    int          `json:"line,omitempty"`
	Quote   string       `json:"quote,omitempty"`
	History bool         `json:"history,omitempty"`
	Issue   int          `json:"issue,omitempty"`

	Command  []string `json:"command,omitempty"`
	ExitCode *int     `json:"exit_code,omitempty"`
	// Log is the key of a command's output in the store.
	Log string `json:"log,omitempty"`
	// SHA256 is the hash of Log, or of a file outside git.
	SHA256 string `json:"sha256,omitempty"`
	// InWorkTree marks a file outside git that lay in the repository's work tree.
	InWorkTree bool `json:"in_work_tree,omitempty"`
}

// String describes the citation on one line of plain text.
func (e Evidence) String() string {
	quote := ""
	if e.Quote != "" {
		quote = fmt.Sprintf(" “%s”", Clip(e.Quote, 160))
	}
	switch e.Type {
	case EvidenceQuote:
		if e.Line == 0 { // a whole file
			return fmt.Sprintf("%s at %s", e.Path, Short(e.Commit))
		}
		return fmt.Sprintf("%s:%d at %s%s", e.Path, e.Line, Short(e.Commit), quote)
	case EvidenceAbsent:
		return e.absence(quote)
	case EvidenceExists:
		return fmt.Sprintf("%s exists at %s", e.Path, Short(e.Commit))
	case EvidenceCommit:
		return "commit " + Short(e.Commit) + quote
	case EvidenceIssue:
		return fmt.Sprintf("issue #%d%s", e.Issue, quote)
	case EvidenceRun:
		ended := ""
		if e.ExitCode != nil {
			ended = fmt.Sprintf(", exit %d", *e.ExitCode)
		}
		return fmt.Sprintf("ran %s at %s%s%s", CommandLine(e.Command), Short(e.Commit), ended, quote)
	case EvidenceFile:
		if e.Line == 0 {
			return e.Path + quote
		}
		return fmt.Sprintf("%s:%d%s", e.Path, e.Line, quote)
	}
	return string(e.Type) + quote
}

func (e Evidence) absence(quote string) string {
	when := "at " + Short(e.Commit)
	if e.History {
		when = "in the history of " + Short(e.Commit)
	}
	switch {
	case e.Quote == "":
		return fmt.Sprintf("no %s %s", e.Path, when)
	case e.Path == "":
		return fmt.Sprintf("no%s anywhere %s", quote, when)
	}
	return fmt.Sprintf("no%s in %s %s", quote, e.Path, when)
}
