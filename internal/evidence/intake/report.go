// Package intake turns an issue's raw text into a [Report]: the text that GitHub
// shows, a list of the content that it hides, and the references and versions that
// code can check. It reads no repository.
//
// Start at [Read]. It renders Markdown to HTML (markdown.go), splits that into visible
// blocks (page.go), and searches the blocks for references (finder.go).
package intake

import (
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Report is an issue after intake. Apart from Hidden, it holds visible text
// only, with LF line ends.
type Report struct {
	Number    int
	Title     string
	Labels    []string
	CreatedAt time.Time
	// State and StateReason are those of the [verdict.Issue].
	State, StateReason string
	// Renamed is that of the [verdict.Issue].
	Renamed string
	// Parts are the body, then each comment that GitHub shows.
	Parts []Part
	// Type is a guess from GitHub's issue type, labels and wording; [verdict.Bug] when in doubt.
	Type verdict.IssueType
	// Hidden lists hidden content, with the templates' own comments last.
	Hidden []verdict.Hidden
	// Unread lists the links and images that are never fetched.
	Unread []string
	// Images counts the pictures and recordings in the thread.
	Images int
	// References are distinct and in order of appearance.
	References []Reference
	// Versions are in order of appearance.
	Versions []Version
	// Partial is set when some of the thread was not read.
	Partial bool
}

// ByReporter reports whether the issue's author wrote the part with that index.
func (r Report) ByReporter(part int) bool {
	return part == 0 || part < len(r.Parts) && r.Parts[part].Author != "" && r.Parts[part].Author == r.Parts[0].Author
}

// Part is the body of an issue or one of its comments.
type Part struct {
	Author      string
	Association string
	CreatedAt   time.Time
	// Text is the visible text as light Markdown: fences, backticks and list
	// markers stay. The text of <details> is included.
	Text string
	// Sentences is the prose of Text, without code blocks, block quotes, traces
	// or headings. Inline code keeps its backticks.
	Sentences []string
	// Code holds the content of each code block.
	Code []string
	// written is Sentences without those that an issue form supplies.
	written []string
}

// ReferenceKind says what a reference points at.
type ReferenceKind string

// The kinds of reference.
const (
	RefPath      ReferenceKind = "path"      // Path, and Line if one is given
	RefPermalink ReferenceKind = "permalink" // Rev, Path, Line to EndLine, in this repository
	RefQuote     ReferenceKind = "quote"     // Quote, a line said to be in Path, near Line
	RefSymbol    ReferenceKind = "symbol"    // Symbol, and Path if the sentence places it
	RefError     ReferenceKind = "error"     // Quote, a message that the program printed
	RefLink      ReferenceKind = "link"      // Path, the target of a relative link
	RefFrame     ReferenceKind = "frame"     // one frame of a stack trace: Path, Line, Symbol
	RefCommit    ReferenceKind = "commit"    // Rev
	RefDiff      ReferenceKind = "diff"      // a patch to Path, which removes or keeps Lines
	RefIssue     ReferenceKind = "issue"     // Issue, in this repository
)

// Reference is something in the text that code can look up. Paths are as the
// reporter wrote them, with forward slashes: they may be absolute, partial, or
// another project's.
type Reference struct {
	Kind ReferenceKind
	// Text is the reporter's words for it, on one line.
	Text string
	// Sentence is the prose around it; empty in a code block or a trace.
	Sentence string
	// Part indexes [Report.Parts]. The title counts as part 0.
	Part int

	Path    string
	Line    int
	EndLine int
	Symbol  string
	Quote   string
	Rev     string
	Lines   []string
	Issue   int
	// Depth is a frame's distance from the point of failure, 0 being innermost.
	Depth int
}

// VersionRole says what the thread claims of a version.
type VersionRole string

// The roles of a version.
const (
	Affected     VersionRole = "affected"      // the symptom shows there; the default
	Works        VersionRole = "works"         // the symptom does not show there
	FixedIn      VersionRole = "fixed-in"      // it brings the fix
	OtherProduct VersionRole = "other-product" // it is not a version of this repository
	After        VersionRole = "after"         // the symptom shows in what is newer
)

// Version is a version number in the text. It may be any product's.
type Version struct {
	// Text is the version as written, such as "v1.9.1" or "curl-7_86_0".
	Text string
	// Number is its dotted form, such as "1.9.1", "7.86.0" or "2.0.0-rc1".
	Number string
	// Of is the lower-case name of the product that the text ties it to, such as
	// "python" or "github.com/spf13/cobra". It is empty when none is named.
	Of   string
	Role VersionRole
	// Assumed is set when the role is Affected only because no words say otherwise.
	Assumed bool
	// Context is the sentence or line that holds it.
	Context string
	// Part indexes [Report.Parts]. The title counts as part 0.
	Part int
}
