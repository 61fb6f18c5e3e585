package github

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// MaxJSONBytes limits the JSON that is held at once. Escapes and unused fields
// make it several times larger than the text that it carries.
const MaxJSONBytes = 4 * verdict.MaxIssueBytes

// Why [Decode] gives no issue for valid JSON.
var (
	ErrPullRequest = errors.New("a pull request, not an issue")
	ErrNoTitle     = errors.New(`the issue has no title; add a "title" field (with gh, list title after --json)`)
	ErrTooLarge    = fmt.Errorf("over the limit of %d MiB for one issue with its comments; cut long logs from a saved copy and pass it with --from", verdict.MaxIssueBytes>>20)
)

var (
	pullURL       = regexp.MustCompile(`/pulls?/\d+$`)
	repositoryURL = regexp.MustCompile(`/repos/([^/]+/[^/]+)$`)
	// issueURL matches the address of an issue's page, or of the issue in the API.
	issueURL     = regexp.MustCompile(`^https?://.+/([^/]+/[^/]+)/issues/\d+$`)
	stateReasons = []string{"completed", "not_planned", "duplicate", "reopened"}
)

// Untitled is the title of an issue that has none.
const Untitled = "(no title)"

// Saved is an issue from a file.
type Saved struct {
	verdict.Issue
	// Repo is OWNER/REPO, if the file tells.
	Repo    string
	Closure Closure
}

// Decode reads one issue as gh, REST, GraphQL or GitLab write it, or an event that
// holds one. Only a title is required. A null counts as absent, and unknown fields are
// ignored. Set listed for an issue that may come from `gh issue list`, which stops
// at 100 comments without saying so. A listed issue with a number may be [Untitled].
//
// The error is [ErrNoTitle], [ErrPullRequest] or [ErrTooLarge], or else it names
// the field that is wrong.
func Decode(data []byte, listed bool) (Saved, error) {
	var outer issueJSON
	if err := unmarshal(data, &outer); err != nil {
		return Saved{}, err
	}
	if err := outer.readGitLab(data); err != nil {
		return Saved{}, err
	}
	issue := &outer
	var beside []*commentJSON
	if outer.Title == nil && outer.Issue != nil {
		if issue = outer.Issue; outer.Action != "deleted" {
			beside = slices.Concat(outer.Comments.Nodes, []*commentJSON{outer.Comment})
		}
	}
	found, err := issue.record(beside, listed)
	if err != nil {
		return Saved{}, err
	}
	if found.Size() > verdict.MaxIssueBytes {
		return Saved{}, fmt.Errorf("the issue is %w", ErrTooLarge)
	}
	found.Partial = found.Partial || listed && !found.counted && len(found.Comments) == pageSize
	return Saved{found.Issue, cmp.Or(found.repo, issue.repo(), outer.repo()), found.closure}, nil
}

// record is an issue with what the client needs to read the rest of it.
type record struct {
	Synced
	closure Closure
	// repo is OWNER/REPO, if the JSON tells.
	repo string
	// commentIDs holds the node id of each comment, and restIDs its id in REST, or 0.
	commentIDs []string
	restIDs    []int64
	// moreAfter is the cursor of the comments that are still to be read.
	moreAfter string
	// counted is set when the JSON tells whether its comments are all there are.
	counted bool
}

