package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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
	stateReasons  = []string{"completed", "not_planned", "duplicate", "reopened"}
)

// record is an issue with what the client needs to read the rest of it.
type record struct {
	Synced
	// repo is OWNER/REPO, if the JSON tells.
	repo string
	// commentIDs holds the node id of each comment.
	commentIDs []string
	// moreAfter is the cursor of the comments that are still to be read.
	moreAfter string
	// counted is set when the JSON tells whether its comments are all there are.
	counted bool
}

func decode(data []byte) (record, error) {
	o, err := parseObject(data)
	if err != nil {
		return record{}, err
	}
	return decodeObject(o, nil)
}

// decodeObject reads an issue, and the comments that came beside it.
func decodeObject(o object, beside []value) (record, error) {
	var r record
	if o.get("title").absent() {
		return record{}, ErrNoTitle
	}
	if isPullRequest(o) {
		return record{}, ErrPullRequest
	}
	r.Number = o.get("number").count()
	r.Title = strings.TrimSpace(o.get("title").title())
	r.Body = o.get("body").text()
	r.Author = o.get("author", "user").login()
	r.Labels = o.get("labels").labels()
	r.State = o.get("state").state()
	if reason := o.get("statereason").word("_"); slices.Contains(stateReasons, reason) {
		r.StateReason = reason
	}
	r.CreatedAt = o.get("createdat").date()
	r.UpdatedAt = o.get("updatedat").date()
	if m := repositoryURL.FindStringSubmatch(o.get("repositoryurl").hint()); m != nil {
		r.repo = m[1]
	}
	for _, comment := range beside {
		r.readComment(comment)
	}
	r.readThread(o.get("comments"))
	r.Partial = r.Partial || o.get("commentscount").count() > len(r.Comments) || o.get("partial").isTrue()

	if o.source.err == nil && r.Title == "" {
		return record{}, ErrNoTitle
	}
	return r, o.source.err
}

func isPullRequest(o object) bool {
	return o.get("pullrequest").kind() == '{' || o.get("ispullrequest").isTrue() || !o.get("headrefname").absent() ||
		o.get("typename").hint() == "PullRequest" || strings.EqualFold(o.get("state").hint(), "merged") ||
		pullURL.MatchString(o.get("url").hint())
}

// addComments appends a page of comments: a list or a connection.
func (r *record) addComments(data json.RawMessage) error {
	v := value{source: &source{data: data}, path: "comments", raw: data}
	r.readThread(v)
	return v.source.err
}

func (r *record) readThread(v value) {
	r.moreAfter = ""
	if kind := v.kind(); kind != '[' && kind != '{' {
		r.Partial = v.countOr("a list of comments, or their number") > len(r.Comments)
		return
	}
	for _, item := range v.items() {
		r.readComment(item)
	}
	r.Partial = false
	if v.kind() == '{' {
		connection := v.object()
		total, info := connection.get("totalcount"), connection.get("pageinfo").object()
		more := info.get("hasnextpage")
		if more.isTrue() {
			r.moreAfter = info.get("endcursor").text()
		}
		r.counted = !total.absent() || !more.absent()
		r.Partial = more.isTrue() || info.get("haspreviouspage").isTrue() || total.count() > len(r.Comments)
	}
}

func (r *record) readComment(v value) {
	var comment verdict.Comment
	id := ""
	if v.kind() == '"' {
		comment.Body = v.text()
	} else {
		o := v.object()
		id = o.get("nodeid", "id").hint()
		comment = verdict.Comment{
			Author:      o.get("author", "user").login(),
			Association: strings.ToUpper(o.get("authorassociation", "association").word("_")),
			Bot:         o.get("author", "user").isBot(),
			Body:        o.get("body").text(),
			CreatedAt:   o.get("createdat").date(),
			Minimized:   minimizedReason(o),
		}
	}
	r.Comments, r.commentIDs = append(r.Comments, comment), append(r.commentIDs, id)
}

func minimizedReason(comment object) string {
	const unexplained = "minimized"
	flag, reason := comment.get("isminimized", "minimized"), comment.get("minimizedreason").word("-")
	switch {
	case flag.isTrue():
		return cmp.Or(reason, unexplained)
	case flag.kind() == '{':
		return cmp.Or(flag.object().get("reason").word("-"), unexplained)
	case flag.absent():
		return reason
	case flag.kind() == '"' && flag.word("-") != "false":
		return flag.word("-")
	}
	return ""
}

func (v value) login() string {
	if v.kind() == '{' {
		return accountName(v.object().get("login").text())
	}
	return accountName(v.title())
}

// isBot reports whether an account is an app's, in any of the ways that REST,
// GraphQL and gh say so.
func (v value) isBot() bool {
	name := v.hint()
	if v.kind() == '{' {
		account := v.object()
		if account.get("typename", "type").hint() == "Bot" || account.get("isbot").isTrue() {
			return true
		}
		name = account.get("login").hint()
	}
	return strings.HasSuffix(name, "[bot]") || strings.HasPrefix(name, "app/") && name != "app/"
}

func (v value) labels() []string {
	var names []string
	if v.kind() == '"' {
		names = strings.Split(v.text(), ",")
	} else {
		for _, item := range v.items() {
			if item.kind() == '{' {
				item = item.object().get("name")
			}
			names = append(names, item.title())
		}
	}
	var labels []string
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" {
			labels = append(labels, name)
		}
	}
	return labels
}

func (v value) state() string {
	state := v.word("_")
	if state != "" && state != "open" && state != "closed" {
		v.reject(`"open" or "closed"`)
	}
	return state
}
