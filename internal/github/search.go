package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/skeptic/skeptic/internal/verdict"
)

// GitHub's limits on a search query, and ours on its results.
const (
	maxQueryLength = 256
	maxOperators   = 5
	maxResults     = 30
)

var notSearchable = regexp.MustCompile(`[^\pL\pM\pN_./-]+`)

// Search makes one request for the open and closed issues that hold any of
// words, and returns up to 30, best first. The first six words that fit are
// used, so put the most telling first; each is matched as a phrase, never as
// syntax. Comments are not read: an issue that has some is Partial.
func (c *Client) Search(ctx context.Context, repo string, words []string) ([]verdict.Issue, error) {
	if err := checkRepo(repo); err != nil {
		return nil, err
	}
	query := searchQuery(repo, words)
	if query == "" {
		return nil, nil
	}
	subject := "a search of " + repo
	params := url.Values{"q": {query}, "per_page": {strconv.Itoa(maxResults)}, "advanced_search": {"true"}}
	r, err := c.get(ctx, subject, c.restURL+"/search/issues?"+params.Encode())
	if err != nil {
		return nil, err
	}
	var answer struct{ Items []json.RawMessage }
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
	return issues, nil
}

// searchQuery returns "" when no word can be searched for.
func searchQuery(repo string, words []string) string {
	var terms []string
	query := ""
	for _, word := range words {
		text := strings.Trim(notSearchable.ReplaceAllString(strings.ToLower(word), " "), " ./-")
		term := `"` + text + `"`
		if text == "" || slices.Contains(terms, term) {
			continue
		}
		// Without the brackets, OR would bind looser than the qualifiers.
		longer := "repo:" + repo + " is:issue ( " + strings.Join(append(slices.Clip(terms), term), " OR ") + " )"
		if len(terms) <= maxOperators && len(longer) <= maxQueryLength {
			terms, query = append(terms, term), longer
		}
	}
	return query
}

// decodeAll decodes a page of issues, leaving out pull requests and nulls.
func decodeAll(items []json.RawMessage) ([]record, error) {
	var records []record
	for _, item := range items {
		if isNull(item) {
			continue
		}
		found, err := decode(item)
		if errors.Is(err, ErrPullRequest) {
			continue
		}
		if err != nil {
			return nil, err
		}
		records = append(records, found)
	}
	return records, nil
}
