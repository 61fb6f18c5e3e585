package github

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// issueURL matches the address of an issue's page, or of the issue in the API.
var issueURL = regexp.MustCompile(`^https?://.+/([^/]+/[^/]+)/issues/\d+$`)

// Saved is an issue from a file.
type Saved struct {
	verdict.Issue
	// Repo is OWNER/REPO, if the file tells.
	Repo string
}

// Decode reads one issue as gh, REST or GraphQL spell it, or an object that holds
// its comments beside it, as an event does. Only a title is required, null stands
// for anything absent, and unknown fields are ignored. Set listed for an issue
// that may come from `gh issue list`, which stops at 100 comments without saying so.
//
// The error is a [*FieldError], a [*json.SyntaxError], [ErrNoTitle],
// [ErrPullRequest] or [ErrTooLarge].
func Decode(data []byte, listed bool) (Saved, error) {
	outer, err := parseObject(data)
	if err != nil {
		return Saved{}, err
	}
	issue := outer
	var beside []value
	if thread := outer.get("comment", "comments"); outer.get("title").absent() && outer.get("issue").kind() == '{' && !thread.absent() {
		if issue = outer.get("issue").object(); outer.get("action").hint() != "deleted" {
			beside = thread.items()
		}
	}
	found, err := decodeObject(issue, beside)
	if err != nil {
		return Saved{}, err
	}
	if found.Size() > verdict.MaxIssueBytes {
		return Saved{}, fmt.Errorf("the issue is %w", ErrTooLarge)
	}
	found.Partial = found.Partial || listed && !found.counted && len(found.Comments) == pageSize
	return Saved{found.Issue, cmp.Or(found.repo, repoOf(issue), repoOf(outer))}, nil
}

// repoOf returns the OWNER/REPO that an issue's address or its repository field names, or "".
func repoOf(o object) string {
	if m := issueURL.FindStringSubmatch(o.get("htmlurl", "url").hint()); m != nil {
		return m[1]
	}
	name := o.get("repository")
	if name.kind() == '{' {
		name = name.object().get("namewithowner", "fullname")
	}
	if checkRepo(name.hint()) != nil {
		return ""
	}
	return name.hint()
}
