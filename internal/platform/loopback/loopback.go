// Package loopback serves a web page to the person at this machine, and to no one else.
package loopback

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Address is the only one that is listened on.
const Address = "127.0.0.1"

// NewBase returns a path that holds a new token.
//
// The token stays in the path because a browser would send a cookie to every port
// of 127.0.0.1, another account's too.
func NewBase() string { return "/" + rand.Text() }

// Serve passes the requests below base to handler until the server is closed, and returns
// the page's URL. It takes port if that is free, and any port otherwise.
func Serve(port int, base string, handler http.Handler) (string, *http.Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(Address, strconv.Itoa(port)))
	if err != nil {
		listener, err = net.Listen("tcp", net.JoinHostPort(Address, "0"))
	}
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: guard(base, handler), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // it fails only once it is closed
	return "http://" + listener.Addr().String() + base, server, nil
}

// guard passes on, less its base, a request that is below base and that no other
// site sent. The Host's port is free, so that a tunnel may use another.
func guard(base string, next http.Handler) http.Handler {
	next = http.StripPrefix(base, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Referrer-Policy", "same-origin")
		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		origin := r.Header.Get("Origin")
		switch {
		case !slices.Contains([]string{Address, "localhost", "::1"}, (&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "This page answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "This page answers no other site.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte("/"+token), []byte(base)) != 1:
			http.Error(w, "Open the address that `skeptic serve` prints. Its token changes at each start.", http.StatusForbidden)
		case r.URL.Path == base:
			http.Redirect(w, r, base+"/", http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
