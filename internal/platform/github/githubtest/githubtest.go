// Package githubtest is a fake GitHub for tests. It serves the REST, search
// and GraphQL requests of packages github and githubwrite, under any host name, on a
// unix socket that gh's configuration can point a whole process at.
package githubtest

import (
	"cmp"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/skeptic/skeptic/internal/core/verdict"
	"github.com/skeptic/skeptic/internal/platform/github"
)

const (
	// Host is the default host under [Server.Env]. It leads nowhere else, so a
	// test that bypasses the socket fails instead of reaching GitHub.
	Host = "github.localhost"
	// Token is the only token that the server accepts.
	Token = "fake-github-token"
)

var mutation = regexp.MustCompile(`\bmutation\b`)

// Server is a running fake. It is safe for concurrent use.
type Server struct {
	t   testing.TB
	dir string

	mu       sync.Mutex
	now      time.Time
	repos    []*repository
	faults   []*scripted
	requests []Request
	// heaviest is the largest page of issues that GraphQL answers in time, or 0 for any.
	heaviest int
	// slowSearches counts the searches that are still to run out of time.
	slowSearches int
	// writable and made are from [Server.AllowWrites]. Comments counts the ids given out.
	writable bool
	made     func(Request) bool
	writes   []Request
	comments int64
}

type repository struct {
	id      int
	name    string
	former  []string
	private bool
	// concealed are the members whose membership is private.
	concealed []string
	issues    map[int]*entry
	head      string
}

type entry struct {
	verdict.Issue
	updated       time.Time
	pull, deleted bool
	movedTo       *repository
	movedNumber   int
	closed        time.Time
	closings      []closedEvent
	closedBy      string
	original      int
	locked        bool
	// ids holds the id of each comment.
	ids []int64
}

// Request is what a client sent.
type Request struct {
	Method, Host string
	// URI is the path with its query.
	URI  string
	Body string
	// Authorization is the header of that name.
	Authorization string
}

// Writes reports whether the request would change anything on GitHub.
func (r Request) Writes() bool {
	if r.Method == http.MethodPost && strings.HasSuffix(r.URI, "/graphql") {
		return mutation.MatchString(r.Body)
	}
	return r.Method != http.MethodGet
}

// New starts a server with no repositories. When the test ends it stops, and
// fails the test if any request would have written, unless writes were allowed.
func New(t testing.TB) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "gh") //nolint:usetesting // t.TempDir can be too long for a socket's path
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := &Server{t: t, dir: dir, now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	config := "http_unix_socket: " + strconv.Quote(s.Socket()) + "\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "config.yml"), []byte(config), 0o600))

	listener, err := net.Listen("unix", s.Socket())
	require.NoError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(s.serve)}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() {
		_ = server.Close()
		for _, r := range s.Requests() {
			if r.Writes() && !s.writable {
				t.Errorf("githubtest: %s %s would write to GitHub", r.Method, r.URI)
			}
		}
	})
	return s
}

// Socket returns the path on which the server listens.
func (s *Server) Socket() string { return filepath.Join(s.dir, "s") }

// Env returns the KEY=VALUE pairs that send a process here with a token,
// whichever host it asks for. Append them to any other environment.
func (s *Server) Env() []string { return s.env(Token) }

// AnonymousEnv is [Server.Env] with no token, not even from gh's keyring.
func (s *Server) AnonymousEnv() []string { return s.env("") }

func (s *Server) env(token string) []string {
	return []string{
		"GH_CONFIG_DIR=" + s.dir, "GH_HOST=" + Host, "GH_PATH=" + filepath.Join(s.dir, "no-gh"),
		"GH_TOKEN=" + token, "GH_ENTERPRISE_TOKEN=" + token, "GITHUB_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=",
	}
}

// Client returns a client with a token, for a test in this process.
func (s *Server) Client() *github.Client { return s.client(Token) }

// AnonymousClient is [Server.Client] with no token.
func (s *Server) AnonymousClient() *github.Client { return s.client("") }

func (s *Server) client(token string) *github.Client {
	client, err := github.NewWith(github.Options{Host: Host, Token: token, Socket: s.Socket()})
	require.NoError(s.t, err)
	return client
}

// Requests returns every request so far, in order.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Put adds issues to repo, which it creates if need be, or replaces those with
// the same numbers. Each is updated a second after the one before. An empty
// Body or Author is served as null, and an empty State as open.
func (s *Server) Put(repo string, issues ...verdict.Issue) {
	s.change(repo, func(r *repository) {
		for _, issue := range issues {
			s.put(r, issue)
		}
	})
}

