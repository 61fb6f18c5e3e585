// Package modeltest is a fake model server for tests. It listens on loopback,
// speaks both Responses and Chat Completions, and rejects the requests that
// OpenAI's API rejects. As a [Provider], it also rejects what that service does.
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
	// CacheKey is the request's prompt_cache_key.
	CacheKey string
	// marked is set if the instructions end in a breakpoint for the cache.
	marked bool
	// Invalid says why the request was rejected before the handler saw it.
	Invalid string
	// End is zero until the answer is ready or the client has gone.
	Start, End time.Time
}

// Server is a running fake.
type Server struct {
	provider Provider
	handler  func(model.Request) Response
	http     *httptest.Server
	closing  chan struct{}
	cache    promptCache

	mu        sync.Mutex
	exchanges []Exchange
	rejected  []string
}

// New starts a server that answers with handler until the test ends. The
// handler runs concurrently and may block: one that has not returned by the end
// of the test is left behind.
func New(t testing.TB, handler func(model.Request) Response) *Server {
	t.Helper()
	return Provider{}.Start(t, handler)
}

// Start is like [New], for a server that behaves as the provider does.
func (p Provider) Start(t testing.TB, handler func(model.Request) Response) *Server {
	t.Helper()
	s := &Server{provider: p, handler: handler, closing: make(chan struct{})}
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
	// decode fills in what e.Body says.
	decode(e *Exchange) error
	// encode returns the answer to the server's nth request.
	encode(n int, e Exchange, r Response, p Provider) any
}

func (s *Server) serve(form api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		e := Exchange{API: form.name(), Authorization: r.Header.Get("Authorization"), Header: r.Header, Start: time.Now()}
		var err error
		if e.Body, err = io.ReadAll(r.Body); err != nil {
			return
		}
		var response Response
		if err := s.admit(form, &e); err != nil {
			response.Fault, e.Invalid = badRequest(err.Error()), err.Error()
		} else if response.Fault = s.provider.reject(e); response.Fault != nil {
			e.Invalid = response.Fault.Body
		}
		n := s.begin(e)
		if e.Invalid == "" {
			response = s.answer(r, e)
		}
		s.end(n)

		switch {
		case response.Drop:
			panic(http.ErrAbortHandler)
		case response.Fault != nil:
			response.Fault.write(w, strings.TrimPrefix(e.Authorization, "Bearer "))
		default:
			w.Header().Set("Content-Type", "application/json")
			// The only failure is a client that has gone.
			_ = json.NewEncoder(w).Encode(form.encode(n, e, response, s.provider))
		}
	}
}

// answer returns the handler's response, with the usage that the provider's cache leads
// to. Requests that overlap gain nothing from each other.
func (s *Server) answer(r *http.Request, e Exchange) Response {
	if !s.provider.Caches() {
		return s.await(r, e)
	}
	p := promptOf(e)
	cached := s.cache.tokens(p)
	response := s.await(r, e)
	s.cache.add(p, s.provider.cache)
	response.Usage = response.usage(e)
	response.Usage.InputTokens, response.Usage.CachedTokens = len(p.text)/bytesPerToken, cached
	return response
}

// await returns the handler's response, or a dropped connection once nobody is
// left to read one.
func (s *Server) await(r *http.Request, e Exchange) Response {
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
