package render

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/core/markup"
	"github.com/skeptic/skeptic/internal/core/verdict"
)

// longestQuote keeps a minified line from filling a table.
const longestQuote = 300

var (
	repoAddress = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9.-]*(:\d+)?/\w[\w.-]*/\.?[\w-][\w.-]*$`)
	commitHash  = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// renderedTypes are the files that GitHub shows without line numbers unless asked.
	renderedTypes = []string{".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".csv", ".tsv"}
)

// Links makes the addresses of a repository's files, commits and issues.
type Links struct {
	// URL is the repository's page, or empty when nothing can be linked.
	URL string
	// commit is the one that the document is about. Citations do not repeat it.
	commit string
}

// LinksOf returns the links into a record's repository.
func LinksOf(r verdict.Record) Links {
	if address := r.Host + "/" + r.Repo; repoAddress.MatchString(address) {
		return Links{URL: "https://" + address, commit: r.Commit}
	}
	return Links{commit: r.Commit}
}

// CommitURL returns the address of a commit, or "" if it cannot be linked.
func (s Links) CommitURL(commit string) string {
	if s.URL == "" || !commitHash.MatchString(commit) {
		return ""
	}
	return s.URL + "/commit/" + commit
}

// FileURL returns a permalink, or nothing for a path that would lead elsewhere.
func (s Links) FileURL(commit, file string, line int) string {
	segments := strings.Split(file, "/")
	if s.CommitURL(commit) == "" || file == "" || slices.Contains(segments, "..") {
		return ""
	}
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	address := s.URL + "/blob/" + commit + "/" + strings.Join(segments, "/")
	switch {
	case line <= 0:
		return address
	case slices.Contains(renderedTypes, strings.ToLower(path.Ext(file))):
		address += "?plain=1"
	}
	return fmt.Sprintf("%s#L%d", address, line)
}

// Short is [verdict.Short] as a phrase.
func Short(hash string) markup.Phrase { return markup.Prose(verdict.Short(hash)) }

func place(file string, line int) string {
	if line <= 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// at names a commit, unless it is the document's own.
func (s Links) at(commit string) markup.Phrase {
	if commit == s.commit {
		return nil
	}
	return markup.Around("at ", Short(commit), "")
}

func (s Links) citeAll(evidence []verdict.Evidence) []markup.Phrase {
	return markup.Each(evidence, s.cite)
}

func (s Links) cite(e verdict.Evidence) markup.Phrase {
	words := markup.Quote(verdict.Clip(e.Quote, longestQuote))
	switch e.Type {
	case verdict.EvidenceQuote:
		return markup.Join(" ", markup.Code(place(e.Path, e.Line)).To(s.FileURL(e.Commit, e.Path, e.Line)), s.at(e.Commit), words)
	case verdict.EvidenceAbsent:
		return s.absence(e, words)
	case verdict.EvidenceExists:
		return markup.Join(" ", markup.Code(e.Path).To(s.FileURL(e.Commit, e.Path, 0)), markup.Own("exists"), s.at(e.Commit))
	case verdict.EvidenceCommit:
		return markup.Join(" ", markup.Own("commit"), markup.Code(verdict.Short(e.Commit)).To(s.CommitURL(e.Commit)), words)
	case verdict.EvidenceIssue:
		return markup.Join(" ", issueNumber("issue", e.Issue), words)
	case verdict.EvidenceRun:
		ran := markup.Join(" ", markup.Own("ran"), markup.Step(verdict.CommandLine(e.Command)), s.at(e.Commit))
		if e.ExitCode != nil {
			ran = markup.Concat(ran, markup.Own(", exit %d", *e.ExitCode))
		}
		return markup.Join(" ", ran, words)
	case verdict.EvidenceFile:
		return markup.Join(" ", markup.Code(place(e.Path, e.Line)), words)
	}
	return markup.Join(" ", markup.Prose(e.Type), words)
}

func (s Links) absence(e verdict.Evidence, words markup.Phrase) markup.Phrase {
	when := s.at(e.Commit)
	if e.History {
		when = markup.Concat(markup.Own("in the history of "), Short(e.Commit))
	}
	switch {
	case e.Quote == "":
		return markup.Join(" ", markup.Own("no"), markup.Code(e.Path), when)
	case e.Path == "":
		return markup.Join(" ", markup.Own("no"), words, markup.Own("anywhere"), when)
	}
	return markup.Join(" ", markup.Own("no"), words, markup.Own("in"), markup.Code(e.Path).To(s.FileURL(e.Commit, e.Path, 0)), when)
}

// issueNumber returns word and the number, or only word for an issue without one.
func issueNumber(word string, n int) markup.Phrase {
	if n == 0 {
		return markup.Own("%s", word)
	}
	return markup.Own("%s #%d", word, n)
}

// rowNumber returns a claim's number. It is escaped, or GitHub would link it to an issue.
func rowNumber(n int) markup.Phrase { return markup.Prose(fmt.Sprintf("#%d", n)) }

// IssueURL returns the address of an issue, or "" if it cannot be linked.
func (s Links) IssueURL(issue int) string {
	if s.URL == "" || issue <= 0 {
		return ""
	}
	return fmt.Sprintf("%s/issues/%d", s.URL, issue)
}
