package github

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Current is an issue with what a writer must know of it.
type Current struct {
	verdict.Issue
	Status
	// CommentIDs holds the id of each comment.
	CommentIDs []int64
}

// Status is the part of REST's form of an issue that no verdict depends on.
type Status struct {
	ID       int64     `json:"id"`
	Locked   bool      `json:"locked"`
	ClosedAt time.Time `json:"closed_at"`
	ClosedBy Account   `json:"closed_by"`
}

// Account is REST's form of a user or an app.
type Account struct {
	Login string `json:"login"`
}

// Name returns the account's name as a [verdict.Comment] has it.
func (a Account) Name() string { return (&named{Login: a.Login}).account() }

// Current is [Client.Issue] for a writer. It does not ask which comments are minimized.
func (c *Client) Current(ctx context.Context, repo string, number int) (Current, error) {
	found, body, err := c.readIssue(ctx, repo, number)
	if err != nil {
		return Current{}, err
	}
	current := Current{Issue: found.Issue, CommentIDs: found.restIDs}
	if err := json.Unmarshal(body, &current.Status); err != nil {
		return Current{}, c.unexpected(repo, err)
	}
	return current, nil
}

// Login returns the name of the token's account. It is "" for an app's token, which may not ask.
func (c *Client) Login(ctx context.Context) (string, error) {
	var account Account
	err := c.getJSON(ctx, "the token's account", c.restURL+"/user", &account)
	if Refused(err) {
		return "", nil
	}
	return account.Name(), err
}

// Head returns the commit at the head of the repository's default branch.
func (c *Client) Head(ctx context.Context, repo string) (string, error) {
	if err := checkRepo(repo); err != nil {
		return "", err
	}
	var commits []struct{ SHA string }
	subject := "the latest commit of " + repo
	if err := c.getJSON(ctx, subject, c.restURL+"/repos/"+repo+"/commits?per_page=1", &commits); err != nil {
		return "", err
	}
	if len(commits) == 0 {
		return "", c.unexpected(subject, errors.New("it lists none"))
	}
	return commits[0].SHA, nil
}

func (c *Client) getJSON(ctx context.Context, subject, address string, into any) error {
	r, err := c.get(ctx, subject, address)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(r.body, into); err != nil {
		return c.unexpected(subject, err)
	}
	return nil
}

// API is how a client reaches its host. It is for package githubwrite.
type API struct {
	URL, Token string
	Transport  http.RoundTripper
}

// API returns how c reaches its host.
func (c *Client) API() API { return API{c.restURL, c.token, c.base} }

// Explain words the failure of a request that was sent through [Client.API]. That is
// err if it is set, and otherwise the response with that body.
func (c *Client) Explain(ctx context.Context, subject string, resp *http.Response, body []byte, err error) error {
	if err != nil {
		return c.transportError(ctx, err)
	}
	return c.statusError(subject, resp, body)
}
