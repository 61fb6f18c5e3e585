package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"
)

const closedQuery = `query Closed($owner: String!, $name: String!, $first: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    issues(first: $first, after: $after, states: CLOSED, orderBy: {field: UPDATED_AT, direction: DESC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number title body state stateReason createdAt updatedAt closedAt author { login }
        comments(first: 100) { ...Thread }
        timelineItems(last: 20, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { closer {
          ... on Commit { oid }
          ... on PullRequest { number mergeCommit { oid } }
        } } } }
      }
    }
  }
}` + commentsFragment

// Closure is what a source tells of how an issue was closed. Any part may be missing.
type Closure struct {
	At time.Time
	// By holds all that closed the issue, also before it was reopened.
	By []Closer
	// ByHand is set if the last to close the issue was no commit and no pull request.
	ByHand bool
}

// Closer is a commit, or a pull request with or without the commit that merged it.
type Closer struct {
	Commit string
	Pull   int
}

// ClosedPage is a part of the closed issues.
type ClosedPage struct {
	Issues []Saved
	// Next is the cursor of the following page, or empty after the last.
	Next string
	// Horizon is a time after which no issue of a later page was closed.
	Horizon time.Time
}

// Closed reads up to 100 closed issues, without their labels. The most recently
// updated come first, since GitHub cannot order by the time of closing. Cursor is the
// Next of the page before, or empty. It takes a token.
func (c *Client) Closed(ctx context.Context, repo, cursor string) (ClosedPage, error) {
	if err := checkRepo(repo); err != nil {
		return ClosedPage{}, err
	}
	if c.token == "" {
		return ClosedPage{}, fmt.Errorf("it takes a token to ask %s what closed the issues of %s; set GH_TOKEN, run `gh auth login`, or give the issues with --from FILE", c.host, repo)
	}
	records, listed, err := c.listRecords(ctx, "the closed issues of "+repo, closedQuery, repoVariables(repo), parsePosition(cursor))
	if err != nil {
		return ClosedPage{}, err
	}
	page := ClosedPage{Next: listed.next, Horizon: time.Now()}
	for i, issue := range synced(records) {
		page.Issues, page.Horizon = append(page.Issues, Saved{Issue: issue.Issue, Closure: records[i].closure}), issue.UpdatedAt
	}
	return page, nil
}

// closureJSON is the part of [issueJSON] that tells how the issue was closed. Few
// commands use it, so a field in another form is ignored and fails none of them.
type closureJSON struct {
	ClosedAt      json.RawMessage `json:"closedAt"`
	ClosingPulls  json.RawMessage `json:"closedByPullRequestsReferences"`
	TimelineItems json.RawMessage `json:"timelineItems"`
}

// closerJSON is a commit or a pull request.
type closerJSON struct {
	OID         string `json:"oid"`
	Number      count  `json:"number"`
	URL         string `json:"url"`
	MergeCommit struct {
		OID string `json:"oid"`
	} `json:"mergeCommit"`
}

var pullOfRepo = regexp.MustCompile(`/([^/]+/[^/]+)/pull/\d+$`)

// closure reads the fields. Repo is the issue's repository, or empty if it is unknown.
func (j closureJSON) closure(repo string) (closure Closure) {
	add := func(by *closerJSON) bool {
		by = cmp.Or(by, &closerJSON{})
		closer := Closer{Commit: cmp.Or(by.OID, by.MergeCommit.OID), Pull: int(by.Number)}
		if m := pullOfRepo.FindStringSubmatch(by.URL); m != nil && repo != "" && !strings.EqualFold(m[1], repo) {
			closer.Pull = 0 // here that number is another pull request's
		}
		if closer != (Closer{}) {
			closure.By = append(closure.By, closer)
		}
		return closer != Closer{}
	}
	closure.At = lenient[date](j.ClosedAt).Time
	for _, pull := range lenient[connection[closerJSON]](j.ClosingPulls).Nodes {
		add(pull)
	}
	for _, event := range lenient[connection[struct{ Closer json.RawMessage }]](j.TimelineItems).Nodes {
		if event != nil && len(event.Closer) > 0 {
			closure.ByHand = !add(lenient[*closerJSON](event.Closer))
		}
	}
	return closure
}

// lenient returns the zero value for JSON that is missing or of another form.
func lenient[T any](raw json.RawMessage) (zero T) {
	var value T
	if isNull(raw) || json.Unmarshal(raw, &value) != nil {
		return zero
	}
	return value
}
