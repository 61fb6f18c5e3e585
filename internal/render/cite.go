package render

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skeptic/skeptic/internal/verdict"
)

// longestQuote keeps a minified line from swamping a table.
const longestQuote = 300

var (
	repoAddress = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9.-]*(:\d+)?/\w[\w.-]*/\.?[\w-][\w.-]*$`)
	commitHash  = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// renderedTypes are the files that GitHub shows without line numbers unless asked.
	renderedTypes = []string{".md", ".markdown", ".mdx", ".rst", ".adoc", ".asciidoc", ".org", ".csv", ".tsv"}
)

// source is the repository that citations point into.
type source struct {
	// url is the repository's page, or empty when nothing can be linked.
	url string
	// commit is the one that the document is about, and so goes without saying.
	commit string
}

func sourceOf(r verdict.Record) source {
	if address := r.Host + "/" + r.Repo; repoAddress.MatchString(address) {
		return source{url: "https://" + address, commit: r.Commit}
	}
	return source{commit: r.Commit}
}

func (s source) commitURL(commit string) string {
	if s.url == "" || !commitHash.MatchString(commit) {
		return ""
	}
	return s.url + "/commit/" + commit
}

// fileURL returns a permalink, or nothing for a path that would lead elsewhere.
func (s source) fileURL(commit, file string, line int) string {
	segments := strings.Split(file, "/")
	if s.commitURL(commit) == "" || file == "" || slices.Contains(segments, "..") {
		return ""
	}
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	address := s.url + "/blob/" + commit + "/" + strings.Join(segments, "/")
	switch {
	case line <= 0:
		return address
	case slices.Contains(renderedTypes, strings.ToLower(path.Ext(file))):
		address += "?plain=1"
	}
	return fmt.Sprintf("%s#L%d", address, line)
}

func short(hash string) phrase { return prose(verdict.Short(hash)) }

func place(file string, line int) string {
	if line <= 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// at names a commit, unless it is the document's own.
func (s source) at(commit string) phrase {
	if commit == s.commit {
		return nil
	}
	return around("at ", short(commit), "")
}

func (s source) citeAll(evidence []verdict.Evidence) []phrase { return each(evidence, s.cite) }

func (s source) cite(e verdict.Evidence) phrase {
	words := quote(verdict.Clip(e.Quote, longestQuote))
	switch e.Type {
	case verdict.EvidenceQuote:
		return join(" ", code(place(e.Path, e.Line)).to(s.fileURL(e.Commit, e.Path, e.Line)), s.at(e.Commit), words)
	case verdict.EvidenceAbsent:
		return s.absence(e, words)
	case verdict.EvidenceExists:
		return join(" ", code(e.Path).to(s.fileURL(e.Commit, e.Path, 0)), own("exists"), s.at(e.Commit))
	case verdict.EvidenceCommit:
		return join(" ", own("commit"), code(verdict.Short(e.Commit)).to(s.commitURL(e.Commit)), words)
	case verdict.EvidenceIssue:
		return join(" ", issueNumber("issue", e.Issue), words)
	case verdict.EvidenceRun:
		ran := join(" ", own("ran"), step(verdict.CommandLine(e.Command)), s.at(e.Commit))
		if e.ExitCode != nil {
			ran = cat(ran, own(", exit %d", *e.ExitCode))
		}
		return join(" ", ran, words)
	case verdict.EvidenceFile:
		return join(" ", code(place(e.Path, e.Line)), words)
	}
	return join(" ", prose(e.Type), words)
}

func (s source) absence(e verdict.Evidence, words phrase) phrase {
	when := s.at(e.Commit)
	if e.History {
		when = cat(own("in the history of "), short(e.Commit))
	}
	switch {
	case e.Quote == "":
		return join(" ", own("no"), code(e.Path), when)
	case e.Path == "":
		return join(" ", own("no"), words, own("anywhere"), when)
	}
	return join(" ", own("no"), words, own("in"), code(e.Path).to(s.fileURL(e.Commit, e.Path, 0)), when)
}

// issueNumber leaves out the 0 of a report that has no number.
func issueNumber(word string, n int) phrase {
	if n == 0 {
		return own("%s", word)
	}
	return own("%s #%d", word, n)
}

// rowNumber is escaped like outside text, or GitHub would take it for an issue.
func rowNumber(n int) phrase { return prose(fmt.Sprintf("#%d", n)) }
