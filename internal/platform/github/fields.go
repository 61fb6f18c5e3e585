package github

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// issueJSON has the fields of an issue as gh, GraphQL, REST and [verdict.Issue] name them.
type issueJSON struct {
	Number        count                   `json:"number"`
	Title         *string                 `json:"title"`
	Body          string                  `json:"body"`
	Labels        connection[named]       `json:"labels"`
	State         string                  `json:"state"`
	StateReason   string                  `json:"stateReason"`
	UpdatedAt     date                    `json:"updatedAt"`
	Comments      connection[commentJSON] `json:"comments"`
	CommentsCount count                   `json:"commentsCount"`
	Partial       bool                    `json:"partial"`
	Author        *named                  `json:"author"`
	User          *named                  `json:"user"`
	CreatedAt     date                    `json:"createdAt"`

	closureJSON

	// These count reactions. Other trackers put anything under such keys.
	Reactions      json.RawMessage `json:"reactions"`
	ReactionGroups json.RawMessage `json:"reactionGroups"`

	// These are GitLab's. Other trackers use the names for other things.
	IID         count           `json:"iid"`
	Description json.RawMessage `json:"description"`

	// These give the issue's type. Other trackers put anything under such keys.
	Type      json.RawMessage `json:"type"`
	IssueType json.RawMessage `json:"issueType"`

	// These tell the repository.
	URL           string `json:"url"`
	HTMLURL       string `json:"htmlUrl"`
	RepositoryURL string `json:"repositoryUrl"`
	Repository    named  `json:"repository"`

	// These mark a pull request.
	PullRequest   json.RawMessage `json:"pullRequest"`
	IsPullRequest bool            `json:"isPullRequest"`
	HeadRefName   *string         `json:"headRefName"`
	Typename      string          `json:"__typename"`

	// An event has these in place of a title.
	Action  string       `json:"action"`
	Issue   *issueJSON   `json:"issue"`
	Comment *commentJSON `json:"comment"`
}

// typeName returns the name of the issue's type, or "".
func (j *issueJSON) typeName() string {
	for _, raw := range []json.RawMessage{j.IssueType, j.Type} {
		var n named
		if !isNull(raw) && json.Unmarshal(raw, &n) == nil {
			return strings.TrimSpace(CleanText(cmp.Or(n.text, n.Name)))
		}
	}
	return ""
}

// reactions reads a number, the total of REST or GraphQL, or gh's groups. Any other form counts as 0.
func (j *issueJSON) reactions() (total int) {
	type counted struct{ TotalCount count }
	var plain count
	var whole counted
	var groups []struct{ Users counted }
	_, _, _ = json.Unmarshal(j.Reactions, &plain), json.Unmarshal(j.Reactions, &whole), json.Unmarshal(j.ReactionGroups, &groups)
	for _, group := range groups {
		total += int(group.Users.TotalCount)
	}
	return max(total, int(plain), int(whole.TotalCount))
}

// commentJSON is to a comment what [issueJSON] is to an issue.
type commentJSON struct {
	// ID is the node id in GraphQL. In REST it is a number, and NodeID is the node id.
	ID              json.RawMessage `json:"id"`
	NodeID          string          `json:"nodeId"`
	Body            string          `json:"body"`
	Author          *named          `json:"author"`
	User            *named          `json:"user"`
	Association     string          `json:"authorAssociation"`
	OwnAssociation  string          `json:"association"`
	CreatedAt       date            `json:"createdAt"`
	IsMinimized     *bool           `json:"isMinimized"`
	MinimizedReason string          `json:"minimizedReason"`
	Minimized       *named          `json:"minimized"`
}

// named is an account, a label, a repository or the reason why a comment is
// minimized. JSON gives each as an object, or as a string that is only its name.
type named struct {
	// isText is set if the JSON was a string, and text is that string.
	isText bool
	text   string

	Login         string `json:"login"`
	Username      string `json:"username"`
	Title         string `json:"title"`
	Type          string `json:"type"`
	Typename      string `json:"__typename"`
	IsBot         bool   `json:"isBot"`
	Name          string `json:"name"`
	NameWithOwner string `json:"nameWithOwner"`
	FullName      string `json:"fullName"`
	Reason        string `json:"reason"`
}

