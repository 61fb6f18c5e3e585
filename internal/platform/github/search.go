package github

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// GitHub's limit on a search query, and ours on its results.
const (
	maxQueryLength = 256
	maxResults     = 30
)

var searchable = regexp.MustCompile(`[\pL\pM\pN_]+`)

// Search makes one request for the open and closed issues that hold all of
// words, and returns up to 30, best first. A word is never read as syntax, and
// one that does not fit in the query is left out. Comments are not read: an
// issue that has some is Partial. If GitHub ran out of time, what it had found comes
// with a [Temporary] error. Repo must be the present name: a search follows no rename.
func (c *Client) Search(ctx context.Context, repo string, words []string) ([]verdict.Issue, error) {
	if err := checkRepo(repo); err != nil {
		return nil, err
	}
	query := searchQuery(repo, words)
	if query == "" {
		return nil, nil
	}
	subject := "a search of " + repo
	params := url.Values{"q": {query}, "per_page": {strconv.Itoa(maxResults)}}
	r, err := c.get(ctx, subject, c.restURL+"/search/issues?"+params.Encode())
	if err != nil {
		return nil, err
	}
	var answer struct {
		Items      []json.RawMessage
		Incomplete bool `json:"incomplete_results"`
	}
	if err := json.Unmarshal(r.body, &answer); err != nil {
		return nil, c.unexpected(subject, err)
	}
	records, err := decodeAll(answer.Items)
	if err != nil {
		return nil, c.unexpected(subject, err)
	}
	var issues []verdict.Issue
	for _, found := range records {
		// A number from another repository would name the wrong issue in this one.
		if len(issues) < maxResults && (found.repo == "" || strings.EqualFold(found.repo, repo)) {
			issues = append(issues, found.Issue)
		}
	}
	if answer.Incomplete {
		return issues, &failure{temporary: true, incomplete: true, text: c.host + " ran out of time in " + subject + ", so its results are incomplete"}
	}
	return issues, nil
}

// searchQuery returns "" when no word can be searched for. Lower case keeps a
// word from being an operator.
func searchQuery(repo string, words []string) string {
	scope := "repo:" + repo + " is:issue"
	query := scope
	for _, word := range searchable.FindAllString(strings.ToLower(strings.Join(words, " ")), -1) {
		if len(query)+1+len(word) <= maxQueryLength {
			query += " " + word
		}
	}
	if query == scope {
		return ""
	}
	return query
}
