// Package modeltest is a fake model server for tests. It listens on loopback,
// speaks both Responses and Chat Completions, and rejects the requests that
// OpenAI's API rejects.
package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skeptic/skeptic/internal/platform/model"
)

// Exchange is one request that the server received.
type Exchange struct {
	// Request is what the handler was given, or would have been.
	Request model.Request
	// API is "responses" or "chat".
	API           string
	Authorization string
	Header        http.Header
	Body          []byte
	// Invalid says why the request was rejected before the handler saw it.
	Invalid string
	// End is zero until the answer is ready or the client has gone.
	Start, End time.Time
}

// Server is a running fake.
type Server struct {
	handler func(model.Request) Response
	http    *httptest.Server
	closing chan struct{}

	mu        sync.Mutex
	exchanges []Exchange
	rejected  []string
}

// New starts a server that answers with handler until the test ends. The
// handler runs concurrently and may block: one that has not returned by the end
// of the test is left behind.
func New(t testing.TB, handler func(model.Request) Response) *Server {
	t.Helper()
	s := &Server{handler: handler, closing: make(chan struct{})}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.serve(chat{}))
	mux.Handle("POST /v1/responses", s.serve(responses{}))
	s.http = httptest.NewServer(mux)
	t.Cleanup(func() {
		close(s.closing)
		s.http.Close()
	})
	return s
}

// URL returns the value for OPENAI_BASE_URL.
func (s *Server) URL() string { return s.http.URL + "/v1" }

// Requests returns what has arrived so far, in order, unanswered requests too.
func (s *Server) Requests() []Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.exchanges)
}

// RejectParameters makes the server refuse every later request that has one of
// these top-level parameters.
func (s *Server) RejectParameters(names ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rejected = append(s.rejected, names...)
}

// api is one wire form.
type api interface {
	name() string
	decode(body []byte) (model.Request, error)
	// encode returns the answer to the server's nth request.
	encode(n int, e Exchange, r Response) any
}

func (s *Server) serve(form api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		e := Exchange{API: form.name(), Authorization: r.Header.Get("Authorization"), Header: r.Header, Start: time.Now()}
		var err error
		if e.Body, err = io.ReadAll(r.Body); err != nil {
			return
		}
		if e.Request, err = s.admit(form, e.Body); err != nil {
			e.Invalid = err.Error()
		}
		n := s.begin(e)
		response := s.await(r, e)
		s.end(n)

		switch {
		case response.Drop:
			panic(http.ErrAbortHandler)
		case response.Fault != nil:
			response.Fault.write(w, strings.TrimPrefix(e.Authorization, "Bearer "))
		default:
			w.Header().Set("Content-Type", "application/json")
			// The only failure is a client that has gone.
			_ = json.NewEncoder(w).Encode(form.encode(n, e, response))
		}
	}
}

// await returns the handler's response, or a dropped connection once nobody is
// left to read one.
func (s *Server) await(r *http.Request, e Exchange) Response {
	if e.Invalid != "" {
		return apiError(http.StatusBadRequest, "invalid_request_error", "", e.Invalid)
	}
	ready := make(chan Response, 1)
	go func() {
		if response := s.handler(e.Request); !response.Hang {
			ready <- response
		}
	}()
	select {
	case response := <-ready:
		return response
	case <-r.Context().Done():
	case <-s.closing:
	}
	return Response{Drop: true}
}

func (s *Server) begin(e Exchange) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exchanges = append(s.exchanges, e)
	return len(s.exchanges) - 1
}

func (s *Server) end(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exchanges[n].End = time.Now()
}
