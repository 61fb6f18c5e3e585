package githubtest

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Always is the count of a fault that never ends.
const Always = -1

// Fault answers a request in the server's place.
type Fault = http.HandlerFunc

type scripted struct {
	match string
	left  int
	fault Fault
}

// Fail lets fault answer the next count requests whose URI or body contains
// match; "" matches all. Faults that match the same request take turns in the
// order in which they were added, and a nil fault lets its requests through.
func (s *Server) Fail(match string, count int, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &scripted{match: match, left: count, fault: fault})
}

// TimeOutOver makes GraphQL answer 502 for a page of more than size issues.
func (s *Server) TimeOutOver(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heaviest = size
}

// SlowSearches makes the next count searches run out of time after their first result.
func (s *Server) SlowSearches(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slowSearches = count
}

// Recover removes all faults.
func (s *Server) Recover() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.heaviest, s.slowSearches = nil, 0, 0
}

// record notes a request and returns the fault that is to answer it, if any.
func (s *Server) record(r Request) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, r)
	for _, f := range s.faults {
		if f.left != 0 && (strings.Contains(r.URI, f.match) || strings.Contains(r.Body, f.match)) {
			f.left--
			return f.fault
		}
	}
	return nil
}

// Status answers with an error of that status.
func Status(status int) Fault {
	return func(w http.ResponseWriter, _ *http.Request) { writeError(w, status, http.StatusText(status)) }
}

// Reply answers with that status and body.
func Reply(status int, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonType)
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// PrimaryLimit says that the hourly allowance is spent and resets after wait,
// in whole seconds: with 403 on REST, and with 200 on GraphQL.
func PrimaryLimit(wait time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request) {
		now := time.Now().UTC()
		w.Header().Set("Date", now.Format(http.TimeFormat))
		w.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(now.Add(wait).Unix(), 10))
		if isGraphQL(r) {
			w.Header().Set("X-Ratelimit-Remaining", "1")
			writeQueryError(w, "RATE_LIMITED", "API rate limit exceeded")
			return
		}
		w.Header().Set("X-Ratelimit-Remaining", "0")
		writeError(w, http.StatusForbidden, "API rate limit exceeded")
	}
}

// SecondaryLimit says that requests come too fast. With a wait of zero it
// sends no Retry-After.
func SecondaryLimit(wait time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request) {
		const message = "You have exceeded a secondary rate limit."
		w.Header().Set("X-Ratelimit-Remaining", "4000")
		w.Header().Set("X-Ratelimit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
		if wait > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(wait.Seconds())))
		}
		if isGraphQL(r) {
			writeQueryError(w, "", message)
			return
		}
		writeError(w, http.StatusForbidden, message)
	}
}

// Hang answers nothing until the client gives up or the test ends.
func Hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

// Disconnect breaks the connection in the middle of an answer.
func Disconnect(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", "1000")
	_, _ = w.Write([]byte(`{"title":`))
}

const jsonType = "application/json; charset=utf-8"

func isGraphQL(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/graphql") }

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(status)
	// A client that has gone is its own test's concern.
	_ = json.NewEncoder(w).Encode(value)
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, map[string]string{"message": message, "status": strconv.Itoa(status)})
}

func writeQueryError(w http.ResponseWriter, kind, message string) {
	writeJSON(w, http.StatusOK, answer{Errors: []queryError{{Type: kind, Message: message}}})
}
