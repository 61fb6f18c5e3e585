package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const (
	// threadRounds bounds the further requests that a page's long threads cost.
	threadRounds = 4

	// A cursor says which API gave it, since a token can come or go during a sync.
	graphQLCursor = "graphql:"
	restCursor    = "rest:"
)

const commentsFragment = `
fragment Thread on IssueCommentConnection {
  pageInfo { hasNextPage endCursor }
  nodes { author { __typename login } authorAssociation body createdAt isMinimized minimizedReason }
}`

// typeField is unknown to older Enterprise servers, which reject a query that has it.
const typeField = "issueType { name }"

const issuesQuery = `query Issues($owner: String!, $name: String!, $first: Int!, $after: String, $since: DateTime) {
  repository(owner: $owner, name: $name) {
    nameWithOwner all: issues { totalCount }
    issues(first: $first, after: $after, filterBy: {since: $since}, orderBy: {field: UPDATED_AT, direction: ASC}) {
      pageInfo { hasNextPage endCursor }
      nodes {
        number title body state stateReason createdAt updatedAt author { login } reactions { totalCount }
        labels(first: 100) { nodes { name } } ` + typeField + `
        comments(first: 100) { ...Thread }
      }
    }
  }
}` + commentsFragment

// ListQuery selects a page of a repository's issues.
type ListQuery struct {
	// Since keeps the issues updated at or after it; zero keeps all. It must
	// stay the same from page to page.
	Since time.Time
	// Cursor is the Next of the page before, or empty for the first.
	Cursor string
}

// Page is a part of a listing. It may be empty without being the last.
type Page struct {
	Issues []Synced
	// Next is the cursor of the following page, or empty after the last. It holds no secret.
	Next string
	// Total counts all the repository's issues, whatever the query. It is nil with no token.
	Total *int
}

// Synced is an issue with the time of its last change.
type Synced struct {
	verdict.Issue
	UpdatedAt time.Time `json:"updated_at"`
}

// Issues reads up to 100 issues of any state, least recently updated first.
// One that changes during a sync comes again on a later page.
//
// With a token, a page holds up to 500 comments of each issue. It takes at most
// five requests, or more if GitHub times out; the next pages are then smaller. With no
// token, a page takes one request and holds no comments. An issue with comments
// left unread is Partial, and [Client.Issue] reads it whole.
func (c *Client) Issues(ctx context.Context, repo string, q ListQuery) (Page, error) {
	if err := checkRepo(repo); err != nil {
		return Page{}, err
	}
	subject := "the issue list of " + repo
	address, isREST := strings.CutPrefix(q.Cursor, restCursor)
	after, isGraphQL := strings.CutPrefix(q.Cursor, graphQLCursor)
	switch {
	case isREST:
		return c.restPage(ctx, subject, repo, address)
	case q.Cursor != "" && !isGraphQL:
		return Page{}, fmt.Errorf("%q is not a cursor of %s; start the sync again", c.quote(q.Cursor), subject)
	case c.token != "":
		vars := repoVariables(repo)
		vars.Since = q.Since.UTC().Truncate(time.Second)
		return c.graphQLPage(ctx, subject, vars, parsePosition(after))
	case isGraphQL:
		return Page{}, c.denied(subject, "this sync was begun with one")
	}
	params := url.Values{"state": {"all"}, "sort": {"updated"}, "direction": {"asc"}, "per_page": {strconv.Itoa(pageSize)}}
	if !q.Since.IsZero() {
		params.Set("since", q.Since.UTC().Format(time.RFC3339))
	}
	return c.restPage(ctx, subject, repo, c.restURL+"/repos/"+repo+"/issues?"+params.Encode())
}

func (c *Client) restPage(ctx context.Context, subject, repo, address string) (Page, error) {
	r, err := c.get(ctx, subject, address)
	if err != nil {
		return Page{}, err
	}
	var items []json.RawMessage
	if err := json.Unmarshal(r.body, &items); err != nil {
		return Page{}, c.unexpected(subject, err)
	}
	records, err := decodeAll(items)
	if err != nil {
		return Page{}, c.unexpected(subject, err)
	}
	for i := range records {
		records[i].Renamed = renamed(repo, records[i].repo)
	}
	page := Page{Issues: synced(records)}
	if next := r.next(); next != "" {
		page.Next = restCursor + next
	}
	return page, nil
}

type issueConnection struct {
	PageInfo pageInfo
	Nodes    []json.RawMessage
	total    *int
	// repo is the repository's present name, if the query asked for it.
	repo string
	// next is the cursor of the following page, or empty after the last.
	next string
}

