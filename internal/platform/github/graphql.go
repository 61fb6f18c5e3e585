package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// variables holds the values of every query; each query sets its own.
type variables struct {
	Owner  string    `json:"owner,omitempty"`
	Name   string    `json:"name,omitempty"`
	Number int       `json:"number,omitempty"`
	First  int       `json:"first,omitempty"`
	After  string    `json:"after,omitempty"`
	Since  time.Time `json:"since,omitzero"`
}

func repoVariables(repo string) variables {
	owner, name, _ := strings.Cut(repo, "/")
	return variables{Owner: owner, Name: name}
}

type pageInfo struct {
	HasNextPage, HasPreviousPage bool
	EndCursor                    string
}

type queryError struct {
	Type       string
	Message    string
	Extensions struct{ Code string }
}

// query decodes the answer's data into data. GraphQL can send errors along with
// data. Such an error is returned as partial, and the caller decides if it matters.
func (c *Client) query(ctx context.Context, subject, query string, vars variables, data any) (partial, err error) {
	payload, err := json.Marshal(struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{query, vars})
	if err != nil {
		return nil, fmt.Errorf("asking about %s: %w", subject, err)
	}
	r, err := c.send(ctx, subject, http.MethodPost, c.graphQLURL, payload)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Data   json.RawMessage
		Errors []queryError
	}
	if err := json.Unmarshal(r.body, &answer); err != nil {
		return nil, c.unexpected(subject, err)
	}
	for _, e := range answer.Errors {
		if limit := c.queryLimit(e, r.header); limit != nil {
			return nil, limit
		}
		// Prefer a temporary error, since asking again may then bring more.
		if cause := c.queryFailure(subject, e); partial == nil || Temporary(cause) {
			partial = cause
		}
	}
	if isNull(answer.Data) {
		return nil, c.missing(subject, partial)
	}
	if err := json.Unmarshal(answer.Data, data); err != nil {
		return nil, c.unexpected(subject, err)
	}
	return partial, nil
}

// missing explains an answer that lacks what was asked for.
func (c *Client) missing(subject string, partial error) error {
	return cmp.Or(partial, c.unexpected(subject, errors.New("it has no data")))
}

func (c *Client) queryLimit(e queryError, header http.Header) *RateLimitError {
	secondary := strings.Contains(strings.ToLower(e.Message), "secondary rate limit")
	if !secondary && e.Type != "RATE_LIMITED" && e.Type != "RATE_LIMIT" {
		return nil
	}
	limit := c.rateLimit(header)
	// The points that remain may be too few for the query without being none.
	if wait, ok := untilReset(header); ok && !secondary && header.Get("Retry-After") == "" {
		limit.Wait, limit.guessed = wait, false
	}
	return limit
}

func (c *Client) queryFailure(subject string, e queryError) error {
	cause := c.quote(e.Message)
	switch e.Type {
	case "NOT_FOUND":
		return c.notFound(subject)
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		return c.denied(subject, cause)
	case "", "INTERNAL", "SERVICE_UNAVAILABLE", "TIMEOUT", "RESOURCE_LIMITS_EXCEEDED":
		// An error with neither type nor code is how GitHub reports a timeout.
		if e.Type != "" || e.Extensions.Code == "" {
			return &failure{temporary: true, heavy: true, text: fmt.Sprintf("%s failed on %s (%s); try again", c.host, subject, cause)}
		}
	}
	return &failure{text: fmt.Sprintf("%s rejected the query for %s (%s); save the issues with `gh issue list --json` and pass them with --from", c.host, subject, cause)}
}
