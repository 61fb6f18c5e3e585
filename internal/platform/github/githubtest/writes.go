package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skeptic/skeptic/internal/core/verdict"
)

// Login is the account of [Token]. Its membership is private, so GitHub shows it as a contributor.
const Login = "triager"

var writePath = regexp.MustCompile(`^(?:/api/v3)?/repos/([^/]+/[^/]+)/issues/(?:comments/(\d+)|(\d+)(/comments|/labels)?(?:/([^/]+))?)$`)

// AllowWrites makes the server take writes. After it has made each, it calls made, and
// breaks the connection in place of a reply if that returns true. Made may be nil.
func (s *Server) AllowWrites(made func(Request) (loseReply bool)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writable, s.made = true, made
}

// Made returns the writes that changed something, in order.
func (s *Server) Made() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.writes)
}

// Issue returns an issue as it is now, and the number of the original that it was closed with.
func (s *Server) Issue(repo string, number int) (issue verdict.Issue, original int) {
	s.change(repo, func(r *repository) {
		issue, original = r.issues[number].Issue, r.issues[number].original
		issue.Comments, issue.Labels = append([]verdict.Comment(nil), issue.Comments...), append([]string(nil), issue.Labels...)
	})
	return issue, original
}

// Edit changes an issue as someone else would. The comments keep their ids by their places.
func (s *Server) Edit(repo string, number int, edit func(*verdict.Issue)) {
	s.change(repo, func(r *repository) {
		e := r.issues[number]
		was := e.State
		edit(&e.Issue)
		if s.touch(e); e.State != was {
			e.closed, e.closedBy = s.now, "someone"
		}
	})
}

// Lock makes an issue refuse comments.
func (s *Server) Lock(repo string, number int) {
	s.change(repo, func(r *repository) { r.issues[number].locked = true })
}

// SetHead sets the commit at the head of the default branch. With none, the token may not list commits.
func (s *Server) SetHead(repo, commit string) {
	s.change(repo, func(r *repository) { r.head = commit })
}

// touch notes a change, and gives each new comment an id.
func (s *Server) touch(e *entry) {
	s.now = s.now.Add(time.Second)
	e.updated, e.ids = s.now, e.ids[:min(len(e.ids), len(e.Comments))]
	for len(e.ids) < len(e.Comments) {
		s.comments++
		e.ids = append(e.ids, s.comments)
	}
}

// id differs from the issue's number, as on GitHub.
func (e *entry) id() int64 { return int64(e.Number) + 7_000_000_000 }

type write struct {
	Body        string   `json:"body"`
	Labels      []string `json:"labels"`
	State       string   `json:"state"`
	StateReason string   `json:"state_reason"`
	Original    int64    `json:"duplicate_issue_id"`
}

// serveWrite answers a write, and reports whether it was made.
func (s *Server) serveWrite(w http.ResponseWriter, r *http.Request, body []byte) bool {
	var in write
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(string(body), "{}")))
	decoder.DisallowUnknownFields()
	m := writePath.FindStringSubmatch(r.URL.EscapedPath())
	if m == nil || decoder.Decode(&in) != nil || utf8.RuneCountInString(in.Body) > 65536 {
		writeError(w, http.StatusUnprocessableEntity, "Validation Failed")
		return false
	}
	repo, status, reply := s.find(m[1], true), http.StatusNotFound, any(nil)
	switch {
	case repo == nil:
	case !strings.EqualFold(repo.name, m[1]):
		status = http.StatusTemporaryRedirect
	case m[2] != "":
		id, _ := strconv.ParseInt(m[2], 10, 64)
		status = s.writeComment(repo, r.Method, id, in)
	case repo.issues[number(m[3], 0)] != nil:
		label, _ := url.PathUnescape(m[5])
		status, reply = s.writeIssue(repo, repo.issues[number(m[3], 0)], r.Method+m[4], label, in)
	}
	if status >= http.StatusMultipleChoices {
		writeError(w, status, http.StatusText(status))
		return false
	}
	writeJSON(w, status, reply)
	return true
}

func (s *Server) writeComment(repo *repository, method string, id int64, in write) int {
	for _, e := range repo.issues {
		switch i := slices.Index(e.ids, id); {
		case i < 0:
			continue
		case method == http.MethodDelete:
			e.Comments, e.ids = slices.Delete(e.Comments, i, i+1), slices.Delete(e.ids, i, i+1)
		case method == http.MethodPatch && in.Body != "":
			e.Comments[i].Body = strings.TrimSpace(in.Body)
		default:
			return http.StatusUnprocessableEntity
		}
		s.touch(e)
		return http.StatusOK
	}
	return http.StatusNotFound
}

func (s *Server) writeIssue(repo *repository, e *entry, call, label string, in write) (status int, reply any) {
	has := func(name string) int {
		return slices.IndexFunc(e.Labels, func(other string) bool { return strings.EqualFold(name, other) })
	}
	switch {
	case call == "POST/comments" && e.locked:
		return http.StatusForbidden, nil
	case call == "POST/comments" && in.Body != "":
		e.Comments = append(e.Comments, verdict.Comment{Author: Login, Association: "CONTRIBUTOR", Body: strings.TrimSpace(in.Body), CreatedAt: s.now})
		s.touch(e)
		return http.StatusCreated, renderComment(e, len(e.Comments)-1)
	case call == "POST/labels" && len(in.Labels) > 0:
		e.Labels = slices.Concat(e.Labels, slices.DeleteFunc(in.Labels, func(name string) bool { return has(name) >= 0 }))
	case call == "DELETE/labels" && has(label) < 0:
		return http.StatusNotFound, nil
	case call == "DELETE/labels":
		e.Labels = slices.Delete(slices.Clone(e.Labels), has(label), has(label)+1)
	case call == "PATCH" && in.Labels == nil && s.setState(repo, e, in):
		return http.StatusOK, restCall{}.render(repo, e)
	default:
		return http.StatusUnprocessableEntity, nil
	}
	s.touch(e)
	return http.StatusOK, labels(e)
}

// setState reports whether the change is valid. The reason counts only if the state changes.
func (s *Server) setState(repo *repository, e *entry, in write) bool {
	original := repo.issues[int(in.Original-(&entry{}).id())]
	closes := in.State == "closed" && slices.Contains([]string{"completed", "not_planned", "duplicate"}, in.StateReason)
	if !closes && in.State != "open" || (in.StateReason == "duplicate") != (original != nil) {
		return false
	}
	if s.touch(e); in.State != e.State {
		e.State, e.StateReason, e.closed, e.closedBy = in.State, cmp.Or(in.StateReason, "reopened"), s.now, Login
		e.original = cmp.Or(original, &entry{}).Number
	}
	return true
}