func (c *Client) graphQLPage(ctx context.Context, subject string, vars variables, at position) (Page, error) {
	records, listed, err := c.listRecords(ctx, subject, issuesQuery, vars, at)
	if err != nil {
		return Page{}, err
	}
	page := Page{Issues: synced(records), Total: listed.total}
	if listed.next != "" {
		page.Next = graphQLCursor + listed.next
	}
	return page, nil
}

// listRecords reads the page of issues that query selects, and then their long threads.
func (c *Client) listRecords(ctx context.Context, subject, query string, vars variables, at position) ([]record, *issueConnection, error) {
	vars.First, vars.After = at.size, at.after
	listed, err := c.listIssues(ctx, subject, query, vars)
	for tooHeavy(err) && vars.First > 1 {
		vars.First /= 2
		listed, err = c.listIssues(ctx, subject, query, vars)
	}
	if err != nil {
		return nil, nil, err
	}
	records, err := decodeAll(listed.Nodes)
	if err != nil {
		return nil, nil, c.unexpected(subject, err)
	}
	for i := range records {
		records[i].Renamed = renamed(vars.Owner+"/"+vars.Name, listed.repo)
	}
	if listed.PageInfo.HasNextPage {
		listed.next = at.next(vars.First, listed.PageInfo.EndCursor).String()
	}
	for range threadRounds {
		if err := c.extendThreads(ctx, subject, vars, unfinished(records)); err != nil {
			return nil, nil, err
		}
	}
	return records, listed, nil
}

func (c *Client) listIssues(ctx context.Context, subject, query string, vars variables) (*issueConnection, error) {
	var data struct {
		Repository struct {
			NameWithOwner string
			All           struct{ TotalCount *int }
			Issues        *issueConnection
		}
	}
	partial, err := c.query(ctx, subject, query, vars, &data)
	if err != nil && strings.Contains(err.Error(), "issueType") {
		partial, err = c.query(ctx, subject, strings.Replace(query, typeField, "", 1), vars, &data)
	}
	listed := data.Repository.Issues
	switch {
	case err != nil:
		return nil, err
	case listed == nil:
		return nil, c.missing(subject, partial)
	case Temporary(partial):
		// Later syncs read only what changed, so they would never see what was left out.
		return nil, partial
	case partial != nil && len(listed.Nodes) > 0 && !slices.ContainsFunc(listed.Nodes, func(n json.RawMessage) bool { return !isNull(n) }):
		return nil, partial
	}
	listed.total, listed.repo = data.Repository.All.TotalCount, data.Repository.NameWithOwner
	return listed, nil
}

func unfinished(records []record) []*record {
	var open []*record
	for i := range records {
		if r := &records[i]; r.moreAfter != "" && r.Size() <= verdict.MaxIssueBytes {
			open = append(open, r)
		}
	}
	return open
}

// extendThreads reads the next comments of all threads in one request, or in
// halves if that is too much for GitHub.
func (c *Client) extendThreads(ctx context.Context, subject string, vars variables, threads []*record) error {
	if len(threads) == 0 {
		return nil
	}
	var data struct {
		Repository map[string]struct{ Comments json.RawMessage }
	}
	partial, err := c.query(ctx, subject, threadsQuery(threads), variables{Owner: vars.Owner, Name: vars.Name}, &data)
	if Temporary(partial) {
		err = partial
	}
	if half := len(threads) / 2; tooHeavy(err) && half > 0 {
		if err := c.extendThreads(ctx, subject, vars, threads[:half]); err != nil {
			return err
		}
		return c.extendThreads(ctx, subject, vars, threads[half:])
	}
	if err != nil {
		return err
	}
	for _, thread := range threads {
		comments := data.Repository[threadAlias(thread)].Comments
		if isNull(comments) {
			// The issue went away between requests. It stays Partial.
			thread.moreAfter = ""
		} else if err := thread.addComments(comments); err != nil {
			return c.unexpected(subject, err)
		}
	}
	return nil
}

func threadAlias(thread *record) string { return "i" + strconv.Itoa(thread.Number) }

func threadsQuery(threads []*record) string {
	var fields strings.Builder
	for _, thread := range threads {
		fmt.Fprintf(&fields, "    %s: issue(number: %d) { comments(first: 100, after: %q) { ...Thread } }\n",
			threadAlias(thread), thread.Number, thread.moreAfter)
	}
	return "query Threads($owner: String!, $name: String!) {\n  repository(owner: $owner, name: $name) {\n" +
		fields.String() + "  }\n}" + commentsFragment
}

// synced drops the comments of an issue that is over the limit, so that one
// thread cannot stop a whole sync.
func synced(records []record) []Synced {
	issues := make([]Synced, len(records))
	for i, r := range records {
		if r.Size() > verdict.MaxIssueBytes {
			r.Comments, r.Partial = nil, true
		}
		issues[i] = r.Synced
	}
	return issues
}
