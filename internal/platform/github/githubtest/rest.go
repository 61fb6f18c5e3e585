package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// deepestPage is the last page that page= reaches in a list of issues.
const deepestPage = 10

var (
	repoPath    = regexp.MustCompile(`^/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/commits|/issues(?:/(\d+)(/comments)?)?)?$`)
	searchToken = regexp.MustCompile(`"[^"]*"|[^\s()]+`)
)

type account struct {
	Login string `json:"login"`
}

type label struct {
	Name string `json:"name"`
}

type restIssue struct {
	Number        int       `json:"number"`
	Title         string    `json:"title"`
	Body          *string   `json:"body"`
	User          *account  `json:"user"`
	Labels        []label   `json:"labels"`
	State         string    `json:"state"`
	StateReason   *string   `json:"state_reason"`
	Comments      int       `json:"comments"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`
	RepositoryURL string    `json:"repository_url"`
	PullRequest   *struct{} `json:"pull_request,omitempty"`

	ID        int64          `json:"id"`
	Locked    bool           `json:"locked"`
	ClosedAt  *time.Time     `json:"closed_at"`
	ClosedBy  *account       `json:"closed_by"`
	Reactions map[string]int `json:"reactions"`
}

type restComment struct {
	ID          int64     `json:"id"`
	NodeID      string    `json:"node_id"`
	User        *account  `json:"user"`
	Association string    `json:"author_association"`
	Body        string    `json:"body"`
	CreatedAt   time.Time `json:"created_at"`
}

// restCall is one REST request.
type restCall struct {
	w http.ResponseWriter
	// base is the API's address, and path what follows it.
	base, path string
	query      url.Values
}

func (s *Server) serveREST(w http.ResponseWriter, r *http.Request, authorized bool) {
	call := restCall{w: w, base: "https://" + r.Host, query: r.URL.Query()}
	if r.Host == "api."+Host {
		call.base = "http://" + r.Host
	}
	call.path = strings.TrimPrefix(r.URL.Path, "/api/v3")
	call.base += strings.TrimSuffix(r.URL.Path, call.path)
	if call.path == "/search/issues" {
		s.search(call, authorized)
		return
	}
	if call.path == "/user" && authorized {
		writeJSON(w, http.StatusOK, account{Login})
		return
	}
	var repo *repository
	m := repoPath.FindStringSubmatch(call.path)
	if m != nil {
		repo = s.find(m[1]+m[2], authorized)
	}
	switch {
	case repo == nil:
		writeError(w, http.StatusNotFound, "Not Found")
	case m[1] != "" && !strings.EqualFold(m[1], repo.name):
		call.redirect(repo, m[3])
	case m[3] == "":
		writeJSON(w, http.StatusOK, map[string]string{"full_name": repo.name})
	case m[3] == "/commits" && repo.head == "":
		writeError(w, http.StatusForbidden, "Resource not accessible by personal access token")
	case m[3] == "/commits":
		writeJSON(w, http.StatusOK, []map[string]string{{"sha": repo.head}})
	case m[4] == "":
		call.list(repo)
	default:
		call.issue(repo, number(m[4], 0), m[5] != "")
	}
}

func number(text string, fallback int) int {
	if n, err := strconv.Atoi(text); err == nil && n > 0 {
		return n
	}
	return fallback
}

func (c restCall) perPage() int { return min(number(c.query.Get("per_page"), 30), 100) }

// offset is where the page that page= asks for starts.
func (c restCall) offset() int { return (number(c.query.Get("page"), 1) - 1) * c.perPage() }

func (c restCall) redirect(repo *repository, path string) {
	c.w.Header().Set("Location", strings.TrimSuffix(fmt.Sprintf("%s/repositories/%d%s?%s", c.base, repo.id, path, c.query.Encode()), "?"))
	writeError(c.w, http.StatusMovedPermanently, "Moved Permanently")
}

func (c restCall) linkNext() {
	c.query.Set("page", strconv.Itoa(number(c.query.Get("page"), 1)+1))
	c.w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next", <%[1]s%[2]s>; rel="first"`, c.base, c.path, c.query.Encode()))
}

func (c restCall) issue(repo *repository, n int, comments bool) {
	switch e := repo.issues[n]; {
	case e == nil:
		writeError(c.w, http.StatusNotFound, "Not Found")
	case e.deleted:
		writeError(c.w, http.StatusGone, "This issue was deleted")
	case e.movedTo != nil:
		c.redirect(e.movedTo, "/issues/"+strconv.Itoa(e.movedNumber))
	case comments:
		c.comments(e)
	default:
		writeJSON(c.w, http.StatusOK, c.render(repo, e))
	}
}

func (c restCall) comments(e *entry) {
	page, end := []restComment{}, c.offset()+c.perPage()
	for i := c.offset(); i < min(end, len(e.Comments)); i++ {
		page = append(page, renderComment(e, i))
	}
	if end < len(e.Comments) {
		c.linkNext()
	}
	writeJSON(c.w, http.StatusOK, page)
}

func renderComment(e *entry, i int) restComment {
	c := e.Comments[i]
	return restComment{e.ids[i], commentID(e, i), author(c.Author), c.Association, c.Body, c.CreatedAt}
}

