package cite

import "github.com/skeptic/skeptic/internal/core/verdict"

func QuoteOf(commit, name string, line int, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceQuote, Commit: commit, Path: name, Line: line, Quote: Shorten(text)}
}

func AbsenceOf(commit, name, text string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceAbsent, Commit: commit, Path: name, Quote: text}
}

func CommitOf(hash string) verdict.Evidence {
	return verdict.Evidence{Type: verdict.EvidenceCommit, Commit: hash}
}
