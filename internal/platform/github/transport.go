package github

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var (
	queryStart     = regexp.MustCompile(`^\s*query\b`)
	otherOperation = regexp.MustCompile(`\b(mutation|subscription)\b`)
)

// readOnly is the transport of every request, redirects included. It passes
// only reads, and only to the API's own origin, so that no bug in a caller can
// write to GitHub or carry the token elsewhere.
type readOnly struct {
	origin     *url.URL
	graphQLURL string
	next       http.RoundTripper
}

func (t readOnly) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.check(req); err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	// go-gh rewrites whatever is labelled JSON, and in doing so damages text
	// that merely spells out an escape such as \u001b. CleanText does that job
	// after decoding, with a token or without.
	resp.Header.Del("Content-Type")
	return resp, nil
}

func (t readOnly) check(req *http.Request) error {
	if req.URL.Scheme != t.origin.Scheme || !strings.EqualFold(req.URL.Host, t.origin.Host) {
		return &failure{text: fmt.Sprintf("%s pointed to %s://%s, which skeptic does not follow; check GH_HOST and any proxy",
			t.origin.Host, req.URL.Scheme, req.URL.Host)}
	}
	if req.Method == http.MethodGet || req.Method == http.MethodPost && req.URL.String() == t.graphQLURL && isQuery(req) {
		return nil
	}
	return &failure{text: fmt.Sprintf("refused to send %s %s: this client only reads from GitHub", req.Method, req.URL.Path)}
}

// isQuery reports whether req carries a GraphQL document with nothing but queries.
func isQuery(req *http.Request) bool {
	if req.GetBody == nil {
		return false
	}
	body, err := req.GetBody()
	if err != nil {
		return false
	}
	defer func() { _ = body.Close() }()
	var sent struct{ Query string }
	return json.NewDecoder(body).Decode(&sent) == nil && queryStart.MatchString(sent.Query) && !otherOperation.MatchString(sent.Query)
}

func baseTransport(socket string) http.RoundTripper {
	if socket == "" {
		return http.DefaultTransport
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	return &http.Transport{DialContext: dial, DialTLSContext: dial, DisableKeepAlives: true}
}
