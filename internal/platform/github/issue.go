package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

const minimizedQuery = `query Minimized($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { id isMinimized minimizedReason } }
  } }
}`

// Issue reads one issue with all of its comments. It refuses a pull request,
// an issue that was transferred, and one over [verdict.MaxIssueBytes]. Which
// comments are minimized is known only with a token, and only if GraphQL answers.
func (c *Client) Issue(ctx context.Context, repo string, number int) (verdict.Issue, error) {
	found, _, err := c.readIssue(ctx, repo, number)
	if err != nil {
		return verdict.Issue{}, err
	}
	if len(found.Comments) > 0 {
		c.markMinimized(ctx, fmt.Sprintf("%s#%d", repo, number), cmp.Or(found.Renamed, repo), &found)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return verdict.Issue{}, ctx.Err()
	}
	return found.Issue, nil
}

// readIssue also returns the issue's own JSON.
func (c *Client) readIssue(ctx context.Context, repo string, number int) (found record, body []byte, err error) {
	if err := checkRepo(repo); err != nil {
		return found, nil, err
	}
	subject := fmt.Sprintf("%s#%d", repo, number)
	r, err := c.get(ctx, subject, fmt.Sprintf("%s/repos/%s/issues/%d", c.restURL, repo, number))
	if err != nil {
		return found, nil, err
	}
	switch found, err = decode(r.body); {
	case errors.Is(err, ErrPullRequest):
		return found, nil, fmt.Errorf("%s is %w; give an issue's number, or judge the change with `skeptic ratify`", subject, err)
	case err != nil:
		return found, nil, c.unexpected(subject, err)
	}
	present, err := c.presentName(ctx, repo, number, found)
	if found.Renamed = renamed(repo, present); err == nil && found.Partial {
		err = c.readComments(ctx, subject, present, &found)
	}
	if err == nil && found.Size() > verdict.MaxIssueBytes {
		err = fmt.Errorf("%s is %w", subject, ErrTooLarge)
	}
	return found, r.body, err
}

// presentName returns what repo is called now. GitHub redirects both when a
// repository was renamed and when an issue was transferred. A transfer is an error,
// since the answer is then another repository's issue.
func (c *Client) presentName(ctx context.Context, repo string, number int, found record) (string, error) {
	if checkRepo(found.repo) != nil {
		found.repo = repo
	}
	name := repo
	if found.Number == number && !strings.EqualFold(found.repo, repo) {
		var present struct {
			FullName string `json:"full_name"`
		}
		if err := c.getJSON(ctx, repo, c.restURL+"/repos/"+repo, &present); err != nil {
			return "", err
		}
		name = present.FullName
	}
	if found.Number != number || !strings.EqualFold(found.repo, name) {
		return "", fmt.Errorf("%s#%d was transferred to %s#%d; verify it there", repo, number, found.repo, found.Number)
	}
	return found.repo, nil
}

// renamed returns present if that is another name than the one asked for, or else "".
func renamed(asked, present string) string {
	if checkRepo(present) != nil || strings.EqualFold(asked, present) {
		return ""
	}
	return present
}

// readComments stops early once the thread is over the limit.
func (c *Client) readComments(ctx context.Context, subject, repo string, found *record) error {
	address := fmt.Sprintf("%s/repos/%s/issues/%d/comments?per_page=%d", c.restURL, repo, found.Number, pageSize)
	for seen := map[string]bool{}; address != "" && found.Size() <= verdict.MaxIssueBytes; {
		if seen[address] {
			return c.unexpected(subject, errors.New("its pages form a loop"))
		}
		seen[address] = true
		r, err := c.get(ctx, subject, address)
		if err != nil {
			return err
		}
		if err := found.addComments(r.body); err != nil {
			return c.unexpected(subject, err)
		}
		address = r.next()
	}
	found.Partial = false
	return nil
}

// markMinimized asks GraphQL which comments are minimized, since REST does not
// tell. If that fails, all comments count as shown, as they do with no token.
func (c *Client) markMinimized(ctx context.Context, subject, repo string, found *record) {
	if c.token == "" {
		return
	}
	vars := repoVariables(repo)
	vars.Number = found.Number
	var marks record
	for range len(found.Comments)/pageSize + 1 {
		var data struct {
			Repository struct {
				Issue struct{ Comments json.RawMessage }
			}
		}
		_, err := c.query(ctx, subject, minimizedQuery, vars, &data)
		if err != nil || marks.addComments(data.Repository.Issue.Comments) != nil || marks.moreAfter == "" {
			break
		}
		vars.After = marks.moreAfter
	}
	reasons := map[string]string{}
	for i, id := range marks.commentIDs {
		reasons[id] = marks.Comments[i].Minimized
	}
	for i, id := range found.commentIDs {
		if reason := reasons[id]; id != "" && reason != "" {
			found.Comments[i].Minimized = reason
		}
	}
}