// decode reads one issue of an answer from GitHub.
func decode(data []byte) (record, error) {
	var issue issueJSON
	if err := unmarshal(data, &issue); err != nil {
		return record{}, err
	}
	return issue.record(nil, true)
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

// record converts the issue. The comments that an event holds beside it come first.
// With mayLackTitle, a number is enough to make it an issue.
func (j *issueJSON) record(beside []*commentJSON, mayLackTitle bool) (r record, err error) {
	if j.Title != nil {
		r.Title = strings.TrimSpace(CleanText(*j.Title))
	}
	if r.Title == "" && (!mayLackTitle || j.Number == 0) {
		return r, ErrNoTitle
	}
	if j.isPullRequest() {
		return r, ErrPullRequest
	}
	r.Title = cmp.Or(r.Title, Untitled)
	switch r.State = keyword(j.State, "_"); r.State {
	case "", "open", "closed":
	case "opened", "reopened":
		r.State = "open"
	default:
		return r, fmt.Errorf(`"state" is %q; make it "open" or "closed"`, shown(j.State))
	}
	if reason := keyword(j.StateReason, "_"); slices.Contains(stateReasons, reason) {
		r.StateReason = reason
	}
	r.Number, r.Body, r.Author = int(j.Number), CleanText(j.Body), cmp.Or(j.Author, j.User, &named{}).account()
	r.Type, r.CreatedAt, r.UpdatedAt, r.Reactions = j.typeName(), j.CreatedAt.Time, j.UpdatedAt.Time, j.reactions()
	for _, label := range j.Labels.Nodes {
		label = cmp.Or(label, &named{})
		if name := strings.TrimSpace(CleanText(cmp.Or(label.text, label.Name, label.Title))); name != "" {
			r.Labels = append(r.Labels, name)
		}
	}
	if m := repositoryURL.FindStringSubmatch(j.RepositoryURL); m != nil {
		r.repo = CleanText(m[1])
	}
	if j.ClosedAt != nil || j.ClosingPulls != nil || j.TimelineItems != nil {
		r.closure = j.closure(cmp.Or(r.repo, j.repo()))
	}
	j.Comments.Nodes = append(beside, j.Comments.Nodes...)
	r.addThread(j.Comments)
	r.Partial = r.Partial || j.Partial || int(j.CommentsCount) > len(r.Comments)
	return r, nil
}

func (j *issueJSON) isPullRequest() bool {
	return bytes.HasPrefix(j.PullRequest, []byte("{")) || j.IsPullRequest || j.HeadRefName != nil ||
		j.Typename == "PullRequest" || strings.EqualFold(j.State, "merged") || pullURL.MatchString(j.URL)
}

// repo returns the OWNER/REPO that the issue's address or its repository field names, or "".
func (j *issueJSON) repo() string {
	if m := issueURL.FindStringSubmatch(cmp.Or(j.HTMLURL, j.URL)); m != nil {
		return CleanText(m[1])
	}
	if name := cmp.Or(j.Repository.text, j.Repository.NameWithOwner, j.Repository.FullName); checkRepo(name) == nil {
		return name
	}
	return ""
}

// addComments appends a page of comments: a list or a connection.
func (r *record) addComments(data []byte) error {
	var page connection[commentJSON]
	if !isNull(data) {
		if err := unmarshal(data, &page); err != nil {
			return err
		}
	}
	r.addThread(page)
	return nil
}

func (r *record) addThread(page connection[commentJSON]) {
	for _, c := range page.Nodes {
		if c != nil {
			r.Comments = append(r.Comments, c.comment())
			r.commentIDs = append(r.commentIDs, cmp.Or(c.NodeID, strings.Trim(string(c.ID), `"`)))
			id, _ := strconv.ParseInt(string(c.ID), 10, 64)
			r.restIDs = append(r.restIDs, id)
		}
	}
	info, total := cmp.Or(page.PageInfo, &pageInfo{}), cmp.Or(page.TotalCount, &page.length)
	if r.moreAfter = ""; info.HasNextPage {
		r.moreAfter = info.EndCursor
	}
	r.counted = page.TotalCount != nil || page.PageInfo != nil
	r.Partial = info.incomplete() || int(*total) > len(r.Comments)
}

func (c *commentJSON) comment() verdict.Comment {
	author := cmp.Or(c.Author, c.User, &named{})
	return verdict.Comment{
		Author:      author.account(),
		Association: strings.ToUpper(keyword(cmp.Or(c.Association, c.OwnAssociation), "_")),
		Bot:         author.isBot(),
		Body:        CleanText(c.Body),
		CreatedAt:   c.CreatedAt.Time,
		Minimized:   c.whyMinimized(),
	}
}

// whyMinimized returns "" for a comment that is shown.
func (c *commentJSON) whyMinimized() string {
	const unexplained = "minimized"
	reason := keyword(c.MinimizedReason, "-")
	switch {
	case c.IsMinimized != nil && *c.IsMinimized:
		return cmp.Or(reason, unexplained)
	case c.IsMinimized != nil:
		return ""
	case c.Minimized == nil:
		return reason
	case c.Minimized.isText:
		return keyword(c.Minimized.text, "-")
	}
	return cmp.Or(keyword(c.Minimized.Reason, "-"), unexplained)
}

// account returns the one name that all of GitHub's forms agree on. A bot's name
// has neither "app/" nor "[bot]", and a deleted account has no name.
func (n *named) account() string {
	name := strings.TrimSpace(CleanText(cmp.Or(n.text, n.Login, n.Username)))
	if name = strings.TrimSuffix(strings.TrimPrefix(name, "app/"), "[bot]"); name == "ghost" {
		return ""
	}
	return name
}

// isBot reports whether an account is an app's, in any of the ways that REST,
// GraphQL and gh say so.
func (n *named) isBot() bool {
	name := cmp.Or(n.text, n.Login)
	return cmp.Or(n.Typename, n.Type) == "Bot" || n.IsBot || strings.HasSuffix(name, "[bot]") || strings.HasPrefix(name, "app/") && name != "app/"
}

// keyword returns the name of a constant in lower case, with separator between its words.
func keyword(name, separator string) string {
	words := strings.FieldsFunc(strings.ToLower(CleanText(name)), func(r rune) bool { return r == '_' || r == '-' || r == ' ' })
	return strings.Join(words, separator)
}

var carriageReturns = regexp.MustCompile(`\r*\n|\r`)

// CleanText gives text the one form that skeptic works on. Lines end in LF,
// and control characters other than tab and vertical tab are in caret notation
// (ESC is ^[), since that is all that survives in a file saved by gh.
func CleanText(text string) string {
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(text, "\r\n", "\n")
		if strings.Contains(text, "\r") {
			text = carriageReturns.ReplaceAllString(text, "\n")
		}
	}
	if !strings.ContainsFunc(text, needsCaret) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if needsCaret(r) {
			clean.WriteByte('^')
			r = '@' + r&0x1f
		}
		clean.WriteRune(r)
	}
	return clean.String()
}

func needsCaret(r rune) bool {
	return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\v' && r != 0x7f
}
