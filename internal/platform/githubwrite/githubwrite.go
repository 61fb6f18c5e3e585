// Package githubwrite is the only code that writes to GitHub. It can comment on an
// issue, label it, close it and take each of those back. Like package github, it never
// waits or retries.
package githubwrite

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/skeptic/skeptic/internal/platform/github"
)

// Client writes to the issues of one repository.
type Client struct {
	reader *github.Client
	repo   string
	http   *http.Client
}

// New returns a client with the host and the token of reader. Repo must be the
// repository's present name, as reader gave it.
func New(reader *github.Client, repo string) *Client {
	return &Client{reader, repo, &http.Client{
		Transport: reader.API().Transport, Timeout: time.Minute,
		// A redirect would turn a write into a read, or send it to another issue.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// RefusedError says that GitHub did not make a write, and will not if it is sent again.
type RefusedError struct {
	Status int
	text   string
}

func (e *RefusedError) Error() string { return e.text }

// Forbidden reports whether the token is the cause, so that other writes would fail too.
func (e *RefusedError) Forbidden() bool {
	return e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden
}

type text struct {
	Body string `json:"body"`
}

// Posted is a comment that was made.
type Posted struct {
	ID     int64          `json:"id"`
	Author github.Account `json:"user"`
}

// Comment adds a comment to an issue. Sent twice, it adds two.
func (c *Client) Comment(ctx context.Context, issue int, body string) (posted Posted, err error) {
	err = c.send(ctx, "a comment", http.MethodPost, fmt.Sprintf("%d/comments", issue), text{body}, &posted)
	return posted, err
}

// Edit replaces the text of a comment.
func (c *Client) Edit(ctx context.Context, comment int64, body string) error {
	return c.send(ctx, "an edit of a comment", http.MethodPatch, fmt.Sprint("comments/", comment), text{body}, nil)
}

// Delete removes a comment.
func (c *Client) Delete(ctx context.Context, comment int64) error {
	return c.send(ctx, "the deletion of a comment", http.MethodDelete, fmt.Sprint("comments/", comment), nil, nil)
}

// Label adds labels to those that an issue has. GitHub creates any that the repository lacks.
func (c *Client) Label(ctx context.Context, issue int, labels []string) error {
	return c.send(ctx, "labels", http.MethodPost, fmt.Sprintf("%d/labels", issue), struct {
		Labels []string `json:"labels"`
	}{labels}, nil)
}

// Unlabel takes one label from an issue.
func (c *Client) Unlabel(ctx context.Context, issue int, label string) error {
	return c.send(ctx, "the removal of a label", http.MethodDelete, fmt.Sprintf("%d/labels/%s", issue, url.PathEscape(label)), nil, nil)
}

type stateChange struct {
	State    string `json:"state"`
	Reason   string `json:"state_reason,omitempty"`
	Original int64  `json:"duplicate_issue_id,omitempty"`
}

// Close closes an issue, and returns when by GitHub's clock. For the reason "duplicate",
// original is the original's id, which is not its number.
func (c *Client) Close(ctx context.Context, issue int, reason string, original int64) (time.Time, error) {
	return c.setState(ctx, issue, stateChange{"closed", reason, original})
}

// Reopen opens a closed issue.
func (c *Client) Reopen(ctx context.Context, issue int) error {
	_, err := c.setState(ctx, issue, stateChange{State: "open"})
	return err
}

func (c *Client) setState(ctx context.Context, issue int, change stateChange) (time.Time, error) {
	var now struct {
		github.Status
		State string `json:"state"`
	}
	err := c.send(ctx, "a change of state", http.MethodPatch, fmt.Sprint(issue), change, &now)
	if err == nil && now.State != change.State {
		err = &RefusedError{http.StatusForbidden, "GitHub left the issue " + now.State + tokenRemedy}
	}
	return now.ClosedAt, err
}

const tokenRemedy = "; use a token that may write issues, of an account with the triage role or more"

// maxReply has room for an issue with the longest body that GitHub takes.
const maxReply = 4 << 20

// send makes one write below the repository's issues, and decodes the reply into result,
// which may be nil. Payload may be nil too.
func (c *Client) send(ctx context.Context, subject, method, path string, payload, result any) error {
	var sent bytes.Buffer
	if payload != nil {
		if err := json.NewEncoder(&sent).Encode(payload); err != nil {
			return err
		}
	}
	api := c.reader.API()
	req, err := http.NewRequestWithContext(ctx, method, api.URL+"/repos/"+c.repo+"/issues/"+path, &sent)
	if err != nil {
		return err
	}
	github.SetHeaders(req, payload != nil)
	req.Header.Set("Authorization", "token "+api.Token)
	resp, err := c.http.Do(req)
	if err != nil {
		return c.reader.Explain(ctx, subject, nil, nil, err)
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	switch {
	case resp.StatusCode >= http.StatusMultipleChoices:
		return c.failure(ctx, subject, resp, body)
	case err != nil:
		return c.reader.Explain(ctx, subject, nil, nil, err)
	case result != nil:
		return json.Unmarshal(body, result)
	}
	return nil
}

func (c *Client) failure(ctx context.Context, subject string, resp *http.Response, body []byte) error {
	if err := c.reader.Explain(ctx, subject, resp, body, nil); !github.Refused(err) {
		return err
	}
	refused := &RefusedError{resp.StatusCode, fmt.Sprintf("GitHub refused %s (%s)", subject, c.reader.Cause(resp.StatusCode, body))}
	if refused.Forbidden() {
		refused.text += tokenRemedy
	}
	return refused
}