func (n *named) UnmarshalJSON(data []byte) error {
	type fields named
	switch data[0] {
	case '"':
		n.isText = true
		return json.Unmarshal(data, &n.text)
	case '{', 'n':
		return json.Unmarshal(data, (*fields)(n))
	}
	return wrongValue[string](data)
}

// connection is a list in any of three forms: a plain list, a GraphQL connection,
// or only its length, as REST gives the comments. A node may be nil.
type connection[T any] struct {
	Nodes      []*T                `json:"nodes"`
	Edges      []struct{ Node *T } `json:"edges"`
	TotalCount *count              `json:"totalCount"`
	PageInfo   *pageInfo           `json:"pageInfo"`
	// length is set if the JSON gave nothing else.
	length count
}

func (c *connection[T]) UnmarshalJSON(data []byte) error {
	type fields connection[T]
	var err error
	switch data[0] {
	case '[', 'n':
		return json.Unmarshal(data, &c.Nodes)
	case '{':
		if err = json.Unmarshal(data, (*fields)(c)); c.Nodes == nil {
			for _, edge := range c.Edges {
				c.Nodes = append(c.Nodes, edge.Node)
			}
		}
	default:
		if json.Unmarshal(data, &c.length) == nil {
			return nil
		}
	}
	if c.Nodes == nil && c.Edges == nil && c.TotalCount == nil && c.PageInfo == nil {
		return wrongValue[[]T](data)
	}
	return err
}

// count is a whole number, which a converter may have written as "12" or 12.0.
type count int

func (c *count) UnmarshalJSON(data []byte) error {
	if isNull(data) {
		return nil
	}
	n, err := strconv.ParseFloat(strings.Trim(string(data), `"`), 64)
	// "1.000" is a thousand in much of the world.
	if err != nil || n < 0 || n > math.MaxInt32 || n != math.Trunc(n) || bytes.Contains(data, []byte(".000")) {
		return wrongValue[count](data)
	}
	*c = count(n)
	return nil
}

// date is an ISO 8601 time or day, kept in UTC. One with no zone is taken as UTC.
type date struct{ time.Time }

func (d *date) UnmarshalJSON(data []byte) error {
	text := strings.Replace(strings.Trim(string(data), `"`), " ", "T", 1)
	if text == "" || isNull(data) {
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			d.Time = t.UTC()
			return nil
		}
	}
	return wrongValue[date](data)
}

func isNull(raw []byte) bool { return len(raw) == 0 || string(raw) == "null" }

// wrongValue returns the kind of error to which encoding/json adds the field's name.
func wrongValue[T any](data []byte) error {
	return &json.UnmarshalTypeError{Value: shown(string(data[:min(len(data), 200)])), Type: reflect.TypeFor[T]()}
}

func shown(value string) string { return verdict.Clip(CleanText(value), 40) }

// A key such as created_at is read without its separators. Since encoding/json ignores
// case, it is then the same key as createdAt.
var (
	separatedKey = regexp.MustCompile(`"[A-Za-z]+(?:[_ -][A-Za-z]+)+"\s*:`)
	separators   = strings.NewReplacer("_", "", " ", "", "-", "")
)

// unmarshal is [json.Unmarshal] for keys in any style, with an error that names no Go type.
func unmarshal(data []byte, into any) error {
	data = separatedKey.ReplaceAllFunc(data, func(key []byte) []byte { return []byte(separators.Replace(string(key))) })
	err := json.Unmarshal(data, into)
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	want := "an object"
	switch kind := wrong.Type.Kind(); {
	case wrong.Type == reflect.TypeFor[date]():
		want = "a date such as 2026-01-02T15:04:05Z"
	case kind == reflect.Int:
		want = "a whole number such as 12"
	case kind == reflect.String:
		want = "a string"
	case kind == reflect.Bool:
		want = "true or false"
	case kind == reflect.Slice:
		want = "a list"
	}
	// The decoder's own errors give the kind of value, not the value.
	kinds := map[string]string{"array": "a list", "object": "an object", "string": "a string", "number": "a number", "bool": "true or false"}
	found := cmp.Or(kinds[wrong.Value], wrong.Value)
	if wrong.Field == "" {
		return fmt.Errorf("it is %s; make it %s", found, want)
	}
	return fmt.Errorf("%q is %s; make it %s", wrong.Field, found, want)
}