// PutPull adds a pull request, which REST lists among the issues.
func (s *Server) PutPull(repo string, pull verdict.Issue) {
	s.change(repo, func(r *repository) { s.put(r, pull).pull = true })
}

// Delete makes an issue answer 410.
func (s *Server) Delete(repo string, number int) {
	s.change(repo, func(r *repository) { r.issues[number] = &entry{deleted: true} })
}

// Transfer moves an issue that was put, leaving a 301 in its place.
func (s *Server) Transfer(repo string, number int, toRepo string, toNumber int) {
	s.change(repo, func(r *repository) {
		issue, to := r.issues[number].Issue, s.ensure(toRepo)
		issue.Number = toNumber
		s.put(to, issue)
		r.issues[number] = &entry{movedTo: to, movedNumber: toNumber}
	})
}

// Rename renames a repository. Its old name answers 301 in REST, and 422 in a search.
func (s *Server) Rename(repo, to string) {
	s.change(repo, func(r *repository) { r.former, r.name = append(r.former, r.name), to })
}

// Conceal makes a membership private, so that the comments of login in the issues that are
// put afterwards are served as a contributor's.
func (s *Server) Conceal(repo, login string) {
	s.change(repo, func(r *repository) { r.concealed = append(r.concealed, login) })
}

// MakePrivate makes a repository answer 404 to anonymous requests.
func (s *Server) MakePrivate(repo string) {
	s.change(repo, func(r *repository) { r.private = true })
}

func (s *Server) change(repo string, change func(*repository)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.ensure(repo))
}

func (s *Server) ensure(name string) *repository {
	r := s.find(name, true)
	if r == nil {
		r = &repository{id: len(s.repos) + 1, name: name, issues: map[int]*entry{}}
		s.repos = append(s.repos, r)
	}
	return r
}

// find looks a repository up by its name, a former name or its id.
func (s *Server) find(name string, authorized bool) *repository {
	same := func(other string) bool { return strings.EqualFold(name, other) }
	for _, r := range s.repos {
		if (same(r.name) || slices.ContainsFunc(r.former, same) || name == strconv.Itoa(r.id)) && (authorized || !r.private) {
			return r
		}
	}
	return nil
}

func (s *Server) put(r *repository, issue verdict.Issue) *entry {
	issue.State = cmp.Or(issue.State, "open")
	issue.Comments = slices.Clone(issue.Comments)
	for i, c := range issue.Comments {
		if c.Association == "MEMBER" && slices.Contains(r.concealed, c.Author) {
			issue.Comments[i].Association = "CONTRIBUTOR"
		}
	}
	r.issues[issue.Number] = &entry{Issue: issue}
	s.touch(r.issues[issue.Number])
	return r.issues[issue.Number]
}

// changed lists issues and pull requests updated at or after since, oldest update first.
func (r *repository) changed(since time.Time) []*entry {
	var entries []*entry
	for _, e := range r.issues {
		if !e.deleted && e.movedTo == nil && !e.updated.Before(since) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return a.updated.Compare(b.updated) })
	return entries
}

// cursor sorts as the entries of [repository.changed] do.
func (e *entry) cursor() string { return strconv.FormatInt(e.updated.Unix(), 10) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := Request{Method: r.Method, Host: r.Host, URI: r.URL.RequestURI(), Body: string(body), Authorization: r.Header.Get("Authorization")}
	if fault := s.record(request); fault != nil {
		fault(w, r)
		return
	}
	reply := httptest.NewRecorder()
	if made := s.answer(reply, r, request); made != nil && made(request) {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // a client that has gone is its own test's concern
}

// answer returns what is to be called if the request has changed something.
func (s *Server) answer(w http.ResponseWriter, r *http.Request, request Request) (made func(Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	authorized, body := request.Authorization != "", []byte(request.Body)
	switch {
	case authorized && !strings.HasSuffix(request.Authorization, " "+Token):
		writeError(w, http.StatusUnauthorized, "Bad credentials")
	case request.Writes() && s.writable && authorized:
		if s.serveWrite(w, r, body) {
			s.writes = append(s.writes, request)
			return s.made
		}
	case request.Writes():
		writeError(w, http.StatusForbidden, "Resource not accessible by integration")
	case isGraphQL(r) && !authorized:
		writeError(w, http.StatusUnauthorized, "This endpoint requires you to be authenticated.")
	case isGraphQL(r):
		s.serveGraphQL(w, body)
	default:
		s.serveREST(w, r, authorized)
	}
	return nil
}
