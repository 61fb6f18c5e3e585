package cite

import (
	"fmt"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/gitrepo"
)

// QuoteOf cites folded text that starts on a line of a file.
func QuoteOf(commit, name string, line int, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: commit, Path: name, Line: line, Quote: Shorten(text)}
}

// AbsenceOf cites that the file name lacks text. With no text the file itself is
// absent, and with no name the whole tree lacks the text.
func AbsenceOf(commit, name, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: commit, Path: name, Quote: text}
}

// CommitOf cites a commit.
func CommitOf(hash string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceCommit, Commit: hash}
}

// Describe names a commit in a sentence.
func Describe(c gitrepo.Commit) string {
	return fmt.Sprintf("%s (“%s”)", verdict.Short(c.Hash), verdict.Clip(c.Subject(), 72))
}
