package githubtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const commentsPerPage = 100

// The fake knows queries by their names; it does not check them against a schema.
var (
	queryName   = regexp.MustCompile(`^query (\w+)`)
	ownCursor   = regexp.MustCompile(`^\d*$`)
	threadField = regexp.MustCompile(`(\w+): issue\(number: (\d+)\) \{ comments\(first: 100, after: "(\w*)"\)`)
)

type variables struct {
	Owner, Name, After string
	Number, First      int
	Since              time.Time
}

type answer struct {
	Data   *data        `json:"data,omitempty"`
	Errors []queryError `json:"errors,omitempty"`
}

type data struct {
	// Repository maps each field or alias to its value.
	Repository map[string]any `json:"repository"`
}

type queryError struct {
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
}

type connection[T any] struct {
	PageInfo struct {
		HasNextPage bool   `json:"hasNextPage"`
		EndCursor   string `json:"endCursor"`
	} `json:"pageInfo"`
	Nodes []T `json:"nodes"`
}

type count struct {
	Total int `json:"totalCount"`
}

type issueNode struct {
	Number      int               `json:"number"`
	Title       string            `json:"title"`
	Body        string            `json:"body"`
	Author      *account          `json:"author"`
	Labels      connection[label] `json:"labels"`
	State       string            `json:"state"`
	StateReason *string           `json:"stateReason"`
	CreatedAt   time.Time         `json:"createdAt"`
	UpdatedAt   time.Time         `json:"updatedAt"`
	Reactions   count             `json:"reactions"`
	thread
}

type thread struct {
	Comments connection[commentNode] `json:"comments"`
}

type commentNode struct {
	ID          string    `json:"id"`
	Author      *account  `json:"author"`
	Association string    `json:"authorAssociation"`
	Body        string    `json:"body"`
	CreatedAt   time.Time `json:"createdAt"`
	IsMinimized bool      `json:"isMinimized"`
	Reason      *string   `json:"minimizedReason"`
}

func (s *Server) serveGraphQL(w http.ResponseWriter, body []byte) {
	var request struct {
		Query     string
		Variables variables
	}
	if json.Unmarshal(body, &request) != nil || !queryName.MatchString(request.Query) {
		writeError(w, http.StatusBadRequest, "Problems parsing JSON")
		return
	}
	var a answer
	vars := request.Variables
	repo := s.find(vars.Owner+"/"+vars.Name, true)
	name := queryName.FindStringSubmatch(request.Query)[1]
	paged := name == "Issues" || name == "Closed"
	switch {
	case repo == nil:
		a.Data = &data{}
		a.Errors = []queryError{{"NOT_FOUND", "Could not resolve to a Repository."}}
	case !ownCursor.MatchString(vars.After):
		a.Errors = []queryError{{"INVALID_CURSOR_ARGUMENTS", "`" + vars.After + "` does not appear to be a valid cursor."}}
	case paged && (vars.First < 1 || vars.First > 100):
		a.Errors = []queryError{{"EXCESSIVE_PAGINATION", "first must be from 1 to 100"}}
	case paged && s.heaviest > 0 && vars.First > s.heaviest:
		writeError(w, http.StatusBadGateway, "We couldn't respond to your request in time.")
		return
	case name == "Issues":
		if strings.Contains(request.Query, "nameWithOwner") {
			a.fields()["nameWithOwner"] = repo.name
		}
		a.fields()["issues"] = issuePage(repo, vars)
		a.fields()["all"] = count{len(slices.DeleteFunc(repo.changed(time.Time{}), func(e *entry) bool { return e.pull }))}
	case name == "Closed":
		a.fields()["issues"] = closedPage(repo, vars)
	case name == "Minimized":
		a.addThread("issue", repo.issues[vars.Number], vars.After)
	case name == "Threads":
		for _, m := range threadField.FindAllStringSubmatch(request.Query, -1) {
			a.addThread(m[1], repo.issues[number(m[2], 0)], m[3])
		}
	default:
		a.Errors = []queryError{{"UNPROCESSABLE", "githubtest does not know the query " + name}}
	}
	writeJSON(w, http.StatusOK, a)
}

func (a *answer) fields() map[string]any {
	a.Data = cmp.Or(a.Data, &data{Repository: map[string]any{}})
	return a.Data.Repository
}

func (a *answer) addThread(field string, e *entry, after string) {
	if e == nil || e.pull || e.deleted || e.movedTo != nil {
		a.fields()[field] = nil
		a.Errors = append(a.Errors, queryError{"NOT_FOUND", "Could not resolve to an Issue."})
		return
	}
	a.fields()[field] = threadPage(e, number(after, 0))
}

func issuePage(repo *repository, vars variables) connection[issueNode] {
	entries := slices.DeleteFunc(repo.changed(vars.Since), func(e *entry) bool { return e.pull || e.cursor() <= vars.After })
	return pageOf(entries, vars.First, nodeOf)
}

func pageOf[T any](entries []*entry, first int, node func(*entry) T) connection[T] {
	page := connection[T]{Nodes: []T{}}
	page.PageInfo.HasNextPage = len(entries) > first
	for _, e := range entries[:min(len(entries), first)] {
		page.PageInfo.EndCursor, page.Nodes = e.cursor(), append(page.Nodes, node(e))
	}
	return page
}

func nodeOf(e *entry) issueNode {
	return issueNode{
		Number: e.Number, Title: e.Title, Body: e.Body, Author: author(e.Author), Labels: connection[label]{Nodes: labels(e)},
		State: strings.ToUpper(e.State), StateReason: orNull(strings.ToUpper(e.StateReason)),
		CreatedAt: e.CreatedAt, UpdatedAt: e.updated, Reactions: count{e.Reactions}, thread: threadPage(e, 0),
	}
}

func threadPage(e *entry, start int) thread {
	page := connection[commentNode]{Nodes: []commentNode{}}
	end := min(start+commentsPerPage, len(e.Comments))
	page.PageInfo.HasNextPage, page.PageInfo.EndCursor = end < len(e.Comments), strconv.Itoa(end)
	for i := start; i < end; i++ {
		c := e.Comments[i]
		page.Nodes = append(page.Nodes, commentNode{
			commentID(e, i), author(c.Author), c.Association, c.Body, c.CreatedAt, c.Minimized != "", orNull(c.Minimized),
		})
	}
	return thread{Comments: page}
}