func (c restCall) list(repo *repository) {
	// Without since, the zero time keeps everything.
	since, _ := time.Parse(time.RFC3339, c.query.Get("since"))
	state, after := cmp.Or(c.query.Get("state"), "open"), c.query.Get("after")
	entries := slices.DeleteFunc(repo.changed(since), func(e *entry) bool {
		return state != "all" && e.State != state || e.cursor() <= after
	})
	if c.query.Get("sort") != "updated" || c.query.Get("direction") != "asc" {
		writeError(c.w, http.StatusUnprocessableEntity, "githubtest lists only with sort=updated and direction=asc")
		return
	}
	if after == "" {
		if number(c.query.Get("page"), 1) > deepestPage {
			writeError(c.w, http.StatusUnprocessableEntity, "Pagination with the page parameter is not supported for large datasets")
			return
		}
		entries = entries[min(c.offset(), len(entries)):]
	}
	if size := c.perPage(); len(entries) > size {
		entries = entries[:size]
		c.query.Set("after", entries[size-1].cursor())
		c.linkNext()
	}
	writeJSON(c.w, http.StatusOK, c.renderAll(repo, entries))
}

// searchQuery is what a search asks for. Its tags are its operators and "is:" qualifiers.
type searchQuery struct {
	repo        string
	terms, tags []string
	operators   int
}

func parseSearch(text string) (q searchQuery) {
	for _, token := range searchToken.FindAllString(text, -1) {
		switch name, isRepo := strings.CutPrefix(token, "repo:"); {
		case isRepo:
			q.repo = name
		case token == "OR" || token == "AND" || token == "NOT":
			q.operators, q.tags = q.operators+1, append(q.tags, token)
		case strings.HasPrefix(token, "is:"):
			q.tags = append(q.tags, token)
		default:
			q.terms = append(q.terms, strings.ToLower(strings.Trim(token, `"`)))
		}
	}
	return q
}

// search ranks by how many terms an issue holds. It needs all of them unless
// the query has an OR.
func (s *Server) search(c restCall, authorized bool) {
	q := parseSearch(c.query.Get("q"))
	repo, terms, tags := s.find(q.repo, authorized), q.terms, q.tags
	if repo == nil || !strings.EqualFold(repo.name, q.repo) {
		Reply(http.StatusUnprocessableEntity, `{"message":"Validation Failed","errors":[{"message":"The listed users and repositories cannot be searched"}]}`)(c.w, nil)
		return
	}
	if q.operators > 5 || len([]rune(c.query.Get("q"))) > 256 {
		writeError(c.w, http.StatusUnprocessableEntity, "Validation Failed")
		return
	}
	needed := len(terms)
	if slices.Contains(tags, "OR") {
		needed = 1
	}
	entries := slices.DeleteFunc(repo.changed(time.Time{}), func(e *entry) bool {
		return e.hits(terms) < needed || e.pull && slices.Contains(tags, "is:issue")
	})
	slices.SortStableFunc(entries, func(a, b *entry) int { return b.hits(terms) - a.hits(terms) })
	incomplete := s.slowSearches != 0
	if incomplete {
		s.slowSearches, entries = s.slowSearches-1, entries[:min(len(entries), 1)]
	}
	writeJSON(c.w, http.StatusOK, struct {
		Total      int         `json:"total_count"`
		Incomplete bool        `json:"incomplete_results"`
		Items      []restIssue `json:"items"`
	}{Total: len(entries), Incomplete: incomplete, Items: c.renderAll(repo, entries[:min(len(entries), c.perPage())])})
}

func (e *entry) hits(terms []string) int {
	text, hits := strings.ToLower(e.Title+"\n"+e.Body), 0
	for _, term := range terms {
		if strings.Contains(text, term) {
			hits++
		}
	}
	return hits
}

func (c restCall) renderAll(repo *repository, entries []*entry) []restIssue {
	issues := make([]restIssue, len(entries))
	for i, e := range entries {
		issues[i] = c.render(repo, e)
	}
	return issues
}

func (c restCall) render(repo *repository, e *entry) restIssue {
	issue := restIssue{
		Number: e.Number, Title: e.Title, Body: orNull(e.Body), User: author(e.Author), Labels: labels(e),
		State: e.State, StateReason: orNull(e.StateReason), Comments: len(e.Comments),
		CreatedAt: e.CreatedAt, UpdatedAt: e.updated, RepositoryURL: c.base + "/repos/" + repo.name,
		ID: e.id(), Locked: e.locked, Reactions: map[string]int{"total_count": e.Reactions, "+1": e.Reactions},
	}
	if e.State == "closed" && e.closedBy != "" {
		issue.ClosedAt, issue.ClosedBy = &e.closed, author(e.closedBy)
	}
	if e.pull {
		issue.PullRequest = &struct{}{}
	}
	return issue
}

func commentID(e *entry, index int) string { return fmt.Sprintf("IC_%d_%d", e.Number, index) }

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func author(login string) *account {
	if login == "" {
		return nil
	}
	return &account{Login: login}
}

func labels(e *entry) []label {
	labels := make([]label, len(e.Labels))
	for i, name := range e.Labels {
		labels[i] = label{Name: name}
	}
	return labels
}
